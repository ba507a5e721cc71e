package link

import (
	"path"
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// crowded is the number of files with one name, above which what they declare is indexed once for all their users.
const crowded = 16

// crowd is a partial class with many parts.
type crowd struct {
	parts []*declaration
	flags term.Flags
	// byMember has the parts by the names of their members and classes, and under the empty name those that have bases.
	byMember map[string][]*declaration
}

// crowdOf returns the class of a name as the project of a viewer has it, or nil if that is no partial class of one project.
func (e *evaluator) crowdOf(namespace, name, viewer string) *class {
	holder := e.holder(viewer)
	shared := parsers.Memo(e.host, "crowd\x00"+e.Full(namespace, name)+"\x00"+holder, func() *crowd {
		apart := newEvaluator(e.Language, e.host, "") // what e has cached would not count as asked
		return apart.gather(namespace, name, path.Join(holder, "any"))
	})
	if shared == nil {
		return nil
	}
	c := e.classes[shared.parts[0].Term]
	if c == nil {
		c = e.classOf(shared.parts[:1])
		c.parts, c.crowd = shared.parts, shared
		c.flags = shared.flags
	}
	return c
}

func (e *evaluator) gather(namespace, name, viewer string) *crowd {
	files := e.providers(e.Full(namespace, name))
	if slices.ContainsFunc(files, func(file string) bool { return e.holder(file) != e.holder(files[0]) }) {
		files = e.visible(files, viewer)
		if e.holder(files[0]) != e.holder(viewer) { // the nearest may differ between the files of a project
			return nil
		}
	}
	c := &crowd{byMember: map[string][]*declaration{}}
	for _, file := range files {
		c.parts = append(c.parts, e.declaredIn(file)[ir.Join(namespace, name)]...)
	}
	for _, part := range c.parts {
		if !part.Has(ir.Partial) {
			return nil
		}
		c.flags |= part.Flags
		c.index(part)
	}
	if c.parts == nil {
		return nil
	}
	return c
}

func (c *crowd) index(part *declaration) {
	for name := range part.members {
		c.byMember[name] = append(c.byMember[name], part)
	}
	for name := range part.nested {
		if part.members[name] == nil {
			c.byMember[name] = append(c.byMember[name], part)
		}
	}
	if kidsOf(part.Kid(ir.Bases)) != nil && part.members[""] == nil {
		c.byMember[""] = append(c.byMember[""], part)
	}
}

// partsWith returns at least the parts that have a member or a class of a name, or with no name those that have bases.
func (c *class) partsWith(name string) []*declaration {
	if c.crowd == nil {
		return c.parts
	}
	return c.crowd.byMember[name]
}

// extenders tells which of many files have an extension method of one name for which receiver.
type extenders struct {
	// byClass is by the name of a class of the workspace, and others has the files with any other receiver.
	byClass map[string][]string
	others  []string
}

// extendersOf returns the files whose extension methods of a name may take a receiver.
// ok is false if they are many, and the type of the receiver does not tell them apart.
func (e *evaluator) extendersOf(name string, receiver *typ) (files []string, ok bool) {
	files = e.providers(e.Extension(name))
	if len(files) <= crowded {
		return files, true
	}
	if receiver == nil || receiver.class == nil || e.lineageOf(receiver.class).isBlind {
		return nil, false
	}
	index := parsers.Memo(e.host, "extenders\x00"+e.Extension(name), func() *extenders {
		return newEvaluator(e.Language, e.host, "").indexExtenders(name)
	})
	if index == nil {
		return nil, false
	}
	files = slices.Clone(index.others)
	if receiver.is("Nullable`1") && receiver.argument(0) != nil && receiver.argument(0).class != nil {
		receiver = receiver.argument(0)
	}
	for _, base := range e.lineageOf(receiver.class).types {
		files = append(files, index.byClass[base.class.name]...)
	}
	slices.Sort(files)
	return slices.Compact(files), true
}

func (e *evaluator) indexExtenders(name string) *extenders {
	index := &extenders{byClass: map[string][]string{}}
	for _, file := range e.providers(e.Extension(name)) {
		for _, m := range e.extensionsIn(file, name) {
			e.budget.Steps = stepsPerUse
			var receiver *typ
			if parameters := m.parameters(); len(parameters) > 0 {
				receiver = e.typeOf(parameters[0])
			}
			if receiver == nil || receiver.class == nil || receiver.class.isOutside() {
				index.others = append(index.others, file)
			} else {
				index.byClass[receiver.class.name] = append(index.byClass[receiver.class.name], file)
			}
		}
	}
	return index
}
