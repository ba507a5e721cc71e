package markdown

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/ruleindex"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
)

type specParser struct {
	resolver
	settings parsers.Settings
	ids      idForm
}

// NewSpecs returns the parser of specs, rules and diagnostics, and of what code says about them.
func NewSpecs() parsers.Parser { return specParser{} }

func (specParser) Name() string     { return specParserName }
func (specParser) Language() string { return specParserName }
func (specParser) Priority() int    { return 70 }

func (specParser) With(s parsers.Settings) parsers.Parser {
	return specParser{settings: s, ids: newIDForm(s)}
}

func matchesAny(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return page.Matches(glob, file) })
}

func (p specParser) CanHandle(file string) bool {
	return page.IsMarkdown(file) && !matchesAny(p.settings.SpecExclude, file) &&
		(len(p.settings.SpecInclude) == 0 || matchesAny(p.settings.SpecInclude, file))
}

var (
	specPath = text.Pattern(`(?i)(^|[^a-z])(specs?|specifications?|requirements?|srs|prd)([^a-z]|$)|요구사항|명세|需求|仕様`)
	// featureSpec matches the requirements of one feature, as tools that keep a folder for each feature lay them out.
	featureSpec = text.Pattern(`(^|/)specs/[^/]+/(spec|requirements)\.md$`)
	// workNotes are files that list requirements or tickets without declaring them.
	workNotes = text.Pattern(
		`(?i)^(change-?log|changes|history|news|release.*|tasks?|plan|todo|roadmap|checklists?)$|template|notes|minutes|meeting|` +
			`(^|[-_ ])(report|summary|analysis|review|audit|results?|checklist|research|quickstart|runbook)$`,
	)
	// requirementID matches an ID whose prefix, such as REQ or FR, marks it as a requirement's.
	requirementID = text.Pattern(`(^|[-_])(N?FR|REQ|RQ|R|SR|SRS|BR|RULE)[-_]`)
)

func (p specParser) Extract(file *parsers.File, out *parsers.Output) error {
	r, err := newReader(file, out, p.ids)
	if err != nil {
		return err
	}
	place := openSpecPlaceOf(file.Path)
	isNamed := len(p.settings.SpecInclude) > 0 || strings.Contains(strings.ToLower(path.Base(file.Path)), ".spec.") ||
		page.Means(page.Find(r.page.Front, "type", "kind").Text(), "spec", "specification", "requirement", "requirements")
	isOfFeature := place.isLive || featureSpec().MatchString(file.Path)
	isNote := (place.isInside && !place.isLive) || (featureNote().MatchString(file.Path) && !isOfFeature) ||
		(strings.Contains("/"+file.Path, "/templates/") && !isOfFeature)
	if place.isArchived || place.change != "" || (!isNamed && (isNote || ruleindex.IsFixture(file.Path))) {
		return nil
	}
	items, rows := r.ruleTables()
	items = slices.DeleteFunc(
		slices.Concat(items, r.tracedItems(), r.ledItems()),
		func(it item) bool { return recordType(it.id) != "" },
	)
	if place.isLive && slices.ContainsFunc(items, func(it item) bool { return it.named }) {
		items = slices.DeleteFunc(items, func(it item) bool { return !it.named })
	}
	if stem(file.Path) == "requirements" {
		items = r.withCriteria(items)
	}
	firstItem := len(file.Text)
	for _, it := range items {
		firstItem = min(firstItem, it.span.Start)
	}
	fields := r.ownFields(firstItem)
	id := page.Find(fields, slices.Concat([]string{"spec"}, specIDLabels)...).Text()
	if !anyID().MatchString(id) || isNone(id) {
		id = ""
	}
	if r.ids.matches(id) && recordType(id) == "" && len(items) == 0 { // the file is one requirement
		whole := item{id: id, form: "file", title: r.page.Title(), span: r.span(0, len(file.Text))}
		whole.read(
			slices.DeleteFunc(slices.Clone(r.page.Lines), func(line page.Line) bool { return line.Kind == page.Title }),
		)
		whole.fields = append(whole.fields, fields...)
		items = []item{whole}
	}
	declared := isNamed || isOfFeature
	switch {
	case declared && id == "" && len(items) == 0:
		out.Partial = cmp.Or(out.Partial, kb.NothingRecognised)
	case declared || r.looksLikeSpec(id, items):
		out.Kind = kb.SourceSpec
		s := &spec{
			reader:   r,
			id:       cmp.Or(id, derivedID(file.Path)),
			declared: map[string]*parsers.Entity{},
			rules:    map[string]*parsers.Entity{},
		}
		s.declare(fields, items, rows)
	}
	return nil
}

// looksLikeSpec guesses whether a file is a spec when neither the settings, its name nor its front matter say so.
func (r *reader) looksLikeSpec(id string, items []item) bool {
	if workNotes().MatchString(stem(r.file.Path)) || r.out.Interface[mainEntry] != nil {
		return false
	}
	return slices.ContainsFunc(items, func(it item) bool {
		placed := specPath().MatchString(r.file.Path) || id != "" && strings.HasPrefix(it.id, id+"-")
		if it.named || it.plain {
			return placed
		}
		return it.form == "traced" ||
			r.ids.matches(it.id) && (placed || r.ids.custom != nil || requirementID().MatchString(it.id))
	})
}

var (
	plainFile   = text.Pattern(`(?i)^(spec|specification|requirements|readme|index)$`)
	plainFolder = text.Pattern(`(?i)^(\.|docs?|specs?|requirements)$`)
)

// derivedID makes the ID of a spec that states none: its file's name or, for a generic name
// such as spec.md, its folder's.
func derivedID(file string) string {
	name := stem(file)
	folder := path.Base(path.Dir(file))
	if plainFile().MatchString(name) && !plainFolder().MatchString(folder) {
		name = folder
	}
	return cmp.Or(ruleindex.AsID(name), "spec")
}
