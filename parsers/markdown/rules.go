package markdown

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/ruleindex"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
)

type specMeta struct {
	Kind    string `json:"kind"`
	Status  string `json:"status,omitempty"`
	Version string `json:"version,omitempty"`
	Owner   string `json:"owner,omitempty"`
}

type ruleMeta struct {
	Kind    string `json:"kind"`
	Status  string `json:"status,omitempty"`
	Keyword string `json:"keyword,omitempty"`
	// Hash is the hash of the rule's words, ignoring their layout. A tag can pin it.
	Hash     string   `json:"hash"`
	Revision string   `json:"revision,omitempty"`
	Needs    []string `json:"needs,omitempty"`
}

// spec is a reader for a file that was found to be a spec.
type spec struct {
	*reader
	id, key  string
	declared map[string]*parsers.Entity
	// rules holds the rules by ID, and inOrder in source order.
	rules   map[string]*parsers.Entity
	inOrder []*parsers.Entity
}

func (s *spec) declare(fields []page.Field, items []item, rows []tableRow) {
	s.key = "spec:" + s.id
	whole := item{fields: fields}
	e := &parsers.Entity{
		Key:     s.key,
		Type:    kb.Spec,
		Name:    s.id,
		Parent:  kb.DocumentKey(s.file.Path, ""),
		Summary: cmp.Or(page.Find(fields, "title", "제목").Text(), s.page.Title(), s.id),
		Spans:   []parsers.Span{{End: len(s.file.Text)}},
		Kind:    "spec",
		Details: kb.Details{Status: whole.status()},
		Meta: specMeta{
			Kind:    "spec",
			Status:  whole.status(),
			Version: page.Find(fields, "version", "버전").Text(),
			Owner:   page.Find(fields, "owner").Text(),
		},
	}
	s.add(s.declared, e)
	wordlist.Add(s.out, mainEntry, s.key)
	wordlist.Provide(s.out, idIndex+s.id, s.key)
	for _, name := range slices.Compact([]string{squash(s.id), squash(derivedID(s.file.Path))}) {
		wordlist.Provide(s.out, resemblesIndex+name, s.key)
	}
	s.relate(s.key, fields)

	forms := map[string]string{}
	for _, it := range items {
		name, _ := indexForm(it.id)
		forms[name] = cmp.Or(forms[name], it.form)
		if forms[name] == it.form {
			s.rule(it)
		} else if !strings.HasPrefix(it.form, "table") {
			s.addFact(
				s.rules[name],
				parsers.Fact{Type: kb.Behavior, Key: "detail", Text: strings.TrimSpace(it.title + " " + it.text), Span: it.span},
			)
		}
	}
	for _, row := range rows {
		s.row(row)
	}
	for _, problem := range s.unread {
		s.refer(refProblem, s.key, problem)
	}
	s.crossReferences()
	s.finish(specParserName)
}

func columnValues(fields []page.Field) map[string]string {
	values := map[string]string{}
	for _, f := range fields {
		values[f.Name] = text.Clip(f.Text(), maxLead)
	}
	return values
}

// particulars returns the text that goes into a rule's hash besides its sentence: its other cells and its code blocks.
func (s *spec) particulars(it item) string {
	var parts []string
	for _, f := range it.fields {
		bookkeeping := page.Means(
			f.Name,
			slices.Concat(itemLabels, codeLabels, []string{"keyword", "키워드", "owner", "priority", "notes", "tests", "date"})...)
		if value := f.Text(); strings.HasPrefix(it.form, "table") && !bookkeeping && value != it.text {
			parts = append(parts, value)
		}
	}
	slices.Sort(parts)
	blocks := s.page.Blocks
	for _, block := range blocks[sort.Search(len(blocks), func(i int) bool { return blocks[i].At >= it.span.Start }):] {
		if block.At >= it.span.End {
			break
		}
		parts = append(parts, strings.Fields(block.Text)...)
	}
	return strings.Join(parts, " ")
}

func (s *spec) rule(it item) {
	name, revision := indexForm(it.id)
	keyword := page.Find(it.fields, "keyword", "키워드").Text()
	words := strings.TrimSpace(it.title + "\n" + it.text)
	if keyword != "" {
		words = keyword + ": " + words
	}
	meta := ruleMeta{
		Kind:     "rule",
		Status:   it.status(),
		Keyword:  keyword,
		Hash:     ruleindex.Hash(words + s.particulars(it)),
		Revision: revision,
	}
	if needs := page.Find(it.fields, "needs").Text(); needs != "" {
		meta.Needs = separators().Split(needs, -1)
	}
	e := &parsers.Entity{
		Key:     "rule:" + s.id + "/" + name,
		Type:    kb.Rule,
		Name:    name,
		Parent:  s.key,
		Summary: cmp.Or(it.title, words, name),
		Meta:    meta,
		Kind:    "rule",
		Details: kb.Details{Status: meta.Status, Hash: meta.Hash, Revision: meta.Revision, Needs: meta.Needs},
		Spans:   []parsers.Span{it.span},
		Content: meta.Hash,
		Facts:   []parsers.Fact{{Type: kb.RuleDefinition, Key: "definition", Text: text.Clip(words, maxDefinition)}},
	}
	if strings.HasPrefix(it.form, "table") {
		e.Facts[0].JSON = columnValues(it.fields)
	}
	requirement := s.rules[it.within]
	if requirement != nil {
		e.Parent = requirement.Key
	}
	if !s.add(s.declared, e) {
		return
	}
	if requirement != nil {
		s.refer(refRefines, e.Key, page.Word{Text: requirement.Key, At: it.span.Start})
	}
	if openSpecPlaceOf(s.file.Path).isLive {
		s.refer(refLive, e.Key, page.Word{Text: s.id + "/" + name, At: it.span.Start})
		s.scenarios(e)
	}
	s.rules[name] = e
	s.inOrder = append(s.inOrder, e)
	wordlist.Provide(s.out, idIndex+name, e.Key)
	wordlist.Add(s.out, pinEntry+e.Key, meta.Hash, revision)
	if prefix := prefixOf(name); revision == "" && prefix != name {
		wordlist.Provide(s.out, prefixIndex+prefix)
	}
	s.refer(refDeclares, s.key, page.Word{Text: e.Key, At: it.span.Start})
	s.relate(e.Key, it.fields)
}

