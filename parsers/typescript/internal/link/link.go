// Package link turns the stored references of one file into relations. It follows
// imports to declarations, and works out as much of an expression's type as it
// takes to tell whose member a name is. It never binds by name alone, never checks
// a program for errors, and sees other files only through the host.
//
// Only decoded entries and the look-ups through "export *" are shared between files. Types
// are evaluated afresh for each, so the limits on that work give the same result
// in whatever order files are linked.
package link

import (
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/packagejson"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// Limits on evaluation. Beyond one, a type is unknown.
const (
	maxDepth     = 250
	maxUndecided = 6
	stepsPerUse  = 20_000
	stepsPerFile = 1_000_000 // each use adds a hundredth of stepsPerUse to this
)

type linker struct {
	host   parsers.Host
	path   string
	refs   *term.References
	emit   emit.Emitter
	wiring *parsers.Wiring
	budget emit.Budget

	entries   map[entryName]*term.Term
	modules   map[specifier]*module
	places    map[*term.Term]*place
	types     map[closure]outcome
	instances map[*term.Term]*typ
	members   map[memberName]member
	sites     map[closure][]*site
	keys      map[*term.Term][]string
	indexes   map[*term.Term]map[string][]*term.Term
	undecided []*term.Term // the conditional types of which both branches are being evaluated
	globals   map[globalName]*place
	added     map[string]bool // see mayBeAdded
	doubts    doubts          // of the evaluation that is under way
}

// File links the references of the file at path.
func File(path string, references []byte, host parsers.Host, out *parsers.Links) error {
	refs, err := ir.Grammar.References(references, path)
	if err != nil {
		return err
	}
	l := &linker{
		host:      host,
		path:      path,
		refs:      refs,
		emit:      emit.New(refs, out),
		wiring:    &out.Wiring,
		budget:    emit.Budget{MaxDepth: maxDepth},
		entries:   map[entryName]*term.Term{},
		modules:   map[specifier]*module{},
		places:    map[*term.Term]*place{},
		types:     make(map[closure]outcome, len(refs.Uses)),
		instances: map[*term.Term]*typ{},
		members:   map[memberName]member{},
		sites:     map[closure][]*site{},
		keys:      map[*term.Term][]string{},
		indexes:   map[*term.Term]map[string][]*term.Term{},
		globals:   map[globalName]*place{},
	}
	out.Container = packagejson.Container(host, path)
	for _, load := range refs.Imports {
		l.load(load)
	}
	l.linkToFrameworks(out)
	stepsLeft := stepsPerFile
	for i := range refs.Uses {
		stepsLeft += stepsPerUse / 100
		granted := min(stepsPerUse, stepsLeft)
		l.budget.Steps = granted
		l.use(&refs.Uses[i])
		stepsLeft -= granted - max(l.budget.Steps, 0)
	}
	for i := range refs.Routes {
		l.budget.Steps = stepsPerUse
		l.emit.Route(&refs.Routes[i], l.keysAt)
	}
	return nil
}
