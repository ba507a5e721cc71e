package ir

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/wire"
)

// The encoding is a table of strings, then the terms, numbered in the order in
// which they are first reached. Equal graphs therefore give equal bytes.

// The bits that say which fields of a term follow its operation.
const (
	hasName = 1 << iota
	hasText
	hasKids
	hasRest
	fieldBits = iota
)

// Encoder encodes terms. It marks them while it works, so two goroutines must not encode the same ones.
type Encoder struct {
	queue   []*Term
	strings map[string]int
	lengths wire.Writer
	text    []byte
	body    wire.Writer
	tail    wire.Writer
	kids    int
}

// Term encodes all that can be reached from root.
func (e *Encoder) Term(root *Term) []byte {
	e.number(root)
	return e.finish()
}

// References encodes a file's references.
func (e *Encoder) References(refs *References) []byte {
	w := &e.tail
	w.Int(len(refs.Users))
	previous := ""
	for _, u := range refs.Users {
		// Neighbouring keys share a long beginning: the path, and an owner or suite.
		shared := 0
		for shared < min(len(previous), len(u.Key)) && previous[shared] == u.Key[shared] {
			shared++
		}
		w.Int(shared)
		w.String(u.Key[shared:])
		previous = u.Key
		w.Bool(u.Tests)
	}
	w.Int(len(refs.Loads))
	for _, l := range refs.Loads {
		w.Int(e.intern(l.Specifier))
		w.Int(l.User)
		w.Int(l.Line)
		w.Int(int(l.Flags))
	}
	w.Int(len(refs.Uses))
	for _, u := range refs.Uses {
		w.Int(e.number(u.Term))
		w.Int(e.intern(u.Name))
		w.Int(u.User)
		w.Int(u.Line)
		w.Int(int(u.Flags)*len(vias) + slices.Index(vias, u.Via))
	}
	return e.finish()
}

func (e *Encoder) number(t *Term) int {
	if t.index == 0 {
		e.queue = append(e.queue, t)
		t.index = int32(len(e.queue))
	}
	return int(t.index - 1)
}

func (e *Encoder) intern(s string) int {
	n, ok := e.strings[s]
	if !ok {
		if e.strings == nil {
			e.strings = map[string]int{}
		}
		n = len(e.strings)
		e.strings[s] = n
		e.lengths.Int(len(s))
		e.text = append(e.text, s...)
	}
	return n
}

func bit(set bool, value int) int {
	if set {
		return value
	}
	return 0
}

func (e *Encoder) write(t *Term) {
	w := &e.body
	fields := bit(t.Name != "", hasName) | bit(t.Text != "", hasText) |
		bit(len(t.Kids) > 0, hasKids) | bit(t.Flags != 0 || t.N != 0, hasRest)
	w.Int(int(t.Op)<<fieldBits | fields)
	if fields&hasName != 0 {
		w.Int(e.intern(t.Name))
	}
	if fields&hasText != 0 {
		w.Int(e.intern(t.Text))
	}
	if fields&hasRest != 0 {
		w.Int(int(t.Flags))
		w.Int(int(t.N))
	}
	if fields&hasKids != 0 {
		w.Int(len(t.Kids))
		e.kids += len(t.Kids)
		for _, kid := range t.Kids {
			w.Int(e.number(kid))
		}
	}
}

func (e *Encoder) finish() []byte {
	for i := 0; i < len(e.queue); i++ {
		e.write(e.queue[i])
	}
	out := wire.Writer{Data: make([]byte, 0, len(e.text)+len(e.lengths.Data)+len(e.body.Data)+len(e.tail.Data)+12)}
	out.Bytes(e.text)
	out.Int(len(e.strings))
	out.Data = append(out.Data, e.lengths.Data...)
	out.Int(len(e.queue))
	out.Int(e.kids)
	out.Data = append(append(out.Data, e.body.Data...), e.tail.Data...)

	for _, t := range e.queue {
		t.index = 0
	}
	if len(e.strings) > 256 {
		e.strings = nil // clearing costs as much as the map ever held
	}
	clear(e.strings)
	clear(e.queue)
	e.queue, e.text, e.kids = e.queue[:0], e.text[:0], 0
	e.lengths.Data, e.body.Data, e.tail.Data = e.lengths.Data[:0], e.body.Data[:0], e.tail.Data[:0]
	return out.Data
}

type decoder struct {
	wire.Reader
	strings []string
	terms   []Term
}

// DecodeTerm reads what Encoder.Term wrote.
func DecodeTerm(data []byte, home *Home) (*Term, error) {
	d := decode(data, home)
	if d.Err != nil || len(d.terms) == 0 {
		return nil, wire.ErrTruncated
	}
	return &d.terms[0], nil
}

// DecodeReferences reads what Encoder.References wrote.
func DecodeReferences(data []byte, home *Home) (*References, error) {
	d := decode(data, home)
	refs := &References{Users: make([]User, d.Len())}
	key := ""
	for i := range refs.Users {
		key = key[:d.below(len(key)+1)] + string(d.Bytes())
		refs.Users[i] = User{Key: key, Tests: d.Bool()}
	}
	refs.Loads = make([]Load, d.Len())
	for i := range refs.Loads {
		refs.Loads[i] = Load{Specifier: d.string(), User: d.below(len(refs.Users)), Line: d.Int(), Flags: UseFlags(d.Int())}
	}
	refs.Uses = make([]Use, d.Len())
	for i := range refs.Uses {
		use := Use{Term: d.term(), Name: d.string(), User: d.below(len(refs.Users)), Line: d.Int()}
		packed := d.Int()
		use.Via, use.Flags = vias[packed%len(vias)], UseFlags(packed/len(vias))
		refs.Uses[i] = use
	}
	if len(refs.Users) == 0 {
		d.fail()
	}
	return refs, d.Err
}

func decode(data []byte, home *Home) *decoder {
	d := &decoder{Reader: wire.Reader{Data: data}}
	text := d.Text()
	d.strings = make([]string, d.Len())
	for i := range d.strings {
		n := d.below(len(text) + 1)
		d.strings[i], text = text[:n], text[n:]
	}
	d.terms = make([]Term, d.Len())
	kids := make([]*Term, d.Len())
	for i := range d.terms {
		t := &d.terms[i]
		fields := d.below(int(opCount) << fieldBits)
		t.Op, t.Home = Op(fields>>fieldBits), home
		if fields&hasName != 0 {
			t.Name = d.string()
		}
		if fields&hasText != 0 {
			t.Text = d.string()
		}
		if fields&hasRest != 0 {
			t.Flags, t.N = Flags(d.Int()), int32(d.below(1<<30))
		}
		if fields&hasKids != 0 {
			n := d.below(len(kids) + 1)
			t.Kids, kids = kids[:n:n], kids[n:]
			for k := range t.Kids {
				t.Kids[k] = d.term()
			}
		}
		if len(t.Kids) < arity[t.Op] {
			d.fail()
		}
	}
	return d
}

func (d *decoder) fail() { d.Data, d.Err = nil, wire.ErrTruncated }

// below reads a number that must be less than limit.
func (d *decoder) below(limit int) int {
	n := d.Int()
	if n >= limit {
		d.fail()
		return 0
	}
	return n
}

func (d *decoder) string() string {
	if n := d.below(len(d.strings)); d.Err == nil {
		return d.strings[n]
	}
	return ""
}

func (d *decoder) term() *Term {
	if n := d.below(len(d.terms)); d.Err == nil {
		return &d.terms[n]
	}
	return nil
}
