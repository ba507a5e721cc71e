package text

// Pairs is the set of a text's neighbouring words. It tells how alike two texts are, whatever their layout.
type Pairs map[[2]string]bool

// PairsOf returns the Pairs of a text.
func PairsOf(s string) Pairs {
	pairs, previous := Pairs{}, ""
	for _, word := range Words(s) {
		pairs[[2]string{previous, word}], previous = true, word
	}
	return pairs
}

// Likeness is the share of both sets that they have in common, from 0 to 1. Two texts without a word have nothing in common.
func (p Pairs) Likeness(other Pairs) float64 {
	shared := 0
	for pair := range p {
		if other[pair] {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(1, len(p)+len(other)))
}
