package term

import (
	"fmt"

	"github.com/bunner-kb/bunner-kb/internal/wire"
)

// A Grammar says which terms a language can have. Decoding holds the data against it,
// so that damaged data is an error and an evaluator need not check each kid that it reads.
type Grammar struct {
	// Ops is the number of the language's operators.
	Ops Op
	// MinKids holds the least number of kids, by operator. An operator beyond its end may have none.
	MinKids []int
	// NilKids allows a kid to be nil.
	NilKids bool
}

// Entry decodes what Encoder.Entry wrote for the file at home. It returns nil if the data is missing or damaged.
func (g *Grammar) Entry(data []byte, home string) *Term {
	d := g.newDecoder(data, home)
	root := d.term()
	if d.Err != nil {
		return nil
	}
	return root
}

// References decodes what Encoder.References wrote for the file at home.
func (g *Grammar) References(data []byte, home string) (*References, error) {
	d := g.newDecoder(data, home)
	refs := &References{Package: d.string()}
	refs.Users = make([]User, d.Len())
	key := ""
	for i := range refs.Users {
		key = d.TextAfter(key)
		refs.Users[i] = User{Key: key, Tests: d.Bool()}
	}
	if len(refs.Users) == 0 {
		d.Fail()
	}
	refs.Imports = d.uses(len(refs.Users))
	refs.Uses = d.uses(len(refs.Users))
	refs.Routes = d.routes(len(refs.Users))
	if d.Err != nil {
		return nil, fmt.Errorf("read the references of %s: %w", home, d.Err)
	}
	return refs, nil
}

type decoder struct {
	wire.Reader
	grammar *Grammar
	home    string
	// strings and terms hold those that have been read. Their capacity is what the header announces.
	strings []string
	terms   []Term
	// text and kids are what remains for the strings and terms still to come.
	text string
	kids []*Term
}

func (g *Grammar) newDecoder(data []byte, home string) decoder {
	d := decoder{Reader: wire.Reader{Data: data}, grammar: g, home: home}
	d.text = d.Text()
	d.terms = make([]Term, 0, d.Len())
	d.kids = make([]*Term, d.Len())
	d.strings = make([]string, 0, d.Len())
	return d
}

func (d *decoder) uses(users int) []Use {
	uses := make([]Use, d.Len())
	for i := range uses {
		use := Use{Term: d.term(), Name: d.string(), User: d.Below(users), Line: d.Int(), At: d.Int() + NoWord}
		packed := d.Int()
		use.Via = vias[packed%len(vias)]
		use.Flags = UseFlags(packed / len(vias))
		uses[i] = use
	}
	return uses
}

func (d *decoder) routes(users int) (routes []Route) {
	for range d.Len() {
		r := Route{
			User:   d.Below(users),
			Line:   d.Int(),
			Method: d.string(),
			Path:   d.string(),
			Name:   d.string(),
			Router: d.place(),
		}
		for range d.Len() {
			r.Targets = append(r.Targets, d.place())
		}
		routes = append(routes, r)
	}
	return routes
}

func (d *decoder) place() Place { return Place{Term: d.term(), Key: d.string()} }

func (d *decoder) string() string {
	number := d.Below(len(d.strings) + 1)
	if number > 0 {
		return d.strings[number-1]
	}
	length := d.Below(len(d.text) + 1)
	s := d.text[:length]
	d.text = d.text[length:]
	d.strings = append(d.strings, s)
	return s
}

func (d *decoder) term() *Term {
	head := d.Int()
	switch {
	case head == 0:
		return nil
	case head%2 == 0 && head/2 <= len(d.terms):
		return &d.terms[len(d.terms)-head/2]
	case head%2 == 1 && head/2 < int(d.grammar.Ops) && len(d.terms) < cap(d.terms):
		return d.newTerm(Op(head / 2))
	}
	d.Fail()
	return nil
}

// newTerm adds the term before it reads the kids, which may lead back to it.
func (d *decoder) newTerm(op Op) *Term {
	d.terms = append(d.terms, Term{Op: op, Home: d.home})
	t := &d.terms[len(d.terms)-1]
	fields := d.Int()
	if fields&hasName != 0 {
		t.Name = d.string()
	}
	if fields&hasText != 0 {
		t.Text = d.string()
	}
	if fields&hasNumbers != 0 {
		t.Flags = Flags(d.Int())
		t.N = d.Int()
	}
	count := fields >> fieldBits
	if count > len(d.kids) || int(op) < len(d.grammar.MinKids) && count < d.grammar.MinKids[op] {
		d.Fail()
		return nil
	}
	if count > 0 {
		t.Kids = d.kids[:count:count]
		d.kids = d.kids[count:]
	}
	for i := range t.Kids {
		t.Kids[i] = d.term()
		if t.Kids[i] == nil && !d.grammar.NilKids {
			d.Fail()
		}
	}
	return t
}
