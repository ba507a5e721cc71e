package rank

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// The most of each that is taken from a report, which bounds the work of a search.
const mostTerms, mostNames, mostPlaces, mostMessages = 64, 80, 60, 5

// IsReport reports whether a query is a bug report or a stack trace, rather than a name or a question.
func IsReport(query string) bool {
	const longestQuestion = 300
	query = strings.TrimSpace(query)
	return len(query) > longestQuestion || strings.Contains(query, "\n") || frameInLine().MatchString(query)
}

var (
	// boilerplate is what a template asks for: its hidden advice, its headings, and the versions of all that is installed.
	boilerplate = text.Pattern(`(?s:<!--.*?-->)|(?m)^(?:#{2,6} .*|\*\*[^*\n]+\*\*:?|- \[[ xX]\] .*|` +
		`[-*| ]*[\w .()-]{1,30}(?::|==| ) *(?:v?\d+\.\d[\w.+-]*|None)[ |]*)$`)
	// pathInText has a path, and after it the number of a line and the name of a function where a frame gives them.
	pathInText = text.Pattern(
		`([\w@.+\\/-]*\w\.[a-z]{1,6})\b(?:"?, line (\d+)|:(\d+)|#L(\d+)|\((\d+),\d+\))?(?:[:,]? in ([\w.]+))?`,
	)
	// frameInLine is a frame that names its function first, as those of JavaScript and Java do.
	frameInLine = text.Pattern(`\bat (?:async |new )?([\w$.<>]+)(?: \[as \w+\])? ?\(\S+:\d+`)
	nameInText  = text.Pattern(`[\pL_$][\pL\pN_$]*(?:(?:\.|::)[\pL_$][\pL\pN_$]*)*\(?`)
	errorInLine = text.Pattern(
		`(?m)^.{0,80}?(?:Error|Exception|Warning|WARNING|ERROR|error|panic|fatal)\b[^:\n]{0,20}: +(\S.*)$`,
	)
	address = text.Pattern(`https?://\S+`)
)

// MessagesIn returns the parts of a query that a program may have printed.
func MessagesIn(query string) (messages []string) {
	if !IsReport(query) {
		return []string{query}
	}
	title, _, _ := strings.Cut(strings.TrimSpace(query), "\n")
	messages = []string{title}
	for _, match := range errorInLine().FindAllStringSubmatch(query, -1) {
		if len(messages) < mostMessages && !slices.Contains(messages, match[1]) {
			messages = append(messages, match[1])
		}
	}
	return messages
}

// report is a long query, taken apart.
type report struct {
	title string
	// names holds how much each identifier counts. One with dots is whole.
	names  map[string]float64
	words  map[string]float64
	places []place
}

// place is a path that a report names.
type place struct {
	path, function string
	line           int
	// depth is 1 for the innermost frame of a trace, and 0 for a path that is no frame.
	depth int
}

func readReport(whole string) report {
	whole = strings.ReplaceAll(whole, "\r\n", "\n")
	title, body, _ := strings.Cut(whole, "\n")
	r := report{title: text.Clip(title, 300), names: map[string]float64{}, words: map[string]float64{}}
	if strings.Contains(title, "most recent call last") { // the message of such a trace is at its end
		r.title = text.Clip(whole[strings.LastIndexByte(whole, '\n')+1:], 300)
	}
	body = boilerplate().ReplaceAllString(body, "")
	r.addPlaces(title + "\n" + body)
	const titleWeight = 4
	r.addWords(r.title, titleWeight)
	r.addWords(strings.TrimPrefix(title, r.title)+"\n"+body, 1)
	return r
}

func (r *report) addPlaces(whole string) {
	for line := range strings.Lines(whole) {
		for _, match := range pathInText().FindAllStringSubmatch(line, -1) {
			p := place{path: strings.ReplaceAll(match[1], `\`, "/"), function: match[6]}
			p.line, _ = strconv.Atoi(strings.Join(match[2:6], ""))
			if frame := frameInLine().FindStringSubmatch(line); frame != nil && p.line > 0 {
				p.function = frame[1]
			}
			if p.function != "" || (p.line > 0 && match[4] == "") {
				p.depth = 1
			}
			r.places = append(r.places, p)
		}
	}
	if strings.Contains(whole, "most recent call last") || strings.Contains(whole, `", line `) {
		slices.Reverse(r.places)
	}
}

// addWords counts double what is written as code.
func (r *report) addWords(s string, weight float64) {
	fenced := false
	for line := range strings.Lines(address().ReplaceAllString(s, "")) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
			continue
		}
		share := weight
		if strings.ContainsAny(line, `/\`) && pathInText().MatchString(line) { // most of a frame is somebody's folders
			share *= 0.2
		}
		for _, at := range nameInText().FindAllStringIndex(line, -1) {
			name, isCalled := strings.CutSuffix(strings.ReplaceAll(line[at[0]:at[1]], "::", "."), "(")
			words := text.Words(name)
			isQuoted := strings.Count(line[:at[0]], "`")%2 == 1 || strings.HasSuffix(line[:at[0]], "``")
			isCode := isCalled || isQuoted || len(words) > 1 || (fenced || weight > 1) && name != strings.ToLower(name)
			switch {
			case isCode:
				r.names[name] += share
			case weight > 1 && !stopWords[strings.ToLower(name)]:
				r.names[name] += share / 4
			}
			for _, word := range words {
				if !stopWords[word] && len(word) > 1 && (word[0] < '0' || word[0] > '9') {
					r.words[word] += share
				}
			}
		}
	}
}

// heaviest returns the keys with the greatest weights, those first.
func heaviest(weights map[string]float64, most int) []string {
	keys := slices.SortedFunc(maps.Keys(weights), func(a, b string) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), len(b)-len(a), strings.Compare(a, b))
	})
	return keys[:min(len(keys), most)]
}

// parsed returns the words that it has most often. Each time that one is said again adds less.
func (r *report) parsed() parsed {
	p := parsed{question: true, asks: map[string]bool{}}
	for _, word := range heaviest(r.words, mostTerms) {
		t := term{word: word, weight: math.Log1p(r.words[word]), kin: abbreviations[word]}
		if commonWords[word] {
			t.weight *= 0.4
		}
		p.terms = append(p.terms, t)
	}
	return p
}
