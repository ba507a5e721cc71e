package specs

import (
	"context"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools/docs"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// LinkTool is under the approval of the edits of documents.
var LinkTool = linkTool(false)

func linkTool(isApproved bool) *call.Tool {
	return call.Editing(call.Tool{
		Name:        "link",
		Description: "Write the tag that links code or a test to a rule, as a comment above it. May need the person's approval.",
		Set:         "docs",
		Params: []call.Param{
			{Name: "specKey", Type: "string", Required: true, Description: "A rule or spec: key, ID or path"},
			call.EntityKeyParam,
			{Name: "dryRun", Type: "boolean", Description: "Only show the diff"},
		},
	}, func(e *call.Editor, args linkArgs) (call.Answer, error) {
		var change workfile.Change
		err := e.Look(func(view *call.View) (err error) {
			change, err = newAuditor(view).linking(args)
			return err
		})
		if err != nil {
			return nil, err
		}
		return docs.ProposeTag(e, change, args.DryRun, isApproved)
	})
}

// Link is the tool for a person, whose asking is the approval.
func Link(ctx context.Context, workspace *call.Workspace, args []byte) call.Reply {
	return linkTool(true).Call(ctx, workspace, args)
}

type linkArgs struct {
	SpecKey, EntityKey string
	DryRun             bool
}

// linking returns the change that adds a tag. It changes nothing if there is one.
func (a *auditor) linking(args linkArgs) (workfile.Change, error) {
	rule, err := a.findSpec(args.SpecKey)
	if err != nil {
		return workfile.Change{}, err
	}
	code, err := a.FindLive(args.EntityKey)
	if err != nil {
		return workfile.Change{}, err
	}
	comment := a.Comment(code.File, a.tagFor(rule.Entity, code.Type == kb.Test || code.Hints&kb.InTest != 0))
	if err := a.checkLinkable(rule.Entity, code.Entity, comment); err != nil {
		return workfile.Change{}, err
	}
	change, lines, err := a.linesToEdit(code.File)
	if err != nil {
		return change, err
	}
	if slices.ContainsFunc(a.Outgoing(code.ID), func(r db.Relation) bool { return r.Dst == rule.ID && graph.Covers(r) }) {
		change.After = change.Before
		return change, nil
	}
	at, added := topOf(lines), comment+"\n\n"
	if code.Type != kb.Module {
		first := a.Sources(code.ID)[0].FirstLine - 1
		at, added = aboveComments(lines, first), indentOf(lines[first])+comment+"\n"
	}
	change.After = workfile.Restyle(strings.Join(slices.Insert(lines, at, added), ""), change.Before)
	return change, nil
}

var plainID = text.Pattern(`^[\pL\pN_.~-]+$`)

func (a *auditor) checkLinkable(rule, code *db.Entity, comment string) error {
	refuse := func(format string, args ...any) error { return call.Problemf(call.ReasonRefused, format, args...) }
	switch {
	case !slices.Contains([]kb.EntityType{kb.Module, kb.Symbol, kb.Test, kb.Query}, code.Type):
		return call.Problemf(call.ReasonArguments, "%s is a %s; name code or a test", code.Key, code.Type)
	case a.retirement(rule) != "":
		return refuse("%s %s", rule.Key, a.retirement(rule))
	case !plainID().MatchString(rule.Name + a.specOf(rule).Name):
		return refuse("no tag can hold the ID of %s", rule.Key)
	case comment == "":
		return refuse("it is not known how to write a comment in %s", code.File)
	case code.Type == kb.Module && isMarkup().MatchString(code.File):
		return refuse("%s has code only in parts; name a declaration in it", code.File)
	case code.Type == kb.Module:
		return nil
	}
	own := a.Sources(code.ID)[0]
	file, _ := a.File(code.File)
	for _, other := range a.EntitiesOfFile(file.ID) {
		isBefore := func(s db.Source) bool {
			return s.Path == own.Path && s.FirstLine == own.FirstLine && s.Start < own.Start
		}
		if !other.Deleted && other.Type != kb.Module && slices.ContainsFunc(a.Sources(other.ID), isBefore) {
			return refuse("a tag above line %d would be of %s, which begins there too", own.FirstLine, other.Key)
		}
	}
	return nil
}

var (
	isMarkup = text.Pattern(`\.(vue|svelte|astro|mdx|html?)$`)
	// mustBeFirst matches the lines that lose their meaning below a comment.
	mustBeFirst = text.Pattern(`^(#!|<\?php|#.*coding[:=]|# *(syntax|escape) *=|# *frozen_string_literal)`)
	// directive matches a comment that speaks to a tool about the next line.
	directive = text.Pattern(`^(//|#|--).*(next-line|@ts-|-ignore|nolint|noinspection)|^//go:|^-- *name:`)
)

func topOf(lines []string) (at int) {
	for at < len(lines)-1 && mustBeFirst().MatchString(lines[at]) {
		at++
	}
	return at
}

// aboveComments returns where a tag leaves the block comment and the directives of a declaration next to it.
func aboveComments(lines []string, at int) int {
	for at > 0 {
		above := strings.TrimSpace(lines[at-1])
		start := at - 1
		for strings.HasSuffix(above, "*/") && start > 0 && !strings.Contains(lines[start], "/*") {
			start--
		}
		isBlock := strings.HasSuffix(above, "*/") && strings.HasPrefix(strings.TrimSpace(lines[start]), "/*")
		if !isBlock && !directive().MatchString(above) {
			break
		}
		at = start
	}
	return at
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
