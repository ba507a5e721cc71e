package link

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/project"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// item is a declaration with its members. Files share it while they are linked, so it never changes.
type item struct {
	*term.Term
	// owner is the module, type, trait or impl that has it. The module of a file has none.
	owner *item
	// members has those of all kinds, and uses too, by name. Globs have the empty name.
	members map[string][]*item
	// impls has, for a file or a block, all that it holds, by the name of their type. traits has them by their methods.
	impls, traits map[string][]*item
	macros        []*item
	// aliases has the other names that its modules give to a type.
	aliases map[string][]string
	// detours are the modules in it that may lead to a file of another name: inline ones, and those with a path.
	detours []*item
	// inline has the names of the modules that lead to it in its file.
	inline []string
}

func newItem(t *term.Term, owner, top *item) *item {
	it := &item{Term: t, owner: owner}
	if top == nil {
		top = it
		it.impls, it.traits = map[string][]*item{}, map[string][]*item{}
		it.aliases = map[string][]string{}
	} else if t.Is(ir.Module) {
		it.inline = append(slices.Clip(owner.inline), t.Name)
	}
	for _, kid := range membersOf(t) {
		if kid == nil || kid.Op < ir.Module || kid.Op > ir.Impl || owner.depth() > maxDepth {
			continue
		}
		member := newItem(kid, it, top)
		switch {
		case kid.Is(ir.Impl):
			top.impls[kid.Name] = append(top.impls[kid.Name], member)
			continue
		case kid.Is(ir.Module) && (!kid.Has(ir.InFile) || kid.Text != ""):
			it.detours = append(it.detours, member)
		case t.Is(ir.Module) && ir.Renamed(kid) != "":
			top.aliases[ir.Renamed(kid)] = append(top.aliases[ir.Renamed(kid)], kid.Name)
		case kid.Is(ir.Macro):
			top.macros = append(top.macros, member)
		case t.Is(ir.Trait) && kid.Has(ir.Method):
			top.traits[kid.Name] = append(top.traits[kid.Name], it)
		}
		if it.members == nil {
			it.members = map[string][]*item{}
		}
		it.members[kid.Name] = append(it.members[kid.Name], member)
	}
	return it
}

func (it *item) depth() (n int) {
	for ; it != nil; it = it.owner {
		n++
	}
	return n
}

func membersOf(t *term.Term) []*term.Term {
	switch t.Op {
	case ir.Module:
		return t.Kids
	case ir.Block:
		return t.Kids[1:]
	case ir.Struct, ir.Enum, ir.Variant, ir.Trait:
		return t.Kids[ir.FirstMember:]
	case ir.Impl:
		return t.Kids[ir.FirstMember+1:]
	}
	return nil
}

// top returns the file or the block that holds it.
func (it *item) top() *item {
	for it.owner != nil {
		it = it.owner
	}
	return it
}

func (it *item) isOurs() bool { return it != nil && it.Home != "" }

// key is empty for what is no entity.
func (it *item) key() string {
	if it.Home == "" || it.Text == "" || it.Op < ir.Struct {
		return ""
	}
	return kb.SymbolKey(it.Home, "") + it.Text
}

func (it *item) variables() []*term.Term {
	if it == nil || it.Op < ir.Struct || it.Kid(ir.Variables) == nil {
		return nil
	}
	return it.Kid(ir.Variables).Kids
}

// member returns the first with a name and one of some operators, or nil.
func (it *item) member(name string, ops ...term.Op) *item {
	for _, m := range it.members[name] {
		if slices.Contains(ops, m.Op) {
			return m
		}
	}
	return nil
}

// Library is the sketch of the standard library.
type Library struct{ root *item }

// NewLibrary takes the Module of the sketch.
func NewLibrary(module *term.Term) *Library { return &Library{root: newItem(module, nil, nil)} }

func (e *evaluator) providers(name string) []string {
	files, ok := e.provided[name]
	if !ok {
		files = e.host.Providers(name)
		e.provided[name] = files
	}
	return files
}

// fileModule returns the module that a file is, or nil if the file is not indexed.
func (e *evaluator) fileModule(file string) *item {
	if file == "" {
		return e.library.root
	}
	m, ok := e.files[file]
	if !ok {
		m = parsers.Memo(e.host, "rust file\x00"+file, func() *item {
			if root := ir.Grammar.Entry(e.host.Entry(file, ir.Language), file); root.Is(ir.Module) {
				return newItem(root, nil, nil)
			}
			return nil
		})
		e.files[file] = m
	}
	return m
}

// opened returns the inside of a module that is declared, which may be another file. It is nil if that is missing.
func (e *evaluator) opened(declared *item) *item {
	if !declared.Has(ir.InFile) {
		return declared
	}
	for _, file := range ir.Places(declared.Home, declared.owner.inline, declared.Term) {
		if m := e.fileModule(file); m != nil && file != declared.Home {
			return m
		}
	}
	return nil
}