// addFact adds a fact to an entity, and numbers the fact's key if it is taken.
func (s *spec) addFact(e *parsers.Entity, fact parsers.Fact) {
	const most = 50
	for base, n := fact.Key, 2; slices.ContainsFunc(e.Facts, func(f parsers.Fact) bool { return f.Key == fact.Key }); n++ {
		fact.Key = base + "~" + strconv.Itoa(n)
	}
	fact.Text = text.Clip(fact.Text, maxDefinition)
	if len(e.Facts) < most {
		e.Facts = append(e.Facts, fact)
	}
}

// row adds the details and the diagnostic codes that a table row gives for a rule.
func (s *spec) row(row tableRow) {
	if recordType(row.id.Text) != "" {
		return
	}
	rule := s.rules[row.id.Text]
	columns := row.columns()
	at := s.span(row.At, row.At+len(row.Text))
	var cells []string
	for _, f := range columns {
		cells = append(cells, f.Text())
	}
	about := parsers.Fact{
		Type: kb.Behavior,
		Key:  "detail",
		Text: strings.Join(cells, " | "),
		JSON: columnValues(columns),
		Span: at,
	}
	if rule == nil {
		s.refer(refCross, s.key, row.id)
	} else if len(row.codes) == 0 && !slices.Contains(rule.Spans, at) {
		s.addFact(rule, about)
	}
	for _, code := range row.codes {
		violation := page.Find(columns, slices.Concat([]string{"violationcondition", "violation", "message", "위반조건"}, ruleTextLabels)...).
			Text()
		d := &parsers.Entity{
			Key:     "diag:" + code.Text,
			Type:    kb.Diagnostic,
			Name:    code.Text,
			Parent:  s.key,
			Summary: cmp.Or(violation, code.Text),
			Content: code.Text,
			Kind:    "diagnostic",
			Meta:    diagnosticMeta{Kind: "diagnostic", Severity: page.Find(columns, "severity", "심각도").Text()},
			Spans:   []parsers.Span{{Start: code.At, End: min(code.At+len(code.Text), at.End)}},
		}
		s.add(s.declared, d)
		wordlist.Provide(s.out, codeIndex+code.Text, row.id.Text)
		about.Type = kb.DiagnosticMapping
		about.Key = "mapping:" + row.id.Text
		s.addFact(s.declared[d.Key], about)
		about.Key = "mapping:" + code.Text
		if rule != nil {
			s.addFact(rule, about)
			s.refer(refTriggers, rule.Key, page.Word{Text: d.Key, At: row.At})
		}
	}
}

type diagnosticMeta struct {
	Kind     string `json:"kind"`
	Severity string `json:"severity,omitempty"`
}

var crossReference = text.Pattern(`\b(?:path:[\pL\pN_./@-]*[\pL\pN_/]|doc:[\pL\pN][\pL\pN_.-]*[\pL\pN])`)

// crossReferences stores the documents and IDs that the text mentions.
// The source of each is the rule around it, or the spec.
func (s *spec) crossReferences() {
	slices.SortStableFunc(s.inOrder, func(a, b *parsers.Entity) int { return a.Spans[0].Start - b.Spans[0].Start })
	var open []*parsers.Entity
	rules := s.inOrder
	for _, line := range s.page.Lines {
		for ; len(rules) > 0 && rules[0].Spans[0].Start <= line.At; rules = rules[1:] {
			open = append(open, rules[0])
		}
		for len(open) > 0 && open[len(open)-1].Spans[0].End <= line.At {
			open = open[:len(open)-1]
		}
		src := s.key
		if len(open) > 0 {
			src = open[len(open)-1].Key
		}
		s.ids.each(line.Word, func(id page.Word) {
			if name, _ := indexForm(id.Text); src != s.key || s.rules[name] == nil {
				s.refer(refMention, src, id)
			}
		})
		if strings.Contains(line.Text, "path:") || strings.Contains(line.Text, "doc:") {
			for _, name := range crossReference().FindAllString(line.Text, -1) {
				s.refer(refCross, src, page.Word{Text: name, At: line.At})
			}
		}
	}
}
