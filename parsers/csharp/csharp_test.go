package csharp_test

import (
	"testing"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/csharp"
	"github.com/bunner-kb/bunner-kb/parsers/csharp/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/hosttest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

func TestTheSketchParses(t *testing.T) {
	if _, fault := extract.Sketch(frameworks.CSharpSketch); fault != (token.Fault{}) {
		t.Errorf("%+v", fault)
	}
}

const syntax = `using System.Collections.Generic;
using System.Linq;

namespace Shop;

record Dot(int X);

static class Dots {
  public static int Twice(this Dot dot) => dot.X * 2;
}

class Cart(List<Dot> dots) {
  public Dot First { get; init; } = new(1);
  int All(dynamic any) {
    var (sum, last) = (0, First with { X = 2 });
    if (last is { X: > 1 } big) sum += big.Twice();
#if FAST
    sum += dots.Select(d => d.Twice()).Sum();
#else
    sum += (from d in dots where d.X > 0 select d).First().X;
#endif
    return $"{last.X}".Length + any.X; // open: X
  }
}
`

func TestEveryWordIsExplainedButThoseOnUnknownReceivers(t *testing.T) {
	parser := csharp.New()
	host := hosttest.New(t, hosttest.Files{"src/Cart.cs": syntax}, parser)
	host.CheckExplained("src/Cart.cs", parser.(parsers.Resolver))
}

func FuzzExtractAndLink(f *testing.F) {
	for _, source := range []string{
		"",
		syntax,
		`partial class A : B { } partial class A<T> : A<A<T>> { T this[A a] => this[a].b; } class B : A.C { }`,
		"#if A\nclass A {\n#elif B\nclass A : B {\n#else\n#endif\n[Fact] void F() { var x = $\"{x:y}{{\"; }",
		`global using static A; using B = B.C; static class A { static A M(this A a) => a.M().M(); }`,
		`var g = app.MapGroup("/a"); g.MapGet("{x}", F); from a in b join c in d on a equals c into e group`,
	} {
		f.Add(
			source,
			`<Project><ItemGroup><ProjectReference Include="..\b\b.csproj" /><Using Include="A" /></ItemGroup></Project>`,
		)
	}
	f.Fuzz(func(t *testing.T, source, manifest string) {
		source, manifest = hosttest.Decoded(source), hosttest.Decoded(manifest)
		files := hosttest.Files{"a/A.cs": source, "b/ATests.cs": source, "a/a.csproj": manifest, "b/b.csproj": manifest}
		hosttest.LinkAll(t, files, csharp.New(), csharp.NewProjects())
	})
}
