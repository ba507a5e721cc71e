package ir

import "github.com/bunner-kb/bunner-kb/internal/wire"

// Encoder writes the terms of one file. Each is written once, after its kids, which it names by number.
type Encoder struct {
	mark  int32
	order []*Term
}

func (e *Encoder) collect(t *Term) {
	if t.mark == e.mark {
		return
	}
	for _, kid := range t.Kids {
		e.collect(kid)
	}
	t.mark, t.index = e.mark, int32(len(e.order))
	e.order = append(e.order, t)
}

func (e *Encoder) begin() { e.mark, e.order = e.mark+1, e.order[:0] }

func (e *Encoder) table(w *wire.Writer) {
	w.Int(len(e.order))
	for _, t := range e.order {
		w.Int(int(t.Flags)<<5 | int(t.Op))
		w.String(t.Name)
		w.String(t.Text)
		w.Int(len(t.Kids))
		for _, kid := range t.Kids {
			w.Int(int(t.index - kid.index))
		}
	}
}

// Entry encodes an entry of an interface.
func (e *Encoder) Entry(t *Term) []byte {
	e.begin()
	e.collect(t)
	w := wire.Writer{Data: make([]byte, 0, 8+len(t.Name)+12*len(e.order))}
	e.table(&w)
	return w.Data
}

// References encodes the references of a file.
func (e *Encoder) References(refs *References) []byte {
	e.begin()
	for _, use := range refs.Uses {
		e.collect(use.Term)
	}
	var w wire.Writer
	e.table(&w)
	w.Int(len(refs.Users))
	for _, user := range refs.Users {
		w.String(user.Key)
		w.Bool(user.Tests)
	}
	w.Int(len(refs.Uses))
	for _, use := range refs.Uses {
		if use.Name == use.Term.Name {
			use.Name = ""
		}
		w.String(use.Name)
		for _, n := range [...]int{int(use.Term.index), use.User, use.Line, int(use.Flags)<<4 | int(use.Role)} {
			w.Int(n)
		}
	}
	return w.Data
}

func decodeTable(r *wire.Reader, home string) []Term {
	terms := make([]Term, r.Len())
	for i := range terms {
		head := r.Int()
		t := &terms[i]
		*t = Term{Op: Op(head & 31), Flags: Flags(head >> 5), Name: r.Text(), Text: r.Text(), Home: home}
		t.Kids = make([]*Term, r.Len())
		for k := range t.Kids {
			back := r.Int()
			if back < 1 || back > i || t.Op >= lastOp {
				r.Err = wire.ErrTruncated
				return nil
			}
			t.Kids[k] = &terms[i-back]
		}
	}
	return terms
}

// DecodeEntry decodes an entry of the file at home. It returns nil for none, and for damaged data.
func DecodeEntry(data []byte, home string) *Term {
	r := wire.Reader{Data: data}
	if terms := decodeTable(&r, home); len(terms) > 0 && r.Err == nil {
		return &terms[len(terms)-1]
	}
	return nil
}

// DecodeReferences decodes the references of the file at home.
func DecodeReferences(data []byte, home string) (*References, error) {
	r := wire.Reader{Data: data}
	terms := decodeTable(&r, home)
	refs := &References{Users: make([]User, r.Len())}
	for i := range refs.Users {
		refs.Users[i] = User{r.Text(), r.Bool()}
	}
	refs.Uses = make([]Use, r.Len())
	for i := range refs.Uses {
		name, term, user, line, tail := r.Text(), r.Int(), r.Int(), r.Int(), r.Int()
		if term >= len(terms) || user >= len(refs.Users) {
			return nil, wire.ErrTruncated
		}
		if name == "" {
			name = terms[term].Name
		}
		refs.Uses[i] = Use{&terms[term], name, user, line, Role(tail & 15), UseFlags(tail >> 4)}
	}
	return refs, r.Err
}
