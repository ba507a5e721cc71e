package ir

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/wire"
)

// References is all that linking needs of the linked file itself.
type References struct {
	Package string
	Imports []Imported
	// Users[0] is the module.
	Users []User
	Uses  []Use
	// Owners are the types and methods that may satisfy an interface.
	Owners []Owner
}

// Imported is one import.
type Imported struct {
	Path string
	Line int
	// Blank says that it is named "_", and Unclaimed that it has no name and the file uses none that its path suggests.
	Blank, Unclaimed bool
}

// User is an entity that uses things. Tests says that it is a test that runs.
type User struct {
	Key   string
	Tests bool
}

// Use is one occurrence of a Name, a Select or a Key.
type Use struct {
	User, Line int
	Term       *Term
	Via        kb.Via
	// Written is the reference as the file has it.
	Written string
}

// Owner is the declaration of a type or, given a method, of that method of the type.
type Owner struct {
	User, Line   int
	Type, Method string
}

// encoder writes each string and each term once. A later occurrence is its number, since locals share their terms.
type encoder struct {
	wire.Writer
	strings map[string]int
	terms   map[*Term]int
}

func newEncoder() *encoder { return &encoder{strings: map[string]int{}, terms: map[*Term]int{}} }

func (e *encoder) text(s string) {
	n := e.strings[s]
	if e.Int(n); n == 0 {
		e.String(s)
		e.strings[s] = len(e.strings) + 1
	}
}

// The numbers that stand for no term, for a new one, and for the first that was written.
const (
	noTerm = iota
	newTerm
	firstTerm
)

func (e *encoder) term(t *Term) {
	if n, ok := e.terms[t]; ok || t == nil {
		e.Int(n)
		return
	}
	e.Int(newTerm)
	e.Int(int(t.Op))
	e.Int(t.N)
	e.text(t.Name)
	e.Int(len(t.Kids))
	for _, kid := range t.Kids {
		e.term(kid)
	}
	e.terms[t] = len(e.terms) + firstTerm
}

type decoder struct {
	wire.Reader
	strings []string
	terms   []*Term
}

// below reads an index into a list of the given length.
func (d *decoder) below(length int) int {
	n := d.Int()
	if n >= length {
		d.Data, d.Err = nil, wire.ErrTruncated
		return 0
	}
	return n
}

func (d *decoder) text() string {
	if n := d.below(len(d.strings) + 1); n > 0 {
		return d.strings[n-1]
	}
	d.strings = append(d.strings, d.Text())
	return d.strings[len(d.strings)-1]
}

func (d *decoder) term() *Term {
	switch n := d.below(len(d.terms) + firstTerm); {
	case n == noTerm:
		return nil
	case n >= firstTerm:
		return d.terms[n-firstTerm]
	}
	t := &Term{Op: Op(d.Int()), N: d.Int(), Name: d.text()}
	t.Kids = make([]*Term, d.Len())
	for i := range t.Kids {
		t.Kids[i] = d.term()
	}
	d.terms = append(d.terms, t)
	return t
}

// EncodeEntries returns the bytes of each declaration.
func EncodeEntries(declarations map[string]*Term) map[string][]byte {
	entries, e := make(map[string][]byte, len(declarations)), newEncoder()
	for name, t := range declarations {
		e.term(t)
		entries[name], e.Data = e.Data, nil
		if len(e.terms) > 64 { // clearing costs as much as a map ever held
			e = newEncoder()
		}
		clear(e.strings)
		clear(e.terms)
	}
	return entries
}

// DecodeEntry returns a declaration, or nil if the entry is missing or damaged.
func DecodeEntry(entry []byte) *Term {
	d := decoder{Reader: wire.Reader{Data: entry}}
	if t := d.term(); d.Err == nil {
		return t
	}
	return nil
}

// Encode returns the bytes that DecodeReferences reads.
func (r *References) Encode() []byte {
	e := newEncoder()
	e.text(r.Package)
	e.Int(len(r.Imports))
	for _, imported := range r.Imports {
		e.text(imported.Path)
		e.Int(imported.Line)
		e.Bool(imported.Blank)
		e.Bool(imported.Unclaimed)
	}
	e.Int(len(r.Users))
	for _, user := range r.Users {
		e.String(user.Key)
		e.Bool(user.Tests)
	}
	e.Int(len(r.Uses))
	for _, use := range r.Uses {
		e.Int(use.User)
		e.Int(use.Line)
		e.term(use.Term)
		e.text(string(use.Via))
		e.text(use.Written)
	}
	e.Int(len(r.Owners))
	for _, owner := range r.Owners {
		e.Int(owner.User)
		e.Int(owner.Line)
		e.text(owner.Type)
		e.text(owner.Method)
	}
	return e.Data
}

// DecodeReferences reads what Encode wrote.
func DecodeReferences(data []byte) (*References, error) {
	d := decoder{Reader: wire.Reader{Data: data}}
	r := &References{Package: d.text()}
	r.Imports = make([]Imported, d.Len())
	for i := range r.Imports {
		r.Imports[i] = Imported{Path: d.text(), Line: d.Int(), Blank: d.Bool(), Unclaimed: d.Bool()}
	}
	r.Users = make([]User, d.Len())
	for i := range r.Users {
		r.Users[i] = User{Key: d.Text(), Tests: d.Bool()}
	}
	r.Uses = make([]Use, d.Len())
	for i := range r.Uses {
		r.Uses[i] = Use{User: d.below(len(r.Users)), Line: d.Int(), Term: d.term(), Via: kb.Via(d.text()), Written: d.text()}
	}
	r.Owners = make([]Owner, d.Len())
	for i := range r.Owners {
		r.Owners[i] = Owner{User: d.below(len(r.Users)), Line: d.Int(), Type: d.text(), Method: d.text()}
	}
	return r, d.Err
}
