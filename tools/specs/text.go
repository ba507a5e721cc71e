package specs

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

// RuleRow is a rule with the parts of a coverage reply that are about it.
type RuleRow struct {
	Rule                   ruleCoverage
	Gap                    gap
	Implementations, Tests []coveringLink
}

// Summary returns the rule's, wherever the reply has put it.
func (r *RuleRow) Summary() string { return cmp.Or(r.Rule.Summary, r.Gap.Summary) }

// ByRule sorts the reply's lists by rule. whole has the links to the spec itself.
func (r CoverageReply) ByRule() (rows []*RuleRow, whole *RuleRow) {
	whole = &RuleRow{}
	byKey := map[string]*RuleRow{r.Spec.Key: whole}
	for _, rule := range r.Rules {
		byKey[rule.Key] = &RuleRow{Rule: rule}
		rows = append(rows, byKey[rule.Key])
	}
	rowOf := func(link coveringLink) *RuleRow {
		return cmp.Or(byKey[link.RuleKey], byKey[link.TargetKey], &RuleRow{})
	}
	for _, link := range r.Implementations {
		row := rowOf(link)
		row.Implementations = append(row.Implementations, link)
	}
	for _, link := range r.Tests {
		row := rowOf(link)
		row.Tests = append(row.Tests, link)
	}
	for _, g := range r.Gaps {
		if byKey[g.EntityKey] != nil {
			byKey[g.EntityKey].Gap = g
		}
	}
	return rows, whole
}

// Entry returns its row.
func (l coveringLink) Entry() render.Entry {
	return render.Entry{
		File:                 l.File,
		Line:                 l.Line,
		Key:                  l.EntityKey,
		Stale:                l.Stale,
		RevalidationRequired: l.RevalidationRequired,
	}
}

func (r *RuleRow) writeLinks(p *render.Printer) {
	write := func(role string, links []coveringLink) {
		for _, link := range links {
			entry := link.Entry()
			entry.Cells = []string{fmt.Sprintf("%s (%s)", role, link.Via)}
			p.Entries(entry)
		}
	}
	write("implements it", r.Implementations)
	p.Rest(len(r.Implementations), r.Rule.TotalImplementations, "relations lists all that implements it")
	write("tests it", r.Tests)
	p.Rest(len(r.Tests), r.Rule.TotalTests, "relations lists all that tests it")
	if r.Rule.Pin != "" {
		p.Line("To accept its present text, write %s", r.Rule.Pin)
	}
	if len(r.Rule.CoveredBy) > 0 {
		p.Line("Covered by %s", strings.Join(r.Rule.CoveredBy, ", "))
	}
	if len(r.Rule.ProposedBy) > 0 {
		p.Line("An open change is about it: %s", strings.Join(r.Rule.ProposedBy, ", "))
	}
	if len(r.Rule.MissingNeeds) > 0 {
		p.Line("It still needs %s", strings.Join(r.Rule.MissingNeeds, ", "))
	}
	if r.Rule.Stale {
		p.Note("%s is stale.", p.Path(r.Rule.File))
	}
}

// Text writes each rule with its code and its tests.
func (r CoverageReply) Text(p *render.Printer) {
	rows, whole := r.ByRule()
	isSpec := r.Spec.Type == kb.Spec
	if isSpec {
		p.Entries(r.Spec.Entry())
		p.Line("%s", CountsInWords(r.TotalRules, r.Counts))
		whole.writeLinks(p)
	}
	for i, row := range rows {
		if i > 0 || isSpec {
			p.Line("")
		}
		p.Line("%s  %s  %s", p.Name(row.Rule.Key), render.Words(row.Rule.Status), p.Place(row.Rule.File, row.Rule.Line))
		p.Line("%s", row.Summary())
		row.writeLinks(p)
		for _, s := range row.Gap.Suggestions {
			p.Entries(s.Entry())
		}
		if row.Gap.NothingResembles {
			p.Line("Nothing resembles it. Its tag is %s", row.Gap.Tag)
		} else if row.Gap.Tag != "" {
			p.Line("%s writes its tag: %s", p.Either("bunner-kb link", "link"), row.Gap.Tag)
		}
	}
	render.Section(p, "Files that resemble its rules without code", r.Suggestions)
	var related []render.Entry
	for _, link := range r.Related {
		entry := link.Entry()
		entry.Cells = []string{fmt.Sprintf("%s (%s)", p.Name(link.TargetKey), link.Via)}
		related = append(related, entry)
	}
	render.Part(
		p,
		"Mentions and resemblances, which are no coverage",
		related,
		r.TotalRelated,
		"relations lists those of a rule",
	)
	p.More(r.NextOffset, r.TotalRules)
}

// Text writes the findings by kind.
func (r InconsistencyReply) Text(p *render.Printer) {
	for _, group := range r.Groups {
		if group.Count > 0 {
			p.Heading(render.OfTotal(group.Kind, len(group.Findings), group.Count))
			render.List(p, group.Findings)
		}
		p.MoreOf("kind", group.Kind, group.NextOffset)
	}
	p.Note("%s.", render.Count(r.TotalFindings, "finding"))
}

// Text writes a row for each orphan.
func (r orphansReply) Text(p *render.Printer) {
	for _, o := range r.Orphans {
		entry := o.Entry()
		if o.Possible+o.TextLines > 0 {
			entry.Cells = []string{references.CountLines(o.Possible, o.TextLines)}
		}
		if o.Reason != "" {
			entry.Cells = append(entry.Cells, o.Reason)
		}
		p.Entries(entry)
	}
	p.Note("%s.", render.Count(r.TotalOrphans, "orphan"))
	if r.EntryPoints+r.TestsOnly+r.Uncertain > 0 {
		p.Note("Counted apart, and listed by %s: %s %d, %s %d, %s %d.",
			p.Parameter("group"), entryPoints, r.EntryPoints, testsOnly, r.TestsOnly, uncertain, r.Uncertain)
	}
	p.Remark(r.SeeAlso)
	r.NoteGaps(p)
	p.Onward(r.NextOffset)
}

// Entry returns its row.
func (s suggestion) Entry() render.Entry {
	return render.Entry{
		File:  s.File,
		Line:  s.Line,
		Key:   s.EntityKey,
		Cells: []string{"a guess (" + s.Confidence + "): " + s.Reason},
	}
}

// CountsInWords says how many rules have each status.
func CountsInWords(total int, counts map[string]int) string {
	var parts []string
	for _, status := range Statuses {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], render.Words(status)))
		}
	}
	return strings.TrimSuffix(render.Count(total, "rule")+": "+strings.Join(parts, ", "), ": ")
}

// Entry returns its row.
func (s specTotals) Entry() render.Entry {
	words := CountsInWords(s.TotalRules, s.Counts)
	if s.Mentions > 0 {
		words += "; " + render.Count(s.Mentions, "mention")
	}
	entry := s.EntityRef.Entry()
	entry.Cells = []string{words}
	return entry
}

// Text writes a row for each spec.
func (r TotalsReply) Text(p *render.Printer) {
	render.List(p, r.Specs)
	p.Line("In %s, %s.", render.Count(r.TotalSpecs, "spec"), CountsInWords(r.TotalRules, r.Counts))
	if r.Criteria > 0 {
		p.Line("Of the rules, %d are criteria of the other %d.", r.Criteria, r.TotalRules-r.Criteria)
	}
	p.Remark(r.Note)
	p.More(r.NextOffset, r.TotalSpecs)
}
