package link

import (
	"cmp"
	"path"
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/modules"
)

func findModule(host parsers.Host, from, specifier string) *module {
	dir := path.Dir(from)
	return parsers.Memo(host, "python-import\x00"+dir+"\x00"+specifier, func() *module {
		return modules.Resolve(host, dir, specifier)
	})
}

// stars holds the modules that a file imports with *, so that a name is sought only in those that may bind it.
type stars struct {
	modules []*module
	files   parsers.FileSet
	// relaying has the indexes of those with stars of their own, and listing those whose __all__ has a name.
	relaying []int
	listing  map[string][]int
	// unread is the first that is no file of the workspace.
	unread string
}

var noStars = &stars{}

func starsOf(host parsers.Host, file string) *stars {
	if host.Entry(file, ir.StarsEntry) == nil {
		return noStars
	}
	return parsers.Memo(host, "python-stars\x00"+file, func() *stars {
		s := &stars{listing: map[string][]int{}}
		list := ir.Grammar.Entry(host.Entry(file, ir.StarsEntry), file)
		for i := 0; list != nil && i < len(list.Kids); i++ {
			if m := findModule(host, file, list.Kids[i].Text); m.Path != "" {
				s.add(host, m)
			} else {
				s.unread = cmp.Or(s.unread, list.Kids[i].Text)
			}
		}
		return s
	})
}

func (s *stars) add(host parsers.Host, m *module) {
	if host.Entry(m.Path, ir.StarsEntry) != nil {
		s.relaying = append(s.relaying, len(s.modules))
	}
	if all := ir.Grammar.Entry(host.Entry(m.Path, ir.AllEntry), m.Path); all != nil {
		for _, word := range all.Kids {
			s.listing[word.Name] = append(s.listing[word.Name], len(s.modules))
		}
	}
	s.modules, s.files.Paths = append(s.modules, m), append(s.files.Paths, m.Path)
}

// mayBind returns some of the modules, in the order of their imports.
func (s *stars) mayBind(host parsers.Host, name string) (some []*module) {
	indexes := slices.Concat(host.WithEntry(&s.files, name), s.relaying, s.listing[name])
	slices.Sort(indexes)
	for _, i := range slices.Compact(indexes) {
		some = append(some, s.modules[i])
	}
	return some
}
