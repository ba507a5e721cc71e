package tools

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/docedit"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

var documentParam = Param{Name: "path", Type: "string", Required: true, Description: "A Markdown file"}

func today() string { return time.Now().Format(time.DateOnly) }

// document is a Markdown file as it is on disk. data is nil if there is none.
type document struct {
	path string
	data []byte
}

func (q *query) files() workfile.Root { return workfile.Root(q.engine.Root()) }

// document reads a Markdown file that is indexed, or would be.
func (q *query) document(given string) (d document, err error) {
	if d.path, err = pathIn(q.engine, given); err != nil {
		return d, err
	}
	if !docedit.IsMarkdown(d.path) {
		return d, workfile.Refusef("%s is not Markdown: its name must end in .md, .markdown or .mdx", given)
	}
	if d.data, err = q.files().Read(d.path); err != nil {
		return d, err
	}
	if slices.ContainsFunc(strings.Split(d.path, "/"), workfile.IsOwn) {
		return d, workfile.Refusef("%s is in a folder that bunner-kb keeps", d.path)
	}
	for nearest := d.path; nearest != "."; nearest = path.Dir(nearest) {
		if why, exists := q.engine.WhyLeftOut(q.ctx, nearest); why != "" {
			return d, problemf(reasonExcluded, "%s is not indexed (%s)", d.path, why)
		} else if exists {
			break
		}
	}
	return d, nil
}

// existingDocument is document for one that must be there.
func (q *query) existingDocument(given string) (document, error) {
	d, err := q.document(given)
	if err == nil && d.data == nil {
		err = q.missingInFile(given, d.path, "")
	}
	return d, err
}

func (d document) text() (string, error) { return workfile.Text(d.path, d.data) }

func (d document) becomes(text string) workfile.Change {
	return workfile.Change{Path: d.path, Before: d.data, After: workfile.Restyle(text, d.data)}
}

// markdownFiles lists those that are indexed.
func (q *query) markdownFiles() []db.File {
	return slices.DeleteFunc(q.FilesUnder(""), func(f db.File) bool {
		return !docedit.IsMarkdown(f.Path) || f.Status == kb.Deleted || f.Status == kb.Skipped
	})
}

// crossing returns the relations that lead into a file from other files, or out of it, in the order of their places.
func (q *query) crossing(file string, incoming bool) (all []db.Relation) {
	stored, _ := q.File(file)
	for _, e := range q.EntitiesOfFile(stored.ID) {
		for _, r := range q.neighbours(e.ID, incoming) {
			if other := q.entity(far(r, incoming)); other.File != file && !q.gone(other) && r.Strength != kb.Convention {
				all = append(all, r)
			}
		}
	}
	slices.SortFunc(all, func(a, b db.Relation) int { return q.compareHops(hop{Relation: a}, hop{Relation: b}) })
	return all
}

// linkedDocuments returns the Markdown files that link to a file, or that it links to, without repeats.
func (q *query) linkedDocuments(file string, incoming bool) (files []string) {
	for _, r := range q.crossing(file, incoming) {
		if other := q.entity(far(r, incoming)).File; docedit.IsMarkdown(other) && r.Via != kb.ViaMention && !slices.Contains(files, other) {
			files = append(files, other)
		}
	}
	return files
}

func (q *query) brokenLinks(files []string) []db.Unresolved {
	return slices.DeleteFunc(q.Faults(), func(u db.Unresolved) bool { return u.Fault != kb.BrokenLink || !slices.Contains(files, u.File) })
}
