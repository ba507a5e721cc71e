package call

import (
	"cmp"
	"context"
	gosync "sync"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/embed"
	"github.com/bunner-kb/bunner-kb/sync"
)

// Settings are what only the command line can say to the tools.
type Settings struct {
	// Autonomy, from 0 to 3, says which edits of documents need no person.
	Autonomy int
	// Embeddings outranks the configuration's endpoint for vectors.
	Embeddings embed.Endpoint
	// TextReplies has each reply come with its compact text, and lists be paged by the size of that.
	TextReplies bool
}

// Workspace is what the tools work on: the engine, and what they keep between calls. It is safe for concurrent use.
type Workspace struct {
	*sync.Engine
	settings Settings

	// Kept holds what features remember between calls, each under a key of its own type.
	Kept gosync.Map

	mu gosync.Mutex
	// unstoredReads counts, by key, the readings of documents that the database does not have yet.
	unstoredReads map[string]int
	embeddingErr  error
}

// NewWorkspace takes over an engine, which Close closes.
func NewWorkspace(opened *sync.Engine, settings Settings) *Workspace {
	return &Workspace{Engine: opened, settings: settings, unstoredReads: map[string]int{}}
}

// On returns a workspace with the same settings on another engine, which its caller closes.
func (w *Workspace) On(engine *sync.Engine) *Workspace { return NewWorkspace(engine, w.settings) }

// Close stores what is left to store, and closes the engine.
func (w *Workspace) Close() error {
	w.storeReads(context.Background())
	return w.Engine.Close()
}

// Autonomy returns the level of the settings.
func (w *Workspace) Autonomy() int { return w.settings.Autonomy }

// Embeddings returns the endpoint for vectors, whose URL is empty when there is none.
func (w *Workspace) Embeddings() embed.Endpoint {
	given := w.settings.Embeddings
	configured := w.Config().Search.Embeddings
	given.Model = cmp.Or(given.Model, configured.Model)
	if given.URL == "" {
		return embed.Endpoint{URL: configured.URL, Model: given.Model} // a key goes only where a person said
	}
	return given
}

// SetEmbeddingError notes why vectors could not be filled in, or that they could.
func (w *Workspace) SetEmbeddingError(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.embeddingErr = err
}

// EmbeddingError returns what was last noted.
func (w *Workspace) EmbeddingError() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.embeddingErr
}

// CountRead counts a reading of a document, and returns how many of its readings are not stored yet.
func (w *Workspace) CountRead(key string) (unstored int) {
	if w.ReadOnly() {
		return 0
	}
	return w.addReads(key, 1)
}

func (w *Workspace) addReads(key string, count int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unstoredReads[key] += count
	return w.unstoredReads[key]
}

// storeReads never waits for a run: what cannot be stored at once is kept for the next call.
// It must not be called within a View, which a write may have to wait for.
func (w *Workspace) storeReads(ctx context.Context) {
	w.mu.Lock()
	reads := w.unstoredReads
	w.unstoredReads = map[string]int{}
	w.mu.Unlock()
	if len(reads) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	err := w.Exclusive(ctx, func(tx *db.Tx) error {
		w.Bind(tx)
		for key, count := range reads {
			tx.AddReads(key, count)
		}
		return nil
	})
	if err != nil {
		for key, count := range reads {
			w.addReads(key, count)
		}
	}
}
