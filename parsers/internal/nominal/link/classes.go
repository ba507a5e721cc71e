package link

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/project"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// declaration is a class as one file has it. Files share it while they are linked, so it never changes.
type declaration struct {
	*term.Term
	// file is empty in the library, and key also for a class that is no entity.
	file, key string
	// suite is the key that it has if it is a suite of tests.
	suite     string
	namespace string
	members   map[string][]*term.Term
	nested    map[string][]*declaration
}

func withoutArity(name string) string {
	name, _, _ = strings.Cut(name, "`")
	return name
}

func newDeclaration(class *term.Term, file string, outer *declaration) *declaration {
	d := &declaration{Term: class, file: file, members: map[string][]*term.Term{}}
	name := withoutArity(class.Name)
	if around := class.Kid(0).Kid(0); around.Is(ir.Namespace) {
		d.namespace = around.Name
	}
	switch {
	case file == "" || class.Kid(0).Kid(1) != nil || class.Has(ir.Unlisted):
	case outer == nil:
		d.key, d.suite = kb.SymbolKey(file, name), kb.TestKey(file, name)
	case outer.key != "":
		d.key, d.suite = kb.MemberKey(outer.key, name), outer.suite+"/"+name
	}
	for _, member := range class.Kids[ir.FirstMember:] {
		switch {
		case member.Is(ir.Class) && member.Kid(0).Kid(1) == nil:
			if d.nested == nil {
				d.nested = map[string][]*declaration{}
			}
			d.nested[member.Name] = append(d.nested[member.Name], newDeclaration(member, file, d))
		case member.Is(ir.Field), member.Is(ir.Method):
			d.members[member.Name] = append(d.members[member.Name], member)
		}
	}
	return d
}

// keyOf returns that of a member, or nothing if it is no entity.
func (d *declaration) keyOf(member *term.Term) string {
	switch {
	case d.file == "" || member.Has(ir.Unlisted):
		return ""
	case member.Text != "" || d.key == "":
		return member.Text
	}
	return kb.MemberKey(d.key, strings.TrimPrefix(member.Name, "@"))
}

// class is a type with all its parts. One from outside the workspace has none, unless the library sketches it.
type class struct {
	name  string
	parts []*declaration
	flags term.Flags
	// self is the class with its own variables for arguments.
	self    *typ
	lineage *lineage
	// crowd is set if it has many parts.
	crowd *crowd
}

func (c *class) isOutside() bool { return len(c.parts) == 0 || c.parts[0].file == "" }

func (c *class) declares(name string) bool {
	return slices.ContainsFunc(c.partsWith(name), func(d *declaration) bool { return d.members[name] != nil })
}

func (c *class) variables() []*term.Term {
	if len(c.parts) == 0 {
		return nil
	}
	return kidsOf(c.parts[0].Kid(ir.Variables))
}

func kidsOf(t *term.Term) []*term.Term {
	if t == nil {
		return nil
	}
	return t.Kids
}

// keys returns those of its first parts. Else the edges would be as many as its parts times its users.
func (c *class) keys() (keys []string) {
	for _, part := range c.parts[:min(len(c.parts), crowded)] {
		if part.key != "" && !slices.Contains(keys, part.key) {
			keys = append(keys, part.key)
		}
	}
	return keys
}

// classOf returns the one class that has some parts.
func (e *evaluator) classOf(parts []*declaration) *class {
	if len(parts) == 0 {
		return nil
	}
	if c := e.classes[parts[0].Term]; c != nil {
		return c
	}
	c := &class{name: parts[0].Name, parts: parts}
	for _, part := range parts {
		c.flags |= part.Flags
	}
	c.self = &typ{class: c}
	for _, variable := range c.variables() {
		c.self.arguments = append(c.self.arguments, &typ{variable: variable})
	}
	e.classes[parts[0].Term] = c
	return c
}

// outside returns a type that is known by its name alone.
func (e *evaluator) outside(name string) *typ {
	if e.outsiders[name] == nil {
		e.outsiders[name] = &typ{class: &class{name: name}}
	}
	return e.outsiders[name]
}

func (e *evaluator) providers(name string) []string {
	files, ok := e.provided[name]
	if !ok {
		files = e.host.Providers(name)
		e.provided[name] = files
	}
	return files
}

// declaredIn returns the top-level classes of a file, by their full names.
func (e *evaluator) declaredIn(file string) map[string][]*declaration {
	if e.files[file] == nil {
		e.files[file] = parsers.Memo(e.host, e.Classes()+"\x00"+file, func() map[string][]*declaration {
			all := map[string][]*declaration{}
			for _, class := range kidsOf(ir.Grammar.Entry(e.host.Entry(file, e.Classes()), file)) {
				if class.Is(ir.Class) {
					d := newDeclaration(class, file, nil)
					full := ir.Join(d.namespace, d.Name)
					all[full] = append(all[full], d)
				}
			}
			return all
		})
	}
	return e.files[file]
}

