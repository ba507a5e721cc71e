package parsers

// DerivedFrom is the name that a file provides if a Deriver reads its interface.
const DerivedFrom = "derived from"

// A Deriver is a Parser that makes the tables and columns, which no one file decides.
// It runs before linking, whenever a file that provides DerivedFrom has changed. Its result may depend only on the host.
type Deriver interface {
	// Derive returns parents before their children. It must not ask for entities.
	Derive(host Host) []Derived
}

// Derived is an entity that several files may have a part in. It has places for spans, and lies in the file of the first.
type Derived struct {
	*Entity
	Places []Place
}

// Place is what Output.AddPlace returned for a file.
type Place struct {
	File  string
	Index int
}

// Placed is a span, with the offset whose line stands for it.
type Placed struct {
	Span
	Anchor int
}

// AddPlace returns a number for a span, which an interface may hold although it holds no positions.
func (o *Output) AddPlace(span Span, anchor int) int {
	o.Places = append(o.Places, Placed{Span: span, Anchor: anchor})
	return len(o.Places) - 1
}

// Derive runs every Deriver. Its panic becomes an error.
func (r *Registry) Derive(host Host) (all []Derived, err error) {
	defer recoverAs(&err, "parser")
	for _, p := range r.parsers {
		if deriver, ok := p.(Deriver); ok {
			all = append(all, deriver.Derive(host)...)
		}
	}
	return all, nil
}
