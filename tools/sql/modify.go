package sql

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var modifyWhereTool = call.Editing(call.Tool{
	Name: "modify_where_conditions",
	Description: "Derive a query with other WHERE conditions. Returns its complete SQL and saves it as a new file; the original stays as it is, " +
		"and nothing is run. Conditions are added to those it has, unless replace or remove says otherwise.",
	Set: queryToolset,
	Params: append(
		slices.Clone(queryIDParams),
		call.Param{
			Name:        "conditions",
			Type:        "array",
			Description: "Joined by AND",
			Items: &call.Param{Type: "object", Fields: []call.Param{
				{
					Name:        "column",
					Type:        "string",
					Required:    true,
					Description: "A name such as o.status, or the column of one of its conditions",
				},
				{Name: "operator", Type: "string", Required: true, Enum: sqltext.Operators},
				{
					Name:        "values",
					Type:        "array",
					Description: "Never SQL, and without quotes of their own",
					Items:       &call.Param{Type: "string", Scalar: true},
				},
				{
					Name:        "type",
					Type:        "string",
					Enum:        sqltext.ValueTypes,
					Description: "Default for strings: text. A parameter is a placeholder such as $1",
				},
				{Name: "or", Type: "boolean", Description: "An alternative to the condition before it"},
			}},
		},
		call.Param{Name: "replace", Type: "boolean", Description: "Drop every changeable condition"},
		call.Param{
			Name:        "remove",
			Type:        "array",
			Description: "Numbers of changeable conditions to drop",
			Items:       &call.Param{Type: "integer", Min: 1},
		},
		call.Param{Name: "block", Type: "integer", Min: 1, Description: "Default: the main one"},
		call.Param{Name: "name", Type: "string", Description: "The new query's ID"},
		call.Param{Name: "question", Type: "string", Description: "What the new query answers"},
		call.Param{Name: "folder", Type: "string", Description: "Default: " + derivedFolder + ", beside the original"},
		call.Param{Name: "dryRun", Type: "boolean", Description: "Save nothing"},
	),
}, modifyWhere)

const derivedFolder = "derived"

type modifyWhereArgs struct {
	queryIDArgs
	Conditions             []givenCondition
	Replace, DryRun        bool
	Remove                 []int
	Block                  int
	Name, Question, Folder string
}

type givenCondition struct {
	Column, Operator, Type string
	Values                 []any
	Or                     bool
}

type modifyWhereReply struct {
	QueryID     string `json:"queryId"`
	File        string `json:"file"`
	Saved       bool   `json:"saved"`
	DerivesFrom string `json:"derivesFrom"`
	// SQL is never cut.
	SQL        string   `json:"sql"`
	Parameters []string `json:"parameters,omitempty"`
	Added      []string `json:"added"`
	Kept       []string `json:"kept"`
	Removed    []string `json:"removed"`
	Notes      []string `json:"notes,omitempty"`
}

func (c givenCondition) filter() (sqltext.Filter, error) {
	f := sqltext.Filter{Column: c.Column, Operator: c.Operator, Type: c.Type, Or: c.Or}
	for _, value := range c.Values {
		written, kind := fmt.Sprint(value), "text"
		switch value := value.(type) {
		case bool:
			kind = "boolean"
		case float64:
			if math.Abs(value) >= 1<<53 {
				return f, fmt.Errorf(
					`%v is too large to be exact as a JSON number; give it as a string, with the type "number"`,
					value,
				)
			}
			written = strconv.FormatFloat(value, 'f', -1, 64)
			kind = "number"
		}
		f.Type = cmp.Or(f.Type, kind)
		if c.Type == "" && f.Type != kind {
			return f, fmt.Errorf("its values are both %s and %s; give their type", f.Type, kind)
		}
		f.Values = append(f.Values, written)
	}
	return f, nil
}

