package extract

import (
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/locate"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// This file reads what code loads without an import: by a name in a string, or by changing where modules are sought.

var dottedName = text.Pattern(`^[a-z_]\w*(\.\w+)*[.:]\w+$`)

// noteString records what a string may name: an address, a template, a module or a declaration.
func (w *walker) noteString(n *node) {
	if w.wiring.read[n] {
		return
	}
	w.noteAddress(n)
	for _, library := range frameworks.DjangoLoadedTags(n.Text) {
		w.named(w.make(ir.Provider, locate.ProvidedTags(library), ""), n, kb.ViaUse, 0)
	}
	if w.annotating > 0 || len(n.Text) > 200 || w.noteTemplate(n) || n.Formatted {
		return
	}
	setting := ""
	if w.scope == w.module && w.wiring.assigned.Is(syntax.Name) {
		setting = w.wiring.assigned.Text
	}
	switch {
	case setting == frameworks.DjangoRootRoutes:
		w.named(w.make(ir.From, frameworks.DjangoRoutes, n.Text), n, kb.ViaRoute, 0)
	case setting == frameworks.DjangoApps:
		w.named(w.make(ir.Dotted, n.Text, ""), n, kb.ViaLoad, 0)
	case !strings.ContainsAny(n.Text, ".:") || !dottedName().MatchString(n.Text):
	case w.testFile: // as a rule it is what a test replaces by a mock
		w.named(w.make(ir.Dotted, n.Text, ""), n, kb.ViaUse, term.SiteOnly)
	default:
		w.named(w.make(ir.Dotted, n.Text, ""), n, kb.ViaUse, 0)
	}
}

var placeholder = text.Pattern(`\{[^{}]*\}|%s`)

// noteTemplate records a string that may name a template, perhaps with computed parts, and reports whether n is one.
func (w *walker) noteTemplate(n *node) bool {
	if !strings.Contains(n.Text, ".") {
		return false
	}
	name := placeholder().ReplaceAllString(n.Text, "*")
	if !frameworks.MayNameTemplate(name) {
		return false
	}
	w.named(w.make(ir.Template, name, ""), n, kb.ViaUse, 0)
	return true
}

// named records that a string names something, if there is such a thing.
func (w *walker) named(t *term.Term, n *node, via kb.Via, flags term.UseFlags) {
	w.use(t, n, via, flags|term.Tentative).At = term.NoWord
}

// noteLoading reads the calls that run a command, share a package, or add to sys.path.
func (w *walker) noteLoading(call *node, function string) {
	if call.List == nil {
		return
	}
	switch last := call.List[len(call.List)-1]; {
	case frameworks.SharesPythonPackage(lastName(call)):
		w.extra[ir.SharedEntry] = w.nothing
	case frameworks.RunsDjangoCommand(lastName(call)) && isLiteral(call.List[0]):
		w.named(w.make(ir.Provider, ir.Command(call.List[0].Text), "Command"), call.List[0], kb.ViaCall, 0)
	case function == "sys.path.insert" || function == "sys.path.append" || function == "site.addsitedir":
		dir, ok := w.pathOf(last, 0)
		if !ok || dir == ".." || strings.HasPrefix(dir, "../") || path.IsAbs(dir) {
			return
		}
		if w.extra[ir.PathsEntry] == nil {
			w.extra[ir.PathsEntry] = words(nil)
		}
		w.extra[ir.PathsEntry].Kids = append(w.extra[ir.PathsEntry].Kids, word(dir))
	}
}

// pathOf evaluates a path that is made from __file__ and strings. A relative string is taken to start at the root.
func (w *walker) pathOf(n *node, depth int) (dir string, ok bool) {
	const deepest = 30
	switch {
	case n == nil || depth > deepest:
	case isLiteral(n):
		return path.Clean(n.Text), true
	case n.Is(syntax.Name) && n.Text == "__file__":
		return w.file.Path, true
	case n.Is(syntax.Name):
		if b := w.lookup(n.Text); b != nil && b.entity != nil {
			return w.pathOf(b.entity.initializer, depth+1)
		}
	case n.Is(syntax.Attribute) && n.Text == "parent":
		return w.joinedPath([]*node{n.X}, "..", depth)
	case n.Is(syntax.Subscript) && lastName(n) == "parents" && n.X.Is(syntax.Attribute) && len(n.List) == 1:
		if digit := w.file.Text[n.List[0].Start:n.List[0].End]; len(digit) == 1 && n.List[0].Is(syntax.Number) {
			return w.joinedPath([]*node{n.X.X}, strings.Repeat("../", int(digit[0]-'0')+1), depth)
		}
	case n.Is(syntax.Binary) && (n.Text == "/" || n.Text == "+"):
		return w.joinedPath(n.List, "", depth)
	case n.Is(syntax.Call):
		switch lastName(n) {
		case "dirname":
			return w.joinedPath(n.List, "..", depth)
		case "join", "Path", "str", "abspath", "realpath", "normpath", "fspath":
			return w.joinedPath(n.List, "", depth)
		case "resolve", "absolute", "as_posix", "joinpath":
			return w.joinedPath(append([]*node{n.X.X}, n.List...), "", depth)
		}
	}
	return "", false
}

func (w *walker) joinedPath(parts []*node, last string, depth int) (joined string, ok bool) {
	for _, part := range parts {
		next, ok := w.pathOf(part, depth+1)
		if !ok {
			return "", false
		}
		joined = path.Join(joined, next)
	}
	return path.Join(joined, last), parts != nil
}

// providedToFrameworks returns the names by which other files find this one without importing it.
func (w *walker) providedToFrameworks() (names []string) {
	file := w.file.Path
	if w.isSettings() {
		names = append(names, ir.Settings)
	}
	if path.Base(file) == frameworks.DjangoAdminFile {
		names = append(names, ir.Admin)
	}
	if command := frameworks.DjangoCommand(file); command != "" {
		names = append(names, ir.Command(command))
	}
	if library := frameworks.DjangoTagLibrary(file); library != "" {
		names = append(names, locate.ProvidedTags(library))
	}
	if w.extra[ir.PathsEntry] != nil {
		names = append(names, ir.AddsPaths(path.Dir(file)))
	}
	return names
}

func (w *walker) isSettings() bool {
	return w.module.names[frameworks.DjangoApps] != nil || w.module.names[frameworks.DjangoRootRoutes] != nil
}
