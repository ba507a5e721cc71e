package declare

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// ModuleMeta describes a source file.
type ModuleMeta struct {
	// Kind is set by Apply.
	Kind     string `json:"kind"`
	Language string `json:"language"`
	Package  string `json:"package,omitempty"`
	// Build is the condition under which the file is compiled.
	Build     string `json:"build,omitempty"`
	Generated bool   `json:"generated,omitempty"`
	// UsesUnknown says that what the file uses, and who uses it, is not worked out.
	UsesUnknown bool `json:"usesUnknown,omitempty"`
}

// Apply sets the meta of an entity, and the kind and traits that go with it.
func (m ModuleMeta) Apply(e *parsers.Entity) {
	m.Kind = "module"
	e.Kind, e.Meta = kb.Kind(m.Kind), m
	e.Traits = parsers.TraitIf(m.UsesUnknown, kb.UsesUnknown)
}

// Module returns the entity of a whole source file, still without a summary.
func Module(file *parsers.File, meta ModuleMeta) *parsers.Entity {
	e := &parsers.Entity{
		Key: kb.ModuleKey(file.Path), Type: kb.Module, Name: path.Base(file.Path),
		Spans: []parsers.Span{{End: len(file.Text)}},
	}
	meta.Apply(e)
	return e
}

// SymbolMeta describes a declaration. A language leaves unset what it does not have.
type SymbolMeta struct {
	// Kind is function, class, interface, type, enum, namespace, const, variable or component, and for a member
	// method, constructor, accessor, property or enum-member. Traits follow from it: an interface or a type
	// is erased before the code runs, so a struct that has values and methods is a class.
	Kind string `json:"kind"`
	// Form is the language's own word where the kind is too coarse, such as struct.
	Form string `json:"form,omitempty"`
	// Exported says that other files can name it.
	Exported   bool   `json:"exported"`
	Default    bool   `json:"default,omitempty"`
	Static     bool   `json:"static,omitempty"`
	Abstract   bool   `json:"abstract,omitempty"`
	Visibility string `json:"visibility,omitempty"`
	Fixture    bool   `json:"fixture,omitempty"`
	Deprecated bool   `json:"deprecated,omitempty"`
	// Calls says that its initialiser is a call.
	Calls bool `json:"-"`
}

// Apply sets the meta of an entity, and the kind and traits that go with it.
func (m SymbolMeta) Apply(e *parsers.Entity) {
	e.Kind, e.Meta = kb.Kind(m.Kind), m
	e.Traits = parsers.TraitIf(m.Exported, kb.Exported) | parsers.TraitIf(m.Deprecated, kb.Deprecated) |
		parsers.TraitIf(m.Calls, kb.Calls)
}

// SignatureFact returns the fact that holds the signature of the declaration with this name.
func SignatureFact(name, signature string, at parsers.Span) parsers.Fact {
	return parsers.Fact{Type: kb.Signature, Key: "signature:" + name, Text: signature, Span: at}
}

// DocFact returns the fact that holds the doc comment of the declaration with this name.
// A file's has the name "module".
func DocFact(name, doc string, at parsers.Span) parsers.Fact {
	return parsers.Fact{Type: kb.Summary, Key: "summary:" + name, Text: doc, Span: at}
}

// Route is an HTTP route, as the payload of its fact.
type Route struct {
	Method string `json:"method"`
	Path   string `json:"path"`
	// Handler is the handler as written, unless it is an inline function or the entity that has the fact.
	Handler string `json:"handler,omitempty"`
	// Router is the variable that the route is added to. It tells which mount, in another file, gives the route a prefix.
	Router string `json:"router,omitempty"`
}

// Name returns the method and the path, as in "GET /users/:id".
func (r Route) Name() string { return r.Method + " " + r.Path }

// Fact returns the fact that declares the route.
func (r Route) Fact(at parsers.Span) parsers.Fact {
	text := strings.TrimSpace("route " + r.Name() + " " + r.Handler)
	return parsers.Fact{Type: kb.Behavior, Key: kb.RouteFact + r.Name(), Text: text, JSON: r, Span: at}
}

// Numbering makes repeated keys distinct. The first of its name stays as it is. The zero value is ready for use.
type Numbering struct{ counts map[string]int }

// Key numbers the key of an entity: "adds", "adds~2".
func (n *Numbering) Key(key string) string { return n.next(key, "~") }

// Fact numbers the key of a fact: "decorator:Get", "decorator:Get ~2".
func (n *Numbering) Fact(key string) string { return n.next(key, " ~") }

func (n *Numbering) next(key, mark string) string {
	if n.counts == nil {
		n.counts = map[string]int{}
	}
	n.counts[key]++
	count := n.counts[key]
	if count == 1 {
		return key
	}
	return key + mark + strconv.Itoa(count)
}

// Partial words a syntax error from which the parser recovered, for parsers.Output.Partial.
func Partial(file *parsers.File, offset int, message string) string {
	return fmt.Sprintf("line %d: %s", file.Line(offset), message)
}
