package link

import (
	"cmp"
	"slices"
	"sync"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/sync/internal/extract"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// World answers the look-ups of one run's resolvers, from many goroutines. It lives for that
// run at most, so nothing in it can be out of date, whatever other processes write between runs.
type World struct {
	settingsAt func(path string) scan.Settings

	// txMu serialises the use of tx between the goroutines that link and the one that writes.
	txMu sync.Mutex
	tx   *db.Tx
	// files holds the id of every present file, in a run large enough to load them all.
	files map[string]int64
	// allProviders is loaded with it.
	allProviders map[string][]string
	// fresh holds some interfaces that this run extracted. Like files, it is not written while linking.
	fresh map[string][]byte
	// freshReferences holds the references of the same files, until they are linked.
	freshReferences map[string][]byte

	ids        cache[int64]
	interfaces cache[map[string][]byte]
	providers  cache[[]string]
	entities   cache[bool]
	listings   cache[[]string]
	routes     cache[*route.Table]
	settings   cache[scan.Settings]
	steps      cache[*step]
	indexes    sync.Map

	// unsavedMu guards what save has yet to write. A value enters its cache and its list under
	// this lock together, so no file's links are committed before the steps that they rest on.
	unsavedMu sync.Mutex
	unsaved   []*step
	probes    []probe
	// spoiled lists settings files that changed between two runs' readings of them.
	spoiled []string
}

type probe struct{ path, hash string }

// step is the shared result of a Memo.
type step struct {
	value any
	// asked is what a reader of the step has asked in effect: the step's own id, or its few questions.
	asked     []Question
	questions []Question
}

// cache is a map that many goroutines fill. Two may compute one value; the first to finish wins.
type cache[T any] struct{ values sync.Map }

func (c *cache[T]) peek(key string) (T, bool) {
	stored, ok := c.values.Load(key)
	value, _ := stored.(T)
	return value, ok
}

func (c *cache[T]) put(key string, value T) (_ T, first bool) {
	stored, lost := c.values.LoadOrStore(key, value)
	value, _ = stored.(T)
	return value, !lost
}

func (c *cache[T]) get(key string, compute func() T) T {
	value, ok := c.peek(key)
	if !ok {
		value, _ = c.put(key, compute())
	}
	return value
}

// WithTx runs fn while no other goroutine of the run uses the transaction.
func WithTx[T any](w *World, fn func(tx *db.Tx) T) T {
	w.txMu.Lock()
	defer w.txMu.Unlock()
	return fn(w.tx)
}

// fileID returns the id of a present file, or 0.
func (w *World) fileID(path string) int64 {
	if w.files != nil {
		return w.files[path]
	}
	return w.ids.get(path, func() int64 {
		return WithTx(w, func(tx *db.Tx) int64 {
			if f, _ := tx.File(path); f.IsPresent() {
				return f.ID
			}
			return 0
		})
	})
}

// entryIndex returns, by the name of an entry, the indexes of the files that have it.
func (w *World) entryIndex(among *parsers.FileSet) map[string][]int {
	stored, ok := w.indexes.Load(among)
	if !ok {
		index := map[string][]int{}
		for i, path := range among.Paths {
			for name := range w.entries(path) {
				index[name] = append(index[name], i)
			}
		}
		stored, _ = w.indexes.LoadOrStore(among, index)
	}
	index, _ := stored.(map[string][]int)
	return index
}

func (w *World) entries(path string) map[string][]byte {
	return w.interfaces.get(path, func() map[string][]byte {
		data, ok := w.fresh[path]
		if id := w.fileID(path); !ok && id != 0 {
			data = extract.Unpack(WithTx(w, func(tx *db.Tx) []byte { return tx.Interface(id) }))
		}
		return extract.DecodeEntries(data)
	})
}

func (w *World) read(path string) scan.Settings {
	s, ok := w.settings.peek(path)
	if !ok {
		s = w.settingsAt(path)
		w.unsavedMu.Lock()
		defer w.unsavedMu.Unlock()
		var first bool
		s, first = w.settings.put(path, s)
		if first {
			w.probes = append(w.probes, probe{path: path, hash: s.Hash})
		}
	}
	return s
}

// share makes the result of a Memo known to every file of the run.
func (w *World) share(key string, value any, questions []Question) *step {
	// A row of its own pays only for a step that asked many questions.
	const maxInlined = 3
	if len(questions) <= maxInlined {
		s, _ := w.steps.put(key, &step{value: value, asked: questions})
		return s
	}
	w.unsavedMu.Lock()
	defer w.unsavedMu.Unlock()
	s, first := w.steps.put(key, &step{value: value, asked: []Question{Ask(askMemo, key, "")}, questions: questions})
	if first {
		w.unsaved = append(w.unsaved, s)
	}
	return s
}

// Save writes what linking has learned about itself since the last call. The caller is within WithTx.
func (w *World) Save() {
	w.unsavedMu.Lock()
	steps, probes := w.unsaved, w.probes
	w.unsaved, w.probes = nil, nil
	w.unsavedMu.Unlock()
	slices.SortFunc(steps, func(a, b *step) int { return cmp.Compare(a.asked[0], b.asked[0]) })
	for _, s := range steps {
		w.tx.PutLookup(int64(s.asked[0]), s.questions)
		s.questions = nil
	}
	for _, p := range probes {
		if !w.tx.AddProbe(p.path, p.hash) {
			w.spoiled = append(w.spoiled, p.path)
		}
	}
}

// NewWorld begins the linking of a run.
func NewWorld(settingsAt func(path string) scan.Settings, tx *db.Tx) *World {
	return &World{settingsAt: settingsAt, tx: tx, fresh: map[string][]byte{}, freshReferences: map[string][]byte{}}
}

// Renewed returns a world with empty caches, which bounds the memory of a long run.
func (w *World) Renewed() *World {
	return &World{settingsAt: w.settingsAt, tx: w.tx, files: w.files, allProviders: w.allProviders}
}

// Fresh is the encoded entries of a file that this run extracted.
type Fresh struct{ Interface, References []byte }

// Keep holds them, to spare reading them back.
func (w *World) Keep(path string, fresh Fresh) {
	w.fresh[path], w.freshReferences[path] = fresh.Interface, fresh.References
}

// LoadAll reads every file's id and provided names at once, which pays in a long run.
func (w *World) LoadAll() {
	w.files = map[string]int64{}
	w.allProviders = w.tx.AllProviders()
	for _, f := range w.tx.FilesUnder("") {
		if f.IsPresent() {
			w.files[f.Path] = f.ID
		}
	}
}

// Store writes a file's links, and the questions that they rest on. The caller is within WithTx.
func (w *World) Store(l Linked) {
	for _, key := range w.tx.PutLinks(l.File.ID, l.links) {
		l.asked = append(l.asked, Ask(AskEntity, key, ""))
	}
	w.tx.PutLinkedMarks(l.File.ID, l.explained)
	w.tx.PutLookup(l.File.ID, distinct(l.asked))
}

// Finish saves what is left, and has the next run look at the settings files that changed meanwhile.
func (w *World) Finish() {
	w.Save()
	w.tx.MarkDirty(w.spoiled)
}
