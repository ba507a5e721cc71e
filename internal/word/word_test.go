package word

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestANameIsFoundAsAWholeWord(t *testing.T) {
	for _, c := range []struct {
		name Name
		// text has a ^ before each place where the name is to be found.
		text string
	}{
		{Name{Text: "total"}, "^total totals subtotal total_ total2 Total a.^total(^total)"},
		{Name{Text: "total"}, "$^total ^total$ #^total ^total-price"},
		{Name{Text: "caf"}, "café ^caf écaf caf\u0301"},
		{Name{Text: "Cart"}, "^Cart를 新しい^Cartを"},
		{Name{Text: "합계"}, "^합계 총합계 get^합계"},
		{Name{Text: "#items"}, "this.^#items items #items2"},
		{Name{Text: "$"}, "^$(a) $a a$ (^$)"},
		{Name{Text: "REQ-1"}, "^REQ-1 REQ-12 XREQ-1 A/^REQ-1"},
		{Name{Text: "a-a"}, "^a-^a-a"},
		{Name{Text: "orders", AnyCase: true}, "İ ^ORDERS"},
		{Name{Text: "Orders", AnyCase: true}, "^orders"},
	} {
		var want []int
		for i, r := range c.text {
			if r == '^' {
				want = append(want, i-len(want))
			}
		}
		text := strings.ReplaceAll(c.text, "^", "")
		if diff := cmp.Diff(want, c.name.In(text)); diff != "" {
			t.Errorf("%s in %s:\n%s", c.name.Text, c.text, diff)
		}
		if !NewFilter(text, text).Admits(c.name.Query()) {
			t.Errorf("the filter of %s does not admit %s", text, c.name.Text)
		}
	}
}

func TestAFilterAdmitsAllItsWordsAndFewOthers(t *testing.T) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "Name%d ", i)
	}
	filter := NewFilter(text.String(), text.String())
	others := 0
	for i := range 20_000 {
		admitted := filter.Admits(Name{Text: fmt.Sprint("Name", i)}.Query())
		if i < 2000 && !admitted {
			t.Fatalf("Name%d is not admitted", i)
		}
		if i >= 2000 && admitted {
			others++
		}
	}
	if others > 36 {
		t.Errorf("%d of 18,000 other words are admitted", others)
	}
}

func TestAFilterHasOnlyTheLengthOfACredential(t *testing.T) {
	const masked = "password: *******"
	filter := NewFilter("password: hunter2", masked)
	if diff := cmp.Diff(filter, NewFilter("password: letmein", masked)); diff != "" {
		t.Errorf("the filter depends on the value:\n%s", diff)
	}
	if !filter.Admits(Name{Text: "hunter2"}.Query()) {
		t.Error("a word in a credential would not be found")
	}
}

func TestMarksExplainTheWholeOfAParsersName(t *testing.T) {
	const text = "#a $b x$c d #e // x#f"
	marks := Marks{
		Program:   true,
		Prose:     Edges([]Span{{Start: 18, End: 20}, {Start: 15, End: 21}}),
		Extracted: NewOffsets([]int{6, 0, 0, -1}),
		Linked:    NewOffsets([]int{3, 13}),
	}.Read()
	for name, want := range map[string]bool{"a": true, "#a": true, "b": true, "c": true, "d": false, "#e": true, "f": false} {
		at := strings.Index(text, name)
		if marks.Explains(text, at) != want || marks.IsCode(at) != (name != "f") {
			t.Errorf("%s: explained %t, code %t", name, marks.Explains(text, at), marks.IsCode(at))
		}
	}
}
