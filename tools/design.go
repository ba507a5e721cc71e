package tools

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
)

// DefaultDesign is the document that is created in a workspace that has none.
const DefaultDesign = "docs/Design_Document.md"

const designDriftKind = "design_drift"

// DesignResult is the outcome of generating or verifying design documents.
type DesignResult struct {
	Documents []string
	// Changes are those that generating made, or would make.
	Changes []workfile.Change
	// Findings are what does not match the code; after generating, what only a person can settle.
	Findings []Finding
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
	stale, broken []Finding
}

func (q *query) designDocuments() (files []string) {
	for _, e := range q.EntitiesWithPrefix("doc") {
		if e.Type == kb.Document && q.traits(&e).Design && !q.gone(&e) {
			files = append(files, e.File)
		}
	}
	return files
}

func (q *query) reviewDesign(file string, data []byte) (*designReview, error) {
	d, err := design.Read(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	r := &designReview{Document: d, contents: map[design.Region]string{}}
	note := func(list *[]Finding, line int, subject, message string) {
		*list = append(*list, Finding{Kind: designDriftKind, File: file, Line: line, Message: message, Subject: subject})
	}
	for _, mistake := range d.Mistakes {
		note(&r.broken, mistake.Line, mistake.Text, mistake.Text)
	}
	if d.Mistakes != nil { // it is not known what is inside a region
		return r, nil
	}
	described := map[int64]bool{}
	for _, region := range d.Regions {
		e, err := q.designTarget(region.Target)
		if err != nil {
			note(&r.broken, region.Line, region.Target, err.Error())
			continue
		}
		content := q.regionContent(e)
		if described[e.ID] = true; region.Difference(content) != "" {
			r.contents[region] = content
			note(&r.stale, region.Line, region.Target, "the region of "+region.Target+" is out of date: "+region.Difference(content))
		}
	}
	for _, cover := range d.Covers {
		modules, err := q.uncovered(cover.Text, described)
		if err != nil {
			note(&r.broken, cover.Line, cover.Text, err.Error())
		}
		for _, e := range modules {
			r.sections += design.Section(e.File, q.regionContent(e))
			note(&r.stale, cover.Line, e.File, e.File+" has no region")
		}
	}
	checker := q.newQuoteChecker(file)
	for _, quote := range d.Quotes() {
		if fault := checker.fault(quote); fault != "" {
			note(&r.broken, quote.Line, quote.Text, fault)
		}
	}
	return r, q.ctx.Err()
}

func (q *query) designFindings(files []string) (all []Finding, _ error) {
	for _, file := range files {
		data, err := q.files().Read(file)
		if err != nil {
			return nil, err
		} else if data == nil {
			return nil, fmt.Errorf("there is no file %s", file)
		}
		r, err := q.reviewDesign(file, data)
		if err != nil {
			return nil, err
		}
		all = append(all, sortedByLine(append(r.stale, r.broken...))...)
	}
	return all, nil
}

func sortedByLine(all []Finding) []Finding {
	slices.SortStableFunc(all, func(a, b Finding) int { return a.Line - b.Line })
	return all
}

// designDrift needs the tree, so a database that is only read has none.
func designDrift(q *query) ([]Finding, error) {
	if q.engine.ReadOnly() {
		return nil, nil
	}
	return q.designFindings(q.designDocuments())
}

func designPaths(engine *sync.Engine, given []string) (files []string, _ error) {
	for _, g := range given {
		file, err := pathIn(engine, g)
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

// VerifyDesign holds some documents, or else all that have a marker, against the index. It writes nothing.
func VerifyDesign(ctx context.Context, engine *sync.Engine, documents []string) (result DesignResult, err error) {
	if engine.ReadOnly() {
		return result, sync.ErrReadOnly
	}
	if result.Documents, err = designPaths(engine, documents); err != nil {
		return result, err
	}
	_, err = engine.View(ctx, "", func(v *sync.View) (err error) {
		q := newQuery(ctx, engine, v)
		if result.Documents == nil {
			result.Documents = q.designDocuments()
		}
		result.Findings, err = q.designFindings(result.Documents)
		for _, file := range result.Documents {
			if why, _ := q.Absence(ctx, file); why != "" {
				result.Unindexed = append(result.Unindexed, file+" is not in the index ("+why+")")
			}
		}
		return err
	})
	return result, err
}

// GenerateDesign refreshes some documents, or else all that have a marker, or else creates one. They come to cover some more paths.
func GenerateDesign(ctx context.Context, engine *sync.Engine, documents, covers []string, dryRun bool) (result DesignResult, err error) {
	if result.Documents, err = designPaths(engine, documents); err != nil {
		return result, err
	}
	e, err := newEditor(ctx, engine)
	if err != nil {
		return result, err
	}
	err = e.look(func(q *query) error {
		if result.Documents == nil {
			result.Documents = q.designDocuments()
		}
		if result.Documents == nil {
			result.Documents = []string{DefaultDesign}
		}
		if len(result.Documents) > 1 && covers != nil {
			return fmt.Errorf("name the one document that is to cover more: %s", strings.Join(result.Documents, ", "))
		}
		for _, file := range result.Documents {
			before, err := e.files.Read(file)
			if err != nil {
				return err
			}
			r, err := q.prepareDesign(file, before, covers)
			if err != nil {
				return err
			}
			after := r.Refreshed(r.contents, r.sections)
			// An open code block or comment at the end would swallow what is added.
			if again, err := design.Read(after); r.Mistakes == nil && (err != nil || again.Mistakes != nil || r.sections != "" && len(again.Regions) == len(r.Regions)) {
				return fmt.Errorf("%s would not read back as it should, so it is left as it is; look for a code block that is not closed", file)
			}
			if result.Findings = append(result.Findings, sortedByLine(r.broken)...); r.Mistakes == nil && string(after) != string(before) {
				result.Changes = append(result.Changes, workfile.Change{Path: file, Before: before, After: after})
			}
		}
		return nil
	})
	if err != nil || dryRun || result.Changes == nil {
		return result, err
	}
	if err := e.apply(result.Changes...); err != nil {
		return result, err
	}
	verified, err := VerifyDesign(ctx, engine, result.Documents) // for the lines as they are now
	result.Findings, result.Unindexed = verified.Findings, verified.Unindexed
	return result, err
}

// prepareDesign reviews a document, which may not exist yet, with markers added for the paths that it is to cover.
func (q *query) prepareDesign(file string, data []byte, covers []string) (*designReview, error) {
	if _, err := workfile.Text(file, data); err != nil {
		return nil, err
	}
	if data == nil {
		if data = []byte(design.Head); covers == nil {
			covers = []string{"."}
		}
	}
	d, err := design.Read(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	markers := ""
	for _, given := range covers {
		covered, err := pathIn(q.engine, given)
		if err != nil {
			return nil, err
		}
		covered = cmp.Or(covered, ".")
		if modules, err := q.uncovered(covered, map[int64]bool{}); err != nil || modules == nil {
			return nil, cmp.Or(err, fmt.Errorf("no source file at %s declares anything that is indexed", covered))
		}
		if !slices.ContainsFunc(d.Covers, func(c design.Note) bool { return c.Text == covered }) {
			markers += design.Cover(covered)
		}
	}
	r, err := q.reviewDesign(file, d.Refreshed(nil, markers))
	if err == nil && r.Regions == nil && r.Covers == nil && r.Mistakes == nil {
		return nil, fmt.Errorf("%s has no marker outside its code blocks; add a region to it, or say with --for what it is to cover", file)
	}
	return r, err
}
