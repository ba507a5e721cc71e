package syntax

import (
	"slices"
	"strings"
	"testing"
)

var (
	ts  = Dialect{Types: true}
	tsx = Dialect{Types: true, JSX: true}
	js  = Dialect{JSX: true}
)

func parse(t *testing.T, source string, dialect Dialect) *Tree {
	t.Helper()
	tree, err := Parse(source, dialect)
	if err != nil {
		t.Fatalf("parse %.60q: %v", source, err)
	}
	t.Cleanup(tree.Release)
	return tree
}

func names(tree *Tree, list *Node) (all []string) {
	for n := list; n != nil; n = n.Next {
		if n.Kind == Variables {
			all = append(all, names(tree, n.List)...)
		} else if name := tree.Value(n.Name); name != "" {
			all = append(all, name)
		}
	}
	return all
}

func TestValidCode(t *testing.T) {
	for dialect, sources := range map[Dialect][]string{
		ts: {
			"#!/usr/bin/env node\nlet a = 1_0.5e-3, b = 0xE+1, c = .5, d = 1..toString(), e = 10n",
			"let \\u0061b = 'a\\\nb', 변수 = a?.5:1, r = /[/]\\//gu.test(x) / 2 / 3",
			"a >>>= b >> c >= d <= e << f; a ??= b ** -c; a?.[b]?.(c)?.d!.e; a?.<T>()",
			"let a: Array<Array<T>>= [], f = g<<T>(x: T) => T>(), h = i<T>, j = new K<T>",
			"const f = <T>(x: T) => x, g = <T>x, h = <const>['a'], i = async <T,>() => {}, j = async x => x",
			"a ? (b) : c => d; a ? (b): c => d : e; switch (a) { case (b): c => d; default: }",
			"for (const a of b) ; for await (a.b of c) ; for (var a = (b in c), d;;) ; for (using r of s) ; for (async.x in y) ;",
			"type = 1; declare\nfoo; module.exports = {}; namespace\n.x; async\nfunction f() {} let\nx; of: for (;;) continue of",
			"type as = 1; type satisfies<T> = T; type as T; type as <T>() => T; type satisfies U",
			"for (await using of of a) ; for (using of: A = b;;) ; for (using as of a) ; for (using of of) ; using as T; using satisfies T",
			"do a(); while (b) c(); try {} catch {} finally {} if (a) ; else if (b) {} else c",
			"function* f() { yield; yield* a; yield\n/b/.c; const x = yield /a/ } async function g() { await /a/; await using b = c }",
			"abstract class A<const in out T> extends mix(B)<T> implements C<T>, D.E { static {} static; get; set = 1; get\nx() {} " +
				"declare readonly a?: T; b!: T; accessor #c = #c in d; static async *[e]() {} abstract f(): void; [k: string]: T; 'g'() {} }",
			"@a.b() @c export default class { @d() @e [f]; @(g[0]) h(@i private j) {} } export @a class B {}",
			"interface I { new (): I; new?: 1; <T>(a): b, get a(): T; set a(v); readonly [k]: T; readonly?: 1; delete(): void }",
			"type A<T> = T extends [infer H extends string, ...rest: infer R] ? `${H}-${R}` : keyof typeof import('x', {with: {}})",
			"type B = { -readonly [K in keyof T as `a${K}`]+?: T[K] } | (abstract new () => T) | readonly (() => void)[] | [a?: 1, -1?]",
			"type C = (<T>() => T extends X ? 1 : 2) extends <T>() => T extends Y ? 1 : 2 ? true : false",
			"function f(this: T, {a, b: [, c = 1], ...d}: U): asserts a is V; let g: (asserts) => asserts is T, s: unique symbol",
			"import type from 'a'; import type from from 'a'; import type, { type, type as, type as as, type a as b, 'c d' as e } from 'a'",
			"import type A = require('a'); export import B = A.C; import defer * as d from 'd' with { type: 'x' }; import.meta.url",
			"export type * as a from 'a'; export { b as 'c', default } from 'b'; export as namespace N; export = a; export default async () => {}",
			"declare global { var a } declare module 'a'; namespace A.B { export declare const enum E { 'a' = 1, b, } }",
			"x = { async, get, set: 1, async *a() {}, get b() {}, [c]: d, 1: e, ...f, static() {} }; ({ a = 1 } = b)",
		},
		tsx: {
			"a = <A.B<T> c-d='\\' e:f={g} {...h} i=<j/> k>it's /* text */ {l}{/* m */}<></></A.B>",
			"a = <p b=/* c */'\\' d= // e\n\"f\ng\" h=/* i */{j} />",
			"a = <T,>(x) => <T extends='b'>(x) = y</T>; b = <T extends U>(x: T) => x",
		},
		js: {"a = b < c > (d); e = <p>\n// text\n</p> / 2; with (a) b; var await, yield"},
	} {
		for _, source := range sources {
			tree := parse(t, source+"\nfunction last() {}", dialect)
			if e := tree.Recovered; e != nil {
				t.Errorf("%s\n%v, at %.20q", source, e, tree.Source[e.Offset:])
			} else if !slices.Contains(names(tree, tree.Statements), "last") {
				t.Errorf("%s\nswallows the declaration after it", source)
			}
		}
	}
}

