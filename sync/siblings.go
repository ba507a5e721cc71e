package sync

import (
	"path/filepath"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/gitrepo"
	"github.com/bunner-kb/bunner-kb/sync/internal/link"
)

// siblings returns the databases of the same folder in the other worktrees of the repository.
func (e *Engine) siblings() (all []db.Seed) {
	checkout, ok := gitrepo.Around(e.Root())
	below, err := filepath.Rel(checkout.Top, e.Root())
	if !ok || err != nil {
		return nil
	}
	mine := e.setup.Load().fingerprint
	for _, top := range checkout.Siblings() {
		root := resolveLinks(filepath.Join(top, below))
		all = append(all, db.Seed{
			Path:      ownDatabase(root),
			Workspace: db.NewWorkspace(e.workspace.Hostname, root).ID,
			Fits:      func(fingerprint string) bool { return derivesAlike(fingerprint, mine) },
		})
	}
	return all
}

// finishAdoption drops what is left of the files that only the sibling has.
func (r *run) finishAdoption(p plan) {
	if len(p.gone) > 0 {
		for path := range r.tx.Probes() {
			if len(link.FilesThatAsked(r.tx, link.Ask(link.AskRead, path, ""))) == 0 {
				r.tx.DropProbe(path)
			}
		}
	}
	r.tx.FinishAdoption()
}
