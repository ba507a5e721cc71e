package term

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

const (
	leaf Op = iota
	pair
	opCount
)

var grammar = Grammar{Ops: opCount, MinKids: []int{pair: 2}, NilKids: true}

// sample has a shared term, a cycle, a nil kid and every field.
func sample(home string) *References {
	shared := &Term{Op: leaf, Flags: 1 << 15, N: 300, Name: "名", Text: "text", Home: home}
	cycle := &Term{Op: pair, Name: "text", Home: home}
	cycle.Kids = []*Term{shared, cycle, nil}
	return &References{
		Package: "shop",
		Users:   []User{{Key: "module:a.x"}, {Key: "test:a.x#b", Tests: true}, {Key: "test:a.x#b/c"}},
		Imports: []Use{{Name: "./b", Line: 1, Via: kb.ViaImport, Flags: SideEffect}},
		Uses: []Use{
			{Term: cycle, Name: "shop", User: 2, Line: 1000, Via: kb.ViaProvide, Flags: FirstOwnFlag << 8},
			{Term: shared, Via: kb.ViaUse},
		},
	}
}

func TestReferencesSurviveEncoding(t *testing.T) {
	var e Encoder
	refs := sample("")
	data := e.References(refs)
	if !bytes.Equal(data, e.References(refs)) || !bytes.Equal(data, e.References(sample("other.x"))) {
		t.Error("equal graphs gave different bytes")
	}
	got, err := grammar.References(data, "a.x")
	if err != nil || !reflect.DeepEqual(got, sample("a.x")) {
		t.Fatalf("got %+v, %v", got, err)
	}
	cycle := got.Uses[0].Term
	if cycle.Kid(1) != cycle || cycle.Kid(0) != got.Uses[1].Term {
		t.Error("a shared term was copied")
	}
	for n := range data {
		if _, err := grammar.References(data[:n], "a.x"); err == nil {
			t.Errorf("the first %d bytes were taken for the whole", n)
		}
	}
}

func TestEntriesOutsideTheGrammarAreRefused(t *testing.T) {
	strict := Grammar{Ops: opCount, MinKids: grammar.MinKids}
	var e Encoder
	if !strict.Entry(e.Entry(New(pair, New(leaf), New(leaf))), "").Is(pair) {
		t.Error("a valid entry was refused")
	}
	for name, root := range map[string]*Term{
		"unknown operator": New(opCount),
		"too few kids":     New(pair, New(leaf)),
		"nil kid":          New(pair, New(leaf), nil),
	} {
		if strict.Entry(e.Entry(root), "") != nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestInternerSharesAndBounds(t *testing.T) {
	var in Interner
	a := in.Make(leaf, "a", "")
	if in.Make(leaf, "a", "") != a || in.Make(leaf, "", "a") == a || in.Make(leaf, "a", "", nil) == a {
		t.Error("only equal terms may be the same")
	}
	doublings := 0
	for ; a != nil; a = in.Make(pair, "", "", a, a) {
		doublings++
	}
	if doublings != 7 { // 126 terms fit, and 254 do not
		t.Errorf("a term could be doubled %d times", doublings)
	}
}

// FuzzDecode holds that any bytes give an error, or references that encode and decode to the same.
func FuzzDecode(f *testing.F) {
	f.Add(new(Encoder).References(sample("")))
	f.Fuzz(func(t *testing.T, data []byte) {
		refs, err := grammar.References(data, "a.x")
		if err != nil {
			return
		}
		again, err := grammar.References(new(Encoder).References(refs), "a.x")
		if err != nil || !reflect.DeepEqual(refs, again) {
			t.Errorf("got %+v, %v; want %+v", again, err, refs)
		}
	})
}
