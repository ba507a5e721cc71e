package search

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

const (
	// leastWords is how many a message and a format string must share. mostWords bounds the work for one message.
	leastWords, mostWords = 3, 60
	// filesRead is how many of the files with most of its words are read.
	filesRead = 16
	// longestLine passes over data and minified code, and mostLines is how many a format string may run over.
	longestLine, mostLines = 1000, 4
)

var (
	stringLiteral = text.Pattern(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*(?:`|$)")
	// hole is where printf, an interpolation or an escape puts something else.
	hole = text.Pattern(`%(?:\(\w+\)|\[\d+\]|\d+\$)?[-+#0-9.*]*[a-zA-Z]|[$#]?\{[^{}]*\}|\$\w+|\\[nrt]`)
)

// formatString is a line whose strings may give a message.
type formatString struct {
	spot
	// likeness is up to 1.
	likeness float64
}

// message is some text as a program printed it.
type message struct {
	words []string
	// has holds each word, and each two that follow one another.
	has map[[2]string]bool
}

// formatStringsOf returns the lines whose strings have most of a message, or whose fixed parts it has, the best first.
func formatStringsOf(q *call.View, finder *references.Finder, printed string) (found []formatString) {
	m := message{words: word.Words(printed), has: map[[2]string]bool{}}
	m.words = m.words[:min(len(m.words), mostWords)]
	if len(m.words) < leastWords || !q.Texts().HasTree() {
		return nil
	}
	for i, w := range m.words {
		m.has[[2]string{w}] = true
		m.has[[2]string{m.words[max(i-1, 0)], w}] = true
	}
	quotes := finder.Quoter()
	for _, file := range q.FilesByID(m.likelyFiles(q)) {
		read, err := q.Texts().Read(file)
		if err == nil && finder.InScope(file.Path) && m.search(file.Path, read.Content) != nil {
			found = append(found, m.search(file.Path, quotes.Masked(file.Path))...)
		}
	}
	slices.SortStableFunc(found, func(a, b formatString) int { return cmp.Compare(b.likeness, a.likeness) })
	return slices.DeleteFunc(slices.Clone(found), func(f formatString) bool { return f.likeness < 0.6*found[0].likeness })
}

// likelyFiles returns those that have the most of the message's words, where a rare word counts more.
func (m message) likelyFiles(q *call.View) []int64 {
	filters := q.Filters()
	scores, counts := map[int64]float64{}, map[int64]int{}
	for _, w := range slices.Compact(slices.Sorted(slices.Values(m.words))) {
		query := word.Name{Text: w}.Query()
		var having []int64
		for _, f := range filters {
			if f.Filter.Admits(query) {
				having = append(having, f.ID)
			}
		}
		for _, id := range having {
			scores[id] += math.Log(1 + float64(len(filters))/float64(len(having)))
			counts[id]++
		}
	}
	maps.DeleteFunc(scores, func(id int64, _ float64) bool { return counts[id] < leastWords })
	for _, f := range filters {
		if _, ok := scores[f.ID]; ok { // a file with many words has any by chance, and is slow to read
			scores[f.ID] /= math.Log(float64(500 + len(f.Filter)))
		}
	}
	ids := slices.SortedFunc(maps.Keys(scores), func(a, b int64) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b))
	})
	return ids[:min(len(ids), filesRead)]
}

// search joins the lines that follow one another and each have part of the message.
func (m message) search(file, content string) (found []formatString) {
	var run struct {
		spot
		lines, shared, fixed int
	}
	end := func() {
		ofFormat, ofMessage := float64(run.shared)/float64(max(run.fixed, 1)), float64(run.shared)/float64(len(m.words))
		if run.shared >= leastWords && (ofFormat >= 0.75 || ofMessage >= 0.6) {
			found = append(found, formatString{spot: run.spot, likeness: math.Sqrt(ofFormat * min(ofMessage, 1))})
		}
		run.lines = 0
		run.shared = 0
		run.fixed = 0
	}
	here := spot{Place: references.Place{File: file}}
	for line := range strings.Lines(content) {
		here.Line++
		shared, fixed := m.compare(line)
		if shared == 0 || run.lines == mostLines {
			end()
		}
		if shared > 0 {
			if run.lines == 0 {
				run.spot = here
			}
			run.lines++
			run.shared += shared
			run.fixed += fixed
		}
		here.at += len(line)
	}
	end()
	return found
}

// compare counts the fixed words of the strings of a line that have part of the message, and how many of those it has.
func (m message) compare(line string) (shared, fixed int) {
	if len(line) > longestLine || !strings.ContainsAny(line, "\"'`") || m.shared(word.Words(line), false) == 0 {
		return 0, 0
	}
	for _, literal := range stringLiteral().FindAllString(line, -1) {
		here, all := 0, 0
		for _, part := range hole().Split(literal, -1) {
			words := word.Words(part)
			here += m.shared(words, true)
			all += len(words)
		}
		if here > 0 {
			shared += here
			fixed += all
		}
	}
	return shared, fixed
}

// shared counts the words that the message has beside the same neighbour. One between two holes may count alone.
func (m message) shared(words []string, alone bool) (n int) {
	for i, w := range words {
		switch {
		case i > 0 && m.has[[2]string{words[i-1], w}], i+1 < len(words) && m.has[[2]string{w, words[i+1]}]:
			n++
		case alone && len(words) == 1 && m.has[[2]string{w}]:
			n++
		}
	}
	return n
}
