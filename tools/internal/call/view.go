package call

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/route"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/sync"
)

// View is the state of the workspace from which one call of a tool answers.
type View struct {
	*sync.View
	Ctx       context.Context
	Workspace *Workspace
	// paths holds those of all files by their last part, once somebody has asked.
	paths map[string][]string
	// routes is likewise kept.
	routes *route.Table
}

// Routes returns the routes of the workspace, which it joins only once.
func (q *View) Routes() *route.Table {
	if q.routes == nil {
		q.routes = q.View.Routes()
	}
	return q.routes
}

// Look runs fn on one state of the workspace.
func (w *Workspace) Look(ctx context.Context, fn func(*View) error) error {
	_, err := w.View(ctx, "", func(state *sync.View) error { return fn(&View{View: state, Ctx: ctx, Workspace: w}) })
	return err
}

// Reading completes a tool that answers from one state of the database.
func Reading[Args any](t Tool, answer func(*View, Args) (Answer, error)) *Tool {
	t.Params = append(t.Params, WorkspaceParam)
	t.run = func(ctx context.Context, engine *Workspace, raw []byte) (reply Reply, err error) {
		var args Args
		var where struct {
			WorkspaceID string
			Filters     struct{ WorkspaceID string }
		}
		if err := cmp.Or(decode(ctx, engine, raw, &args), json.Unmarshal(raw, &where)); err != nil {
			return reply, err
		}
		id := cmp.Or(where.Filters.WorkspaceID, where.WorkspaceID)
		reply.Lag, err = engine.View(ctx, id, func(state *sync.View) error {
			if err := CheckWorkspace(state.Workspaces(), id); err != nil && (id != "" || !t.AnyWorkspace) {
				return err
			}
			q := &View{View: state, Ctx: ctx, Workspace: engine}
			reply.Answer, err = answer(q, args)
			if err == nil && engine.settings.TextReplies {
				reply.text = compact(reply.Answer, q.namer())
			}
			return err
		})
		engine.storeReads(ctx)
		return reply, err
	}
	return &t
}

// Staged completes a tool that first chooses the state to answer from. stage calls show with that, and with what
// it has found out; show then answers as a tool made by Reading does.
func Staged[Args, Scene any](
	t Tool,
	stage func(ctx context.Context, engine *Workspace, args Args, show func(*Workspace, Scene) error) error,
	answer func(*View, Args, Scene) (Answer, error),
) *Tool {
	t.run = func(ctx context.Context, engine *Workspace, raw []byte) (reply Reply, err error) {
		var args Args
		if err := json.Unmarshal(raw, &args); err != nil {
			return reply, err
		}
		err = stage(ctx, engine, args, func(shown *Workspace, scene Scene) (err error) {
			inScene := func(q *View, args Args) (Answer, error) { return answer(q, args, scene) }
			reply, err = Reading(Tool{}, inScene).run(ctx, shown, raw)
			return err
		})
		return reply, err
	}
	return &t
}

// Writing completes a tool that changes the database.
func Writing[Args any](t Tool, act func(context.Context, *Workspace, Args) (Answer, error)) *Tool {
	t.Writes = true
	t.run = func(ctx context.Context, engine *Workspace, raw []byte) (reply Reply, err error) {
		var args Args
		if err = decode(ctx, engine, raw, &args); err == nil {
			reply.Answer, err = act(ctx, engine, args)
		}
		lag, lagErr := engine.Lag(ctx)
		reply.Lag = lag
		return reply, cmp.Or(err, lagErr)
	}
	return &t
}

func CheckWorkspace(all []db.Workspace, id string) error {
	if (id == "" && len(all) <= 1) || slices.ContainsFunc(all, func(w db.Workspace) bool { return w.ID == id }) {
		return nil
	}
	var choices []string
	for _, w := range all {
		choices = append(choices, w.ID+" ("+w.Root+")")
	}
	if id == "" {
		return Problemf(
			ReasonArguments,
			"this database holds several workspaces; pass workspaceId, one of: %s",
			strings.Join(choices, ", "),
		)
	}
	return Problemf(ReasonUnknown, "there is no workspace %q; this database holds: %s", id, strings.Join(choices, ", "))
}

func (q *View) IsStale(file string) bool { return q.Check(file) == sync.Stale }

// IsGone reports whether a live entity's file has been deleted since the last sync.
func (q *View) IsGone(e *db.Entity) bool { return !e.Deleted && q.Check(e.File) == sync.Gone }
