package tools_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/tools/design"
)

func designed(t *testing.T, document string) *kbtest.Workspace {
	w := kbtest.New(
		t,
		"design.md",
		document,
		"src/cart.ts",
		`
export class Cart {
  constructor(private owner: string) {}
  total(rate: number, round?: boolean): Promise<number> { const subTotal = JSON.parse('1'); return subTotal }
}
export class BigCart extends Cart { size = 1 }
export function find(id: number): Cart
export function find(name: string, exact: boolean): Cart
export function find(...all: unknown[]): Cart { return new Cart('') }
export const addItem = async (item: Map<string, number>): Promise<void> => {}
`,
		"tax.py",
		"class Rates:\n    def rate_for(self, region: str, *, year: int = 2020) -> float: ...\n",
		"pay/pay.go",
		"package pay\n\ntype Till struct{}\n\nfunc (t *Till) Pay(a, b int, tags ...string) (int, error) { return 0, nil }\nfunc Close(t *Till) {}\n",
		"schema.sql",
		"CREATE TABLE orders (id int, total numeric(8, 2));\n",
	)
	w.Sync()
	return w
}

func TestWhatADesignDocumentQuotesIsVerified(t *testing.T) {
	const block = "```\n"
	right := []string{
		"`Cart`",
		"`Cart.total`",
		"`BigCart.total`",
		"`total()`",
		"`subTotal`",
		"`JSON.parse`",
		"`npm test`",
		"`plain`",
		"`GET`",
		"`1.5`",
		"`--dry-run`",
		"`src/cart.ts`",
		"`cart.ts`",
		"`symbol:src/cart.ts#Cart`",
		"`orders.total`",
		"`orders(id, total)`",
		"`pay.Close(t)`",
		"`Ignored`",
		"`total(rate)`",
		"`Cart.total(rate: number, round?: boolean): Promise<number>`",
		"`total(0.2)`",
		"`Cart(owner)`",
		"`find(name, exact)`",
		"`find(name, …)`",
		"`addItem(item: Map<string, number>)`",
		"`rate_for(region, year=2020) -> float`",
		"`func (t *Till) Pay(a, b int, tags ...string) (int, error)`",
		block + "class Rates:\n    def rate_for(self,\n        region: str) -> float:  # a comment\nprint(unknownThing)\n" + block,
		block + "CREATE TABLE orders (total NUMERIC(8,2));\n" + block,
	}
	wrong := []string{
		"`Basket`",
		"`Basket.total`",
		"`Cart.size`",
		"`remove()`",
		"`remove_item`",
		"`src/basket.ts`",
		"`table:lines`",
		"`orders.state`",
		"`orders(id, state)`",
		"`total(percent)`",
		"`total(rate: string)`",
		"`total(rate): number`",
		"`total(round, rate)`",
		"`Cart(owner, items)`",
		"`find(name)`",
		"`addItem(thing)`",
		"`rate_for(region, year=1999)`",
		"`Till.Pay(a int) error`",
		"`func Close(t *Till) error`",
		block + "def rate_for(self, country):\n" + block,
		block + "  total(rate: bigint): void\n" + block,
		block + "class Basket {\n" + block,
		block + "CREATE TABLE orders (id text);\n" + block,
		block + "CREATE TABLE lines (id int);\n" + block,
	}
	quotes := slices.Concat(right, wrong)
	document, quoteAt := "<!-- design:ignore Ignored -->\n\n", map[int]string{}
	for _, quote := range quotes {
		for i := range strings.Count(quote, "\n") + 1 {
			quoteAt[strings.Count(document, "\n")+1+i] = quote
		}
		document += quote + "\n\n"
	}
	result, err := design.Verify(context.Background(), designed(t, document).Tools, nil)
	kbtest.Must(t, err)
	var found []string
	for _, f := range result.Findings {
		found = append(found, quoteAt[f.Line])
	}
	kbtest.Equal(t, "quotes with a finding", found, wrong)
}

func TestGeneratingLeavesEveryOtherByte(t *testing.T) {
	const before = "\uFEFF# Mine  \n\n```\n<!-- design:begin nothing -->\n```\r\r\n<!--design:begin  pay/pay.go#Close -->\r\n"
	const between, after = "<!-- design:end -->\n\ttabs\t\n\n<!-- design:begin table:orders -->\n", "<!-- design:end -->\r\nno line end"
	w := designed(t, before+"old\n"+between+after)
	result, err := design.Generate(context.Background(), w.Tools, nil, design.Options{})
	kbtest.Must(t, err)
	kbtest.Equal(t, "findings", len(result.Findings), 0)
	now, err := os.ReadFile(w.Path("design.md"))
	kbtest.Must(t, err)
	kbtest.Equal(
		t,
		"the document",
		string(now),
		before+"\r\n- `func Close(t *Till)`\r\n\r\n"+between+"\n- `TABLE orders`\n  - `id int`\n  - `total numeric(8, 2)`\n\n"+after,
	)
}

func TestADocumentThatCannotBeRefreshedIsLeftAsItIs(t *testing.T) {
	w := designed(t, "")
	for document, complaint := range map[string]string{
		"<!-- design:begin tax.py -->\nMine.\n<!-- design:begin schema.sql -->\n<!-- design:end -->\n": "the region of tax.py has no design:end",
		"Mine.\n\n<!-- design:end -->\n":                          "has no design:begin",
		"- <!-- design:begin tax.py -->\n":                        "a line of its own",
		"<!-- design:begin src -->\nMine.\n<!-- design:end -->\n": "is a folder",
		"<!-- design:covers src -->\n\n```\nopen\n":               "a code block that is not closed",
		"caf\xe9\n\n<!-- design:covers src -->\n":                 "is not UTF-8",
	} {
		w.Write("design.md", document)
		result, err := design.Generate(context.Background(), w.Tools, nil, design.Options{})
		if len(result.Findings) == 0 || !strings.Contains(result.Findings[0].Message, complaint) {
			kbtest.Fails(t, err, complaint)
		}
		now, err := os.ReadFile(w.Path("design.md"))
		kbtest.Must(t, err)
		kbtest.Equal(t, "the document", string(now), document)
	}
}
