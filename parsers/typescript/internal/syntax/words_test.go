package syntax

import (
	"slices"
	"strings"
	"testing"
)

// marked returns the source with a ^ before each of its keywords.
func marked(tree *Tree) string {
	source := tree.Source
	for _, at := range slices.Backward(tree.Keywords) {
		source = source[:at] + "^" + source[at:]
	}
	return source
}

func TestKeywords(t *testing.T) {
	for _, want := range []string{
		"^import ^type { ^type as, type ^as from, ^type a ^as b } ^from 'a' ^with { ^type: 'json' }",
		"^export { default ^as type } ^from 'a'; ^export ^default type",
		"^class A { ^get get() {} ^static ^async set() {} static; ^readonly type: ^string = ^this.string }",
		"^const { default: as, type } = { get: 1, new: 2, async }, f = ^async (from: ^any) => async(from) ^as ^const",
		"a ? (^this) : type; a < ^typeof string > number; (^null, ^void 0)",
		"^interface I { ^new (): ^this; is(): ^this ^is [^from: ^number, ^to?: ^typeof ^this.any] }",
		"^outer: ^for (^const of ^of type) ^continue ^outer; ^import.^meta.type",
		"a = <object type='a' class={^this} data-for>for this</object>",
		"^function a() {\n  ^if (x) {\n}\n^function b() { ^return }",
	} {
		if got := marked(parse(t, strings.ReplaceAll(want, "^", ""), tsx)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestJSXTextAndClosingTags(t *testing.T) {
	tree := parse(t, "a ? (b = <A.B>one {c} <d/>\n<>two</></A.B>) : e", tsx)
	var texts []string
	for _, s := range tree.JSXText {
		texts = append(texts, tree.Source[s.Start:s.End])
	}
	if want := []string{"one ", "two"}; !slices.Equal(texts, want) {
		t.Errorf("got the texts %q, want %q", texts, want)
	}
	element := tree.Statements.List.Expr.Expr
	if closing := element.Type; tree.Text(closing) != "A.B" || closing.Start == element.Name.Start {
		t.Errorf("the closing tag is %q at %d", tree.Text(closing), closing.Start)
	}
	for child := element.Expr; child != nil; child = child.Next {
		if child.Type != nil {
			t.Errorf("%s has a closing tag", tree.Text(child))
		}
	}
}

func TestTypeModifiers(t *testing.T) {
	for modifier, want := range map[string]Flags{"": 0, "?": Optional, "+?": Optional, "-?": Required} {
		tree := parse(t, "type A = { -readonly [K in T]"+modifier+": 1 }", ts)
		if got := tree.Statements.Type.Flags; got != want {
			t.Errorf("%q: got flags %b, want %b", modifier, got, want)
		}
	}
}

func TestTemplateTypeKeepsItsText(t *testing.T) {
	tree := parse(t, "type A = `on${(B)}${C}\\n!`", ts)
	var texts []string
	for n := tree.Statements.Type.Expr; n != nil; n = n.Next {
		texts = append(texts, tree.Value(n))
	}
	if want := []string{"on", "", "\n!"}; !slices.Equal(texts, want) {
		t.Errorf("got %q, want %q", texts, want)
	}
}
