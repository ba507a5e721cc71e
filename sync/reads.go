package sync

import (
	"context"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
)

// CountRead counts a reading of a document, and returns how many of its readings were not stored before this call.
// Reading never waits for a run: what cannot be stored at once is kept for the next call, or for Close.
func (e *Engine) CountRead(ctx context.Context, key string) (unstored int) {
	e.readsMu.Lock()
	defer e.readsMu.Unlock()
	if e.ReadOnly() {
		return 0
	} else if e.reads == nil {
		e.reads = map[string]int{}
	}
	e.reads[key]++
	unstored = e.reads[key]
	e.storeReads(ctx)
	return unstored
}

func (e *Engine) storeReads(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	if len(e.reads) > 0 && e.Exclusive(ctx, func(tx *db.Tx) error {
		tx.Bind(e.workspace, e.options.DB.Path)
		for key, reads := range e.reads {
			tx.AddReads(key, reads)
		}
		return nil
	}) == nil {
		e.reads = nil
	}
}
