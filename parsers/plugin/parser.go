package plugin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/plain"
)

const (
	language        = "plugin"
	maxDeclarations = 100_000
	maxNameBytes    = 300
	maxNesting      = 32
)

// parser turns what a plug-in says of a file into entities and references.
type parser struct{ runner *runner }

// Name includes everything that the plug-in's output may depend on. It goes into the fingerprint of the index, so a
// changed plug-in has its files parsed again.
func (p parser) Name() string   { return "plug-in " + p.runner.identity }
func (parser) Language() string { return language }

// Priority is the lowest, so that the declarations of a built-in parser take precedence.
func (parser) Priority() int { return 0 }

func (p parser) CanHandle(file string) bool {
	return slices.ContainsFunc(p.runner.Files, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob, path.Base(file))
	})
}

func (p parser) Extract(file *parsers.File, out *parsers.Output) error {
	reply, err := p.runner.ask(file.Path, file.Text)
	if err == nil {
		err = take(reply, file, out)
	}
	if err != nil {
		return fmt.Errorf("the plug-in %s %w", p.runner.Name, err)
	}
	return nil
}

type symbolMeta struct {
	Kind     string `json:"kind"`
	Exported bool   `json:"exported"`
}

func keyOf(file string, names []string) (string, error) {
	key := kb.ModuleKey(file)
	for i, name := range names {
		if name == "" || len(name) > maxNameBytes || i == maxNesting || text.Printable(name) != name {
			return "", fmt.Errorf("gave a name that is empty, too long or not printable: %q", text.Clip(name, 40))
		}
		key = kb.MemberKey(key, name)
		if i == 0 {
			key = kb.SymbolKey(file, name)
		}
	}
	return key, nil
}

