package text

// HashSet holds 64-bit hashes. It is several times as fast as a map for the words of a file, and is emptied
// in proportion to what it holds. The zero value is ready for use.
type HashSet struct {
	// All has them in the order in which they were added.
	All []uint64
	// slots holds indexes in All, plus one. Its length is a power of two.
	slots []int32
}

// Add reports whether a hash is new.
func (s *HashSet) Add(hash uint64) bool {
	if 2*len(s.All) >= len(s.slots) {
		s.slots = make([]int32, max(1024, 4*len(s.slots)))
		for i, known := range s.All {
			*s.slotOf(known) = int32(i + 1)
		}
	}
	slot := s.slotOf(hash)
	if *slot != 0 {
		return false
	}
	s.All = append(s.All, hash)
	*slot = int32(len(s.All))
	return true
}

func (s *HashSet) slotOf(hash uint64) *int32 {
	mask := uint64(len(s.slots) - 1)
	for i := hash ^ hash>>32; ; i++ {
		if slot := &s.slots[i&mask]; *slot == 0 || s.All[*slot-1] == hash {
			return slot
		}
	}
}

// Reset goes backward, so that no way to a slot is cut before that is emptied.
func (s *HashSet) Reset() {
	for i := len(s.All) - 1; i >= 0; i-- {
		*s.slotOf(s.All[i]) = 0
	}
	s.All = s.All[:0]
}

// Hash is 64-bit FNV-1a.
func Hash[T string | []byte](word T) uint64 {
	hash := uint64(0xcbf29ce484222325)
	for i := range len(word) {
		hash = (hash ^ uint64(word[i])) * 0x100000001b3
	}
	return hash
}

// AppendLowerASCII appends a word with its ASCII letters in lower case.
func AppendLowerASCII(to []byte, word string) []byte {
	to = append(to, word...)
	for i := len(to) - len(word); i < len(to); i++ {
		if 'A' <= to[i] && to[i] <= 'Z' {
			to[i] += 'a' - 'A'
		}
	}
	return to
}
