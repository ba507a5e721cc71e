package admin

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var SnapshotTool = call.Reading(call.Tool{
	Name:        "snapshot",
	Description: "Hashes of the workspace, and conflict points. With from, what differs between two snapshots.",
	Params: []call.Param{
		{Name: "from", Type: "string", Description: "A snapshot's id or hash", Numeric: true},
		{Name: "to", Type: "string", Description: "Default the current one", Numeric: true},
		{Name: "list", Type: "string", Enum: []string{"snapshots", "conflictPoints"}},
		call.LimitParam, call.OffsetParam,
	},
}, snapshot)

// An entity is a conflict point from this many updates, within the retained history, and this many users.
const conflictChanges, conflictUsers = 2, 3

type snapshotArgs struct {
	call.Paging
	From, To, List string
}

type snapshotReply struct {
	db.Snapshot
	Snapshots           []db.Snapshot   `json:"snapshots,omitzero"`
	TotalSnapshots      int             `json:"totalSnapshots"`
	ConflictPoints      []conflictPoint `json:"conflictPoints,omitzero"`
	TotalConflictPoints int             `json:"totalConflictPoints"`
	NextOffset          int             `json:"nextOffset,omitempty"`
}

type conflictPoint struct {
	call.EntityRef
	Changes int `json:"changes"`
	Users   int `json:"users"`
}

type snapshotDiffReply struct {
	From         db.Snapshot `json:"from"`
	To           db.Snapshot `json:"to"`
	Changes      []change    `json:"changes"`
	TotalChanges int         `json:"totalChanges"`
	NextOffset   int         `json:"nextOffset,omitempty"`
}

func snapshot(q *call.View, args snapshotArgs) (call.Answer, error) {
	all := q.Snapshots()
	switch {
	case len(all) == 0:
		return nil, call.Problemf(call.ReasonNotYet, "there is no snapshot until the first scan has finished; %s", q.Advice())
	case args.From != "":
		return diffSnapshots(q, all, args)
	case args.To != "":
		return nil, call.Problemf(call.ReasonArguments, "to needs from: the snapshot to compare it with")
	}
	hot := q.Hotspots(conflictChanges, conflictUsers)
	reply := snapshotReply{Snapshot: all[0], TotalSnapshots: len(all), TotalConflictPoints: len(hot)}
	budget, p := args.Budget(reply), args.Paging
	if args.List == "" {
		budget, p.Offset = budget/2, 0 // nextOffset then belongs to the snapshots
	}
	if args.List != "snapshots" {
		reply.ConflictPoints, reply.TotalConflictPoints, reply.NextOffset = call.Page(
			p,
			budget,
			len(hot),
			func(i int) (conflictPoint, bool) {
				e := q.EntityByID(hot[i].Entity)
				return conflictPoint{EntityRef: q.Ref(e), Changes: hot[i].Changes, Users: hot[i].Users}, !q.IsGone(e)
			},
		)
	}
	if args.List != "conflictPoints" {
		reply.Snapshots, _, reply.NextOffset = call.PageOf(args.Paging, budget, all)
	}
	return reply, nil
}

// findSnapshot takes an id, or at least eight digits of a composite or structure hash.
// Equal hashes mean equal files, so the newest serves.
func findSnapshot(all []db.Snapshot, given string) (db.Snapshot, error) {
	const shortestPrefix = 8
	for _, s := range all {
		if strconv.FormatInt(s.ID, 10) == given ||
			(len(given) >= shortestPrefix && (strings.HasPrefix(s.CompositeHash, given) || strings.HasPrefix(s.StructureHash, given))) {
			return s, nil
		}
	}
	return db.Snapshot{}, call.Problemf(
		call.ReasonUnknown,
		"there is no snapshot %q, or it is older than audit.retentionDays; snapshot without arguments lists them",
		given,
	)
}

func diffSnapshots(q *call.View, all []db.Snapshot, args snapshotArgs) (call.Answer, error) {
	from, fromErr := findSnapshot(all, args.From)
	to, toErr := findSnapshot(all, cmp.Or(args.To, strconv.FormatInt(all[0].ID, 10)))
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	// Each key's events add up to one: its hash before the first and after the last, empty where it did not exist.
	net := map[string]db.Event{}
	q.EachEventBetween(min(from.ID, to.ID), max(from.ID, to.ID), func(e db.Event) {
		if earlier, ok := net[e.Key]; ok {
			e.PrevHash = earlier.PrevHash
		} else if e.Action == "restored" {
			e.PrevHash = ""
		}
		net[e.Key] = e
	})
	maps.DeleteFunc(net, func(_ string, e db.Event) bool { return e.PrevHash == e.NewHash })
	keys := slices.Sorted(maps.Keys(net))
	reply := snapshotDiffReply{From: from, To: to}
	reply.Changes, reply.TotalChanges, reply.NextOffset = call.Page(
		args.Paging,
		args.Budget(reply),
		len(keys),
		func(i int) (change, bool) {
			e := net[keys[i]]
			before, after := e.PrevHash, e.NewHash
			if from.ID > to.ID {
				before, after = after, before
			}
			action := "updated"
			if before == "" {
				action = "created"
			} else if after == "" {
				action = "deleted"
			}
			return changeFrom(q, db.Event{Entity: e.Entity, Key: e.Key, Action: action}), true
		},
	)
	return reply, nil
}
