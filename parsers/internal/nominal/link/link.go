package link

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// linker links one file.
type linker struct {
	*evaluator
	refs *term.References
	emit emit.Emitter
	out  *parsers.Links
	// imported holds the files to which the module has an edge.
	imported map[string]bool
}

// File links the references of a file.
func (language *Language) File(file string, references []byte, host parsers.Host, out *parsers.Links) error {
	refs, err := ir.Grammar.References(references, file)
	if err != nil {
		return err
	}
	l := &linker{
		evaluator: newEvaluator(language, host, file), refs: refs, emit: emit.New(refs, out), out: out,
		imported: map[string]bool{file: true},
	}
	m := l.project(file)
	out.Container = m.Key()
	if m != nil && m.Published && !frameworks.IsTestPath(file) {
		out.EnterWhole(refs.Users[term.Module].Key, frameworks.IsPublished)
	}
	for _, imported := range refs.Imports {
		if imported.Term.Is(ir.Namespace) {
			l.scopes = append(l.scopes, imported.Term)
		}
	}
	for i := range refs.Uses {
		l.budget.Steps = stepsPerUse
		l.use(&refs.Uses[i])
	}
	for i := range refs.Imports {
		l.budget.Steps = stepsPerUse
		l.importOutside(&refs.Imports[i])
	}
	for i := range refs.Routes {
		l.budget.Steps = stepsPerUse
		l.route(&refs.Routes[i])
	}
	return nil
}

func (l *linker) use(use *term.Use) {
	o := l.eval(use.Term)
	if use.Via == kb.ViaOverrides {
		l.overrides(use, o)
		return
	}
	// The word stays unexplained for the parts that get no edge, so that it is listed for them too.
	hasMoreParts := o.isType && o.typ != nil && o.typ.class != nil && len(o.typ.class.parts) > crowded
	if o.proven && !hasMoreParts {
		l.emit.Explain(use)
	}
	if l.namesOutsideBase(use, o) {
		l.out.Enter(l.emit.Source(use), frameworks.FoundByScanning)
	}
	for _, key := range o.keys {
		if key != "" {
			l.edge(use, o, key)
		}
	}
	switch {
	case o.doubt == "" || use.Has(term.Tentative) || use.At == term.NoWord:
	case o.doubt == emit.UnknownMember && !l.HasExtensions && o.receiver != nil && o.receiver.class != nil:
		l.emit.Unresolved(use, withoutArity(o.receiver.class.name)+" has no member "+use.Name).Missing = true
	default:
		l.emit.Possible(use, o.doubt)
	}
}

// namesOutsideBase reports whether a class inherits, directly or not, from one that no file and no sketch has.
func (l *linker) namesOutsideBase(use *term.Use, base *operand) bool {
	if use.Via != kb.ViaExtends || !strings.HasPrefix(l.emit.Source(use), string(kb.Symbol)) {
		return false
	}
	if base.typ == nil || base.typ.class == nil {
		return true
	}
	isUnlisted := func(t *typ) bool { return len(t.class.parts) == 0 }
	return isUnlisted(base.typ) || slices.ContainsFunc(l.lineageOf(base.typ.class).types, isUnlisted)
}

func (l *linker) edge(use *term.Use, o *operand, key string) {
	edge := l.emit.Edge(use, key)
	if o.isType && o.typ != nil && o.typ.class != nil {
		c := o.typ.class
		edge.SiteOnly = edge.SiteOnly || use.Has(term.Receiver) && c.flags&ir.Initialises == 0
		switch {
		case use.Via == kb.ViaExtends && c.flags&ir.Interface != 0 && !use.Has(ir.OfInterface):
			edge.Via = kb.ViaImplements
		case use.Via == kb.ViaExtends && c.flags&ir.Suite != 0 && l.refs.Users[use.User].Tests:
			l.inheritTests(use, c)
		}
	}
	// No file imports another, so the first use of one stands for that.
	if file, _, _ := kb.SplitKey(key); !l.imported[file] {
		l.imported[file] = true
		l.emit.Import(&term.Use{Name: use.Name, Line: use.Line, Via: kb.ViaImport, Flags: term.TypeOnly}, file)
	}
}

// inheritTests links a suite to those parts of its base that are suites.
func (l *linker) inheritTests(use *term.Use, base *class) {
	for _, part := range base.parts {
		if part.Has(ir.Suite) {
			l.emit.Edge(use, part.suite)
		}
	}
}

// overrides links a member to the nearest that it overrides along each line of bases.
func (l *linker) overrides(use *term.Use, o *operand) {
	isOutside := o.methods == nil && (use.Has(ir.Overrides) || o.isOpen)
	for i, m := range o.methods {
		isFurther := slices.ContainsFunc(o.methods[:i], func(nearer member) bool {
			up, distance := l.ancestor(nearer.owner, m.owner.class)
			return up != nil && distance > 0
		})
		isOutside = isOutside || m.part.file == ""
		if key := m.key(); key != "" && !isFurther {
			l.emit.Edge(use, key)
		}
	}
	if isOutside && !use.Term.Kid(1).Has(ir.Unlisted) {
		l.out.Enter(l.emit.Source(use), frameworks.HasOutsideBase)
	}
}

// importOutside links an import that leads to nothing in the workspace.
func (l *linker) importOutside(use *term.Use) {
	if !use.Term.Is(ir.Using) {
		return
	}
	var isOutside bool
	name := use.Name
	for t := use.Term.Kid(0); t != nil && !t.Is(ir.Root) && !t.Is(ir.Namespace); t = t.Kid(0) {
		o := l.eval(t)
		if o.keys != nil || t == use.Term.Kid(0) && l.isOurs(o.namespaces) {
			return
		}
		if l.isOurs(o.namespaces) && !l.ImportsImplicitly && use.Term.Name != "" && isClassName(nameAfter(use.Name, o)) {
			l.emit.Unresolved(use, "no Java file of that package declares it")
			return
		}
		isOutside = true
	}
	if !l.ImportsImplicitly { // a package is what comes before the first class
		parts := strings.Split(name, ".")
		name = strings.Join(parts[:max(1, slices.IndexFunc(append(parts, "*"), isClassName))], ".")
	}
	if isOutside && !strings.ContainsAny(name, "<(") {
		l.emit.ExternalImport(use, name).TypeOnly = true
	}
}

func nameAfter(written string, namespace *operand) string {
	return strings.TrimPrefix(written, namespace.namespaces[0]+".")
}

func isClassName(name string) bool { return name != "" && (name[0] < 'a' || name[0] > 'z') }

func (l *linker) route(r *term.Route) {
	placed := *r
	if controller := l.typeOf(r.Router.Term); controller != nil && controller.class != nil {
		handler := kb.LastName(l.refs.Users[r.User].Key)
		placed.Path = frameworks.UnderPrefix(
			l.prefixOf(controller.class),
			r.Path,
			withoutArity(controller.class.name),
			handler,
		)
	}
	placed.Router.Term = nil
	l.emit.Route(&placed, func(t *term.Term) []string {
		return slices.DeleteFunc(slices.Clone(l.eval(t).keys), func(key string) bool { return key == "" })
	})
}

// prefixOf returns the path under which a controller serves, which a base may give.
func (l *linker) prefixOf(controller *class) string {
	for _, base := range l.lineageOf(controller).types {
		for _, part := range base.class.partsWith(ir.RoutePrefix) {
			for _, prefix := range part.members[ir.RoutePrefix] {
				return prefix.Text
			}
		}
	}
	return ""
}
