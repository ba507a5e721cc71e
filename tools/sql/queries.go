// Package sql searches, explains and derives the workspace's SQL queries. It never runs one.
package sql

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/search"
)

const queryToolset = "sql"

var Tools = []*call.Tool{searchQueriesTool, queryDetailsTool, modifyWhereTool}

var searchQueriesTool = call.Reading(call.Tool{
	Name:        "search_queries",
	Description: "Find the SQL queries of the workspace by a plain question, or by names of tables and columns.",
	Set:         queryToolset,
	Params: []call.Param{
		{Name: "query", Type: "string", Required: true},
		{Name: "class", Type: "string", Enum: sqltext.Classes, Description: "No inner join, one, or more"},
		{Name: "table", Type: "string", Description: "Only those that use this table"},
		call.LimitParam, call.OffsetParam,
	},
}, searchQueries)

type searchQueriesArgs struct {
	call.Paging
	Query, Class, Table string
}

type searchQueriesReply struct {
	Queries      []queryMatch `json:"queries"`
	TotalQueries int          `json:"totalQueries"`
	NextOffset   int          `json:"nextOffset,omitempty"`
	Note         string       `json:"note,omitempty"`
	// NotRead lists some of the SQL files that are not wholly indexed.
	NotRead      []call.FileProblem `json:"notRead,omitempty"`
	TotalNotRead int                `json:"totalNotRead,omitempty"`
}

type queryMatch struct {
	QueryID  string  `json:"queryId"`
	Question string  `json:"question,omitempty"`
	Kind     string  `json:"kind"`
	Class    string  `json:"class,omitempty"`
	SQL      string  `json:"sql"`
	File     string  `json:"file"`
	Line     int     `json:"line"`
	Score    float64 `json:"score"`
	Stale    bool    `json:"stale,omitempty"`
}

func searchQueries(q *call.View, args searchQueriesArgs) (call.Answer, error) {
	var users map[int64]bool
	if args.Table != "" {
		table, err := findOfType(q, kb.Table, strings.ToLower(args.Table))
		if err != nil {
			return nil, err
		}
		users = map[int64]bool{}
		for _, id := range q.Users(table.ID) {
			users[id] = true
		}
	}
	wanted := search.Args{Query: args.Query, IsProse: true}
	wanted.Filters.EntityType = kb.Query
	found, err := search.Rank(q, wanted)
	if err != nil {
		return nil, err
	}
	var kept []int
	for i, hit := range found.Hits {
		if (users == nil || users[hit.Entity]) &&
			(args.Class == "" || q.EntityByID(hit.Entity).Details().Class == args.Class) {
			kept = append(kept, i)
		}
	}
	reply := searchQueriesReply{Note: found.Note}
	var unread []call.FileProblem
	for _, f := range q.FilesUnder("") {
		if sqltext.IsFile(f.Path) && f.Status != kb.Indexed && f.Status != kb.Deleted {
			unread = append(unread, call.FileProblem{File: f.Path, Status: f.Status, Reason: f.Reason})
		}
	}
	reply.NotRead = call.First(call.ReplyBudget/10, unread)
	reply.TotalNotRead = len(unread)
	budget := args.Budget(reply)
	args.Limit = cmp.Or(args.Limit, q.Workspace.Config().Search.DefaultLimit)
	reply.Queries, reply.TotalQueries, reply.NextOffset = call.Page(
		args.Paging,
		budget,
		len(kept),
		func(i int) (queryMatch, bool) {
			hit := found.Hits[kept[i]]
			e := q.EntityByID(hit.Entity)
			signature, question := q.SignatureAndDoc(e)
			return queryMatch{
				QueryID:  idOfQuery(e),
				Question: text.Clip(question, 300),
				Kind:     string(e.Kind),
				Class:    e.Details().Class,
				SQL:      text.Clip(signature, 300),
				File:     e.File,
				Line:     e.Line,
				Score:    math.Round(hit.Score*100) / 100,
				Stale:    q.IsStale(e.File),
			}, !q.IsGone(e)
		},
	)
	return reply, nil
}

func idOfQuery(e *db.Entity) string { return strings.TrimPrefix(e.Key, kb.QueryKey("")) }

// findOfType finds a query or a table by its ID, or in any way that find does. A file stands for the only one in it.
func findOfType(q *call.View, kind kb.EntityType, given string) (*db.Entity, error) {
	given = strings.TrimSpace(given)
	if _, ok := q.Entity(string(kind) + ":" + given); ok {
		given = string(kind) + ":" + given
	} else if named := slices.DeleteFunc(q.EntitiesNamed(given), func(e db.Entity) bool { return e.Type != kind || e.Deleted }); len(named) > 0 {
		e, err := q.TheOne(given, named)
		return &e, err
	}
	t, err := q.FindLive(given)
	if err != nil || t.Type == kind {
		return t.Entity, err
	}
	if t.Type == kb.Module {
		if inside := slices.DeleteFunc(q.Children(t.ID), func(e db.Entity) bool { return e.Type != kind }); len(inside) > 0 {
			e, err := q.TheOne(given, inside)
			return &e, err
		}
		if file, _ := q.File(t.File); file.Reason != "" {
			return nil, call.Problemf(
				call.ReasonUnknown,
				"%s has no %s that was understood: %s",
				path.Base(t.File),
				kind,
				file.Reason,
			)
		}
	}
	return nil, call.Problemf(
		call.ReasonUnknown,
		"%s is not a %s; search_queries finds queries, and search finds tables",
		t.Key,
		kind,
	)
}

var queryIDParams = []call.Param{
	{Name: "queryId", Type: "string", Required: true, Description: "An ID, a path or path:line"},
	{Name: "file", Type: "string", Description: "Which, where several files have the ID"},
	{Name: "dialect", Type: "string", Enum: call.Names(sqltext.Dialects), Description: "Default: what the file declares"},
}

type queryIDArgs struct {
	QueryID, File string
	Dialect       sqltext.Dialect
}

// storedQuery is a query as its file has it now.
type storedQuery struct {
	*sqltext.Statement
	entity   *db.Entity
	id, file string
	// others are the other files that have its ID.
	others []string
	// schema is the statement before it that chose its database or schema, if any.
	schema string
}

func readQuery(q *call.View, args queryIDArgs) (s storedQuery, err error) {
	if s.entity, err = findOfType(q, kb.Query, args.QueryID); err != nil {
		return s, err
	}
	s.id = idOfQuery(s.entity)
	s.file = s.entity.File
	if args.File != "" {
		if s.file, err = call.PathIn(q.Workspace, args.File); err != nil {
			return s, err
		}
	}
	for _, source := range q.Sources(s.entity.ID) {
		if source.Path != s.file {
			s.others = append(s.others, source.Path)
		}
	}
	source, err := q.ReadSource(s.file)
	if err != nil {
		return s, call.Problemf(call.ReasonUnknown, "%s in %s: %v", s.entity.Key, s.file, err)
	}
	script := sqltext.Read(strings.Join(source.Lines, "\n"), args.Dialect)
	i := slices.Index(script.IDs(s.file), s.id)
	q.IsStale(s.file)
	if i < 0 {
		return s, call.Problemf(call.ReasonUnknown, "the present version of %s has no query %s", s.file, s.id)
	}
	for _, earlier := range script.Statements[:i] {
		if earlier.Schema != "" {
			s.schema = earlier.SQL()
		}
	}
	s.Statement = script.Statements[i]
	if s.Problem != "" {
		return s, call.Problemf(call.ReasonRefused, "%s is not understood: %s, %s", s.id, s.file, s.Complaint())
	}
	return s, nil
}
