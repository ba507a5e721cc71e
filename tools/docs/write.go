package docs

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	markdown "github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools/docs/internal/docedit"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/search"
)

var WriteTool = call.Editing(call.Tool{
	Name:        "doc_write",
	Description: "Create a Markdown document, or with hash replace its content or one section. Keeps the front matter and sets its dates. May need the person's approval.",
	Set:         "docs",
	Destroys:    true,
	Params: []call.Param{
		documentParam,
		{
			Name:        "content",
			Type:        "string",
			Long:        true,
			Description: "The whole text, or that of the section; front matter is optional",
		},
		{Name: "hash", Type: "string", Description: "To update: the hash that doc_read gave"},
		{Name: "tags", Type: "array"},
		sectionParam,
		{Name: "removeSection", Type: "boolean", Description: "Drop the section; pass no content"},
		{
			Name:        "removeKeys",
			Type:        "array",
			Description: "Keys of the front matter to drop; others that content lacks are kept",
		},
		{Name: "allowDuplicate", Type: "boolean", Description: "Create it although another is nearly the same"},
	},
}, writeDocument)

type docWriteArgs struct {
	Path, Content, Hash, Section  string
	Tags, RemoveKeys              []string
	AllowDuplicate, RemoveSection bool
}

func (args docWriteArgs) check() error {
	empty := strings.TrimSpace(args.Content) == ""
	switch {
	case args.RemoveSection && (args.Section == "" || !empty):
		return call.Problemf(call.ReasonArguments, "doc_write: removeSection takes a section, and no content")
	case empty && !args.RemoveSection:
		return call.Problemf(call.ReasonArguments, "doc_write: content is required, and must not be empty")
	case args.Section != "" && args.Hash == "":
		return call.Problemf(call.ReasonArguments, "doc_write: section needs the hash that doc_read gives")
	}
	return nil
}

type docWriteReply struct {
	outcome
	Lines          int             `json:"lines"`
	SuggestedLinks []suggestedLink `json:"suggestedLinks,omitempty"`
	Note           string          `json:"note,omitempty"`
}

type suggestedLink struct {
	Path string `json:"path"`
	Link string `json:"link"`
}

func writeDocument(e *call.Editor, args docWriteArgs) (call.Answer, error) {
	if err := args.check(); err != nil {
		return nil, err
	}
	var reply docWriteReply
	var p Proposal
	err := e.Look(func(q *call.View) error {
		d, err := documentAt(q, args.Path)
		if err != nil {
			return err
		}
		content, err := workfile.Text("content", []byte(args.Content))
		if err != nil {
			return err
		}
		p.Path, p.Operation = d.path, "update"
		if d.data != nil || args.Hash != "" {
			p.Unseen = !strings.EqualFold(args.Hash, wholeHash(d.data))
			content, err = updated(d, args, content)
		} else {
			p.Operation, content = "create", docedit.Create(d.path, content, args.Tags, today())
			if reply.SuggestedLinks, err = suggestLinks(q, d.path, content); err == nil && !args.AllowDuplicate {
				err = refuseDuplicate(q, content)
			}
		}
		if err != nil {
			return err
		}
		p.Changes, reply.Lines = []workfile.Change{d.becomes(content)}, docedit.Lines(content)
		p.Summary = fmt.Sprintf("%s %s", strings.ToUpper(p.Operation[:1])+p.Operation[1:], d.path)
		return checkReadable(q, p.Changes[0], content)
	})
	if err != nil {
		return nil, err
	}
	if limit := e.Workspace.Config().Docs.MaxLines; reply.Lines > limit {
		reply.Note = fmt.Sprintf("It has %d lines, and the limit is %d: doc_split proposes a split.", reply.Lines, limit)
	}
	if c := p.Changes[0]; c.Before != nil && string(c.Before) == string(c.After) {
		reply.outcome = outcome{
			Status:    statusUnchanged,
			Operation: p.Operation,
			Path:      p.Path,
			Hash:      strings.ToLower(args.Hash),
		}
		return reply, nil
	}
	reply.outcome, err = propose(e, &p, false, "")
	return reply, err
}

