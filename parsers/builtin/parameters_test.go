package builtin_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/parsers/builtin"
)

func TestSignaturesBecomeTypedValues(t *testing.T) {
	takesID := []kb.Callable{{Parameters: []kb.Parameter{{Name: "id"}}}}
	cases := []struct {
		path, signature string
		want            []kb.Callable
	}{
		{
			path:      "a.ts",
			signature: "export function find(id: number): Cart; export function find(...all: string[])",
			want: []kb.Callable{
				{Parameters: []kb.Parameter{{Name: "id", Type: "number"}}, Result: "Cart"},
				{Parameters: []kb.Parameter{{Name: "all", Type: "string[]", Optional: true, Rest: true}}},
			},
		},
		{path: "a.ts", signature: "constructor(this: T, private size = 1, deep?: boolean, { id })", want: []kb.Callable{{
			Parameters: []kb.Parameter{
				{Name: "size", Default: "1", Optional: true},
				{Name: "deep", Type: "boolean", Optional: true},
				{Pattern: true},
			},
		}}},
		{path: "a.ts", signature: "open(options: { a: string b: number })", want: []kb.Callable{{
			Parameters: []kb.Parameter{{Name: "options", Type: "{\na: string\nb: number }"}},
		}}},
		{path: "a.ts", signature: "type F = () => void", want: []kb.Callable{{Result: "void"}}},
		{path: "a.ts", signature: "onClose?: () => void", want: []kb.Callable{{Result: "void"}}},
		{path: "a.js", signature: "export const f = async (id)", want: takesID},
		{path: "a.js", signature: "exports.f = function (id)", want: takesID},
		{path: "a.js", signature: "static f = (id)", want: takesID},
		{path: "a.js", signature: "#f = function (id)", want: takesID},
		{path: "a.js", signature: "f: async (id)", want: takesID},
		{path: "a.js", signature: "f: function (id)", want: takesID},
		{path: "a.js", signature: "const f = g"},
		{path: "a.js", signature: "const f = g(id)"},
		{path: "a.js", signature: "const o = { f(id) {} }"},
		{path: "a.ts", signature: "function f(id: number): Promi…"},

		{path: "a.py", signature: "async def f(self, a: int, /, *, b='x', **more) -> list[str]", want: []kb.Callable{{
			Parameters: []kb.Parameter{
				{Name: "a", Type: "int"},
				{Name: "b", Default: "'x'", Optional: true},
				{Name: "more", Optional: true, Rest: true},
			},
			Result: "list[str]",
		}}},
		{path: "a.py", signature: "class Order(Base)"},

		{path: "a.go", signature: "func (t *Till[T]) Pay(a, b int, tags ...string) (int, error)", want: []kb.Callable{{
			Parameters: []kb.Parameter{
				{Name: "a", Type: "int"},
				{Name: "b", Type: "int"},
				{Name: "tags", Type: "...string", Optional: true, Rest: true},
			},
			Result:     "(int, error)",
			FullyTyped: true,
		}}},
		{
			path:      "a.go",
			signature: "Push(bool)",
			want:      []kb.Callable{{Parameters: []kb.Parameter{{Type: "bool"}}, FullyTyped: true}},
		},
		{path: "a.go", signature: "OnClose func(t *Till)"},

		{path: "A.java", signature: "public List<A> find(final Map<A, B> by, @Min(1) int... ids)", want: []kb.Callable{
			{
				Parameters: []kb.Parameter{
					{Name: "by", Type: "Map<A, B>"},
					{Name: "ids", Type: "int...", Optional: true, Rest: true},
				},
				Result:     "List<A>",
				FullyTyped: true,
			},
		}},
		{path: "A.java", signature: "int size = count(all)"},
		{path: "a.cs", signature: "static int Sum(this Cart cart, [In] int from = 1)", want: []kb.Callable{{
			Parameters: []kb.Parameter{{Name: "from", Type: "int", Default: "1", Optional: true}},
			Result:     "int",
			FullyTyped: true,
		}}},
		{path: "a.rs", signature: "pub fn put<T>(&mut self, key: &T, (a, b): Pair) -> u8 where T: Eq", want: []kb.Callable{{
			Parameters: []kb.Parameter{{Name: "key", Type: "&T"}, {Type: "Pair", Pattern: true}},
			Result:     "u8",
			FullyTyped: true,
		}}},
	}
	registry := builtin.Registry()
	for _, c := range cases {
		diff := cmp.Diff(c.want, registry.SignatureParser(c.path).ParseSignature(c.signature))
		if diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.signature, diff)
		}
	}
	kbtest.Equal(t, "the parser for a language without one", registry.SignatureParser("a.kt"), nil)
}
