package search

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

// spot is a line that matches, with the offset of the match in its file.
type spot struct {
	references.Place
	at int
}

// pattern finds text in a file.
type pattern struct {
	// words are some that a file must have, which spares reading the others.
	words word.Name
	// find returns the offset of the first match, or -1. It is given a text from the start of a line.
	find func(text string) int
}

func exactPattern(sought string) pattern {
	sought = strings.ReplaceAll(sought, "\r\n", "\n") // as in the text of a file
	return pattern{
		words: word.Name{Text: word.Inner(sought)},
		find:  func(text string) int { return strings.Index(text, sought) },
	}
}

func phrasePattern(phrase string) pattern {
	words := strings.Fields(regexp.QuoteMeta(strings.ToValidUTF8(phrase, "")))
	p := pattern{find: finderOf(regexp.MustCompile(`(?i)` + strings.Join(words, `\s+`)))}
	if text.IsASCII(phrase) {
		p.words = word.Name{Text: word.Inner(phrase), AnyCase: true}
	}
	return p
}

func finderOf(expression *regexp.Regexp) func(string) int {
	return func(text string) int {
		if match := expression.FindStringIndex(text); match != nil {
			return match[0]
		}
		return -1
	}
}

// regexPattern matches within a line, as grep does.
func regexPattern(source string) (pattern, error) {
	expression, err := regexp.Compile(source)
	if err != nil {
		return pattern{}, call.Problemf(call.ReasonArguments, "query is no regular expression in the syntax of RE2: %v", err)
	}
	parsed, _ := syntax.Parse(source, syntax.Perl) // it has compiled
	literal := longestLiteral(parsed)
	inLine := finderOf(expression)
	find := func(text string) int {
		for from := 0; from < len(text); {
			next := strings.Index(text[from:], literal)
			if next < 0 {
				break
			}
			from += strings.LastIndexByte(text[from:from+next], '\n') + 1
			line, _, _ := strings.Cut(text[from:], "\n")
			if at := inLine(line); at >= 0 {
				return from + at
			}
			from += len(line) + 1
		}
		return -1
	}
	return pattern{words: word.Name{Text: word.Inner(literal)}, find: find}, nil
}

// longestLiteral returns a text that every match has, which may be empty.
func longestLiteral(expression *syntax.Regexp) (longest string) {
	switch expression.Op {
	case syntax.OpLiteral:
		if expression.Flags&syntax.FoldCase == 0 {
			longest = string(expression.Rune)
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range expression.Sub {
			if literal := longestLiteral(part); len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

// linesWith returns the lines that match, in the order of their places. A credential is stars to a pattern,
// or a run of guesses could spell it out.
func linesWith(finder *references.Finder, p pattern) (spots []spot) {
	quotes := finder.Quoter()
	finder.EachText(p.words, func(file db.File, read *sync.Text) {
		if p.find(read.Content) < 0 {
			return
		}
		masked := quotes.Masked(file.Path)
		place := references.Place{File: file.Path, Line: 1}
		for from := 0; from < len(masked); place.Line++ {
			next := p.find(masked[from:])
			if next < 0 {
				break
			}
			place.Line += strings.Count(masked[from:from+next], "\n")
			spots = append(spots, spot{Place: place, at: from + next})
			rest, _, _ := strings.Cut(masked[from+next:], "\n")
			from += next + len(rest) + 1
		}
	})
	return spots
}

// searchLines answers the modes exact and regex.
func searchLines(q *call.View, args Args) (call.Answer, error) {
	finder, err := references.NewFinderIn(q, args.Scope)
	if err != nil {
		return nil, err
	}
	if !q.Texts().HasTree() {
		return nil, call.Problemf(call.ReasonRefused, "mode %s reads the files, and %v", args.Mode, sync.ErrNoTree)
	}
	p, why := exactPattern(args.Query), "exact text"
	if args.Mode == "regex" {
		why = "regex"
		if p, err = regexPattern(args.Query); err != nil {
			return nil, err
		}
	}
	reply := Reply{byLine: true}
	spots := linesWith(finder, p)
	if len(spots) == 0 && args.Mode == "exact" {
		for _, found := range formatStringsOf(q, finder, args.Query) {
			spots = append(spots, found.spot)
			why = "format string"
			reply.Note = "No line has this very text; these have a format string that may give it."
		}
	}
	if spots, err = chosen(q, args, finder, spots); err != nil {
		return nil, err
	}
	reply.Gaps = finder.Gaps()
	quotes := finder.Quoter()
	matchOf := func(i int) (match, bool) {
		site, ok := quotes.SiteAt(spots[i].Place, spots[i].at)
		m := match{Line: site.Line, Text: site.Text, Facts: []call.BriefFact{}, Score: 1, Stale: site.Stale, Why: why}
		m.Entity = call.EntityRef{Key: site.File, Type: "file"}
		if e, known := q.Entity(site.In); known {
			m.Entity = q.Ref(&e)
		}
		m.Entity.File = site.File
		m.Entity.Summary = text.Clip(m.Entity.Summary, 60)
		return m, ok
	}
	reply.Matches, reply.TotalMatches, reply.NextOffset = call.PageUnchecked(
		args.Paging,
		args.Budget(reply),
		len(spots),
		matchOf,
	)
	if len(spots) == 0 {
		reply.Note = "No line matches. Files that are ignored, excluded or seem to hold secrets are not read."
	}
	return reply, q.Ctx.Err()
}

// chosen applies the filters to the entities around some lines, and puts the product's files first.
func chosen(q *call.View, args Args, finder *references.Finder, spots []spot) ([]spot, error) {
	filters := args.Filters
	if filters.EntityType != "" || filters.FactType != "" || filters.PackageName != "" {
		accept, err := filterOf(q, args, finder)
		if err != nil {
			return nil, err
		}
		profiles := q.Profiles()
		spots = slices.DeleteFunc(spots, func(s spot) bool {
			id := finder.Around(s.Place)
			return id == 0 || !accept(id, profiles.Of(id), profiles.Files[profiles.Of(id).File].ID)
		})
	}
	order := map[string]int{}
	for _, s := range spots {
		if _, known := order[s.File]; !known {
			order[s.File] = remoteness(q, s.File)
		}
	}
	slices.SortStableFunc(spots, func(a, b spot) int { return cmp.Compare(order[a.File], order[b.File]) })
	return spots, nil
}

// remoteness is 0 for the product's code, 1 for other code, and 2 for what is no code.
func remoteness(q *call.View, file string) int {
	module, ok := q.Entity(kb.ModuleKey(file))
	switch {
	case !ok || module.Deleted:
		return 2
	case module.Hints.IsProduct():
		return 0
	}
	return 1
}
