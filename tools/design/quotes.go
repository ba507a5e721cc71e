package design

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/route"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/design"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/sql"
)

// quoteChecker holds what a design document quotes against the code. Where it cannot tell, it finds nothing.
type quoteChecker struct {
	*call.View
	document string
	// sources holds the text of the files read so far, and sourceFiles the paths of those of code by their extensions.
	sources     map[string]string
	sourceFiles map[string][]string
}

func newQuoteChecker(q *call.View, document string) *quoteChecker {
	c := &quoteChecker{View: q, document: document, sources: map[string]string{}, sourceFiles: map[string][]string{}}
	for _, e := range q.EntitiesWithPrefix(string(kb.Module)) {
		c.sourceFiles[path.Ext(e.File)] = append(c.sourceFiles[path.Ext(e.File)], e.File)
	}
	return c
}

var quotedPath = text.Pattern(`^[\pL\pN_.][\pL\pN_./-]*[\pL\pN_]\.\w+$|^\w\.\w+$`)

// fault says what is wrong with a quote, or nothing.
func (c *quoteChecker) fault(quote design.Quote) string {
	prefix, rest, _ := strings.Cut(quote.Text, ":")
	file, name, isInFile := strings.Cut(quote.Text, "#")
	switch {
	case quote.Table != nil:
		return c.tableFault(quote.Table)
	case rest != "" && slices.Contains([]string{"module", "symbol", "table", "query"}, prefix):
		if e, ok := c.Entity(quote.Text); !ok || e.Deleted {
			return "the code has no " + quote.Text
		}
	case design.IsRoute(quote.Text):
		return c.routeFault(quote.Text)
	case isInFile && name != "" && quotedPath().MatchString(file) && c.sourceFiles[path.Ext(file)] != nil:
		return c.memberFault(file, name)
	case quotedPath().MatchString(quote.Text) && c.sourceFiles[path.Ext(quote.Text)] != nil:
		if !c.hasFile(quote.Text) && (quote.Name == "" || !c.mentions(quote.Text)) {
			return "there is no file " + quote.Text
		}
	case quote.Name != "":
		return c.nameFault(quote)
	}
	return ""
}

// routeFault takes every route on trust in a workspace where none is known.
func (c *quoteChecker) routeFault(quoted string) string {
	method, address, _ := strings.Cut(quoted, " ")
	address, _, _ = strings.Cut(parameterInBraces().ReplaceAllString(address, ":$1"), "?")
	request := route.Request{Method: method, Address: address, Describes: true}
	if len(c.Routes().All) > 0 && len(c.Routes().Serving(request, "")) == 0 {
		return "no route serves " + quoted
	}
	return ""
}

var parameterInBraces = text.Pattern(`[{<](\w+)[^{}<>/]*[}>]`)

// memberFault checks PATH#Name, where the path may be only the end of one.
func (c *quoteChecker) memberFault(file, name string) string {
	if !c.hasFile(file) {
		return "there is no file " + file
	}
	name, _, _ = strings.Cut(name, "(")
	if lineAnchor().MatchString(name) {
		return ""
	}
	for _, path := range append(c.FilesEndingIn(file), path.Clean(file), path.Join(path.Dir(c.document), file)) {
		stored, ok := c.File(path)
		if !ok {
			continue
		}
		declared := c.EntitiesOfFile(stored.ID)
		isIt := func(e db.Entity) bool { return !e.Deleted && (e.Name == name || strings.HasSuffix(e.Key, "#"+name)) }
		hasNoParser := len(declared) == 1 && c.mentions(name)
		if hasNoParser || slices.ContainsFunc(declared, isIt) {
			return ""
		}
	}
	return file + " has no " + name
}

var lineAnchor = text.Pattern(`^L\d+(-L?\d+)?$`)

func (c *quoteChecker) hasFile(given string) bool {
	for _, candidate := range []string{given, path.Join(path.Dir(c.document), given)} {
		if file, inside := c.Workspace.Relative(candidate); inside {
			standing := c.Absence(file).Standing
			if standing != sync.Missing && standing != sync.Deleted {
				return true
			}
		}
	}
	return slices.ContainsFunc(
		c.sourceFiles[path.Ext(given)],
		func(file string) bool { return strings.HasSuffix(file, "/"+given) },
	)
}

func (c *quoteChecker) declarations(name string) []db.Entity {
	return slices.DeleteFunc(c.EntitiesNamed(name), func(e db.Entity) bool {
		return e.Deleted || e.Type != kb.Table && (e.Name != name || e.Type != kb.Symbol && e.Type != kb.Query)
	})
}

