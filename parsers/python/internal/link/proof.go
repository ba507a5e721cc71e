package link

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
)

// A result is in doubt if a step toward it guessed, met a cycle or a limit, or took one of several answers.
// It still gives its edges, but does not explain a word. Each cache keeps the doubt with the result.

// begin starts a computation whose doubt is to be cached. Its result is the argument of end.
func (l *linker) begin() (outer bool) {
	outer = l.doubt
	l.doubt = false
	return outer
}

// end returns the doubt of the computation, which is also one of the computation around it.
func (l *linker) end(outer bool) (doubt bool) {
	doubt = l.doubt
	l.doubt = doubt || outer
	return doubt
}

// doubtIf raises a doubt if the condition holds.
func (l *linker) doubtIf(condition bool) { l.doubt = l.doubt || condition }

// enter is Budget.Enter, and raises a doubt when that refuses.
func (l *linker) enter() bool {
	ok := l.budget.Enter()
	l.doubtIf(!ok)
	return ok
}

// areKnown reports whether there are targets, and each is a declaration or a module that was found.
func areKnown(targets []target) bool {
	return targets != nil && !slices.ContainsFunc(targets, func(t target) bool {
		return t.declaration == nil && (t.module == nil || t.module.Reason != "" || t.module.MayBeInside())
	})
}

// isAddedBelow reports whether a class that extends the named one may declare a member.
// It goes by the names of bases alone, so it may say yes too often.
func (l *linker) isAddedBelow(class, member string) bool {
	return slices.ContainsFunc(l.extendedBelow(class), func(base string) bool {
		return len(l.host.Providers(ir.Adds(base, member))) > 0
	})
}

// extendedBelow returns the names of a class and of its descendants, leaving out those that nothing extends.
func (l *linker) extendedBelow(class string) []string {
	class = class[strings.LastIndexByte(class, '.')+1:]
	names, ok := l.extended[class]
	if !ok {
		names = parsers.Memo(l.host, ir.Extends(class), func() []string { return extendedBelow(l.host, class) })
		l.extended[class] = names
	}
	return names
}

func extendedBelow(host parsers.Host, class string) (extended []string) {
	seen := map[string]bool{class: true}
	for queue := []string{class}; len(queue) > 0; queue = queue[1:] {
		name := ir.Extends(queue[0])
		files := host.Providers(name)
		if len(files) > 0 {
			extended = append(extended, queue[0])
		}
		for _, file := range files {
			list := ir.Grammar.Entry(host.Entry(file, name), file)
			for i := 0; list.Kid(i) != nil; i++ {
				if derived := list.Kids[i].Name; !seen[derived] {
					seen[derived] = true
					queue = append(queue, derived)
				}
			}
		}
	}
	return extended
}
