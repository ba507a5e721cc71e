package typescript

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/tools/txtar"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// oneFile is the host of a workspace that holds a single file.
type oneFile struct {
	path  string
	out   *parsers.Output
	memos map[string]any
}

func (h *oneFile) Exists(path string) bool  { return path == h.path }
func (*oneFile) Present(string) bool        { return false }
func (*oneFile) FilesUnder(string) []string { return nil }
func (*oneFile) HasEntity(string) bool      { return false }
func (*oneFile) Read(string) (string, bool) { return "", false }

func (h *oneFile) Entry(path, name string) []byte {
	if path != h.path {
		return nil
	}
	return h.out.Interface[name]
}

func (h *oneFile) Providers(name string) []string {
	for _, provided := range h.out.Provides {
		if provided == name {
			return []string{h.path}
		}
	}
	return nil
}

func (h *oneFile) Memo(key string, compute func() any) any {
	if _, ok := h.memos[key]; !ok {
		h.memos[key] = nil
		h.memos[key] = compute()
	}
	return h.memos[key]
}

// run calls the parsers directly, since a registry would turn their panics into errors.
func run(path, text string, all ...parsers.Parser) (*parsers.Output, error) {
	var names []string
	for _, p := range all {
		names = append(names, p.Name())
	}
	file, out := parsers.NewFile(path, text, names...), &parsers.Output{}
	for _, p := range all {
		if err := p.Extract(file, out); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func linkAlone(path string, out *parsers.Output) (*parsers.Links, error) {
	links := &parsers.Links{}
	return links, moduleParser{}.Link(path, out.References[ir.Language], &oneFile{path, out, map[string]any{}}, links)
}

func TestEachParserWorksAlone(t *testing.T) {
	const source = `function f() {} describe("suite", () => { it("case", () => f()) })`
	out, err := run("a.test.ts", source, NewTests())
	if err != nil || len(out.Entities) != 2 || out.Entities[0].Parent != "" || out.Kind != kb.SourceTest {
		t.Errorf("the test parser alone gives %+v, %v", out, err)
	}
	if out, err = run("a.test.ts", source, New()); err != nil {
		t.Fatal(err)
	}
	links, err := linkAlone("a.test.ts", out)
	if err != nil || len(out.Entities) != 2 || len(links.Edges) != 1 || links.Edges[0].Src != "module:a.test.ts" {
		t.Errorf("the module parser alone gives %d entities and %+v, %v", len(out.Entities), links, err)
	}
}

func TestMinifiedIsSkipped(t *testing.T) {
	var skip *parsers.SkipError
	if _, err := run("bundle.js", "/* banner */\n"+strings.Repeat("a(b);", 1000), New()); !errors.As(err, &skip) {
		t.Errorf("a bundle gives %v", err)
	}
	if _, err := run("logo.js", `export const logo = "`+strings.Repeat("A", 9000)+`"`, New()); err != nil {
		t.Errorf("one long string gives %v", err)
	}
}

func TestDeepNestingFailsWithALine(t *testing.T) {
	_, err := run("a.ts", "\n"+strings.Repeat("[", 100_000), New())
	if err == nil || err.Error() != "line 2: the code is nested too deeply" {
		t.Errorf("got %v", err)
	}
}

func TestLongChainLinksToItsEnd(t *testing.T) {
	out, err := run(
		"a.ts",
		"class A { next() { return this } last() {} }\nnew A()"+strings.Repeat(".next()", 20_000)+".last()",
		New(),
	)
	if err != nil {
		t.Fatal(err)
	}
	links, err := linkAlone("a.ts", out)
	if err != nil || len(links.Unresolved) > 0 || links.Edges[len(links.Edges)-1].Dst != "symbol:a.ts#A.last" {
		t.Errorf("got %d unresolved, %v", len(links.Unresolved), err)
	}
}

func TestDamagedReferencesAreAnError(t *testing.T) {
	out, err := run("a.ts", `import { b } from "b"; export class A { m() { b(this.m()) } }`, New())
	if err != nil {
		t.Fatal(err)
	}
	whole := out.References[ir.Language]
	for n := range whole {
		out.References[ir.Language] = whole[:n]
		if _, err := linkAlone("a.ts", out); err == nil {
			t.Errorf("%d of %d bytes link without an error", n, len(whole))
		}
	}
}

var fuzzPaths = []string{"a.test.ts", "a.test.tsx", "a.test.js", "a.d.ts"}

// FuzzExtract checks that any text is parsed, extracted and linked into something that the index accepts.
func FuzzExtract(f *testing.F) {
	cases, _ := filepath.Glob("../../testdata/graph/*.txtar")
	for _, name := range cases {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			f.Fatal(err)
		}
		var all []byte
		for _, file := range archive.Files {
			if New().CanHandle(file.Name) {
				all = append(all, file.Data...)
			}
		}
		for dialect := range fuzzPaths {
			f.Add(string(all), uint8(dialect))
		}
	}
	f.Fuzz(func(t *testing.T, text string, dialect uint8) {
		path := fuzzPaths[int(dialect)%len(fuzzPaths)]
		text = strings.ToValidUTF8(text, "")
		out, err := run(path, text, New(), NewTests())
		if err != nil {
			return
		}
		if again, _ := run(path, text, New(), NewTests()); !reflect.DeepEqual(out, again) {
			t.Error("a second extraction differs")
		}
		declared := checkEntities(t, out, len(text))
		links, err := linkAlone(path, out)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range links.Edges {
			if !declared[e.Src] || !declared[e.Dst] && !e.External {
				t.Errorf("the edge from %s to %s has an end that is not declared", e.Src, e.Dst)
			}
		}
		for _, u := range links.Unresolved {
			if !declared[u.Src] || u.Reason == "" {
				t.Errorf("malformed %+v", u)
			}
		}
	})
}

func checkEntities(t *testing.T, out *parsers.Output, size int) map[string]bool {
	declared := map[string]bool{}
	for _, e := range out.Entities {
		if declared[e.Key] || e.Parent != "" && !declared[e.Parent] || len(e.Spans) == 0 {
			t.Errorf("%s is repeated, has no span, or comes before its parent", e.Key)
		}
		declared[e.Key] = true
		spans := e.Spans
		for _, fact := range e.Facts {
			spans = append(spans, fact.Span)
			if !utf8.ValidString(fact.Text) {
				t.Errorf("a fact of %s is not UTF-8", e.Key)
			}
		}
		for _, s := range spans {
			if s.Start < 0 || s.Start > s.End || s.End > size {
				t.Errorf("%s has the span %v", e.Key, s)
			}
		}
		if !utf8.ValidString(e.Key+e.Name+e.Summary) || strings.Contains(e.Summary, "\n") {
			t.Errorf("%q has the summary %q", e.Key, e.Summary)
		}
	}
	return declared
}

func TestMembersOfLongListsAreFound(t *testing.T) {
	var members strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&members, "m%d, ", i)
	}
	out, err := run("a.ts", fmt.Sprintf("enum E { %s }\nconst o = { %[1]s }\nE.m700; o.m900", members.String()), New())
	if err != nil {
		t.Fatal(err)
	}
	links, err := linkAlone("a.ts", out)
	if err != nil || len(links.Edges) != 4 || links.Edges[1].Dst != "symbol:a.ts#E.m700" ||
		links.Edges[3].Dst != "symbol:a.ts#o.m900" {
		t.Errorf("got %+v, %v", links, err)
	}
}

func (h *oneFile) WithEntry(among *parsers.FileSet, name string) (indexes []int) {
	for i, path := range among.Paths {
		if h.Entry(path, name) != nil {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
