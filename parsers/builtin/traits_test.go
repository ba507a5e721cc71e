package builtin_test

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/builtin"
)

// shown is what an entity's meta tells a reader about its kind, traits and details.
type shown struct {
	kb.Details
	Kind                                string
	Exported, Skipped, Todo, Deprecated bool
	UsesUnknown, Named, Design          bool
}

func (s shown) traits(isTopLevelSymbol bool) kb.Traits {
	is := func(kinds string) bool { return slices.Contains(strings.Fields(kinds), s.Kind) }
	var traits kb.Traits
	for trait, holds := range map[kb.Traits]bool{
		kb.Exported:       s.Exported,
		kb.Erased:         is("interface type"),
		kb.Constructs:     is("constructor"),
		kb.RunsAtLoad:     isTopLevelSymbol && !is("function class component interface type"),
		kb.Suite:          is("suite"),
		kb.NeverRuns:      s.Skipped || s.Todo,
		kb.UsesUnknown:    s.UsesUnknown,
		kb.HoldsData:      is("property field attribute variable var const constant enum-member"),
		kb.Deprecated:     s.Deprecated,
		kb.Named:          s.Named,
		kb.DesignDocument: s.Design,
	} {
		traits |= parsers.TraitIf(holds, trait)
	}
	return traits
}

// rareTraits has sources for the traits that the graph cases may lack.
const rareTraits = `
-- old.ts --
/** @deprecated */
export const old = 1
-- old.go --
package old

// Deprecated: use New.
func Old() {}
-- old.py --
def old():
    """.. deprecated:: 2"""
-- shop.md --
---
deprecated: true
---
# Shop
<!-- design:covers src -->
`

// People read an entity's meta and the tools read its typed fields, so the two must say the same.
func TestTypedFieldsAgreeWithMeta(t *testing.T) {
	cases, err := filepath.Glob(kbtest.RepoPath("testdata/graph/*.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	archives := map[string]*txtar.Archive{"rare traits": txtar.Parse([]byte(rareTraits))}
	for _, name := range cases {
		archives[name], err = txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
	}
	registry := builtin.Registry().Only(func(string) bool { return true }, parsers.Settings{})
	var seen kb.Traits
	for name, archive := range archives {
		for _, file := range archive.Files {
			_, out, err := registry.Extract(file.Name, string(file.Data))
			if err != nil {
				continue // some cases are about files that fail
			}
			for _, e := range out.Entities {
				checkAgainstMeta(t, name, file.Name, e)
				seen |= e.Traits
			}
		}
	}
	if missing := (kb.DesignDocument<<1 - 1) &^ seen; missing != 0 {
		t.Errorf("no case has the traits %b", missing)
	}
}

func checkAgainstMeta(t *testing.T, archive, file string, e *parsers.Entity) {
	t.Helper()
	data, err := json.Marshal(e.Meta)
	if err != nil {
		t.Fatal(err)
	}
	var meta shown
	if err := json.Unmarshal(data, &meta); err != nil {
		t.Fatal(err)
	}
	want := meta.traits(e.Type == kb.Symbol && e.Parent == kb.ModuleKey(file))
	want |= e.Traits & kb.Calls // which meta does not show
	if e.Kind == "" || string(e.Kind) != meta.Kind || e.Traits != want || !reflect.DeepEqual(e.Details, meta.Details) {
		t.Errorf("%s: %s has the kind %q, traits %b and details %+v; its meta %s gives the traits %b",
			archive, e.Key, e.Kind, e.Traits, e.Details, data, want)
	}
}
