package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// host is the parsers.Host of one file. It notes each question before the world answers it.
type host struct {
	world *World
	// asked holds the file's questions, followed by those of each step being computed, outermost first.
	asked []Question
	// open holds the keys of the steps being computed.
	open map[string]bool
	// cycles counts the times that an answer depended on a step that was still open.
	cycles int
	// private holds such answers. They depend on where the cycle was entered, so other files must not see them.
	private map[string]*step
}

func (h *host) Exists(path string) bool {
	h.asked = append(h.asked, Ask(AskExists, path, ""))
	return h.world.fileID(path) != 0
}

func (h *host) Present(path string) bool {
	if h.Exists(path) {
		return true
	}
	h.asked = append(h.asked, Ask(AskRead, path+scan.PresenceProbe, ""))
	return h.world.read(path + scan.PresenceProbe).Ok
}

func (h *host) FilesUnder(folder string) []string {
	h.asked = append(h.asked, Ask(AskFilesUnder, folder, ""))
	return h.world.listings.get(folder, func() (paths []string) {
		under := folder
		if under == "." {
			under = ""
		}
		for _, f := range WithTx(h.world, func(tx *db.Tx) []db.File { return tx.FilesUnder(under) }) {
			if f.IsPresent() && f.Path != folder {
				paths = append(paths, f.Path)
			}
		}
		return paths
	})
}

// routes returns the routes that are stored so far. When they change, the run links their readers again.
func (h *host) routes() *route.Table {
	h.asked = append(h.asked, Ask(AskRoutes, "", ""))
	return h.world.routes.get("", func() *route.Table { return WithTx(h.world, (*db.Tx).Routes) })
}

func (h *host) Entry(path, name string) []byte {
	h.asked = append(h.asked, Ask(AskEntry, path, name))
	return h.world.entries(path)[name]
}

func (h *host) WithEntry(among *parsers.FileSet, name string) (indexes []int) {
	const few = 8 // below this, a change of the name in some other file need not relink
	if len(among.Paths) > few {
		h.asked = append(h.asked, Ask(AskAnyEntry, name, ""))
		return h.world.entryIndex(among)[name]
	}
	for i, path := range among.Paths {
		if h.Entry(path, name) != nil {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (h *host) Providers(name string) []string {
	h.asked = append(h.asked, Ask(AskProviders, name, ""))
	if all := h.world.allProviders; all != nil {
		return all[name]
	}
	return h.world.providers.get(name, func() []string {
		return WithTx(h.world, func(tx *db.Tx) []string { return tx.Providers(name) })
	})
}

func (h *host) HasEntity(key string) bool {
	h.asked = append(h.asked, Ask(AskEntity, key, ""))
	return h.world.entities.get(key, func() bool {
		return WithTx(h.world, func(tx *db.Tx) bool { return tx.Declared(key) })
	})
}

func (h *host) Read(path string) (text string, ok bool) {
	h.asked = append(h.asked, Ask(AskRead, path, ""))
	s := h.world.read(path)
	return s.Text, s.Ok
}

func (h *host) Memo(key string, compute func() any) any {
	s, ok := h.private[key]
	if ok || h.open[key] {
		// Every open step is now private too, so these questions end up as the file's own, where they already are.
		h.cycles++
		if s == nil {
			return nil
		}
		return s.value
	}
	if s, ok = h.world.steps.peek(key); !ok {
		if h.open == nil {
			h.open = map[string]bool{}
			h.private = map[string]*step{}
		}
		start, cycles := len(h.asked), h.cycles
		h.open[key] = true
		value := compute()
		delete(h.open, key)
		if h.cycles != cycles {
			h.private[key] = &step{value: value}
			return value
		}
		s = h.world.share(key, value, slices.Clone(distinct(h.asked[start:])))
		h.asked = h.asked[:start]
	}
	h.asked = append(h.asked, s.asked...)
	return s.value
}

// Host returns one whose questions nobody keeps.
func (w *World) Host() parsers.Host { return &host{world: w} }
