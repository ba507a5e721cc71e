package markdown

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/internal/ruleindex"
)

// Kiro and spec-kit keep a folder for each feature, with one file of requirements, one of tasks, and any notes.

var (
	// featureNote matches every file in the folder of a feature, which is numbered unless it is Kiro's.
	featureNote = text.Pattern(`(^|/)(\.kiro/specs/[^/]+|specs/[0-9]{3,}-[^/]+)/`)
	// numberedHeading is "Requirement 2: Totals" in any language.
	numberedHeading = text.Pattern(`^\pL[\pL ]{0,30}?\s*([0-9]{1,3})(?:\s*[:：.–—-]\s*|\s+|$)(.*)`)
	listNumber      = text.Pattern(`^ {0,1}([0-9]+)[.)] +$`)
	dottedNumber    = text.Pattern(`^[*_]*[0-9]+\.([0-9]+)[.:)*_]* +`)
)

// numberedRequirements returns those of a file of requirements, whose headings share a word that is not English.
func (r *reader) numberedRequirements() (items []item) {
	for _, line := range r.page.Lines {
		m := numberedHeading().FindStringSubmatch(page.Plain(line.Text))
		if line.Kind != page.Title || m == nil || (len(items) > 0 && line.At < items[len(items)-1].span.End) {
			continue
		}
		it := item{id: "REQ-" + m[1], form: "heading", title: m[2], span: r.span(line.At, line.End), named: true}
		it.read(r.page.Within(line.At+1, line.End))
		if len(r.criteriaOf(it)) > 0 {
			items = append(items, it)
		}
	}
	return items
}

// criteriaOf returns the items of the last numbered list of a requirement.
func (r *reader) criteriaOf(requirement item) (criteria []item) {
	for _, line := range r.page.Within(requirement.span.Start+1, requirement.span.End) {
		marker := r.file.Text[strings.LastIndexByte(r.file.Text[:line.At], '\n')+1 : line.At]
		number, words := "", line
		if m := dottedNumber().FindStringSubmatch(line.Text); m != nil && line.Kind != page.Title {
			number, words.Text = m[1], line.Text[len(m[0]):]
			words.End = line.At + len(line.Text)
		} else if m := listNumber().FindStringSubmatch(marker); m != nil && line.Kind == page.Item {
			number = m[1]
		} else {
			continue
		}
		isTaken := slices.ContainsFunc(criteria, func(it item) bool { return it.id == requirement.id+"."+number })
		switch {
		case isTaken && r.headingAt(line.At) != r.headingAt(criteria[0].span.Start):
			return criteria // these are notes under a later heading
		case isTaken: // a list may number every item 1
			number = strconv.Itoa(len(criteria) + 1)
		}
		it := item{
			id:     requirement.id + "." + number,
			form:   "criterion",
			span:   r.span(line.At, words.End),
			within: requirement.id,
		}
		it.read(append([]page.Line{{Word: words.Word, Kind: page.Title}}, r.page.Within(line.At+1, words.End)...))
		criteria = append(criteria, it)
	}
	return criteria
}

// withCriteria puts the criteria of each numbered requirement after it.
func (r *reader) withCriteria(items []item) (all []item) {
	if !slices.ContainsFunc(items, func(it item) bool { return it.named }) {
		items = append(items, r.numberedRequirements()...)
	}
	for _, it := range items {
		all = append(all, it)
		if it.named && strings.HasPrefix(it.id, "REQ-") {
			all = append(all, r.criteriaOf(it)...)
		}
	}
	return all
}

const numberList = `((?:[0-9]+(?:\.[0-9]+)?(?:@[0-9a-f]{8})?(?:\s*(?:[,，、;/&–~-]|and)\s*)*)+)`

var (
	// citedNumbers needs a colon or a criterion, since "requirement 3" is plain prose too.
	citedNumbers = text.Pattern(
		`(?i)(?:requirements?|\breqs?|需求|要求|要件|요구 ?사항|requisitos?|anforderung(?:en)?|exigences?|требовани[яе])` +
			`[*_]*\s*([:：]?)[*_\s]*` + numberList + `([.+]?\d?)`,
	)
	// taskNumbers is how a task ends, in any language.
	taskNumbers = text.Pattern(`^[_*]+[^_*:：]{1,30}[:：][_*\s]*` + numberList)
	oneNumber   = text.Pattern(`([0-9]+)(?:\.([0-9]+))?(@[0-9a-f]{8})?(?:\s*[–~-]\s*(?:[0-9]+\.)?([0-9]+))?`)
	// featureName is that of a folder of spec-kit, a path into any feature's folder, or the line that Kiro's tests have.
	featureName = text.Pattern(
		`specs/([\pL\pN_.-]*[\pL\pN])|\bFeature[*]*[:：][*\s]*([\pL\pN_.-]*[\pL\pN])|\b([0-9]{3}-[a-z][a-z0-9-]*[a-z0-9])`,
	)
)