// hasNamesake reports whether the workspace has a top-level class of a name, in any namespace.
func (e *evaluator) hasNamesake(name string) bool {
	has, ok := e.namesakes[name]
	if !ok {
		has = len(e.providers(e.Simple(name))) > 0
		e.namesakes[name] = has
	}
	return has
}

// topLevel returns a class of a namespace as a file sees it. isUnsure says that there are several which it may mean.
func (e *evaluator) topLevel(namespace, name, viewer string) (c *class, isUnsure bool) {
	hasNamesake := e.hasNamesake(name)
	if !hasNamesake && e.library.bySimple[name] == nil {
		return nil, false
	}
	full := ir.Join(namespace, name)
	var parts []*declaration
	if hasNamesake && e.HasExtensions && len(e.providers(e.Full(namespace, name))) > crowded {
		c = e.crowdOf(namespace, name, viewer)
		if c != nil {
			return c, false
		}
	}
	if hasNamesake {
		for _, file := range e.visible(e.providers(e.Full(namespace, name)), viewer) {
			parts = append(parts, e.declaredIn(file)[full]...)
		}
	}
	if len(parts) == 0 {
		if sketch := e.library.byFull[full]; sketch != nil {
			return e.classOf([]*declaration{sketch}), false
		}
		return nil, false
	}
	if len(parts) == 1 {
		return e.classOf(parts), false
	}
	if own := e.declaredIn(viewer)[full]; own != nil && !own[0].Has(ir.Partial) {
		return e.classOf(own), false
	}
	if e.holder(parts[0].file) != e.holder(parts[len(parts)-1].file) {
		return nil, true
	}
	if !parts[0].Has(ir.Partial) {
		var files []string
		for _, part := range parts {
			files = append(files, part.file)
		}
		files = project.Nearest(files, viewer)
		parts = slices.DeleteFunc(parts, func(d *declaration) bool { return !slices.Contains(files, d.file) })
	}
	return e.classOf(parts), false
}

// holder returns the folder of the project that has a file, or nothing.
func (e *evaluator) holder(file string) string {
	if m := e.project(file); m != nil {
		return m.Dir
	}
	return ""
}

func (e *evaluator) project(file string) *project.Manifest {
	dir := path.Dir(file)
	m, ok := e.projects[dir]
	if !ok {
		m = e.Projects.Holder(e.host, dir)
		e.projects[dir] = m
	}
	return m
}

// visible chooses among the files that declare one name: those that are compiled with the viewer,
// else those of the projects that it depends on, else the nearest.
func (e *evaluator) visible(files []string, viewer string) []string {
	if len(files) < 2 {
		return files
	}
	narrow := func(keep func(file string) bool) bool {
		kept := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !keep(file) })
		if len(kept) > 0 {
			files = kept
		}
		return len(kept) > 0
	}
	if e.SourceSet != nil && narrow(func(file string) bool { return e.SourceSet(file) == e.SourceSet(viewer) }) {
		return files
	}
	own := e.project(viewer)
	isOwn := func(file string) bool {
		return own == nil && e.project(file) == nil ||
			own != nil && (own.Dir == "." || strings.HasPrefix(file, own.Dir+"/")) && e.holder(file) == own.Dir
	}
	isUsed := func(file string) bool { return own != nil && e.Projects.Reaches(e.host, own, e.holder(file)) }
	if !narrow(isOwn) && !narrow(isUsed) {
		files = project.Nearest(files, viewer)
	}
	if e.SourceSet != nil {
		narrow(func(file string) bool { return path.Base(e.SourceSet(file)) == "main" })
	}
	return files
}

// nested returns a class that another declares itself, or nil.
func (e *evaluator) nested(outer *class, name string) *class {
	var parts []*declaration
	for _, part := range outer.partsWith(name) {
		parts = append(parts, part.nested[name]...)
	}
	return e.classOf(parts)
}

// enclosing returns the class whose inside a scope is, or nil.
func (e *evaluator) enclosing(scope *term.Term) *class {
	c, ok := e.classes[scope]
	if ok || !scope.Is(ir.Scope) {
		return c
	}
	e.classes[scope] = nil
	switch around, local := scope.Kid(0), scope.Kid(1); {
	case local.Is(ir.Class):
		c = e.classOf([]*declaration{newDeclaration(local, scope.Home, nil)})
	case around.Is(ir.Scope):
		if outer := e.enclosing(around); outer != nil {
			c = e.nested(outer, scope.Name)
		}
	case around != nil && scope.Home == "":
		c = e.standard(scope.Name)
	case around != nil:
		c, _ = e.topLevel(around.Name, scope.Name, scope.Home)
	}
	e.classes[scope] = c
	return c
}

// standard returns a class of the library by its simple name, or nil. A workspace may be that library itself.
func (e *evaluator) standard(name string) *class {
	c, ok := e.standards[name]
	if sketch := e.library.bySimple[name]; !ok && sketch != nil {
		c, _ = e.topLevel(sketch.namespace, name, e.file)
		e.standards[name] = c
	}
	return c
}
