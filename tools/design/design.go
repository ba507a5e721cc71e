// Package design generates and verifies design documents.
package design

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/design"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// DefaultDocument is the document that is created in a workspace that has none.
const DefaultDocument = "docs/Design_Document.md"

const DriftKind = "design_drift"

// Result is the outcome of generating or verifying design documents.
type Result struct {
	Documents []string
	// Changes are those that generating made, or would make.
	Changes []workfile.Change
	// Findings are what does not match the code; after generating, what only a person can settle.
	Findings []call.Finding
	// Unindexed says which of the documents check will not see, and why.
	Unindexed []string
}

// designReview is a document held against the code.
type designReview struct {
	*design.Document
	// contents holds what the regions that are out of date should have, and sections those that are missing.
	contents map[design.Region]string
	sections string
	// stale are the findings that generating settles, and broken the others.
	stale, broken []call.Finding
}

func designDocuments(q *call.View) (files []string) {
	for _, e := range q.EntitiesWithPrefix("doc") {
		if e.Type == kb.Document && e.Traits.Has(kb.DesignDocument) && !q.IsGone(&e) {
			files = append(files, e.File)
		}
	}
	return files
}

func reviewDesign(q *call.View, file string, data []byte) (*designReview, error) {
	d, err := design.Read(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	r := &designReview{Document: d, contents: map[design.Region]string{}}
	note := func(list *[]call.Finding, line int, subject, message string) {
		*list = append(*list, call.Finding{Kind: DriftKind, File: file, Line: line, Message: message, Subject: subject})
	}
	for _, mistake := range d.Mistakes {
		note(&r.broken, mistake.Line, mistake.Text, mistake.Text)
	}
	if d.Mistakes != nil { // it is not known what is inside a region
		return r, nil
	}
	described := map[int64]bool{}
	for _, region := range d.Regions {
		e, err := designTarget(q, region.Target)
		if err != nil {
			note(&r.broken, region.Line, region.Target, err.Error())
			continue
		}
		content := regionContent(q, e)
		described[e.ID] = true
		if region.Difference(content) != "" {
			r.contents[region] = content
			note(
				&r.stale,
				region.Line,
				region.Target,
				"the region of "+region.Target+" is out of date: "+region.Difference(content),
			)
		}
	}
	section := design.Section
	if d.IsAnswered {
		section = design.AnsweredSection
	}
	for _, cover := range d.Covers {
		modules, err := uncovered(q, cover.Text, described)
		if err != nil {
			note(&r.broken, cover.Line, cover.Text, err.Error())
		}
		for _, e := range modules {
			r.sections += section(e.File, regionContent(q, e))
			note(&r.stale, cover.Line, e.File, e.File+" has no region")
		}
	}
	checker := newQuoteChecker(q, file)
	for _, quote := range d.Quotes() {
		if fault := checker.fault(quote); fault != "" {
			note(&r.broken, quote.Line, quote.Text, fault)
		}
	}
	return r, q.Ctx.Err()
}

func designFindings(q *call.View, files []string) (all []call.Finding, _ error) {
	for _, file := range files {
		data, err := q.Files().Read(file)
		if err != nil {
			return nil, err
		} else if data == nil {
			return nil, fmt.Errorf("there is no file %s", file)
		}
		r, err := reviewDesign(q, file, data)
		if err != nil {
			return nil, err
		}
		all = append(all, sortedByLine(append(r.stale, r.broken...))...)
	}
	return all, nil
}

func sortedByLine(all []call.Finding) []call.Finding {
	slices.SortStableFunc(all, func(a, b call.Finding) int { return a.Line - b.Line })
	return all
}

// Drift needs the tree, so a database that is only read has none.
func Drift(q *call.View) ([]call.Finding, error) {
	if q.Workspace.ReadOnly() {
		return nil, nil
	}
	return designFindings(q, designDocuments(q))
}

func designPaths(engine *call.Workspace, given []string) (files []string, _ error) {
	for _, g := range given {
		file, err := call.PathIn(engine, g)
		if err != nil {
			return nil, err
		}
		if ext := strings.ToLower(path.Ext(file)); ext != ".md" && ext != ".markdown" {
			return nil, fmt.Errorf("%s is not a Markdown file", cmp.Or(file, g))
		}
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files, nil
}

// Verify holds some documents, or else all that have a marker, against the index. It writes nothing.
func Verify(ctx context.Context, engine *call.Workspace, documents []string) (result Result, err error) {
	if engine.ReadOnly() {
		return result, sync.ErrReadOnly
	}
	if result.Documents, err = designPaths(engine, documents); err != nil {
		return result, err
	}
	err = engine.Look(ctx, func(q *call.View) (err error) {
		if result.Documents == nil {
			result.Documents = designDocuments(q)
		}
		result.Findings, err = designFindings(q, result.Documents)
		for _, file := range result.Documents {
			why := q.Absence(file).Why
			if why != "" {
				result.Unindexed = append(result.Unindexed, file+" is not in the index ("+why+")")
			}
		}
		return err
	})
	return result, err
}

// Options say what generating adds to a document.
type Options struct {
	// Covers are some more paths that it comes to cover.
	Covers []string
	// Answers gives its new sections the form of file, question and answer.
	Answers bool
	DryRun  bool
}

// Generate refreshes some documents, or else all that have a marker, or else creates one.
func Generate(
	ctx context.Context,
	engine *call.Workspace,
	documents []string,
	options Options,
) (result Result, err error) {
	if result.Documents, err = designPaths(engine, documents); err != nil {
		return result, err
	}
	e, err := call.NewEditor(ctx, engine)
	if err != nil {
		return result, err
	}
	err = e.Look(func(q *call.View) error {
		if result.Documents == nil {
			result.Documents = designDocuments(q)
		}
		if result.Documents == nil {
			result.Documents = []string{DefaultDocument}
		}
		if len(result.Documents) > 1 && (options.Covers != nil || options.Answers) {
			return fmt.Errorf("name the one document that is to cover more: %s", strings.Join(result.Documents, ", "))
		}
		for _, file := range result.Documents {
			before, err := e.Files.Read(file)
			if err != nil {
				return err
			}
			r, err := prepareDesign(q, file, before, options)
			if err != nil {
				return err
			}
			after := r.Refreshed(r.contents, r.sections)
			// An open code block or comment at the end would swallow what is added.
			if again, err := design.Read(after); r.Mistakes == nil &&
				(err != nil || again.Mistakes != nil || r.sections != "" && len(again.Regions) == len(r.Regions)) {
				return fmt.Errorf(
					"%s would not read back as it should, so it is left as it is; look for a code block that is not closed",
					file,
				)
			}
			result.Findings = append(result.Findings, sortedByLine(r.broken)...)
			if r.Mistakes == nil && string(after) != string(before) {
				result.Changes = append(result.Changes, workfile.Change{Path: file, Before: before, After: after})
			}
		}
		return nil
	})
	if err != nil || options.DryRun || result.Changes == nil {
		return result, err
	}
	if err := e.Apply(result.Changes...); err != nil {
		return result, err
	}
	verified, err := Verify(ctx, engine, result.Documents) // for the lines as they are now
	result.Findings, result.Unindexed = verified.Findings, verified.Unindexed
	return result, err
}

// prepareDesign reviews a document, which may not exist yet, with markers added for the paths that it is to cover.
func prepareDesign(q *call.View, file string, data []byte, options Options) (*designReview, error) {
	covers := options.Covers
	if _, err := workfile.Text(file, data); err != nil {
		return nil, err
	}
	if data == nil {
		data = []byte(design.Head)
		if covers == nil {
			covers = []string{"."}
		}
	}
	d, err := design.Read(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	markers := ""
	if options.Answers && !d.IsAnswered {
		markers = design.AnsweredForm
	}
	for _, given := range covers {
		covered, err := call.PathIn(q.Workspace, given)
		if err != nil {
			return nil, err
		}
		covered = cmp.Or(covered, ".")
		if modules, err := uncovered(q, covered, map[int64]bool{}); err != nil || modules == nil {
			return nil, cmp.Or(err, fmt.Errorf("no source file at %s declares anything that is indexed", covered))
		}
		if !slices.ContainsFunc(d.Covers, func(c design.Note) bool { return c.Text == covered }) {
			markers += design.Cover(covered)
		}
	}
	r, err := reviewDesign(q, file, d.Refreshed(nil, markers))
	if err == nil && r.Regions == nil && r.Covers == nil && r.Mistakes == nil {
		return nil, fmt.Errorf(
			"%s has no marker outside its code blocks; add a region to it, or say with --for what it is to cover",
			file,
		)
	}
	return r, err
}
