// Package schema makes one present schema of what many files say: migrations, dumps and models.
// It knows no language and no framework, and never runs a statement.
package schema

import (
	"encoding/json"

	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// Script is what one file says of the schema. Its places are those of parsers.Output.AddPlace.
type Script struct {
	Steps  []Step  `json:"steps,omitempty"`
	Models []Model `json:"models,omitempty"`
	// IsMigration says that it runs once, in the order of its version.
	IsMigration bool `json:"isMigration,omitempty"`
	// IsCode says that its statements are strings of a program.
	IsCode bool `json:"isCode,omitempty"`
	// IsFixture says that it is part of a test, so that it counts only for the tables that nothing else has.
	IsFixture bool `json:"isFixture,omitempty"`
	// Unfollowed says that it changes the schema in ways that its steps do not show.
	Unfollowed bool `json:"unfollowed,omitempty"`
}

// Op says what a Step does.
type Op string

// The operations.
const (
	Create     Op = "create"
	Alter      Op = "alter"
	Rename     Op = "rename"
	Drop       Op = "drop"
	DropType   Op = "drop type"
	RenameType Op = "rename type"
)

// Step is one change. The At of its columns is a place.
type Step struct {
	sqltext.Table
	Op    Op     `json:"op"`
	To    string `json:"to,omitempty"`
	Place int    `json:"place"`
	// Schema is the one that is current, and Doc the comment of the statement.
	Schema   string `json:"schema,omitempty"`
	Doc      string `json:"doc,omitempty"`
	Cascades bool   `json:"cascades,omitempty"`
	// Query is that of a view, without positions, and Text is it as it reads.
	Query sqltext.Names `json:"query,omitzero"`
	Text  string        `json:"text,omitempty"`
}

// Model is a class or a value that stands for a table.
type Model struct {
	// Key is that of its entity, and Name its name in code.
	Key, Name string
	// Table is in lower case. It is empty for a model that only lends its fields to others.
	Table string
	// Bases are the names of the models whose fields it has too.
	Bases  []string
	Fields []Field
	Place  int
	// Open says that it may have fields that are not seen.
	Open bool
	// Loose says that its names are only like those in the database, so it neither makes a table nor disagrees with one.
	Loose bool
}

// Field is a member of a Model that stands for a column.
type Field struct {
	Key, Column, Type string
	Place             int
}

const scriptEntry = "schema"

// Store puts a script into the interface of its file.
func (s Script) Store(out *parsers.Output) {
	if s.Steps == nil && s.Models == nil && !s.Unfollowed {
		return
	}
	if out.Interface[scriptEntry] == nil {
		out.Provides = append(out.Provides, parsers.DerivedFrom)
	}
	data, _ := json.Marshal(s) // it has only plain values
	out.SetEntry(scriptEntry, data)
}

// ScriptOf returns that of a file, which is empty for most.
func ScriptOf(host parsers.Host, file string) (s Script) {
	_ = json.Unmarshal(host.Entry(file, scriptEntry), &s) // nothing is no script
	return s
}
