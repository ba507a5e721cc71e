package extract

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// findEntryPoints records those that the file alone shows, apart from what decorators register.
func (w *walker) findEntryPoints(body *node) {
	module := w.refs.Users[term.Module].Key
	loaded, isLoaded := frameworks.FirstLoaded(frameworks.PythonLoaded, w.file.Path)
	switch {
	case w.isSettings() || w.extendsSettings():
		w.wiring.EnterWhole(module, "Django reads it as settings")
	case loaded.UsesAll():
		w.wiring.EnterWhole(module, loaded.Reason)
	case isLoaded:
		w.wiring.Enter(module, loaded.Reason)
	case strings.HasPrefix(w.file.Text, "#!") || slices.ContainsFunc(body.List, w.runsAsScript):
		w.wiring.Enter(module, frameworks.IsAProgram)
	}
	for _, e := range w.entities {
		if e.owner == nil && slices.Contains(strings.Fields(loaded.Names), e.Name) {
			w.wiring.Enter(e.Key, loaded.Reason)
		} else if reason := w.reasonOf(e); reason != "" {
			w.wiring.Enter(e.Key, reason)
		}
	}
}

// extendsSettings reports whether the file is named or placed as settings are, and begins from others.
func (w *walker) extendsSettings() bool {
	return strings.Contains(w.file.Path, "settings") && w.stars != nil || path.Base(w.file.Path) == "local_settings.py"
}

// runsAsScript recognises `if __name__ == "__main__"`, and a call at the top level.
func (w *walker) runsAsScript(statement *node) bool {
	if !statement.Is(syntax.If) {
		return statement.Is(syntax.Call)
	}
	condition := statement.List[0].X
	return condition != nil && strings.Contains(w.file.Text[condition.Start:condition.End], "__main__")
}

func (w *walker) reasonOf(e *entity) string {
	switch {
	case e.test != nil:
	case strings.HasPrefix(e.Name, "__") && strings.HasSuffix(e.Name, "__"):
		return "Python uses it by its name"
	case e.owner == nil && (frameworks.IsPytestHook(e.Name) || e.Name == frameworks.PytestMarks):
		// A hook runs with every test, as the module's own code does.
		w.refs.Uses = append(w.refs.Uses, term.Use{
			Term: w.make(ir.Global, e.Name, ""), Name: e.Name, Line: w.file.Line(e.Anchor), At: term.NoWord, Via: kb.ViaCall,
		})
		return "pytest uses it by its name"
	case e.owner == nil && e.members != nil && slices.ContainsFunc(e.members.class.baseNames, frameworks.RegistersPythonSubclass):
		return "its base makes a table of it"
	case e.owner == nil:
	case e.decl.Op == ir.Variable && e.owner.decl.Has(ir.Record):
		return "its class takes it as an argument"
	case e.decl.Has(ir.OnSelf):
		return "a method assigns it, which may do more than store a value"
	case frameworks.IsPythonMixin(e.owner.Name) && e.Name[0] != '_':
		return "a class that it is mixed into may use it"
	}
	return ""
}
