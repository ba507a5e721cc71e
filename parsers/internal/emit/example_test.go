package emit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/hosttest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// toy is a whole language written with the kit. A line "a = b" declares the global a, which holds b.
// A line "a = b.m" calls the member m of what b holds, and the members of x are the globals named x_m.
type toy struct{}

const (
	opUnknown term.Op = iota
	opGlobal          // the global Name
	opMember          // Name of Kids[0]
	opCount
)

var grammar = term.Grammar{Ops: opCount, MinKids: []int{opMember: 1}}

func (toy) Name() string               { return "toy" }
func (toy) Language() string           { return "toy" }
func (toy) Priority() int              { return 90 }
func (toy) CanHandle(path string) bool { return strings.HasSuffix(path, ".toy") }

func (toy) Extract(file *parsers.File, out *parsers.Output) error {
	var (
		refs    term.References
		encoder term.Encoder
	)
	module := declare.Module(file, declare.ModuleMeta{Language: "toy"})
	out.Entities = append(out.Entities, module)
	refs.AddUser(module.Key, false)
	out.Program = true
	offset := 0
	for line := range strings.Lines(file.Text) {
		at := parsers.Span{Start: offset, End: offset + len(line)}
		offset = at.End
		name, written, _ := strings.Cut(strings.TrimSpace(line), " = ")

		e := &parsers.Entity{
			Key: kb.SymbolKey(file.Path, name), Type: kb.Symbol, Name: name, Parent: module.Key, Spans: []parsers.Span{at},
			Facts: []parsers.Fact{declare.SignatureFact(name, declare.CodeLine(line, declare.MaxSignature), at)},
		}
		declare.SymbolMeta{Kind: "const", Exported: true}.Apply(e)
		out.Entities = append(out.Entities, e)
		out.Explained = append(out.Explained, at.Start) // the name of a declaration is no use of a namesake

		value, via := lower(written)
		if value.Op != opUnknown {
			user := refs.AddUser(e.Key, false)
			use := term.Use{Term: value, Name: written, User: user, Line: file.Line(at.Start), Via: via}
			use.At = at.Start + strings.LastIndex(line, value.Name)
			refs.Uses = append(refs.Uses, use)
			if value.Op == opMember { // each word is a use of its own
				use.Term = value.Kids[0]
				use.Name = use.Term.Name
				use.At -= len(use.Name + ".")
				use.Via = kb.ViaUse
				refs.Uses = append(refs.Uses, use)
			}
		}
		out.SetEntry(name, encoder.Entry(value))
		out.Provides = append(out.Provides, "toy "+name)
	}
	out.SetReferences("toy", encoder.References(&refs))
	return nil
}

func lower(written string) (*term.Term, kb.Via) {
	if written == "" {
		return term.New(opUnknown), ""
	}
	name, member, isCall := strings.Cut(written, ".")
	global := &term.Term{Op: opGlobal, Name: name}
	if isCall {
		return &term.Term{Op: opMember, Name: member, Kids: []*term.Term{global}}, kb.ViaCall
	}
	return global, kb.ViaUse
}

type linker struct {
	host   parsers.Host
	emit   emit.Emitter
	budget emit.Budget
}

func (toy) Link(path string, data []byte, host parsers.Host, out *parsers.Links) error {
	refs, err := grammar.References(data, path)
	if err != nil {
		return err
	}
	l := &linker{host: host, emit: emit.New(refs, out), budget: emit.Budget{MaxDepth: 50}}
	for i := range refs.Uses {
		l.budget.Steps = 100
		l.use(&refs.Uses[i])
	}
	return nil
}

func (l *linker) use(use *term.Use) {
	name := use.Term.Name
	if use.Term.Op == opMember {
		owner := l.eval(use.Term.Kids[0])
		if owner == "" {
			l.emit.Possible(use, emit.UnknownReceiver)
			return
		}
		name = owner + "_" + name
	}
	files := l.host.Providers("toy " + name)
	if len(files) == 0 {
		l.emit.Unresolved(use, "no file declares it")
		return
	}
	l.emit.Explain(use)
	for _, file := range files {
		l.emit.Edge(use, kb.SymbolKey(file, name))
	}
}

// eval follows a global to the one at the end of its chain, and returns "" if that is not known.
func (l *linker) eval(t *term.Term) string {
	if t.Op != opGlobal || !l.budget.Enter() {
		return ""
	}
	defer l.budget.Leave()
	files := l.host.Providers("toy " + t.Name)
	if len(files) == 0 {
		return ""
	}
	held := grammar.Entry(l.host.Entry(files[0], t.Name), files[0])
	if held.Op == opUnknown {
		return t.Name
	}
	return l.eval(held)
}

func TestToyLanguage(t *testing.T) {
	files := hosttest.Files{
		"lib.toy":  "cart\ncart_total\nbasket = cart\nloop = loop\n",
		"main.toy": "a = basket.total\nb = loop.total\nc = missing\n",
	}
	var out parsers.Output
	if err := (toy{}).Extract(parsers.NewFile("main.toy", files["main.toy"]), &out); err != nil {
		t.Fatal(err)
	}
	var links parsers.Links
	if err := (toy{}).Link("main.toy", out.References["toy"], hosttest.New(t, files, toy{}), &links); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range links.Edges {
		got = append(got, fmt.Sprintf("%d %s %s %s %s", e.Line, e.Src, e.Type, e.Via, e.Dst))
	}
	for _, u := range links.Unresolved {
		got = append(got, fmt.Sprintf("%d %s %s possible=%t", u.Line, u.Src, u.Name, u.Possible))
	}
	want := []string{
		"1 symbol:main.toy#a depends_on call symbol:lib.toy#cart_total",
		"1 symbol:main.toy#a depends_on use symbol:lib.toy#basket",
		"2 symbol:main.toy#b depends_on use symbol:lib.toy#loop",
		"2 symbol:main.toy#b total possible=true", // the budget ends the cycle
		"3 symbol:main.toy#c missing possible=false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	// Only what is not explained is listed for its namesakes.
	text := files["main.toy"]
	explained := []int{strings.Index(text, "total"), strings.Index(text, "basket"), strings.Index(text, "loop")}
	if !slices.Equal(links.Explained, explained) {
		t.Errorf("the words at %v are explained, want %v", links.Explained, explained)
	}
}