func TestAmbiguities(t *testing.T) {
	for _, c := range []struct {
		source  string
		dialect Dialect
		want    Kind
	}{
		{"a < b > (c)", ts, Call},
		{"a < b > (c)", js, Binary},
		{"a < b > c", ts, Binary},
		{"a < b || c > (d)", ts, Binary},
		{"(a, b)", ts, Paren},
		{"(a, b) => c", ts, Arrow},
		{"async (a)", ts, Call},
		{"<T>(a)", ts, As},
		{"<T>(a)</T>", tsx, Element},
		{"a ? (b) : c => d", ts, Conditional},
		{"a\n++b", ts, Ident},
	} {
		tree := parse(t, c.source, c.dialect)
		if tree.Recovered != nil || !tree.Statements.Is(c.want) {
			t.Errorf("%s: got kind %d and error %v, want kind %d", c.source, tree.Statements.Kind, tree.Recovered, c.want)
		}
	}
}

func TestRecovery(t *testing.T) {
	for _, c := range []struct{ source, message, names string }{
		{"const a = ;\nconst b = 1", `expected an expression but found ";"`, "a b"},
		{"const a = 'open\nconst b = 1", "unterminated string", "a b"},
		{"const a = `open\nconst b = 1", "unterminated template", "a b"},
		{"const a = f(1,\nconst b = 1", `expected an expression but found "const"`, "a b"},
		{"function a() {\n  if (x) {\n}\nfunction b() {}", `expected "}" but the file ends`, "a b"},
		{"function a() {\n  x(\n}\n}\nclass b {}", `expected an expression but found "}"`, "a b"},
		{"class a {\n  m() {}\nexport function b() {}", `expected ";" but found "function"`, "a b"},
		{"<<<<<<< ours\nlet a\n=======\nlet b\n>>>>>>> theirs\nlet c", `expected a name but found "<"`, "a b c"},
		{"§\nlet a", "unexpected character", "a"},
	} {
		tree := parse(t, c.source, ts)
		if tree.Recovered == nil || tree.Recovered.Message != c.message {
			t.Errorf("%q: got error %v, want %s", c.source, tree.Recovered, c.message)
		}
		if got := strings.Join(names(tree, tree.Statements), " "); got != c.names {
			t.Errorf("%q: found %q, want %q", c.source, got, c.names)
		}
	}
}

func TestDeepNestingFails(t *testing.T) {
	for _, opener := range []string{"[", "(", "{", "!", "a=>", "(a=", "<a>", "`${", "new ", "if(a)", "x={a:", "class extends ", "@(", "a<"} {
		for _, prefix := range []string{"", "let a:", "let ["} {
			tree, err := Parse(prefix+strings.Repeat(opener, 100_000), tsx)
			if err == nil && (prefix == "" || tree.Recovered == nil) {
				t.Errorf("%s%s…: no failure", prefix, opener)
			}
		}
	}
}

func TestLongCodeParses(t *testing.T) {
	for _, source := range []string{
		"a" + strings.Repeat(" + b - c", 100_000),
		"a" + strings.Repeat(".b()", 100_000),
		strings.Repeat("if (a) b(); else ", 100_000) + "c()",
		"type A = 0" + strings.Repeat(" | 1", 100_000),
		strings.Repeat("(a = ", 200) + "1" + strings.Repeat(")", 200),
		strings.Repeat("f(async (a) => ", 200) + "1" + strings.Repeat(")", 200),
		strings.Repeat("a ? (b) : ", 200) + "c => d",
	} {
		if tree := parse(t, source, ts); tree.Recovered != nil {
			t.Errorf("%.40s…: %v", source, tree.Recovered)
		}
	}
}

func TestComments(t *testing.T) {
	tree := parse(t, "/** doc */ // lint\nlet a = (/* once */ b, c) + <p>/* text */</p>; /* plain */ let d", tsx)
	var got []string
	for _, c := range tree.Comments {
		got = append(got, tree.Source[c.Start:c.End])
	}
	if want := []string{"/** doc */", "// lint", "/* once */", "/* plain */"}; !slices.Equal(got, want) {
		t.Errorf("got comments %q, want %q", got, want)
	}
	if c, ok := tree.Doc(tree.Statements.Start); !ok || c.Start != 0 {
		t.Errorf("the doc comment of a is %v, %v", c, ok)
	}
	if _, ok := tree.Doc(tree.Statements.Next.Start); ok {
		t.Error("a plain comment counts as a doc comment")
	}
}

func BenchmarkParse(b *testing.B) {
	source := strings.Repeat(`
/** Finds the rows that match. */
export async function find<T extends Row>(table: Table<T>, options: { limit?: number } = {}): Promise<T[]> {
    const rows = await table.query("select", { limit: options.limit ?? 100 });
    return rows.filter((row) => row.id > 0 && !row.deleted).map((row) => ({ ...row, seen: true }));
}`, 1000)
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		tree, err := Parse(source, ts)
		if err != nil {
			b.Fatal(err)
		}
		tree.Release()
	}
}
