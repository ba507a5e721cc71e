package golang_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang"
	"github.com/bunner-kb/bunner-kb/parsers/internal/hosttest"
)

func linkAll(t *testing.T, files hosttest.Files) parsers.Links {
	return hosttest.LinkAll(t, files, golang.New(), golang.NewModules())
}

func FuzzExtractAndLink(f *testing.F) {
	const lib = "package lib\ntype I interface{ Run() I }\ntype G[T any] struct{ V T }\nfunc (g G[T]) Run() I\nfunc F[S ~[]E, E I](S) E"
	for _, source := range []string{
		"",
		`package a; import "a\xff"`,
		"package a\nimport . \"m/lib\"\ntype T struct{ *T; G[T] }\nfunc (t T) M() { for _, x := range []T{{}} { F([]T{x}).Run() } }",
		"package a\ntype A = B\ntype B = []A\ntype C C\ntype D[T D[T]] struct{ D[[]T] }\nvar x, y = y.f, x.g\nfunc (A) M(d D[A]) { d.M() }",
		"package a\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Run(\"x\", func(t *testing.T) { switch v := t.(type) { case int: v.M() } }) }",
		"package a\nfunc () {\nfunc (a, b) c(\ntype ( x struct { y interface { z | ~w\nconst (a = iota; b, c)\nfunc init()",
		"package a\ntype I interface{ J; M(); _() }\ntype J = interface{ I }\ntype I struct{ J }\ntype S struct{ M int; _ J }\nfunc (S) M()\nfunc S()",
	} {
		f.Add(source, "module m\nrequire x v1.0.0\nreplace x => ./lib\n")
	}
	f.Fuzz(func(t *testing.T, source, manifest string) {
		source, manifest = hosttest.Decoded(source), hosttest.Decoded(manifest)
		linkAll(
			t,
			hosttest.Files{"a/a.go": source, "a/a_test.go": source, "lib/lib.go": lib, "go.mod": manifest, "go.work": manifest},
		)
	})
}

func TestTypesThatDoubleAtEachStepStayCheap(t *testing.T) {
	source := "package a\ntype T struct{}\nfunc (T) Run() {}\ntype A0 = T\nvar v0 T\n"
	for i := range 60 {
		source += fmt.Sprintf("type A%d = map[A%[2]d]A%[2]d\nvar v%[1]d = v%[2]d + v%[2]d\n", i+1, i)
	}
	source += "type I interface{ M(A60) }\nfunc (T) M(A60) {}\nfunc f() { v60.Run() }\n"
	links := linkAll(t, hosttest.Files{"a.go": source})
	if !slices.ContainsFunc(
		links.Edges,
		func(e parsers.Edge) bool { return e.Src == "symbol:a.go#f" && e.Dst == "symbol:a.go#T.Run" },
	) {
		t.Error("the call at the end of the chain is not linked")
	}
}
