package link

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
)

// keyword links a keyword argument to the field that it sets.
// It reports whether the keyword is known to be that field, or else a plain parameter.
func (l *linker) keyword(use *term.Use) bool {
	known := true
	name := use.Term.Name
	for _, callee := range l.eval(use.Term.Kids[0], nil).alternatives() {
		switch {
		case callee.kind == classKind:
			known = l.constructorKeyword(use, callee.class) && known
		case callee.kind == functionKind:
			known = known && takesOnlyParameters(callee.term)
		case callee.kind == methodKind && callee.items[0].kind == rowsKind:
			_, takesFields := frameworks.DjangoMethod(callee.name)
			known = (takesFields || use.Has(ir.NamesField)) && l.lookup(use, callee.items[0].class, name) && known
		default:
			known = false
		}
	}
	return known
}

func takesOnlyParameters(function *term.Term) bool {
	return function.Is(ir.Function) && function.Name != "" && !function.Has(ir.AnyKeywords)
}

func (l *linker) constructorKeyword(use *term.Use, c *class) bool {
	isRecord := l.isRecord(c)
	var constructor member
	l.search(l.ancestors(c), "__init__", &constructor)
	if constructor.targets == nil {
		return isRecord && l.field(use, c, use.Term.Name)
	}
	// A record class has a constructor made for it, which hides one that it inherits.
	owner := constructor.owners[0]
	if takesOnlyParameters(constructor.targets[0].declaration) && (owner == c || !isRecord) {
		return owner == c || !c.open
	}
	if isRecord {
		l.field(use, c, use.Term.Name)
	}
	return false
}

// isRecord reports whether the constructor of a class takes its fields as keyword arguments.
func (l *linker) isRecord(c *class) bool {
	return slices.ContainsFunc(l.ancestors(c), func(ancestor *class) bool { return ancestor.term.Has(ir.Record) })
}

// lookup links each field of a chain such as project__owner__email, and reports whether the first is one.
func (l *linker) lookup(use *term.Use, c *class, chain string) (isField bool) {
	for i, name := range strings.Split(chain, frameworks.DjangoLookup) {
		isField = (l.field(use, c, name) && i == 0) || isField
		next := l.memberValue(c.instance, name).alternatives()
		if len(next) != 1 || next[0].kind != instanceKind {
			break
		}
		c = next[0].class
	}
	return isField
}

// orForeignKey returns the name of the field project for project_id, which a model of Django has unasked.
func (l *linker) orForeignKey(receiver *value, name string) string {
	field, ok := strings.CutSuffix(name, frameworks.DjangoKeySuffix)
	if ok && receiver.kind == instanceKind && l.member(receiver, name).targets == nil && l.isRecord(receiver.class) &&
		l.member(receiver, field).targets != nil {
		return field
	}
	return name
}

// field links a use to a field of a class, and reports whether the class has that field.
func (l *linker) field(use *term.Use, c *class, name string) bool {
	m := l.member(c.instance, l.orForeignKey(c.instance, name))
	found := m.targets == nil && m.complete && !c.open // one of a local class
	if m.targets == nil {
		l.primaryKey(use, c, name)
	}
	for _, t := range m.targets {
		if d := t.declaration; d.Is(ir.Variable) || d != nil && d.Has(ir.Property) {
			l.edgeTo(use, d)
			found = true
		}
	}
	return found
}

// rows returns a query of Django for a model, or for the model of another query.
func (l *linker) rows(of *value) *value {
	if of.kind == rowsKind || of.kind == classKind && l.isRecord(of.class) {
		return of.class.rows
	}
	return unknown
}

// queryResult returns what a method of such a query gives.
func queryResult(query *value, method string) *value {
	result, _ := frameworks.DjangoMethod(method)
	switch result {
	case frameworks.DjangoQuery:
		return query
	case frameworks.DjangoRow:
		return query.class.instance
	case frameworks.DjangoRowAndFlag:
		return builtin(ir.Tuple, query.class.instance, scalar)
	}
	return unknown
}

// reverseRows returns the query that a name such as check_set stands for on any row, or nil.
func (l *linker) reverseRows(name string) *value {
	model, ok := strings.CutSuffix(name, frameworks.DjangoReverse)
	if !ok {
		return nil
	}
	if class := l.model(model); class != unknown {
		return l.rows(class)
	}
	return nil
}

// model returns the only model of Django that has a name in lower case.
func (l *linker) model(name string) *value {
	files := l.host.Providers(frameworks.DjangoModelIndex + name)
	if len(files) != 1 {
		return unknown
	}
	class := wordlist.Read(l.host, files[0], frameworks.DjangoModelIndex+name)[0]
	return l.valueOfAll(l.global(files[0], class), nil)
}

// primaryKey links the id that Django gives to every model, which no line declares, to its column.
func (l *linker) primaryKey(use *term.Use, c *class, name string) {
	if (name != "id" && name != "pk") || !l.isRecord(c) {
		return
	}
	file, class, _ := kb.SplitKey(ir.Key(c.term))
	if words := wordlist.Read(l.host, file, frameworks.DjangoModelIndex+strings.ToLower(class)); words != nil {
		if key := kb.ColumnKey(words[1], "id"); l.host.HasEntity(key) {
			l.emit.Edge(use, key)
		}
	}
}
