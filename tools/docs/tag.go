package docs

import (
	"bytes"
	"slices"
	"strings"

	markdown "github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// ProposeTag treats the adding of a tag to a source file as an update of a document. Its reply always has the diff.
func ProposeTag(e *call.Editor, change workfile.Change, dryRun, isApproved bool) (call.Answer, error) {
	p := &Proposal{
		Operation: "link",
		Path:      change.Path,
		Summary:   "Add a tag to " + change.Path,
		Changes:   []workfile.Change{change},
	}
	var o outcome
	var err error
	switch {
	case bytes.Equal(change.Before, change.After):
		return outcome{Status: statusUnchanged, Operation: p.Operation, Path: p.Path}, nil
	case isApproved && !dryRun:
		o, err = carryOut(e, p)
	default:
		o, err = propose(e, p, dryRun, "")
	}
	o.Diff = text.Clip(p.Diff(), call.ReplyBudget/3)
	return o, err
}

var tagLine = text.Pattern(`^[ \t]*[^\w\s]{1,4} (@(implements|tests|spec) |\[\w+->)[\pL\pN_.~/-]+\]?( [^\w\s]{2,3})?$`)

// goesTooFar reports whether a stored change is one that no tool proposes: to code, and more than the adding of a tag.
func goesTooFar(c workfile.Change) bool {
	if markdown.IsMarkdown(c.Path) {
		return false
	}
	linesOf := func(data []byte) []string {
		return strings.FieldsFunc(
			strings.TrimPrefix(string(data), "\ufeff"),
			func(r rune) bool { return r == '\n' || r == '\r' },
		)
	}
	before, after := linesOf(c.Before), linesOf(c.After)
	if c.Before == nil || len(after) != len(before)+1 {
		return true
	}
	at := 0
	for at < len(before) && before[at] == after[at] {
		at++
	}
	return !tagLine().MatchString(after[at]) || !slices.Equal(before[at:], after[at+1:])
}
