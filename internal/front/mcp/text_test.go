package mcp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func shop(t *testing.T) kbtest.Tree {
	return kbtest.NewTree(
		t,
		"src/tax.ts",
		"export function tax() {}\n",
		"src/a/index.ts",
		"import { tax } from '../tax'\nexport function total() {\n  tax()\n  tax()\n}\n",
		"src/b/index.ts",
		"import { tax } from '../tax'\nexport function total() { tax() }\nexport class Bill { sum() { tax() } }\n",
		"src/a.test.ts",
		"import { tax } from './tax'\ntest('adds up', () => { tax() })\ntest('works', () => { tax() })\n",
		"src/b.test.ts",
		"test('works', () => {})\n",
		"logo.png",
		"",
	)
}

func TestTextRepliesAreGroupedAndTheirNamesCanBePassedBack(t *testing.T) {
	c := connect(t, shop(t).Command("serve", "--replies", "text"), "2025-06-18")
	await(t, c, "check_changes", `{}`, "No declaration has changed.")
	lines, _ := call(t, c, "references", `{"entityKey":"tax"}`)
	kbtest.Equal(t, "references", lines, `src/tax.ts:1 [tax] export function tax() {}
src/a.test.ts
 1 import { tax } from './tax'
 2 ["adds up"] test('adds up', () => { tax() })
 3 [a.test.ts#works] test('works', () => { tax() })
src/a/index.ts
 1 import { tax } from '../tax'
 3 [a/index.ts#total] tax()
 4 tax()
src/b/index.ts
 1 import { tax } from '../tax'
 2 [b/index.ts#total] export function total() { tax() }
 3 [Bill.sum] export class Bill { sum() { tax() } }
10 certain.`)
	for _, name := range []string{"a/index.ts#total", "Bill.sum", `"adds up"`, "a.test.ts#works"} {
		about, failed := call(t, c, "describe", fmt.Sprintf(`{"entityKey":%q}`, name))
		if failed || !strings.Contains(about, "  "+name+"  ") {
			t.Errorf("%s leads to %s", name, about)
		}
	}
	tests, _ := call(t, c, "affected_tests", `{"targets":["tax"]}`)
	kbtest.Equal(t, "tests", tests, "src/a.test.ts 2 tests\n 2 \"adds up\"\n 3 a.test.ts#works\n1 of 2 test files.")
	problem, failed := call(t, c, "describe", `{"entityKey":"total"}`)
	kbtest.Equal(t, "an error", failed && strings.HasPrefix(problem, "ambiguous: 2 entities"), true)
	await(t, c, "kb_health", `{}`, "1 file skipped by extension")
	await(t, c, "kb_health", `{"all":true}`, "logo.png")
}

func TestChangesAreCheckedSinceTheServerStarted(t *testing.T) {
	tree := shop(t)
	tree.Run("index")
	tree.Write("src/b.test.ts", "test('was edited before', () => {})\n")
	tree.Run("index")
	c := connect(t, tree.Command("serve", "--replies", "text"), "2025-06-18")
	tree.Write("src/tax.ts", "export function vat() {}\n") // the first scan may or may not have begun
	reply, _ := call(t, c, "check_changes", `{}`)
	if !strings.HasPrefix(reply, "9 references to mend.") || strings.Contains(reply, "edited before") ||
		strings.Contains(reply, "pending") {
		t.Errorf("check_changes says:\n%s", reply)
	}
}
