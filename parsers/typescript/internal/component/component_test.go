package component

import (
	"strings"
	"testing"
)

func TestMarkup(t *testing.T) {
	for _, c := range []struct{ file, text, words string }{
		{
			"a.vue",
			`<script>a</script><p class="b" :c="d" @e="f" ref="g">h {{ i }}<Row j="k"></Row></p><style>.l {}</style>`,
			"script script p class b ref h k p style l style",
		},
		{"a.svelte", `<p title="a {b}" bind:c on:d={e}>{#if f}g{/if}</p><!-- {h} -->`, "p title a g p h"},
		{"a.astro", "---\nconst a = 1\n---\n<p>b {c}</p>", "p b p"},
	} {
		var words []string
		for _, r := range Read(c.file, c.text).Markup {
			words = append(words, identifier().FindAllString(c.text[r.Start:r.End], -1)...)
		}
		if got := strings.Join(words, " "); got != c.words {
			t.Errorf("%s: the markup has the words %q, want %q", c.file, got, c.words)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(
		"---\nconst a = 1\n---\n<script lang='ts' src=\"./a\">b</script><A-b :c=\"d\" v-for=\"e in f\" use:g h={i}/>{{ j.k }}{#each l as m}<!-- n",
	)
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"a.vue", "a.svelte", "a.astro"} {
			c := Read(file, text)
			if len(c.Script) != len(text) || strings.Count(c.Script, "\n") != strings.Count(text, "\n") {
				t.Fatalf("%s: the script has other offsets or lines than the file: %q", file, c.Script)
			}
			at := 0
			for _, r := range c.Markup {
				if r.Start < at || r.End <= r.Start || r.End > len(text) {
					t.Fatalf("%s: the markup %v is out of order, empty or outside the text", file, r)
				}
				at = r.End
			}
			for _, word := range append(c.Tags, c.Names...) {
				if word.Text == "" || word.At < 0 || word.At > len(text) {
					t.Fatalf("%s: the name %v is empty or outside the text", file, word)
				}
			}
		}
	})
}
