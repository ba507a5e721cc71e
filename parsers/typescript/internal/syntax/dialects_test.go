package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// shape writes out a list of nodes without their places. A parameter that has no name is written as one named _.
func shape(tree *Tree, n *Node) string {
	var b strings.Builder
	for ; n != nil; n = n.Next {
		switch {
		case n.Kind == Missing:
			b.WriteString("_ ")
		case n.Kind == Ident && n.Flags&^FromDoc == 0:
			b.WriteString(tree.Value(n) + " ")
		case n.Kind == KeywordType:
			fmt.Fprintf(&b, "keyword%d/%x ", n.Op, n.Flags&^FromDoc)
		default:
			fmt.Fprintf(&b, "%d/%x%s(", n.Kind, n.Flags&^(FromDoc|Twin), tree.Value(n))
			for _, slot := range []*Node{n.Name, n.Head, n.List, n.Type, n.Expr} {
				b.WriteString(shape(tree, slot) + ";")
			}
			b.WriteString(") ")
		}
	}
	return b.String()
}

// An equivalent is JavaScript, and the TypeScript that has the same tree.
type equivalent struct{ js, ts string }

func checkEquivalents(t *testing.T, prefix string, cases []equivalent) {
	t.Helper()
	for _, c := range cases {
		got, want := parse(t, prefix+c.js, js), parse(t, c.ts, ts)
		if got.Recovered != nil || want.Recovered != nil {
			t.Errorf("%s\nerrors: %v, %v", c.js, got.Recovered, want.Recovered)
		} else if a, b := shape(got, got.Statements), shape(want, want.Statements); a != b {
			t.Errorf("%s\ndiffers from %s\ngot  %s\nwant %s", c.js, c.ts, a, b)
		}
	}
}

var docCases = []equivalent{
	{
		"/**\n * It's `@param {No} a`.\n * @param {B=} b - it's\n * @param {A} a\n * @arg {C} [c=[1]]\n * @param {...D} d\n * @return {R} it's\n */\nfunction f(a, b, c = 1, ...d) {}",
		"function f(a: A, b?: B, c?: C = 1, ...d: D[]): R {}",
	},
	{"/** @param a {A} @param {B[]} b */ const f = (a, ...b) => {}", "const f = (a: A, ...b: B[]) => {}"},
	{
		"/** @param {A} a\n@param {Object} o\n@param {B} [o.b]\n@param {object[]} o.c\n@param {D} o.c[].d\n@param {E} e */ function f(a, { b }, [x]) {}",
		"function f(a: A, { b }: { b?: B, c: { d: D }[] }, [x]: E) {}",
	},
	{
		"/** @returns {a is A} */ function f(a) {} /** @returns {asserts a} */ function g(a) {}",
		"function f(a): a is A {} function g(a): asserts a {}",
	},
	{
		"/** @template {C} T, U\n@template [V=D]\n@template const W\n@this {T} */ function f(a) {}",
		"function f<T extends C, U, V = D, W>(this: T, a) {}",
	},
	{"/** @type {A} */ let a, /** @type B */ b; function f(/** @type {C} */ c) {}", "let a: A, b: B; function f(c: C) {}"},
	{"try {} catch (/** @type {any} */ e) {}", "try {} catch (e: any) {}"},
	{
		"f(/** @type {A} */ (a), /** @type {const} */ ([]), /** @satisfies {B} */ (b))",
		"f((a) as A, ([]) as const, (b) satisfies B)",
	},
	{
		"/** @satisfies {A} */ const a = {}; /** @type {B} */ export default {}",
		"const a = {} satisfies A; export default {} as B",
	},
	{"/** @type {A} */ a.b = c.d = 1; /** @type {B} */ this.e;", "a.b = c.d = 1 as A; this.e = _ as B"},
	{
		"x = { /** @type {A} */ a: 1, /** @param {B} b */ f: function (b) {}, /** @param {C} c */ g(c) {} }",
		"x = { a: 1 as A, f: function (b: B) {}, g(c: C) {} }",
	},
	{
		"/** @param {A} a */ x.f = x.f || function (a) {}; /** @param {B} b */ export default b => {}",
		"x.f = x.f || function (a: A) {}; export default (b: B) => {}",
	},
	{
		"function f() { /** @param {A} a */ return a => g(/** @param {B} b */ (b) => {}) }",
		"function f() { return (a: A) => g((b: B) => {}) }",
	},
	{
		"/** @template T\n@implements {I<T>}\n@implements J */ class A { /** @type {B} */ b; /** @type {C} */ get c() {} /** @type {C} */ set c(v) {} /** @param {D} d */ static e = d => {} }",
		"class A<T> implements I<T>, J { b: B; get c(): C {} set c(v: C) {} static e = (d: D) => {} }",
	},
	{
		"/**\n * @template T\n * @typedef {Object} A it's\n * @property {T} a\n * @prop {Object} [b]\n * @prop {C} b.c\n * @typedef {{\n *   d: D,\n * }} B\n */",
		"export type A<T> = { a: T, b?: { c: C } }; export type B<T> = { d: D }",
	},
	{
		"/** @typedef A\n@type {B} */ /** @callback F\n@param {A} a\n@param {...B} b\n@returns {R} */ f()",
		"export type A = B; export type F = (a: A, ...b: B[]) => R; f()",
	},
	{
		"function f() { a(); /** @typedef {B} A */ return; /** @typedef {D} C */ }",
		"function f() { a(); type A = B; type C = D; return }",
	},
	{
		"/** @import D, { A,\n * B as C } from '@a/b' it's */ f(() => { /** @import * as n from 'n' */ })",
		"import type D, { A, B as C } from '@a/b'; import type * as n from 'n'; f(() => {})",
	},
	{
		"/** @overload\n@param {A} a\n@returns {B} */ /** @overload\n@returns {C}\n@param {D} a */ export function f(a) {}",
		"export function f(a: A): B; export function f(): C; export function f(a: D) {}",
	},
	{"class A { /** @overload\n@param {B} b */ static f(b) {} }", "class A { static f(b: B); static f(b) {} }"},
	{
		"/** @enum {string} */ export const E = {}; /** @typedef {A} */ var T",
		"export type E = string; export const E = {}; type T = A; var T",
	},
	{
		"/** @type {[*, ?, ?A, !B, C!, Array.<?>, String, Object, function, D?]} */ let a",
		"let a: [any, any, A, B, C, Array<any>, string, any, any, D?]",
	},
	{
		"/** @type {Object.<string, A>|function(this:B, *=, ...C): D} */ let a",
		"let a: { [_: string]: A } | ((this: B, _?: any, ..._: C[]) => D)",
	},
	{
		"/** @type {function(new:A, B)} */ let a; /** @type {A extends B ? C : typeof import('d').e} */ let b",
		"let a: new (_: B) => A; let b: A extends B ? C : typeof import('d').e",
	},
	{
		"/** @param {A<} a\n@param {'b} b\n@param {C} c */ function f(a, b, c) {} /** @type {module:a/b} */ let d",
		"function f(a, b, c: C) {} let d",
	},
	{"/* @type {A} */ let a; /** mail@type {A} */ let b; /** @import 'a.css' */ let c", "let a; let b; let c"},
}

