package reader

import "github.com/bunner-kb/bunner-kb/parsers/internal/term"

// Locals holds the names that are in scope, each with its term. The zero value is ready for use.
type Locals struct {
	// latest has the place in bound of each name, counted from 1.
	latest map[string]int
	bound  []local
}

type local struct {
	name  string
	term  *term.Term
	hides int
}

// Bind declares a name, which hides an earlier one. Its term may be nil.
func (l *Locals) Bind(name string, t *term.Term) {
	if l.latest == nil {
		l.latest = map[string]int{}
	}
	l.bound = append(l.bound, local{name: name, term: t, hides: l.latest[name]})
	l.latest[name] = len(l.bound)
}

// Find returns the term of a name.
func (l *Locals) Find(name string) (t *term.Term, ok bool) {
	if len(l.bound) == 0 {
		return nil, false
	}
	place := l.latest[name]
	if place == 0 {
		return nil, false
	}
	return l.bound[place-1].term, true
}

// Mark returns the point to which Unwind goes back.
func (l *Locals) Mark() int { return len(l.bound) }

// Unwind forgets the names that were bound after a mark.
func (l *Locals) Unwind(mark int) {
	for len(l.bound) > mark {
		last := l.bound[len(l.bound)-1]
		l.latest[last.name] = last.hides
		l.bound = l.bound[:len(l.bound)-1]
	}
}

// IsBefore reports whether a name that is bound was so before a mark.
func (l *Locals) IsBefore(name string, mark int) bool { return mark > 0 && l.latest[name] <= mark }
