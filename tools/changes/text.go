package changes

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/render"
)

// Entry returns its row.
func (s Site) Entry() render.Entry {
	return render.Entry{File: s.File, Line: s.Line, Key: s.In, Quote: s.Text}
}

// Entry returns its row.
func (c Change) Entry() render.Entry {
	cells := []string{c.Action}
	if c.RenamedTo != "" {
		cells = []string{"now " + c.RenamedTo}
	}
	if c.Signature+c.Was != "" {
		cells = []string{c.Signature, "was " + c.Was}
	}
	return render.Entry{File: c.File, Line: c.Line, Key: c.EntityKey, Cells: cells}
}

// Entry returns its row.
func (c RouteChange) Entry() render.Entry {
	return render.Entry{File: c.File, Line: c.Line, Key: c.Handler, Cells: []string{c.Route, c.Action}}
}

// Entry returns its row.
func (m Mention) Entry() render.Entry {
	return render.Entry{File: m.File, Line: m.Line, Key: m.EntityKey}
}

// Cause returns what is wrong, in words that several lines may share.
func (b Broken) Cause() string {
	if b.Possible {
		return "Possibly broken, because " + b.Reason
	}
	return "Broken, because " + b.Reason
}

// Section is a list of a reply under its title. List is the name by which it is paged.
type Section struct {
	List, Title string
	Entries     []render.Entry
}

func sectionOf[T render.Listed](list, title string, all []T) Section {
	s := Section{List: list, Title: title}
	for _, element := range all {
		s.Entries = append(s.Entries, element.Entry())
	}
	return s
}

// sectionsBy returns one for each title, in the order of their first elements.
func sectionsBy[T render.Listed](list string, all []T, titleOf func(T) string) (sections []Section) {
	index := map[string]int{}
	for _, element := range all {
		title := titleOf(element)
		if _, known := index[title]; !known {
			index[title] = len(sections)
			sections = append(sections, Section{List: list, Title: title})
		}
		sections[index[title]].Entries = append(sections[index[title]].Entries, element.Entry())
	}
	return sections
}

// Sections returns the lists that are not empty, what must be mended first.
func (r Reply) Sections(name func(key string) string) []Section {
	all := slices.Concat(
		sectionsBy("broken", r.Broken, Broken.Cause),
		sectionsBy(
			"callers",
			r.Callers,
			func(c Caller) string { return "Not touched, though the signature of " + name(c.Of) + " changed" },
		),
		[]Section{
			sectionOf("changed", "Changed", r.Changed),
			sectionOf("api", "API", r.API),
			sectionOf("routes", "Routes", r.Routes),
			sectionOf("tests", "Tests to run, best first", r.Tests),
			sectionOf("untested", "No test gets to", r.Untested),
			sectionOf("rules", "Rules", r.Rules),
			sectionOf("documents", "Documents that speak of it", r.Documents),
		},
	)
	return slices.DeleteFunc(all, func(s Section) bool { return len(s.Entries) == 0 })
}

// Verdict sums up a reply in one sentence.
func (r Reply) Verdict() string {
	switch {
	case r.Totals["broken"] > 0:
		return render.Count(r.Totals["broken"], "reference") + " to mend."
	case len(r.Totals) == 0 && r.TotalUnsure == 0:
		return "No declaration has changed."
	}
	return "No reference is broken. Types are not checked."
}

// Text writes the verdict, and then each list.
func (r Reply) Text(p *render.Printer) {
	p.Line("%s", r.Verdict())
	sections := r.Sections(p.Name)
	shown := map[string]int{}
	for i, s := range sections {
		p.Heading(s.Title + ":")
		p.Entries(s.Entries...)
		shown[s.List] += len(s.Entries)
		if r.list == "" && (i+1 == len(sections) || sections[i+1].List != s.List) {
			p.Rest(shown[s.List], r.Totals[s.List], "pass list "+s.List)
		}
	}
	p.Onward(r.NextOffset)
	for _, doubt := range r.Unsure {
		p.Note("Unsure about %s: %s", p.Place(doubt.File, doubt.Line), doubt.Reason)
	}
	p.Rest(len(r.Unsure), r.TotalUnsure, "affected_tests of each file says what else is unsure")
	if r.Since != "" {
		p.Note("Since %s.", render.LocalTime(r.Since))
	}
	p.Remark(r.Note)
}
