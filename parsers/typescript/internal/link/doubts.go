package link

// doubts records the steps of an evaluation at which the compiler may have decided otherwise.
// Every cache keeps the doubts of what it holds, so a result has the same ones however it was reached.
type doubts uint8

const (
	// guessed: a type was inferred, narrowed or chosen among several. A use still gets its
	// edges, but is no proof that no other member is meant.
	guessed doubts = 1 << iota
	// constrained: an argument is expected to have a type that is inferred from the argument itself, so
	// the constraint stood in. The keys of such an argument declare members, and only possibly set the constraint's.
	constrained
)

// watch begins to collect the doubts of a part of the evaluation. Its result is for since.
func (l *linker) watch() (outer doubts) {
	outer = l.doubts
	l.doubts = 0
	return outer
}

// since returns the doubts that arose after watch, and adds them to those from before.
func (l *linker) since(outer doubts) doubts {
	own := l.doubts
	l.doubts |= outer
	return own
}

// outcome is an evaluated type, with the doubts that went into it.
type outcome struct {
	typ    *typ
	doubts doubts
}

func (l *linker) recall(o outcome) *typ {
	l.doubts |= o.doubts
	return o.typ
}
