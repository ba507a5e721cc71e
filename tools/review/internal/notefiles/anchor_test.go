package notefiles_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/tools/review/internal/notefiles"
)

var seeds = flag.Uint64("seeds", 150, "how many histories of edits to try")

func textsOf(files map[string]string) *notefiles.Texts {
	return &notefiles.Texts{
		Read: func(file string) []byte {
			if content, ok := files[file]; ok {
				return []byte(content)
			}
			return nil
		},
		Documents: func() []string { return slices.Sorted(maps.Keys(files)) },
		Successor: func(string) string { return "" },
	}
}

const (
	intro  = "The shop sells books to readers in many countries of the world.\n\n"
	taxed  = "Every price includes the tax of the buyer's country, rounded up.\n\n"
	outro  = "Refunds are paid within two weeks, to the card that was used.\n\n"
	filler = "Parcels leave the warehouse on each working day before noon.\n\n"
)

func TestWhereAnAnchorIsFound(t *testing.T) {
	tax := "## Tax\n\n" + taxed
	for name, c := range map[string]struct{ before, after, other, quote, want string }{
		"lines above it":         {intro + taxed + outro, filler + intro + taxed + outro, "", taxed, "ok a.md:5"},
		"wrapped, with CRLF":     {intro + taxed, strings.NewReplacer("the tax ", "the\r\n  tax ", "\n", "\r\n").Replace(intro + taxed), "", taxed, "ok a.md:3"},
		"moved":                  {intro + taxed + outro + filler, intro + outro + filler + taxed, "", taxed, "ok a.md:7"},
		"moved to another file":  {intro + taxed + outro, intro + outro, filler + taxed, taxed, "ok b.md:3"},
		"edited":                 {intro + taxed + outro, intro + strings.Replace(taxed, " up", " down", 1) + outro, "", taxed, "needs_attention :0"},
		"deleted":                {intro + taxed + outro, intro + outro, "", taxed, "not_found :0"},
		"copied":                 {intro + taxed + outro, intro + taxed + outro + filler + taxed, "", taxed, "ambiguous :0"},
		"a word, once more":      {intro + taxed + outro, intro + taxed + outro + "No tax is due.\n", "", "tax", "ok a.md:3"},
		"its twin is left":       {intro + taxed + outro + filler + taxed, intro + outro + filler + taxed, "", taxed, "needs_attention :0"},
		"a word, elsewhere":      {intro + taxed + outro, intro + outro + "No tax is due.\n", "", "tax", "needs_attention :0"},
		"a heading renamed":      {intro + tax + "## End\n", intro + "## Duties\n\n" + taxed + "## End\n", "", "", "ok a.md:3"},
		"a like section instead": {intro + tax, intro + "## Duties\n\n" + strings.Replace(taxed, "tax", "duty", 1), "", "", "needs_attention :0"},
		"in a longer number":     {intro + "Limit: 10 a page\n", intro + "Limit: 1000 a page\n", "", "10", "needs_attention :0"},
		"its paragraph moved":    {intro + taxed + outro, intro + outro, "# Tax\n\n" + taxed, "Every", "ok b.md:3"},
		"a short one split off":  {intro + "## Tax\n\nTBD\n", intro + "## Tax\n\nSee [Tax](b.md).\n", "# Tax\n\nTBD\n", "", "ok b.md:1"},
		"a section rewritten":    {intro + tax, intro + "## Tax\n\n" + filler, "", "", "needs_attention :0"},
		"both, under its id":     {intro + "## Tax {#t}\n\n" + taxed, "## Duties {#t}\n\n" + filler, "", "", "ok a.md:1"},
		"its title reused":       {intro + tax, "## Tax\n\n" + filler + "## Duties\n\n" + taxed, "", "", "ambiguous :0"},
		"a section split off":    {intro + tax, intro + "## Tax\n\nSee [Tax](b.md).\n", "# Tax\n\n" + taxed, "", "ok b.md:1"},
	} {
		before, line := textsOf(map[string]string{"a.md": c.before}), 3
		a, err := before.Section("a.md", line)
		if c.quote != "" {
			a, err = before.Quote(notefiles.Place{File: "a.md", Line: line, EndLine: line}, c.quote)
		}
		kbtest.Must(t, err)
		m := textsOf(map[string]string{"a.md": c.after, "b.md": c.other}).Find(&a)
		if got := fmt.Sprintf("%s %s:%d", m.State, m.File, m.Line); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

// block is a paragraph or a heading, whose identity no edit changes.
type block struct {
	text    string
	heading bool
	// origin is the block that it was copied from after the notes were made, or itself.
	origin *block
	line   int
	file   string
	// setting is its text with that of the blocks on both sides; of a heading, with what is under it.
	setting string
}

type library struct {
	*rand.Rand
	files map[string][]*block
}

func (l *library) words(n int) string {
	vocabulary := strings.Fields(
		"a the must shall user order price tax cart item is are when each of to in and rule 세금 주문 value error page list stored shown",
	)
	var all []string
	for range n {
		all = append(all, vocabulary[l.IntN(len(vocabulary))])
	}
	return strings.Join(all, " ")
}

func (l *library) newBlock(boilerplate []string) *block {
	b := &block{text: l.words(3 + l.IntN(40))}
	b.origin = b
	if l.IntN(4) == 0 {
		b.text, b.heading = []string{"Example", "Notes", l.words(2), l.words(3)}[l.IntN(4)], true
	} else if len(boilerplate) > 0 && l.IntN(4) == 0 {
		b.text = boilerplate[l.IntN(len(boilerplate))]
	}
	return b
}

func (l *library) render(wrap int) *notefiles.Texts {
	files := map[string]string{}
	for name, blocks := range l.files {
		for i, b := range blocks {
			b.file = name
			b.line = 1 + strings.Count(files[name], "\n")
			b.setting = b.text
			for j, other := range blocks {
				if b.heading && j > i && other.heading {
					break
				} else if b.heading && j > i || !b.heading && (j == i-1 || j == i+1) {
					b.setting += "|" + other.text
				}
			}
			if b.heading {
				files[name] += "## " + b.text + "\n\n"
				continue
			}
			for words := range slices.Chunk(strings.Fields(b.text), wrap) {
				files[name] += strings.Join(words, " ") + "\n"
			}
			files[name] += "\n"
		}
	}
	return textsOf(files)
}

func (l *library) anyFile() string {
	return slices.Sorted(maps.Keys(l.files))[l.IntN(len(l.files))]
}

// edit changes a block, or a whole section. A section goes only where another begins, so that each keeps its text.
func (l *library) edit() {
	name := l.anyFile()
	blocks := l.files[name]
	if len(blocks) == 0 {
		return
	}
	start := l.IntN(len(blocks))
	end := start + 1
	for blocks[start].heading && end < len(blocks) && !blocks[end].heading {
		end++
	}
	taken := slices.Clone(blocks[start:end])
	put := func(some ...*block) {
		to := l.anyFile()
		at := l.IntN(len(l.files[to]) + 1)
		for some[0].heading && at < len(l.files[to]) && !l.files[to][at].heading {
			at++
		}
		l.files[to] = slices.Insert(l.files[to], at, some...)
	}
	switch b := blocks[start]; l.IntN(7) {
	case 0:
		put(l.newBlock(nil))
	case 1:
		l.files[name] = slices.Delete(blocks, start, end)
	case 2:
		l.files[name] = slices.Delete(blocks, start, end)
		put(taken...)
	case 3:
		for i, original := range taken {
			taken[i] = new(*original)
		}
		put(taken...)
	case 4:
		delete(l.files, name)
		l.files[fmt.Sprint(l.Int(), ".md")] = blocks
	default:
		words := strings.Fields(b.text)
		words[l.IntN(len(words))] = l.words(1) + "s"
		b.text = strings.Join(words, " ")
	}
}

// at returns the block on a line, and whether another is still anywhere.
func (l *library) at(p notefiles.Place, other *block) (found *block, alive bool) {
	for name, blocks := range l.files {
		for _, b := range blocks {
			alive = alive || b == other
			if name == p.File && b.line <= p.Line {
				found = b
			}
		}
	}
	return found, alive
}

func TestRandomEditsNeverMisattachANote(t *testing.T) {
	states := map[string]int{}
	for seed := range *seeds {
		l := &library{rand.New(rand.NewPCG(seed, 1)), map[string][]*block{}}
		boilerplate := []string{l.words(5), l.words(25)}
		for _, name := range []string{"a.md", "b.md", "c.md"} {
			for range 14 {
				l.files[name] = append(l.files[name], l.newBlock(boilerplate))
			}
		}
		texts, subjects := l.render(1000), l.files["a.md"]
		anchors, settings := map[*block]notefiles.Anchor{}, map[*block]string{}
		for _, b := range subjects {
			words := strings.Fields(b.text)
			if from := l.IntN(len(words)); l.IntN(2) == 0 {
				words = words[from : from+1+l.IntN(len(words)-from)]
			}
			a, err := texts.Section(b.file, b.line)
			if !b.heading {
				a, err = texts.Quote(notefiles.Place{File: b.file, Line: b.line, EndLine: b.line}, strings.Join(words, " "))
			}
			if err == nil { // else the words stand twice in the line
				anchors[b], settings[b] = a, b.setting
			}
		}
		for step := range 6 {
			l.edit()
			texts = l.render(5 + l.IntN(20))
			for b, a := range anchors {
				m := texts.Find(&a)
				states[m.State]++
				if m.State != notefiles.OK {
					continue
				}
				// Two histories leave the very files that one in which the note is right would leave: a copy
				// whose original has left the file is a move, and an equal text in an equal setting has never moved.
				found, alive := l.at(m.Place, b)
				if found != b && (alive && b.file == found.file || found.origin != b) && found.setting != settings[b] {
					t.Errorf(
						"seed %d, step %d: the note on %q (%s:%d) is attached to %q (%s:%d)\n%+v",
						seed,
						step,
						b.text,
						b.file,
						b.line,
						found.text,
						m.File,
						m.Line,
						a,
					)
				}
			}
		}
	}
	t.Log(states)
	if all := states[notefiles.OK] + states[notefiles.Ambiguous] + states[notefiles.NotFound] + states[notefiles.NeedsAttention]; len(
		states,
	) != 4 ||
		states[notefiles.OK] < all*2/3 {
		t.Errorf("never being sure is no way to pass: %v", states)
	}
}

// numbered holds texts whose only name is their place, as headings and as the rows of a table.
type numbered []*block

func (all numbered) render(asTable bool) *notefiles.Texts {
	file := "# Rules\n\n"
	for i, b := range all {
		b.line = 1 + strings.Count(file, "\n")
		if asTable {
			file += fmt.Sprintf("| %s | %s |\n", b.setting, b.text)
		} else {
			file += fmt.Sprintf("## FR-%03d\n\n%s\n\n", i+1, b.text)
		}
	}
	return textsOf(map[string]string{"a.md": file})
}

func TestANoteNeverPassesToAnotherNumberOrRow(t *testing.T) {
	sure := 0
	for seed := range *seeds {
		l := &library{Rand: rand.New(rand.NewPCG(seed, 2))}
		asTable, shared := seed%2 == 0, l.words(12)
		var all numbered
		for i := range 6 {
			all = append(all, &block{text: fmt.Sprint(shared, " ", l.words(l.IntN(6)), " n", i), setting: fmt.Sprint("row", i)})
		}
		texts, anchors := all.render(asTable), map[*block]notefiles.Anchor{}
		for _, b := range all {
			a, err := texts.Section("a.md", b.line)
			if asTable {
				a, err = texts.Quote(notefiles.Place{File: "a.md", Line: b.line, EndLine: b.line}, b.text)
			}
			kbtest.Must(t, err)
			anchors[b] = a
		}
		for range 3 {
			from, to := l.IntN(len(all)), l.IntN(len(all))
			if asTable && from != to {
				all[to].text, all[from].text = all[from].text, l.words(2)
			} else {
				all = slices.Delete(all, from, from+1)
			}
			texts = all.render(asTable)
			for b, a := range anchors {
				m := texts.Find(&a)
				if m.State == notefiles.OK && (!slices.Contains(all, b) || m.Line != b.line) {
					t.Errorf("seed %d: the note on %q of %s is on line %d", seed, a.Quote, b.setting, m.Line)
				} else if m.State == notefiles.OK {
					sure++
				}
			}
		}
	}
	if sure < 8*int(*seeds) {
		t.Errorf("never being sure is no way to pass: %d", sure)
	}
}