func updated(d document, args docWriteArgs, content string) (string, error) {
	switch {
	case d.data == nil:
		return "", call.Problemf(
			call.ReasonConflict,
			"%s is no longer there, so nothing was written; leave hash out to create it",
			d.path,
		)
	case args.Hash == "":
		return "", call.Problemf(
			call.ReasonConflict,
			"%s exists, so nothing was written; to update it, pass the hash that doc_read gives",
			d.path,
		)
	}
	old, err := d.text()
	if err != nil {
		return "", err
	}
	if args.Section == "" {
		err = checkHash(d, args.Hash, "", old, content)
	} else {
		content, err = withSection(d, args, old, content)
	}
	if err != nil {
		return "", err
	}
	if content, err = docedit.Update(old, content, args.Tags, args.RemoveKeys, today()); err != nil {
		err = workfile.Refusef("%s: %v", d.path, err)
	}
	return content, err
}

// withSection returns the whole of a document in which one section is replaced or removed.
func withSection(d document, args docWriteArgs, old, content string) (string, error) {
	section, err := docedit.FindSection(d.path, old, args.Section)
	if err != nil {
		return "", call.Problemf(call.ReasonUnknown, "%v", err)
	}
	if err := checkHash(d, args.Hash, section.Anchor, section.Text, content); err != nil {
		return "", err
	}
	if args.RemoveSection {
		return section.Before + section.After, nil
	}
	return section.Replace(d.path, content), nil
}

// checkReadable refuses a document that the index could not take in.
func checkReadable(q *call.View, c workfile.Change, content string) error {
	if limit := q.Workspace.Config().Scan.MaxFileSizeBytes; len(c.After) > limit {
		return workfile.Refusef("%s would have %d bytes, and scan.maxFileSizeBytes is %d", c.Path, len(c.After), limit)
	}
	if err := docedit.Check(c.Path, content); err != nil {
		return workfile.Refusef("%s: %v", c.Path, err)
	}
	return nil
}

// refuseDuplicate compares a text with every document that is near enough in size to be alike.
func refuseDuplicate(q *call.View, content string) error {
	const alike, sizeRatio = 0.6, 4
	body := docedit.Body(content)
	pairs := text.PairsOf(body)
	best := 0.0
	twin := ""
	for _, f := range q.MarkdownFiles() {
		if size := int(f.Size); size*sizeRatio < len(body) || size > len(content)*sizeRatio+1000 || q.Ctx.Err() != nil {
			continue
		}
		data, _ := q.Files().Read(f.Path) // one that cannot be read is like nothing
		decoded, _ := text.Decode(data)
		if likeness := pairs.Likeness(text.PairsOf(docedit.Body(decoded.Text))); likeness > best {
			best, twin = likeness, f.Path
		}
	}
	if best < alike {
		return q.Ctx.Err()
	}
	p := call.Problemf(
		call.ReasonDuplicate,
		"%s is %.0f%% the same, so nothing was written; update that, or pass allowDuplicate",
		twin,
		math.Floor(100*best),
	)
	if e, ok := q.Entity(kb.DocumentKey(twin, "")); ok {
		p.Candidates = []call.EntityRef{q.Ref(&e)}
	}
	return p
}

// suggestLinks searches the documents with a new one's title and first words.
func suggestLinks(q *call.View, file, content string) (links []suggestedLink, err error) {
	const most = 5
	found, err := search.Rank(
		q,
		search.Args{Query: "documentation " + text.Clip(docedit.Body(content), 400), Mode: "lexical", IsProse: true},
	)
	var best float64
	for _, hit := range found.Hits {
		e := q.EntityByID(hit.Entity)
		if !markdown.IsMarkdown(e.File) || q.IsGone(e) ||
			slices.ContainsFunc(links, func(l suggestedLink) bool { return l.Path == e.File }) {
			continue
		}
		best = max(best, hit.Score)
		if len(links) == most || hit.Score < best/2 {
			break
		}
		if whole, ok := q.Entity(kb.DocumentKey(e.File, "")); ok &&
			!strings.Contains(content, docedit.Link(file, docedit.Place{File: e.File})) {
			links = append(
				links,
				suggestedLink{Path: e.File, Link: docedit.Linked(whole.Summary, file, docedit.Place{File: e.File})},
			)
		}
	}
	return links, err
}
