package db_test

import (
	"testing"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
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

func TestProfilesFollowAFirstIndex(t *testing.T) {
	w := kbtest.New(t)
	var earlier *db.Profiles
	for i, name := range []string{"a", "b", "c"} {
		kbtest.Must(t, w.Engine.Exclusive(t.Context(), func(tx *db.Tx) error {
			tx.Bind(db.NewWorkspace("host", w.Root), w.Engine.DatabasePath())
			tx.BeginRun("startup", time.Now())
			file := db.File{Path: name + ".ts", Status: kb.Indexed}
			tx.PutFile(&file)
			tx.PutEntities(file, []db.Draft{{Key: kb.ModuleKey(file.Path), Type: kb.Module, Hash: name}}, false)
			return nil
		}))
		w.Read(func(r *db.Reader) {
			now, id := r.Profiles(), int64(i+1)
			kbtest.Equal(t, "entities and files", []int{now.Entities, len(now.Files)}, []int{i + 1, i + 1})
			kbtest.Equal(t, "the first and the last", []kb.EntityType{now.Of(1).Type(), now.Of(id).Type()}, []kb.EntityType{kb.Module, kb.Module})
			if earlier != nil {
				kbtest.Equal(t, "the new one in the earlier state", earlier.Of(id).Type(), "")
			}
			earlier = now
		})
	}
}
