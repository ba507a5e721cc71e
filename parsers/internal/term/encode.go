package term

import (
	"fmt"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/wire"
)

// The encoding has a header and a body. The header holds the text of all distinct strings, and the numbers of
// terms, kids and strings, so that the decoder allocates each kind once. The body writes a string or a term in
// full where it first occurs, and as a number after that. Equal graphs therefore give equal bytes.
//
//	string   0 LENGTH        a new one, next in the header's text
//	         N               the Nth string, counted from 1
//	term     0               nil
//	         2*DISTANCE      an earlier term; the latest has the distance 1
//	         2*OP+1 FIELDS   a new one, followed by the fields that it has and by its kids

// The bits of FIELDS. Above them is the number of kids.
const (
	hasName = 1 << iota
	hasText
	hasNumbers // Flags and N
	fieldBits  = iota
)

// An Encoder encodes terms, and reuses its buffers from call to call. The zero value is ready for use.
// It never modifies a term, so files that are extracted in parallel may share constant terms.
type Encoder struct {
	// terms and strings number what has been written, from 1.
	terms   map[*Term]int
	strings map[string]int
	kids    int
	text    []byte
	body    wire.Writer
}

// Entry encodes all that can be reached from root, as an entry of a file's interface.
func (e *Encoder) Entry(root *Term) []byte {
	e.term(root)
	return e.finish()
}

// References encodes the references of a file.
func (e *Encoder) References(refs *References) []byte {
	e.terms = make(map[*Term]int, 2*len(refs.Uses))
	e.strings = make(map[string]int, len(refs.Uses)/2)
	e.string(refs.Package)
	e.body.Int(len(refs.Users))
	previous := ""
	for _, user := range refs.Users {
		e.body.StringAfter(previous, user.Key)
		e.body.Bool(user.Tests)
		previous = user.Key
	}
	e.uses(refs.Imports)
	e.uses(refs.Uses)
	e.routes(refs.Routes)
	return e.finish()
}

func (e *Encoder) routes(routes []Route) {
	e.body.Int(len(routes))
	for _, r := range routes {
		e.body.Int(r.User)
		e.body.Int(r.Line)
		e.string(r.Method)
		e.string(r.Path)
		e.string(r.Name)
		e.place(r.Router)
		e.body.Int(len(r.Targets))
		for _, target := range r.Targets {
			e.place(target)
		}
	}
}

func (e *Encoder) place(p Place) {
	e.term(p.Term)
	e.string(p.Key)
}

func (e *Encoder) uses(uses []Use) {
	e.body.Int(len(uses))
	for _, use := range uses {
		via := slices.Index(vias[:], use.Via)
		if via < 0 {
			panic(fmt.Sprintf("the use of %s has the via %q, which is not one of code", use.Name, use.Via))
		}
		e.term(use.Term)
		e.string(use.Name)
		e.body.Int(use.User)
		e.body.Int(use.Line)
		e.body.Int(use.At - NoWord)
		e.body.Int(int(use.Flags)*len(vias) + via)
	}
}

func (e *Encoder) string(s string) {
	number := e.strings[s]
	e.body.Int(number)
	if number != 0 {
		return
	}
	if e.strings == nil {
		e.strings = map[string]int{}
	}
	e.strings[s] = len(e.strings) + 1
	e.body.Int(len(s))
	e.text = append(e.text, s...)
}

func (e *Encoder) term(t *Term) {
	if t == nil {
		e.body.Int(0)
		return
	}
	if number, ok := e.terms[t]; ok {
		e.body.Int(2 * (len(e.terms) + 1 - number))
		return
	}
	if e.terms == nil {
		e.terms = map[*Term]int{}
	}
	e.terms[t] = len(e.terms) + 1
	e.kids += len(t.Kids)

	fields := fieldsOf(t)
	e.body.Int(2*int(t.Op) + 1)
	e.body.Int(len(t.Kids)<<fieldBits | fields)
	if fields&hasName != 0 {
		e.string(t.Name)
	}
	if fields&hasText != 0 {
		e.string(t.Text)
	}
	if fields&hasNumbers != 0 {
		e.body.Int(int(t.Flags))
		e.body.Int(t.N)
	}
	for _, kid := range t.Kids {
		e.term(kid)
	}
}

func fieldsOf(t *Term) (fields int) {
	if t.Name != "" {
		fields |= hasName
	}
	if t.Text != "" {
		fields |= hasText
	}
	if t.Flags != 0 || t.N != 0 {
		fields |= hasNumbers
	}
	return fields
}

// finish returns the header and the body, and makes the encoder ready for its next call.
func (e *Encoder) finish() []byte {
	const headerNumbers = 12 // bytes, as a rule
	out := wire.Writer{Data: make([]byte, 0, len(e.text)+len(e.body.Data)+headerNumbers)}
	out.Bytes(e.text)
	out.Int(len(e.terms))
	out.Int(e.kids)
	out.Int(len(e.strings))
	out.Data = append(out.Data, e.body.Data...)

	e.terms = emptied(e.terms)
	e.strings = emptied(e.strings)
	e.kids = 0
	e.text = e.text[:0]
	e.body.Data = e.body.Data[:0]
	return out.Data
}

// emptied reuses a small map and drops a large one, since clearing a map costs as much as it ever held.
func emptied[K comparable](m map[K]int) map[K]int {
	if len(m) > 64 {
		return nil
	}
	clear(m)
	return m
}
