package admin

import (
	"context"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var SyncTool = call.Writing(call.Tool{
	Name:        "sync",
	Description: "Update the index now. Rarely needed: files are watched.",
	Params: []call.Param{
		{Name: "scope", Type: "string", Description: "A file or folder"},
		{Name: "dryRun", Type: "boolean", Description: "Only list the changes"},
	},
}, syncNow)

type syncArgs struct {
	Scope  string
	DryRun bool
}

type syncReply struct {
	DryRun       bool           `json:"dryRun"`
	RunID        int64          `json:"runId,omitempty"`
	DurationMs   int64          `json:"durationMs"`
	Stats        db.Stats       `json:"stats"`
	Added        []string       `json:"added"`
	Changed      []string       `json:"changed"`
	Deleted      []string       `json:"deleted"`
	Errors       []db.FileError `json:"errors"`
	TotalAdded   int            `json:"totalAdded"`
	TotalChanged int            `json:"totalChanged"`
	TotalDeleted int            `json:"totalDeleted"`
	TotalErrors  int            `json:"totalErrors"`
}

func syncNow(ctx context.Context, engine *call.Workspace, args syncArgs) (call.Answer, error) {
	scope, err := syncScope(ctx, engine, args.Scope)
	if err != nil {
		return nil, err
	}
	var r sync.Result
	if args.DryRun {
		r, err = engine.DryRun(ctx, []string{scope})
	} else {
		r, err = engine.Sync(ctx, sync.Request{Trigger: sync.Manual, Paths: []string{scope}})
	}
	const share = call.ReplyBudget / 5
	return syncReply{
		DryRun:       args.DryRun,
		RunID:        r.RunID,
		DurationMs:   r.Duration.Milliseconds(),
		Stats:        r.Stats,
		Added:        call.First(share, r.Added),
		Changed:      call.First(share, r.Changed),
		Deleted:      call.First(share, r.Deleted),
		Errors:       call.First(share, r.Errors),
		TotalAdded:   len(r.Added),
		TotalChanged: len(r.Changed),
		TotalDeleted: len(r.Deleted),
		TotalErrors:  len(r.Errors),
	}, err
}

// syncScope returns the stored form of a scope that is on the disk or in the index.
func syncScope(ctx context.Context, engine *call.Workspace, given string) (string, error) {
	if path, _, ok := kb.SplitKey(given); ok {
		given = path
	}
	scope, inside := engine.Relative(given)
	if !inside {
		return "", call.Problemf(call.ReasonArguments, "the scope %s is outside the workspace %s", given, engine.Root())
	}
	if scope == "" {
		return "", nil
	}
	why, exists := engine.WhyLeftOut(ctx, scope)
	err := engine.Read(ctx, "", func(r *db.Reader) error {
		switch {
		case len(r.FilesUnder(scope))+len(r.ProbesUnder(scope)) > 0 || (exists && why == ""):
			return nil
		case exists:
			return call.Problemf(call.ReasonExcluded, "the scope is not indexed: %s", why)
		case strings.EqualFold(scope, "full") || strings.EqualFold(scope, "all"):
			scope = ""
			return nil
		}
		return call.Problemf(
			call.ReasonUnknown,
			"there is no file or folder %s; leave scope out to sync the whole workspace",
			given,
		)
	})
	return scope, err
}