// scopeOf returns the module or the block that a scope is the inside of, or nil.
func (e *evaluator) scopeOf(scope *term.Term) *item {
	m, ok := e.scopes[scope]
	if ok || scope == nil {
		return m
	}
	e.scopes[scope] = nil
	switch {
	case scope.Is(ir.Block):
		m = newItem(scope, nil, nil)
	case scope.Kid(0) == nil:
		m = e.fileModule(scope.Home)
	default:
		if outer := e.scopeOf(scope.Kid(0)); outer != nil {
			m = inlineModule(outer, scope)
		}
	}
	e.scopes[scope] = m
	return m
}

// inlineModule takes the one at the place that a scope tells, since each cfg may have one of the same name.
func inlineModule(outer *item, scope *term.Term) *item {
	before := scope.N
	for _, m := range outer.members[scope.Name] {
		if m.Is(ir.Module) && before == 0 {
			return m
		} else if m.Is(ir.Module) {
			before--
		}
	}
	return nil
}

// around returns the module in which a module or a block lies, or nil for the root of a crate.
func (e *evaluator) around(m *item) *item {
	switch {
	case m.owner != nil:
		return m.owner
	case m.Is(ir.Block):
		return e.scopeOf(m.Kid(0))
	case m.Home == "":
		return nil
	}
	parent, ok := e.parents[m]
	if !ok {
		parent = e.declarer(m)
		e.parents[m] = parent
	}
	return parent
}

// declarer returns a module that declares a file. Of several, as with a helper of tests, it is the first.
func (e *evaluator) declarer(file *item) (found *item) {
	stem := strings.TrimSuffix(path.Base(file.Home), ".rs")
	if stem == "mod" {
		stem = path.Base(path.Dir(file.Home))
	}
	var visit func(m *item)
	visit = func(m *item) {
		for _, declared := range slices.Concat(m.members[stem], m.members["r#"+stem], m.detours) {
			isInFile := declared.Is(ir.Module) && declared.Has(ir.InFile)
			if found == nil && isInFile && slices.Contains(ir.Places(m.Home, m.inline, declared.Term), file.Home) &&
				e.opened(declared) == file {
				found = m
			}
		}
		for _, inner := range m.detours {
			if !inner.Has(ir.InFile) {
				visit(inner)
			}
		}
	}
	for _, provider := range e.providers(ir.Declares(file.Home)) {
		if m := e.fileModule(provider); m != nil {
			visit(m)
		}
	}
	return found
}

// moduleOf returns the innermost module around a scope, blocks aside.
func (e *evaluator) moduleOf(m *item) *item {
	for depth := 0; m != nil && m.Is(ir.Block) && depth < maxDepth; depth++ {
		m = e.around(m)
	}
	return m
}

// crateOf returns the root module.
func (e *evaluator) crateOf(m *item) *item {
	for depth := 0; m != nil && e.around(m) != nil && depth < maxDepth; depth++ {
		m = e.around(m)
	}
	return m
}

func (e *evaluator) isWithin(m, outer *item) bool {
	for depth := 0; m != nil && m != outer && depth < maxDepth; depth++ {
		m = e.around(m)
	}
	return m == outer
}

func (e *evaluator) manifestOf(file string) *project.Manifest {
	dir := path.Dir(file)
	m, ok := e.manifests[dir]
	if !ok {
		m = e.Projects.Holder(e.host, dir)
		e.manifests[dir] = m
	}
	return m
}

// The settings of a manifest.
const (
	// LibraryFile is the root of its library, from the root of the workspace, and LibraryName the name of that crate.
	LibraryFile = "library"
	LibraryName = "crate"
)

// CrateName returns the name by which code knows a package.
func CrateName(name string) string { return strings.ReplaceAll(name, "-", "_") }

func setting(m *project.Manifest, name string) string {
	return append(slices.Clip(m.Settings[name]), "")[0]
}

// externCrate returns what the name of a crate means in a file: a root module, or something from outside.
func (e *evaluator) externCrate(name, file string) (o operand, ok bool) {
	if frameworks.IsRustLibrary(name) {
		return operand{crate: name, proven: true}, true
	}
	own := e.manifestOf(file)
	if own == nil || file == "" {
		return o, false
	}
	for _, d := range own.Dependencies {
		isNamed := CrateName(d.As) == name || d.As == "" && CrateName(d.Name) == name
		if !isNamed && (d.As != "" || d.Dir == "") {
			continue
		}
		target := e.Projects.Target(e.host, own, d)
		switch {
		case target != nil && (isNamed || setting(target, LibraryName) == name):
			return e.libraryOf(target), true
		case isNamed:
			return operand{crate: name, proven: true}, true
		}
	}
	if setting(own, LibraryName) == name {
		o = e.libraryOf(own)
		return o, o.items != nil
	}
	return o, false
}

func (e *evaluator) libraryOf(m *project.Manifest) operand {
	if root := e.fileModule(setting(m, LibraryFile)); root.isOurs() {
		return operand{items: []*item{root}, proven: true}
	}
	return operand{}
}
