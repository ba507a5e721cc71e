package markdown

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
)

// openSpecPlace says what a file is to OpenSpec. Only its live specs have rules.
type openSpecPlace struct {
	isInside, isLive, isArchived bool
	// change is the name of the open change that the file belongs to.
	change string
}

func openSpecPlaceOf(file string) (place openSpecPlace) {
	at := strings.LastIndex("/"+file, "/openspec/")
	if at < 0 {
		return place
	}
	parts := strings.Split(file[at+len("openspec/"):], "/")
	place.isInside = true
	switch {
	case parts[0] == "specs":
		place.isLive = path.Base(file) == "spec.md"
	case parts[0] == "archive" || (parts[0] == "changes" && len(parts) > 2 && parts[1] == "archive"):
		place.isArchived = true
	case parts[0] == "changes" && len(parts) > 2:
		place.change = parts[1]
	}
	return place
}

var (
	operationHeading = text.Pattern(`^(?i:(ADDED|MODIFIED|REMOVED|RENAMED) Requirements?)$`)
	renamedFrom      = text.Pattern("^FROM: *[`#\\s]*Requirement: *([^`]+)")
	scenarioHeading  = text.Pattern(`^Scenario: *(.+)`)
)

// change declares the open change that a file is part of, and what its part of a spec would do.
func (r *reader) change() {
	name := openSpecPlaceOf(r.file.Path).change
	if name == "" || (stem(r.file.Path) != "proposal" && path.Base(r.file.Path) != "spec.md") {
		return
	}
	key := kb.ChangeKey(name)
	e := &parsers.Entity{
		Key: key, Type: kb.Decision, Name: name, Parent: kb.DocumentKey(r.file.Path, ""), Summary: name, Kind: kb.KindChange,
		Details: kb.Details{Status: "proposed"}, Meta: recordMeta{Kind: string(kb.KindChange), Status: "proposed"},
		Spans: []parsers.Span{{End: len(r.file.Text)}}, Facts: r.lead(0, len(r.file.Text)),
	}
	r.out.Entities = append(r.out.Entities, e)
	wordlist.Provide(r.out, idIndex+name, key)
	operation := ""
	for _, line := range r.page.Lines {
		plain := page.Plain(line.Text)
		title := ""
		if m := operationHeading().FindStringSubmatch(plain); m != nil && line.Kind == page.Title {
			operation = strings.ToUpper(m[1])
		} else if m := namedRequirement().FindStringSubmatch(plain); m != nil && line.Kind == page.Title {
			title = m[2]
		} else if m := renamedFrom().FindStringSubmatch(line.Text); m != nil {
			title = m[1]
		}
		if title != "" && stem(r.file.Path) == "spec" {
			section := r.sectionAt(line.At)
			wordlist.Provide(
				r.out,
				deltaIndex+derivedID(r.file.Path)+"/"+kb.Slug(title),
				cmp.Or(operation, "ADDED"),
				section,
				key,
			)
			wordlist.Provide(r.out, deltaIndex+kb.Slug(title), cmp.Or(operation, "ADDED"), section, key)
			r.refer(refProposes, section, page.Word{Text: key, At: line.At})
		}
	}
}

// scenarios adds those under a requirement to it as facts.
func (s *spec) scenarios(rule *parsers.Entity) {
	for _, line := range s.page.Within(rule.Spans[0].Start, rule.Spans[0].End) {
		if m := scenarioHeading().FindStringSubmatch(page.Plain(line.Text)); m != nil && line.Kind == page.Title {
			fact := parsers.Fact{Type: kb.Behavior, Key: "scenario:" + kb.Slug(m[1]), Span: s.span(line.At, line.End)}
			fact.Text = "Scenario: " + m[1] + ". " + s.prose(line.At+1, line.End)
			s.addFact(rule, fact)
		}
	}
}

// delta is what one open change would do to a requirement.
type delta struct{ operation, section, change string }

func (l *linker) deltasOf(id string) (all []delta) {
	for _, file := range l.host.Providers(deltaIndex + id) {
		for words := range slices.Chunk(wordlist.Read(l.host, file, deltaIndex+id), 3) {
			all = append(all, delta{operation: words[0], section: words[1], change: words[2]})
		}
	}
	return all
}

// awaitChanges has a requirement depend on the changes that are about it, so that their impact reaches its code.
func (l *linker) awaitChanges(ref reference) {
	for _, d := range l.deltasOf(ref.name) {
		ref.name = d.operation
		l.edge(ref, d.section, kb.DependsOn, kb.Contract, kb.ViaProposal)
		l.edge(ref, d.change, kb.DependsOn, kb.Contract, kb.ViaProposal)
	}
}