func modifyWhere(e *call.Editor, args modifyWhereArgs) (call.Answer, error) {
	edit := sqltext.Edit{Block: args.Block, Replace: args.Replace, Remove: args.Remove}
	for i, c := range args.Conditions {
		f, err := c.filter()
		if err != nil {
			return nil, call.Problemf(call.ReasonArguments, "condition %d: %v", i+1, err)
		}
		edit.Add = append(edit.Add, f)
	}
	var reply modifyWhereReply
	var change workfile.Change
	err := e.Look(func(q *call.View) error {
		parent, err := readQuery(q, args.queryIDArgs)
		if err != nil {
			return err
		}
		rebuilt, err := parent.Rebuild(edit)
		if err != nil {
			return call.Problemf(call.ReasonArguments, "%s: %v", parent.id, err)
		}
		listed := func(all []string) []string { return clipEach(all, 200, call.ReplyBudget/8) }
		reply = modifyWhereReply{
			DerivesFrom: parent.id,
			SQL:         rebuilt.SQL(),
			Parameters:  rebuilt.Parameters,
			Notes:       doubtsAbout(q, parent, rebuilt, edit),
			Added:       listed(rebuilt.Added),
			Kept:        listed(rebuilt.Kept),
			Removed:     listed(rebuilt.Removed),
		}
		reply.QueryID, change, err = derivedFile(q, parent, rebuilt, args)
		return err
	})
	reply.File = change.Path
	if err != nil {
		return nil, err
	}
	if change.Before, err = e.Files.Read(change.Path); err != nil {
		return nil, err
	} else if change.Before != nil && !bytes.Equal(change.Before, change.After) {
		return nil, call.Problemf(call.ReasonConflict, "%s exists and is left as it is; give another name", change.Path)
	}
	if args.DryRun {
		return reply, nil
	}
	if err := e.Apply(change); err != nil {
		return nil, err
	}
	reply.Saved = true
	return reply, e.Look(func(q *call.View) error {
		why := q.Absence(change.Path).Why
		if why != "" {
			reply.Notes = append(reply.Notes, "The new file is not in the index: "+why)
		}
		return nil
	})
}

var notInName = text.Pattern(`[^\pL\pN_-]+`)

// derivedFile returns the ID and the file of a new query.
// By default they follow from its SQL, so a repeated call adds nothing.
func derivedFile(
	q *call.View,
	parent storedQuery,
	rebuilt *sqltext.Rebuilt,
	args modifyWhereArgs,
) (id string, c workfile.Change, err error) {
	stem := strings.Trim(notInName().ReplaceAllString(text.Clip(path.Base(parent.id), 60), "_"), "_-")
	id = kb.NormalPath(cmp.Or(args.Name, stem+"_"+workfile.Hash([]byte(parent.id + rebuilt.SQL() + args.Question))[:8]))
	changes := slices.Clone(rebuilt.Added)
	for _, removed := range rebuilt.Removed {
		changes = append(changes, "without "+removed)
	}
	question := cmp.Or(
		args.Question,
		cmp.Or(parent.Question, parent.id)+" ("+text.Clip(strings.Join(changes, "; "), 300)+")",
	)
	content, err := sqltext.File(
		sqltext.Header{Name: id, Returns: parent.Returns, Question: question, Parent: parent.id, Dialect: parent.Dialect},
		rebuilt.SQL(),
	)
	if err != nil {
		return id, c, call.Problemf(call.ReasonArguments, "%v", err)
	}
	if parent.schema != "" {
		content = parent.schema + ";\n\n" + content
	}
	folder := path.Dir(parent.file)
	if args.Folder != "" {
		if folder, err = call.PathIn(q.Workspace, args.Folder); err != nil {
			return id, c, err
		}
	} else if path.Base(folder) != derivedFolder {
		folder = path.Join(folder, derivedFolder)
	}
	c = (workfile.Change{Path: path.Join(folder, id+".sql"), After: []byte(content)})
	if workfile.IsOwn(c.Path) {
		return id, c, call.Problemf(call.ReasonRefused, "%s is never indexed; give another folder", folder)
	}
	if taken, ok := q.Entity(kb.QueryKey(id)); ok && !taken.Deleted && taken.File != c.Path {
		return id, c, call.Problemf(
			call.ReasonConflict,
			"the query %s exists, at %s:%d; give another name",
			id,
			taken.File,
			taken.Line,
		)
	}
	return id, c, nil
}

// doubtsAbout returns what a caller should look at before running a new query.
// None refuses it, since the index may not know the whole schema.
func doubtsAbout(q *call.View, parent storedQuery, rebuilt *sqltext.Rebuilt, edit sqltext.Edit) (notes []string) {
	conditions := rebuilt.Block.Conditions
	kept := conditions[:len(conditions)-len(rebuilt.Added)]
	for _, f := range edit.Add {
		name, tables := rebuilt.Block.Candidates(f.Column)
		if lacking := LacksColumn(q, tables, name); lacking != "" {
			notes = append(notes, lacking)
		}
		if i := slices.IndexFunc(
			kept,
			func(c sqltext.Condition) bool { return !c.Joins && strings.EqualFold(c.Column, f.Column) },
		); i >= 0 {
			notes = append(notes, fmt.Sprintf("%s still applies too; remove drops it.", text.Clip(kept[i].Text, 100)))
		}
	}
	if !slices.Equal(parent.Parameters, rebuilt.Parameters) {
		notes = append(notes, "The placeholders are no longer those of the original, and were not renumbered.")
	}
	if parent.schema != "" {
		notes = append(notes, "Like the original, it runs after: "+text.Clip(parent.schema, 200))
	}
	if len(parent.others) > 0 {
		notes = append(notes, fmt.Sprintf("Several files have the ID %s; this is from %s.", parent.id, parent.file))
	}
	slices.Sort(notes)
	return call.First(call.ReplyBudget/8, slices.Compact(notes))
}
