package sql

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/schema"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
)

// fileIndex is the prefix under which a file provides its base name. The entry lists the keys of its queries.
const fileIndex = "sql file "

// references is what Extract and Annotate store for Link.
type references struct {
	Uses []use `json:",omitempty"`
	// Parents name the query that one derives from, Queries that of a string in code, and Files a file that code loads.
	Parents, Queries, Files []mention `json:",omitempty"`
	// Problems say what was not understood.
	Problems []mention `json:",omitempty"`
	// Creates has every table that the file creates, if only for itself.
	Creates []string `json:",omitempty"`
	// Lines holds those of the models and their fields, by key.
	Lines map[string]int `json:",omitempty"`
	// Embeds says that the edges of its own language may lead to SQL files.
	Embeds bool `json:",omitempty"`
}

type mention struct {
	Src, Name string
	Line      int
	IsTest    bool `json:",omitempty"`
}

// use is one statement, or a part of one.
type use struct {
	Src     string
	Tables  []tableUse      `json:",omitempty"`
	Scopes  []sqltext.Scope `json:",omitempty"`
	Columns []columnUse     `json:",omitempty"`
	// Schema is the current one. Defines and Alters name the table that the statement is about.
	Schema, Defines, Alters string `json:",omitempty"`
	IsView, IsTest          bool   `json:",omitempty"`
	// IsQuiet keeps a miss from being reported, since the string may be prose.
	IsQuiet bool `json:",omitempty"`
	// IsPast says that it is written for an earlier schema, as a migration is.
	IsPast bool `json:",omitempty"`
	// IsSkimmed says that its grammar is not checked, and IsFragment that its ranges are those of the file's statements.
	IsSkimmed, IsFragment bool `json:",omitempty"`

	isInert bool
}

type tableUse struct {
	Name string
	Use  sqltext.Use
	Line int
}

type columnUse struct {
	sqltext.ColumnUse
	Line int
}

type linker struct {
	host   parsers.Host
	file   string
	refs   references
	out    *parsers.Links
	schema *schema.Schema
	// ranges has those of all the statements of the file, once they are needed.
	ranges []sqltext.Range
}

func (parser) Link(file string, data []byte, host parsers.Host, out *parsers.Links) error {
	l := &linker{host: host, file: file, out: out}
	if err := json.Unmarshal(data, &l.refs); err != nil {
		return fmt.Errorf("read the references of %s: %w", file, err)
	}
	l.linkFiles()
	l.linkQueries()
	if l.refs.Uses == nil && l.refs.Lines == nil {
		return nil
	}
	l.schema = schema.Of(host)
	for _, u := range l.refs.Uses {
		u.Src = l.owned(u.Src)
		l.linkTables(u)
		l.linkColumns(u)
	}
	l.linkModels()
	return nil
}

// owned returns the module for a query that a file with a lower path declares too, and so owns the relations of.
func (l *linker) owned(src string) string {
	if _, _, scoped := kb.SplitKey(src); !scoped {
		if files := l.host.Providers(src); len(files) > 0 && files[0] != l.file {
			return kb.ModuleKey(l.file)
		}
	}
	return src
}

func (l *linker) edge(from mention, dst string, via kb.Via) *parsers.Edge {
	e := parsers.Edge{
		Src:      from.Src,
		Dst:      dst,
		Type:     kb.DependsOn,
		Strength: kb.Implementation,
		Via:      via,
		Name:     from.Name,
		Line:     from.Line,
	}
	if from.IsTest {
		e.Type = kb.Tests
	}
	if via == kb.ViaReferences || via == kb.ViaMaps {
		e.Strength = kb.Contract
	}
	l.out.Edges = append(l.out.Edges, e)
	return &l.out.Edges[len(l.out.Edges)-1]
}

func (l *linker) miss(at mention, reason string) *parsers.Unresolved {
	l.out.Unresolved = append(
		l.out.Unresolved,
		parsers.Unresolved{Src: at.Src, Name: at.Name, Line: at.Line, Reason: reason},
	)
	return &l.out.Unresolved[len(l.out.Unresolved)-1]
}

func (l *linker) linkQueries() {
	for _, m := range l.refs.Problems {
		l.miss(mention{Src: l.owned(m.Src), Name: "statement", Line: m.Line}, "not understood: "+m.Name)
	}
	for _, m := range l.refs.Parents {
		m.Src = l.owned(m.Src)
		if len(l.host.Providers(kb.QueryKey(m.Name))) == 0 {
			l.miss(m, "no query has this ID")
			continue
		}
		e := l.edge(m, kb.QueryKey(m.Name), kb.ViaDeclares)
		e.Type, e.Strength = kb.DerivesFrom, kb.Contract
	}
	for _, m := range l.refs.Queries {
		if len(l.host.Providers(kb.QueryKey(m.Name))) > 0 {
			l.edge(m, kb.QueryKey(m.Name), kb.ViaUse)
		}
	}
}

// linkFiles has code depend on the queries of a file that it imports, embeds or names in a string.
func (l *linker) linkFiles() {
	load := func(from mention, file string) {
		for _, key := range wordlist.Read(l.host, file, fileIndex+path.Base(file)) {
			l.edge(from, key, kb.ViaUse)
		}
	}
	for _, e := range slices.Clone(l.out.Edges) {
		if file, _, _ := kb.SplitKey(e.Dst); kb.IsModuleKey(e.Dst) && sqltext.IsFile(file) {
			load(mention{Src: e.Src, Name: e.Name, Line: e.Line, IsTest: e.Type == kb.Tests}, file)
		}
	}
	for _, m := range l.refs.Files {
		files := l.host.Providers(fileIndex + path.Base(m.Name))
		if beside := path.Join(path.Dir(l.file), m.Name); slices.Contains(files, beside) {
			load(m, beside)
			continue
		}
		end := "/" + strings.TrimLeft(m.Name, "./")
		files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.HasSuffix("/"+file, end) })
		if len(files) == 1 {
			load(m, files[0])
		} else if len(files) > 1 {
			l.miss(m, "several SQL files have this name")
		}
	}
}

func (l *linker) linkModels() {
	for _, b := range l.schema.Bindings[l.file] {
		at := mention{Src: b.Key, Name: b.Table, Line: l.refs.Lines[b.Key]}
		if b.Mismatch != "" {
			_, fragment, _ := kb.SplitKey(b.Key)
			l.miss(mention{Src: b.Key, Name: fragment, Line: at.Line}, b.Mismatch).Fault = kb.ModelMismatch
		}
		switch {
		case b.Column != "":
			at.Name = b.Column
			l.edge(at, kb.ColumnKey(b.Table, b.Column), kb.ViaMaps)
		case b.Table != "":
			l.edge(at, kb.TableKey(b.Table), kb.ViaMaps)
		}
	}
}