func (c *quoteChecker) nameFault(quote design.Quote) string {
	parts := strings.Split(quote.Name, ".")
	name := parts[len(parts)-1]
	found := c.declarations(name)
	if len(parts) > 1 {
		owner := parts[len(parts)-2]
		owners := c.declarations(owner)
		found = slices.DeleteFunc(found, func(e db.Entity) bool { return !c.belongsTo(&e, owner) })
		switch {
		case len(found) > 0 || c.mentions(owner+"."+name):
		case len(owners) > 0 && !slices.ContainsFunc(owners, func(o db.Entity) bool { return c.mayHave(&o, name) }):
			return fmt.Sprintf("%s has no %s", owner, name)
		case len(owners) == 0 && design.LooksLikeCode(owner) && !c.mentions(owner):
			return "the code has no " + owner
		}
	}
	if len(found) == 0 {
		if quote.Exported && !c.mentions("as "+name) {
			return "the code exports no " + name
		}
		if (quote.Declared || design.LooksLikeCode(name)) && !c.mentions(name) {
			return "the code has no " + name
		}
		return ""
	}
	isExported := func(e db.Entity) bool { return e.Hints&kb.IsExported != 0 }
	if quote.Exported && !slices.ContainsFunc(found, isExported) {
		return fmt.Sprintf("%s is not exported at %s:%d", name, found[0].File, found[0].Line)
	}
	var faults []string
	for _, e := range found {
		fault := c.signatureFault(quote, &e)
		if fault == "" {
			return ""
		}
		faults = append(faults, fault)
	}
	return faults[0]
}

// belongsTo reports whether what stands before a name is its class, or its file or folder, as
// with a module or a package.
func (c *quoteChecker) belongsTo(e *db.Entity, owner string) bool {
	if e.IsMember() {
		return strings.HasSuffix(e.Key, "#"+owner+"."+e.Name) || c.EntityByID(e.ParentID).Name == owner
	}
	return owner == path.Base(path.Dir(e.File)) || owner+path.Ext(e.File) == path.Base(e.File) ||
		e.Key == kb.TableKey(strings.ToLower(owner+"."+e.Name))
}

// mayHave reports whether an entity may have a member that is not declared as its own.
func (c *quoteChecker) mayHave(owner *db.Entity, member string) bool {
	if owner.Type == kb.Table {
		return sql.LacksColumn(
			c.View,
			[]string{strings.TrimPrefix(owner.Key, kb.TableKey(""))},
			strings.ToLower(member),
		) == ""
	}
	inherits := slices.ContainsFunc(c.Outgoing(owner.ID), func(r db.Relation) bool { return r.Via == kb.ViaExtends })
	return len(c.Children(owner.ID)) == 0 || inherits && c.mentions(member)
}

func (c *quoteChecker) signatureFault(quote design.Quote, e *db.Entity) string {
	if e.Type == kb.Table {
		for _, column := range quote.Columns() {
			if !c.mayHave(e, column) {
				return fmt.Sprintf("the table %s has no column %s", e.Name, column)
			}
		}
	}
	if e.Type != kb.Symbol {
		return ""
	}
	for _, member := range c.Children(e.ID) {
		if member.Traits.Has(kb.Constructs) {
			e = &member
		}
	}
	declared, _ := c.SignatureAndDoc(e)
	if quote.Contradicts(declared, c.SignatureParser(e.File)) || quote.ContradictsValue(declared) {
		return fmt.Sprintf("%s is declared otherwise at %s:%d: %s", text.Clip(quote.Text, 150), e.File, e.Line, declared)
	}
	return ""
}

// tableFault lets a quoted definition leave columns out.
// Tables that code creates out of the index's sight are taken on trust.
func (c *quoteChecker) tableFault(quoted *sqltext.Table) string {
	e, ok := c.Entity(kb.TableKey(quoted.Name))
	if !ok || e.Deleted {
		if len(c.declarations(quoted.Name)) > 0 || c.mentions(quoted.Name) {
			return ""
		}
		return "the code has no table " + quoted.Name
	}
	columns, _ := sql.ShapeOf(c.View, &e)
	for _, want := range quoted.Columns {
		if i := slices.IndexFunc(columns, func(has sqltext.Column) bool { return has.Name == want.Name }); i < 0 &&
			len(columns) > 0 {
			return fmt.Sprintf("the table %s has no column %s", quoted.Name, want.Name)
		} else if i >= 0 && want.Type != "" && columns[i].Type != "" &&
			want.Type != columns[i].Type {
			return fmt.Sprintf("%s.%s is %s, not %s", quoted.Name, want.Name, columns[i].Type, want.Type)
		}
	}
	return ""
}

// mentions reports whether any source file has a name, which may be a local's, a parameter's or a library's.
func (c *quoteChecker) mentions(name string) bool {
	words := text.Words(name)
	if len(words) == 0 {
		return true
	}
	pattern := regexp.MustCompile(`(?:^|[^\pL\pN_])` + regexp.QuoteMeta(name) + `(?:$|[^\pL\pN_])`)
	seen := map[string]bool{}
	for _, id := range c.WithAll(words) {
		e := c.EntityByID(id)
		if e.Deleted || seen[e.File] ||
			!slices.Contains([]kb.EntityType{kb.Module, kb.Symbol, kb.Test, kb.Table, kb.Query, kb.Package}, e.Type) {
			continue
		}
		source, read := c.sources[e.File]
		if !read {
			if s, err := c.ReadSource(e.File); err == nil { // one that cannot be read has nothing
				source = strings.Join(s.Lines, "\n")
			}
			c.sources[e.File] = source
		}
		if e.Type == kb.Table && strings.Contains(strings.ToLower(source), name) { // SQL has no letter case
			source = strings.ToLower(source)
		}
		seen[e.File] = true
		if strings.Contains(source, name) && pattern.MatchString(source) {
			return true
		}
	}
	return false
}
