package kb

import "testing"

func TestKeys(t *testing.T) {
	member := MemberKey(SymbolKey("a#b/100%.ts", "C"), "x.y")
	path, fragment, _ := SplitKey(member)
	for _, c := range [][2]string{
		{member, "symbol:a%23b/100%25.ts#C.x%2Ey"},
		{path, "a#b/100%.ts"},
		{fragment, "C.x%2Ey"},
		{MemberKey(SymbolKey("a.ts", "C"), "#cache"), "symbol:a.ts#C.#cache"},
		{TestKey("a.test.ts", Slug("Cart / totals"), Slug("환불은 OK?"), Slug("!!")), "test:a.test.ts#cart-totals/환불은-ok/untitled"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
	if _, _, ok := SplitKey(PackageKey("@a/b")); ok {
		t.Error("a package key has no path")
	}
}