func TestJSDocGivesTheTreeOfTypeScript(t *testing.T) { checkEquivalents(t, "", docCases) }

func TestJSDocMeansNothingInTypeScript(t *testing.T) {
	tree := parse(t, "/** @typedef {B} A\n@type {C} */ let a", ts)
	if n := tree.Statements; n.Kind != Variables || n.List.Type != nil {
		t.Errorf("got %s", shape(tree, n))
	}
}

func texts(tree *Tree, list *Node) (all []string) {
	for n := list; n != nil; n = n.Next {
		all = append(all, tree.Text(n))
	}
	return all
}

func TestJSDocThatDescribesNoNode(t *testing.T) {
	for _, c := range []struct{ source, types, links string }{
		{"/** {@link A.b text} {@linkcode C#d} {@link https://e.test}\n@see F\n@throws {G} */ function f() {}", "G", "A.b C#d F"},
		{"/** @param {A} gone\n@param {B} o.b\n@returns {a is C} */ const f = wrap(() => {})", "A B C", ""},
		{"/** @extends {Base<A>} */ class B extends Base {}", "Base<A>", ""},
		{"for (/** @type {A} */ const a of b) {}", "A", ""},
		{"/** @typedef {A} b.C */", "A", ""},
	} {
		tree := parse(t, c.source, js)
		n := tree.Statements
		types, links := strings.Join(texts(tree, n.List), " "), strings.Join(texts(tree, n.Expr), " ")
		if n.Kind != Mention || !n.Has(FromDoc) || types != c.types || links != c.links {
			t.Errorf("%s\ngot kind %d with the types %q and the links %q", c.source, n.Kind, types, links)
		}
	}
}