func take(reply Reply, file *parsers.File, out *parsers.Output) error {
	if len(reply.Declarations)+len(reply.References) > maxDeclarations {
		return fmt.Errorf("gave more than %d declarations and references", maxDeclarations)
	}
	if !slices.ContainsFunc(out.Entities, func(e *parsers.Entity) bool { return e.Type == kb.Module }) {
		plain.Module(file, out, text.Clip(reply.Language, 40))
	}
	starts := []int{0, 0} // starts[n] is the offset of line n, counted from 1; the last is the end of the text
	for line := range strings.Lines(file.Text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	known := map[string]bool{}
	own := map[string]*parsers.Entity{}
	for _, e := range out.Entities {
		known[e.Key] = true
	}
	slices.SortStableFunc(reply.Declarations, func(a, b Declaration) int { return len(a.Name) - len(b.Name) })
	for _, d := range reply.Declarations {
		key, err := keyOf(file.Path, d.Name)
		last := cmp.Or(d.EndLine, d.Line)
		if err != nil || len(d.Name) == 0 || d.Line < 1 || last < d.Line || last > len(starts)-2 {
			return cmp.Or(
				err,
				fmt.Errorf(
					"gave a declaration with no name, or with the lines %d to %d, which the file does not have",
					d.Line,
					last,
				),
			)
		}
		lines := file.Text[starts[d.Line]:starts[last+1]]
		span := parsers.Span{
			Start: starts[last+1] - len(strings.TrimLeft(lines, " \t")),
			End:   starts[d.Line] + len(strings.TrimRight(lines, " \t\n")),
		}
		span.End = max(span.Start, span.End)
		if !known[key] || own[key] != nil {
			explainName(file, d, starts, out)
		}
		if own[key] != nil {
			own[key].Spans = append(own[key].Spans, span)
		} else if !known[key] {
			e := symbol(d, key, span)
			e.Parent, _ = keyOf(file.Path, d.Name[:len(d.Name)-1])
			if !known[e.Parent] {
				e.Parent = kb.ModuleKey(file.Path)
			}
			known[key] = true
			own[key] = e
			out.Entities = append(out.Entities, e)
		}
	}
	return storeReferences(reply.References, file, known, len(starts)-2, out)
}

// explainName marks the name in a declaration. A plug-in gives no column, so the line must have the name only once.
func explainName(file *parsers.File, d Declaration, starts []int, out *parsers.Output) {
	offsets := word.Name{Text: d.Name[len(d.Name)-1]}.In(file.Text[starts[d.Line]:starts[d.Line+1]])
	if len(offsets) == 1 {
		out.Explained = append(out.Explained, starts[d.Line]+offsets[0])
	}
}

func symbol(d Declaration, key string, span parsers.Span) *parsers.Entity {
	name, kind := d.Name[len(d.Name)-1], text.Clip(cmp.Or(d.Kind, "declaration"), 40)
	signature := text.Clip(text.Flatten(cmp.Or(d.Signature, kind+" "+name)), 300)
	doc := text.Clip(strings.TrimSpace(d.Doc), 1500)
	summary, _, _ := strings.Cut(cmp.Or(doc, signature), "\n")
	e := &parsers.Entity{
		Key: key, Type: kb.Symbol, Name: name, Summary: summary, Meta: symbolMeta{Kind: kind, Exported: d.Exported},
		Kind: kb.Kind(kind), Traits: parsers.TraitIf(d.Exported, kb.Exported),
		Spans: []parsers.Span{span}, Facts: []parsers.Fact{{Type: kb.Signature, Key: "signature:" + name, Text: signature}},
	}
	if doc != "" {
		e.Facts = append(e.Facts, parsers.Fact{Type: kb.Summary, Key: "summary:" + name, Text: doc})
	}
	return e
}

var vias = []kb.Via{
	kb.ViaImport,
	kb.ViaCall,
	kb.ViaNew,
	kb.ViaType,
	kb.ViaUse,
	kb.ViaExtends,
	kb.ViaImplements,
	kb.ViaOverrides,
}

func storeReferences(
	references []Reference,
	file *parsers.File,
	known map[string]bool,
	lines int,
	out *parsers.Output,
) error {
	var edges []parsers.Edge
	_ = json.Unmarshal(out.References[language], &edges) // keep the edges of any plug-in that ran on this file before
	for _, ref := range references {
		ref.Path = kb.NormalPath(ref.Path)
		e := parsers.Edge{
			Type:     kb.DependsOn,
			Strength: kb.Implementation,
			Via:      kb.Via(cmp.Or(ref.Via, "use")),
			Name:     strings.Join(ref.Name, "."),
			Line:     ref.Line,
		}
		if len(ref.Name) == 0 {
			e.Via, e.Name = kb.ViaImport, ref.Path
		}
		var srcErr, dstErr error
		e.Src, srcErr = keyOf(file.Path, ref.From)
		e.Dst, dstErr = keyOf(ref.Path, ref.Name)
		err := cmp.Or(srcErr, dstErr)
		isInFile := known[e.Src] && 1 <= e.Line && e.Line <= lines
		if err != nil || !isInFile || !fs.ValidPath(ref.Path) || !slices.Contains(vias, e.Via) {
			return cmp.Or(err, fmt.Errorf("gave a reference on line %d with a wrong from, path, via or line", e.Line))
		}
		edges = append(edges, e)
	}
	if len(edges) > 0 {
		data, _ := json.Marshal(edges)
		out.SetReferences(language, data)
	}
	return nil
}

func (parser) Link(_ string, data []byte, host parsers.Host, out *parsers.Links) error {
	var edges []parsers.Edge
	err := json.Unmarshal(data, &edges)
	for _, e := range edges {
		if host.HasEntity(e.Dst) {
			out.Edges = append(out.Edges, e)
		} else {
			out.Unresolved = append(
				out.Unresolved,
				parsers.Unresolved{Src: e.Src, Name: e.Name, Line: e.Line, Reason: e.Dst + " is not declared"},
			)
		}
	}
	return err
}
