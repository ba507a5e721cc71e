package python_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/hosttest"
	"github.com/bunner-kb/bunner-kb/parsers/python"
)

func extract(path, source string) (*parsers.Output, error) {
	out := &parsers.Output{}
	return out, python.New().Extract(parsers.NewFile(path, source), out)
}

var valid = []string{
	"def f[T: int, *Ts, **P](a, /, b=1, *c, d: int = 2, **e) -> T: ...\nclass A[T = int](B, metaclass=M): pass\ntype X[T] = list[T]",
	"match x:\n  case [1, *rest] | {'a': b, **c} if b: pass\n  case P(x=0, y=-1+2j) as p: pass\n  case _: pass",
	"match = 1\nmatch(x)\nmatch[0]: int = 1\ntype = 2\ntype(x)\nprint(x)\ncase = match",
	`f"{a!r:>{w}} {b=} {{c}} {d["k"]} {f'{e}'} \N{DASH} {x:=5} {(y:=1)} {a != b}" rf'\{z}' 'x'`,
	"f'''{\n  a # why\n}'''\nf'{a\n}'",
	"with (a as b, c as d,): pass\nwith (a, b) as c, d: pass\nwith (yield): pass\nwith (a).b as c: pass",
	"async def f():\n\tasync with a as b:\n\t\treturn [await x async for x in y if x if not x]",
	"x = 1 + \\\n  2; y = *a, b\nz = a[1:2, ::3, *b]\nq = 1if x else 0x_f or 1_0.e-3j\nw = lambda *a, k=1: (yield)",
	"try: pass\nexcept* (A, B) as e: raise X from e\nelse: pass\nfinally: del a, b[0]",
	"from . import (a as b, c,)\nfrom ...x.y import *\nimport a.b as c, d\n@a[0].b(c)\nclass É: 名 = -2 ** -x not in y",
	"print 'a', b\nprint >>f, `x, y`\nexec 'c' in d\ntry: raise E, 'm'\nexcept E, e: x = 10L <> ur'a'\ndef f((a, b)): pass",
	"try: t'{a!r} b'\nexcept A, B: pass\nexcept A, b.C, D: pass\ntry: rt'\\{a}'\nexcept* A, B: pass",
	"if x:\n\f  pass\n# end",
}

func TestValidCodeIsNotPartial(t *testing.T) {
	for _, source := range valid {
		if out, err := extract("a.py", source); err != nil || out.Partial != "" {
			t.Errorf("%s\ngave %v, %q", source, err, out.Partial)
		}
	}
}

func TestAnErrorCostsNoOtherDeclaration(t *testing.T) {
	for _, broken := range []string{
		"x = = 1", "x = (1,", "x = [f(1,\n  2", "x = 'open", "x = f'{open'", "x = f'{a b}'", "def f(a,:\n  pass", "class C(:\n  pass", "if x\n  pass",
		"  x = 1", "else:\n  pass", "x = )", "x = $", "@\ndef g(): pass", "def f():", "from import x", "match x:\n  y = 1", "<<<<<<< HEAD",
	} {
		out, err := extract("a.py", "before = 1\n"+broken+"\nafter = 2\ndef last(): pass\n")
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, e := range out.Entities {
			if e.Name == "before" || e.Name == "after" || e.Name == "last" {
				names = append(names, e.Name)
			}
		}
		if len(names) != 3 || !strings.HasPrefix(out.Partial, "line 2: ") && !strings.HasPrefix(out.Partial, "line 3: ") {
			t.Errorf("%q gave %v and %q", broken, names, out.Partial)
		}
	}
}

func TestDeepNestingFailsQuickly(t *testing.T) {
	for _, piece := range []string{"(", "[", "{", "f'{", "-", "not ", "lambda: ", "a if b else ", "a.", "await "} {
		start := time.Now()
		_, err := extract("a.py", "x = "+strings.Repeat(piece, 100_000)+"a")
		if err == nil || err.Error() != "line 1: the code is nested too deeply" || time.Since(start) > 5*time.Second {
			t.Errorf("%q gave %v after %v", piece, err, time.Since(start))
		}
	}
}

func TestLongFlatCodeIsIndexed(t *testing.T) {
	for name, source := range map[string]string{
		"sum":    "x = a" + strings.Repeat(" + a", 20_000),
		"elif":   "def f(x):\n if x: pass\n" + strings.Repeat(" elif x: x = A()\n", 20_000),
		"locals": "def f(x: A):\n" + strings.Repeat(" x = (x.a(), x.b())[0]\n", 20_000) + " return x",
		"loops":  "def f(x):\n" + strings.Repeat(" for i in x: x = i.next()\n", 20_000),
	} {
		start := time.Now()
		if out, err := extract("a.py", source); err != nil || len(out.Entities) != 2 || time.Since(start) > 10*time.Second {
			t.Errorf("%s gave %v after %v", name, err, time.Since(start))
		}
	}
}

// FuzzFile holds that any text is extracted alike twice, within its bounds, and links without a panic.
func FuzzFile(f *testing.F) {
	for _, source := range valid {
		f.Add(source)
	}
	f.Add(
		"import pytest\nfrom .test_a import *\n@pytest.fixture(autouse=True)\ndef a(a):\n yield A()\nclass A(A[T]):\n @property\n def p(self) -> 'A | None':\n  self.x = super().p\n" +
			"class TestA(A):\n @app.get('/<x>')\n def test_a(self, a):\n  for k, v in a.p.items(): assert v.x()\n__all__ = ['A']",
	)
	f.Fuzz(func(t *testing.T, source string) {
		const path = "test_a.py"
		source = strings.ToValidUTF8(strings.ReplaceAll(source, "\r", ""), "")
		out, err := extract(path, source)
		if err != nil {
			return
		}
		if again, _ := extract(path, source); !reflect.DeepEqual(out, again) {
			t.Error("a second extraction differs")
		}
		spans, keys := append(out.Comments, out.Strings...), map[string]bool{}
		for _, e := range out.Entities {
			if keys[e.Key] || len(e.Spans) == 0 || e.Parent != "" && !keys[e.Parent] {
				t.Errorf("%s is repeated, or has no span or no parent", e.Key)
			}
			keys[e.Key], spans = true, append(spans, e.Spans...)
		}
		for _, span := range spans {
			if span.Start < 0 || span.End < span.Start || span.End > len(source) {
				t.Errorf("the span %v is outside the file", span)
			}
		}
		var links parsers.Links
		host := hosttest.New(t, hosttest.Files{path: source}, python.New())
		if err := python.New().(parsers.Resolver).Link(path, out.References["python"], host, &links); err != nil {
			t.Fatal(err)
		}
		for _, at := range slices.Concat(out.Explained, links.Explained) {
			if c := source[at]; c < utf8.RuneSelf && c != '_' && !unicode.IsLetter(rune(c)) {
				t.Errorf("the offset %d is explained, but no word begins there", at)
			}
		}
		for _, e := range links.Edges {
			if !keys[e.Src] || !keys[e.Dst] && !e.External {
				t.Errorf("the edge from %s to %s has a loose end", e.Src, e.Dst)
			}
		}
	})
}
