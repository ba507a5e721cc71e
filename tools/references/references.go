package references

import (
	"math"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var definition = call.Tool{
	Name: "references",
	Description: "Every line that names this, or any word, in any file: use it before a rename, in place of grep. " +
		"Lines proven to mean something else are only counted.",
	Minimal: true,
	Params: []call.Param{
		call.EntityKeyParam,
		{Name: "certainty", Type: "string", Enum: classNames},
		{Name: "scope", Type: "string", Description: "A file or folder"},
		call.LimitParam, call.OffsetParam,
	},
}

// Tool answers a page at a time.
var Tool = call.Reading(definition, func(q *call.View, args arguments) (call.Answer, error) {
	return references(q, args, args.Budget)
})

// Unpaged is Tool without a bound on the size of its reply, for the shell.
var Unpaged = call.Reading(definition, func(q *call.View, args arguments) (call.Answer, error) {
	return references(q, args, func(any) int { return math.MaxInt })
})

type arguments struct {
	call.Paging
	EntityKey, Certainty, Scope string
}

// Reply is that of the tool.
type Reply struct {
	// Name is the word that was looked for.
	Name string `json:"name"`
	// Entity is missing for a name that several declarations have, or none.
	Entity            *call.EntityRef  `json:"entity,omitempty"`
	Declarations      []call.EntityRef `json:"declarations,omitempty"`
	TotalDeclarations int              `json:"totalDeclarations,omitempty"`
	NearMisses        []call.EntityRef `json:"nearMisses,omitempty"`
	Counts
	Sites      []Site `json:"sites"`
	NextOffset int    `json:"nextOffset,omitempty"`
	Gaps
	Note string `json:"note,omitempty"`
}

// Site is a line as a reply has it.
type Site struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Text is missing for a data file, and for one that could not be read.
	Text      string `json:"text,omitempty"`
	In        string `json:"in,omitempty"`
	Via       kb.Via `json:"via,omitempty"`
	Certainty string `json:"certainty"`
	// Of says which of several declarations the line names.
	Of    string `json:"of,omitempty"`
	Stale bool   `json:"stale,omitempty"`
	// wholeBytes is the length of the line in its file.
	wholeBytes int
}

func references(q *call.View, args arguments, budget func(reply any) int) (call.Answer, error) {
	var reply Reply
	subject, err := reply.interpret(q, args.EntityKey)
	if err != nil {
		return nil, err
	}
	finder, err := NewFinderIn(q, args.Scope)
	if err != nil {
		return nil, err
	}
	found := finder.Find(subject)
	reply.Name = found.name
	reply.Counts = found.Counts()
	reply.Gaps = finder.Gaps()
	classes := []Class{Certain, Possible, Text}
	if args.Certainty != "" {
		classes = []Class{Class(slices.Index(classNames, args.Certainty))}
	}
	lines := found.Lines(classes...)
	quotes := finder.Quoter()
	reply.Sites, _, reply.NextOffset = call.PageUnchecked(
		args.Paging,
		budget(reply),
		len(lines),
		func(i int) (Site, bool) {
			site, ok := quotes.SiteOf(lines[i])
			if reply.TotalDeclarations > 0 && lines[i].Via != ViaDeclaration && lines[i].target != 0 {
				site.Of = q.EntityByID(lines[i].target).Key
			}
			return site, ok
		},
	)
	return reply, q.Ctx.Err()
}

// NewFinderIn returns a finder for a file or a folder, or for the whole workspace if none is given.
func NewFinderIn(q *call.View, scope string) (f *Finder, err error) {
	f = NewFinder(q)
	f.scope, err = scopeOf(q, scope)
	return f, err
}

func scopeOf(q *call.View, given string) (string, error) {
	if given == "" {
		return "", nil
	}
	scope, err := call.PathIn(q.Workspace, given)
	if err != nil {
		return "", err
	}
	switch absence := q.Absence(scope); absence.Standing {
	case sync.Missing, sync.Deleted:
		if len(q.IndexedUnder(scope)) == 0 {
			return "", call.Problemf(call.ReasonUnknown, "scope must be a file or a folder, and there is no %s", scope)
		}
	case sync.Excluded:
		return "", call.Problemf(call.ReasonExcluded, "%s is not searched (%s)", scope, absence.Why)
	}
	return scope, nil
}
