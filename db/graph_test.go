package db_test

import (
	"testing"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

type surroundings struct {
	Entity                                     db.Entity
	IsModule                                   bool
	Incoming, Outgoing, Overridden, Overriders []db.Relation
	Children                                   []db.Entity
}

func TestTheLoadedGraphAnswersAsLookUpsDoAndIsNeverOutdated(t *testing.T) {
	w := kbtest.New(t, append(kbtest.Chain(4), "package.json", `{"name":"p"}`,
		"a.ts", "import type { C1 } from './src/d1/f1'\nimport 'x'\nexport class A implements C1 { run() { import('./src/d2/f2') } }")...)
	ask := func(load bool) (all []surroundings) {
		w.Read(func(r *db.Reader) {
			for load && !r.Loaded() {
				r.Incoming(1)
			}
			for id := range int64(40) {
				all = append(all, surroundings{
					*r.EntityByID(id), r.IsModule(id), append([]db.Relation{}, r.Incoming(id)...), r.Outgoing(id), r.Overridden(id), r.Overriders(id), r.Children(id),
				})
			}
			kbtest.Equal(t, "loaded", r.Loaded(), load)
		})
		return all
	}
	for _, change := range []func(){
		func() { w.Sync() },
		func() { w.Move("src/d2", "src/moved"); w.Sync() },
		func() {
			kbtest.Must(t, w.Engine.Exclusive(t.Context(), func(tx *db.Tx) error { tx.Purge(time.Now()); return nil }))
		},
	} {
		change()
		lookedUp := ask(false)
		kbtest.Equal(t, "answers", ask(true), lookedUp)
	}
}