func TestJSDocPlaces(t *testing.T) {
	tree := parse(t, "/** @type {F} */ function f() {}\n/** @type {A} */ (a).b = 1", js)
	if whole := tree.Statements.Head; !whole.Is(WholeType) || tree.Text(whole.Type) != "F" {
		t.Errorf("the function has the head %s", shape(tree, whole))
	}
	if cast := tree.Statements.Next.Name.Expr; !cast.Is(As) || !cast.Has(FromDoc) || tree.Text(cast) != "(a)" {
		t.Errorf("the receiver is %s", shape(tree, cast))
	}
	want := "/** @^param {^string} ^type a type @^returns {^Number} @since 1 */ ^function f(type) {}"
	if got := marked(parse(t, strings.ReplaceAll(want, "^", ""), js)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

var flowCases = []equivalent{
	{"let a: ?A, b: ?() => B, c: Array<*>, d: D?.['e']", "let a: A, b: () => B, c: Array<any>, d: D['e']"},
	{
		"type A = {| +a: B, -b?: C | D |}; type E = {||}; type F = { a: 1, ... }",
		"type A = { a: B, b?: C | D }; type E = {}; type F = { a: 1 }",
	},
	{"type A = { ...B, c: C, ...$Exact<D> }", "type A = B & $Exact<D> & { c: C }"},
	{
		"type A = { +[string]: B, [k: K]: C, m(Array<D>): E, [[call]](F): G }; type H = { +[K in L]: M }",
		"type A = { [_: string]: B, [k: K]: C, m(_: Array<D>): E, (_: F): G }; type H = { [K in L]: M }",
	},
	{
		"type A = string => B => C; type D = (E<F>, ?G, ...H) => (I) => void; type J = (K | L)[]",
		"type A = (_: string) => (_: B) => C; type D = (_: E<F>, _: G, ..._: H) => (_: I) => void; type J = (K | L)[]",
	},
	{
		"f = (a): A => b; g = (a): (B) => c; h = (a): (C => D) => e",
		"f = (a): A => b; g = (a): B => c; h = (a): ((_: C) => D) => e",
	},
	{
		"class A<+T: B = C, -U> { +a: T; static +b: U; [c]() {} }",
		"class A<T extends B = C, U> { a: T; static b: U; [c]() {} }",
	},
	{
		"f = <T>(a: T) => g<T>(new Set<T>()); h = async <T: U>(a) => {}",
		"f = <T>(a: T) => g<T>(new Set<T>()); h = async <T extends U>(a) => {}",
	},
	{"f(((a: any): A), b ? (c: C) : d)", "f(((a as any) as A), b ? (c as C) : d)"},
	{
		"import typeof A from 'a'; import { typeof B, type C } from 'b'",
		"import type A from 'a'; import { type B, type C } from 'b'",
	},
	{"export opaque type A: B = C; declare opaque type D: E", "export type A = B & C; declare type D = E"},
	{
		"function f(a): boolean %checks {} function g(a): %checks {} function h(a): implies a is A {}",
		"function f(a): boolean {} function g(a) {} function h(a): a is A {}",
	},
	{
		"declare function f(A, b: B): C; declare export var d: D; declare export default E; declare module.exports: F",
		"declare function f(_: A, b: B): C; export var d: D; export default _ as E; export = _ as F",
	},
	{
		"declare class A extends B<C> mixins D { @@iterator(): E; static f(G): H }",
		"declare class A extends B<C> implements D { iterator(): E; static f(_: G): H }",
	},
	{"enum A of string { B = 'b', ... }", "enum A { B = 'b' }"},
	{
		"export component A(b: B, 'c-d' as c?: C = 1, ...rest: R) renders? D {}",
		"export function A({ b, 'c-d': c = 1, ...rest }: R & { b: B, 'c-d'?: C }): D {}",
	},
	{
		"hook useA(b: B) {} type C = hook (D) => E; component = hook(opaque)",
		"function useA(b: B) {} type C = (_: D) => E; component = hook(opaque)",
	},
}

func TestFlowGivesTheTreeOfTypeScript(t *testing.T) { checkEquivalents(t, "// @flow\n", flowCases) }

func TestFlowWithoutItsMark(t *testing.T) {
	checkEquivalents(t, "", []equivalent{
		{"function f(a: ?A) { return new Set<A>() }", "function f(a: A) { return new Set<A>() }"},
		{"a < b > (c)", "a < b < (c)"},
	})
	if tree := parse(t, "let a: ?A = ;", js); tree.Recovered == nil {
		t.Error("code that is not Flow either has no error")
	}
}

func TestLongDocCommentsParse(t *testing.T) {
	for _, tags := range []string{
		"@type {" + strings.Repeat("?(", 100_000) + "}",
		strings.Repeat("@type {`", 100_000),
		strings.Repeat("@template T\n@typedef {T} A\n", 20_000),
		strings.Repeat("@param {A} a\n{@link a", 100_000),
	} {
		tree := parse(t, "/** "+tags+" */ function last(a) {}", js)
		if tree.Recovered != nil || !slices.Contains(names(tree, tree.Statements), "last") {
			t.Errorf("%.40s…: %v", tags, tree.Recovered)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range slices.Concat(docCases, flowCases) {
		f.Add(c.js)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, dialect := range []Dialect{js, tsx} {
			tree, err := Parse(source, dialect)
			if err != nil {
				continue
			}
			checkSpans(t, tree, tree.Statements)
			for _, at := range tree.Keywords {
				if int(at) >= len(source) || source[at] <= ' ' {
					t.Errorf("no keyword is at %d", at)
				}
			}
			tree.Release()
		}
	})
}

func checkSpans(t *testing.T, tree *Tree, list *Node) {
	for n := list; n != nil; n = n.Next {
		if n.Start < 0 || n.Start > n.End || int(n.End) > len(tree.Source) {
			t.Fatalf("a node of kind %d spans %d to %d", n.Kind, n.Start, n.End)
		}
		for _, slot := range []*Node{n.Name, n.Head, n.List, n.Type, n.Expr} {
			checkSpans(t, tree, slot)
		}
	}
}
