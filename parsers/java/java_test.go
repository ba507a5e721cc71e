package java_test

import (
	"testing"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/hosttest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/java"
	"github.com/bunner-kb/bunner-kb/parsers/java/internal/extract"
)

func TestTheSketchParses(t *testing.T) {
	if _, fault := extract.Sketch(frameworks.JavaSketch); fault != (token.Fault{}) {
		t.Errorf("%+v", fault)
	}
}

const syntax = `package shop;

import java.util.*;
import java.util.function.Function;

sealed interface Shape permits Dot, Line {}
record Dot(int x) implements Shape {}
record Line(Dot from, Dot to) implements Shape {}

class Cart<T extends Dot> {
  List<T> dots = new ArrayList<>();
  int width(Shape shape) {
    return switch (shape) {
      case Line(Dot(var a), Dot b) when a < b.x() -> b.x() - a;
      case Dot dot -> { yield dot.x(); }
      default -> 0;
    };
  }
  void all(Function<Dot, Line> make) throws Exception {
    outer: for (var dot : dots) { if (make.apply(dot).to().x() > 0) break outer; }
    dots.stream().map(Dot::x).forEach(n -> width(new Dot(n)));
    try (var in = made()) { in.x(); } // open: made x
  }
}
`

func TestEveryWordIsExplainedButThoseOnUnknownReceivers(t *testing.T) {
	parser := java.New()
	host := hosttest.New(t, hosttest.Files{"src/Cart.java": syntax}, parser)
	host.CheckExplained("src/Cart.java", parser.(parsers.Resolver))
}

func FuzzExtractAndLink(f *testing.F) {
	for _, source := range []string{
		"",
		syntax,
		`class A extends B implements A.C { class C extends A {} } class B<T extends B<T>> extends A { T t = t.t.t; }`,
		`package a; import static a.A.*; @Data @Builder record A(A a) { A { new A(a) { void a() { a().a(); } }; } }`,
		`@RequestMapping({"/a", "/b"}) class A { @GetMapping("{x}") @Test void f() { g(x -> y -> A::f); """`,
		`enum E { A(1) { }, ; E( { switch (x) { case A(var b) when b -> } @interface`,
	} {
		f.Add(
			source,
			"<project><artifactId>a</artifactId><dependencies><dependency><artifactId>b</artifactId></dependency></dependencies></project>",
		)
	}
	f.Fuzz(func(t *testing.T, source, manifest string) {
		source, manifest = hosttest.Decoded(source), hosttest.Decoded(manifest)
		files := hosttest.Files{
			"src/main/java/A.java":     source,
			"src/test/java/ATest.java": source,
			"pom.xml":                  manifest,
			"b/build.gradle":           manifest,
		}
		hosttest.LinkAll(t, files, java.New(), java.NewProjects())
	})
}