// eachNumber visits the requirements that a comment cites by their numbers, as IDs.
func eachNumber(in page.Word, visit func(id page.Word)) {
	isLikely := strings.Contains(in.Text, "eq") || !text.IsASCII(in.Text) || strings.Contains(in.Text, "nforderung") ||
		strings.Contains(in.Text, "xigence")
	if !isLikely || !strings.ContainsAny(in.Text, "0123456789") {
		return
	}
	for _, m := range citedNumbers().FindAllStringSubmatchIndex(in.Text, -1) {
		list, tail := in.Text[m[4]:m[5]], in.Text[m[6]:m[7]]
		isVersion := tail != "" && tail != "."
		if (m[3] > m[2] || strings.Contains(list, ".")) && !isVersion {
			eachInList(page.Word{Text: list, At: in.At + m[4]}, visit)
		}
	}
}

func eachInList(list page.Word, visit func(id page.Word)) {
	const longestRange = 30
	for _, m := range oneNumber().FindAllStringSubmatch(list.Text, -1) {
		if m[2] == "" {
			visit(page.Word{Text: "REQ-" + m[1] + m[3], At: list.At})
			continue
		}
		first, _ := strconv.Atoi(m[2])
		last, _ := strconv.Atoi(m[4])
		for n := first; n <= min(max(first, last), first+longestRange); n++ {
			visit(page.Word{Text: "REQ-" + m[1] + "." + strconv.Itoa(n) + m[3], At: list.At})
		}
	}
}

// hasNumberedName reports whether three digits stand before a hyphen, as in 001-login. It spares most lines a pattern.
func hasNumberedName(line string) bool {
	for i := 3; i < len(line); i++ {
		if line[i] == '-' && strings.Trim(line[i-3:i], "0123456789") == "" {
			return strings.Contains(line, "0")
		}
	}
	return false
}

// scopesIn stores the features that a text names.
func (r *reader) scopesIn(src string, in page.Word) {
	if !strings.Contains(in.Text, "specs/") && !strings.Contains(in.Text, "Feature") && !hasNumberedName(in.Text) {
		return
	}
	for _, m := range featureName().FindAllStringSubmatch(in.Text, -1) {
		r.refer(refScope, src, page.Word{Text: m[1] + m[2] + m[3], At: in.At})
	}
}

var (
	checkbox  = text.Pattern(`^\[([ xX~-])\]`)
	namedPath = text.Pattern(`[\w@.\[\]()-]*(?:[/\\][\w@.\[\]()-]+)*\w\.[a-z]{1,6}\b`)
)

// tasks reads a feature's list of tasks. A file that a finished task names is evidence by convention, and no more.
func (r *reader) tasks() {
	whole := "spec:" + derivedID(path.Join(path.Dir(r.file.Path), "spec.md"))
	if place := openSpecPlaceOf(r.file.Path); place.change != "" {
		whole = kb.ChangeKey(place.change)
	} else if !strings.Contains("/"+r.file.Path, "/specs/") {
		return
	}
	if stem(r.file.Path) != "tasks" {
		return
	}
	var starts []page.Line
	for _, line := range r.page.Lines {
		if line.Kind == page.Item && checkbox().MatchString(line.Text) {
			starts = append(starts, line)
		}
	}
	for i, start := range starts {
		end := start.End
		if i+1 < len(starts) {
			end = min(end, starts[i+1].At) // a subtask speaks for itself
		}
		strength := kb.Reference
		if strings.EqualFold(start.Text[1:2], "x") {
			strength = kb.Convention
		}
		r.task(r.page.Within(start.At, end), whole, strength)
	}
}

func (r *reader) task(lines []page.Line, whole string, strength kb.Strength) {
	var targets, files []string
	cite := func(id page.Word) {
		r.refer(refTask, r.sectionAt(id.At), id)
		targets = append(targets, strings.TrimPrefix(whole, "spec:")+"/"+id.Text)
	}
	for _, line := range lines {
		if m := taskNumbers().FindStringSubmatch(line.Text); m != nil {
			eachInList(page.Word{Text: m[1], At: line.At}, cite)
		} else {
			eachNumber(line.Word, cite)
		}
		r.ids.each(line.Word, cite)
		for _, written := range namedPath().FindAllString(line.Text, -1) {
			files = append(files, strings.TrimPrefix(strings.TrimLeft(strings.ReplaceAll(written, `\`, "/"), "([/"), "./"))
		}
	}
	const most = 30
	for _, file := range files[:min(len(files), most)] {
		ruleindex.NameFile(r.out, file, whole, strength)
		for _, target := range targets[:min(len(targets), most)] {
			ruleindex.NameFile(r.out, file, target, strength)
		}
	}
}
