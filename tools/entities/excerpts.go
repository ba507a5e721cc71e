package entities

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// excerpt is the present text of an entity.
type excerpt struct {
	Key     string `json:"key"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	EndLine int    `json:"endLine"`
	// Source has each line after its number and a tab.
	Source string `json:"source"`
	// Stale says that the file changed after it was indexed: the source is current, and the lists may not be.
	Stale bool `json:"stale,omitempty"`
	// OmittedLines holds the ranges that did not fit.
	OmittedLines string `json:"omittedLines,omitempty"`
}

// maxLineBytes keeps one line of data from taking the room of all the others.
const maxLineBytes = 1000

// excerptsOf reads the targets from at most so many files.
// They share the bytes: what a short one leaves goes to the longer.
func excerptsOf(
	q *call.View,
	targets []*db.Entity,
	focus map[int64]int,
	files, budget int,
) (shown []excerpt, missed []leftOut) {
	shown = []excerpt{}
	sources := map[string]*sync.Source{}
	var whole []excerpt
	var foci []int
	for _, e := range targets {
		if sources[e.File] == nil && len(sources) == files {
			missed = append(missed, leftOut{Key: e.Key, Reason: "maxFiles"})
		} else if x, err := excerptOf(q, e, sources); err != nil {
			missed = append(missed, leftOut{Key: e.Key, Reason: text.Clip(err.Error(), 200)})
		} else {
			whole = append(whole, x)
			foci = append(foci, focus[e.ID])
		}
	}
	const leastShare = 500
	sizes := make([]int, len(whole))
	for i, x := range whole {
		sizes[i] = len(call.Encode(x)) + 1
	}
	for i, x := range whole {
		fair, later := budget/(len(whole)-i+1), 0 // the first gets two shares
		for _, size := range sizes[i+1:] {
			later += min(size, fair)
		}
		if i == 0 && sizes[0] <= budget*4/5 { // a cut in it would cost the reader a second call
			later = 0
		}
		if x, ok := x.within(min(budget, max(budget-later, leastShare)), foci[i]); ok {
			shown, budget = append(shown, x), budget-len(call.Encode(x))-1
		} else {
			missed = append(missed, leftOut{Key: x.Key, Reason: "maxBytes"})
		}
	}
	return shown, missed
}

func excerptOf(q *call.View, e *db.Entity, sources map[string]*sync.Source) (x excerpt, err error) {
	source := sources[e.File]
	if source == nil {
		if source, err = q.ReadSource(e.File); err != nil {
			return x, err
		}
		sources[e.File] = source
	}
	spans := source.Spans(e.Key, q.Sources(e.ID))
	if len(spans) == 0 {
		q.IsStale(e.File)
		return x, fmt.Errorf("it is not in the present version of %s", e.File)
	}
	x = excerpt{Key: e.Key, File: e.File, Line: spans[0].FirstLine, Stale: q.IsStale(e.File)}
	var out strings.Builder
	for _, span := range spans {
		from := span.FirstLine
		for (e.Type == kb.Symbol || e.Type == kb.Test) && from > 1 && from <= len(source.Lines) && isComment(source.Lines[from-2]) {
			from--
		}
		x.Line = min(x.Line, from)
		for n := max(from, x.EndLine+1); n <= min(span.LastLine, len(source.Lines)); n++ {
			out.WriteString(strconv.Itoa(n) + "\t" + text.Clip(source.Lines[n-1], maxLineBytes) + "\n")
			x.EndLine = n
		}
	}
	x.Source = out.String()
	return x, nil
}

// isComment reports whether a line above a declaration looks like part of its comment, in any language.
func isComment(line string) bool {
	line = strings.TrimSpace(line)
	for _, mark := range []string{"//", "/*", "* ", "*/", "# ", "-- "} {
		if strings.HasPrefix(line+" ", mark) {
			return true
		}
	}
	return false
}

// within returns the excerpt with as many lines around the one in focus as fit. It reports false if none does.
func (x excerpt) within(budget, focus int) (excerpt, bool) {
	if len(call.Encode(x)) < budget {
		return x, true
	}
	lines := slices.Collect(strings.Lines(x.Source))
	x.Source = ""
	x.OmittedLines = fmt.Sprintf("%[1]d-%[1]d, %[1]d-%[1]d", x.EndLine)
	budget -= len(call.Encode(x)) + 1
	fits := func(i int) bool {
		if i < 0 || i >= len(lines) || len(call.Encode(lines[i]))-len(`""`) > budget {
			return false
		}
		budget -= len(call.Encode(lines[i])) - len(`""`)
		return true
	}
	from := max(
		0,
		slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, strconv.Itoa(focus)+"\t") }),
	)
	to := from
	for before := -1; before != to-from; { // two lines after it for each one before
		before = to - from
		for range 2 {
			if fits(to) {
				to++
			}
		}
		if to > from && fits(from-1) {
			from--
		}
	}
	var omitted []string
	for _, rest := range [][]string{lines[:from], lines[to:]} {
		if len(rest) > 0 {
			first, _, _ := strings.Cut(rest[0], "\t")
			last, _, _ := strings.Cut(rest[len(rest)-1], "\t")
			omitted = append(omitted, first+"-"+last)
		}
	}
	x.Source = strings.Join(lines[from:to], "")
	x.OmittedLines = strings.Join(omitted, ", ")
	return x, to > from
}
