package link

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// globIndex tells which of a module's globs may bring in a name.
type globIndex struct {
	// of is the first glob.
	of     *item
	byName map[string][]int
	// open are those whose names cannot be listed.
	open []int
}

// globsFor returns the globs of a module in their order. Of many, it leaves out those that cannot bring in a name.
func (e *evaluator) globsFor(module *item, name string) []*item {
	const few = 16
	all := module.members[""]
	if len(all) <= few || !module.Is(ir.Module) || !module.isOurs() || module.top().Is(ir.Block) {
		return all
	}
	key := "rust globs\x00" + module.Home + "\x00" + strings.Join(module.inline, ":")
	index := parsers.Memo(e.host, key, func() *globIndex {
		return newEvaluator(e.Language, e.host, module.Home).indexGlobs(all) // what e has cached would not count as asked
	})
	if index == nil || index.of != all[0] { // the path of a glob goes through a glob, or another cfg has this module too
		return all
	}
	indexes := slices.Concat(index.byName[name], index.open)
	slices.Sort(indexes)
	var some []*item
	for _, i := range slices.Compact(indexes) {
		some = append(some, all[i])
	}
	return some
}

func (e *evaluator) indexGlobs(globs []*item) *globIndex {
	index := &globIndex{of: globs[0], byName: map[string][]int{}}
	isOpen := func(m *item) bool { return m.members[""] != nil || m.Has(ir.Open) }
	for i, glob := range globs {
		if !glob.Is(ir.Use) {
			continue
		}
		e.budget.Steps = stepsPerUse
		from := e.eval(glob.Kid(0))
		if from.crate != "" || from.items == nil || slices.ContainsFunc(from.items, isOpen) {
			index.open = append(index.open, i)
		}
		for _, m := range from.items {
			for name := range m.members {
				index.byName[name] = append(index.byName[name], i)
			}
		}
	}
	return index
}
