package admin

import (
	"cmp"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var RecentChangesTool = call.Reading(call.Tool{
	Name:        "recent_changes",
	Description: "Entities created, updated, deleted or restored lately, newest first.",
	Params: []call.Param{
		{Name: "since", Type: "string", Description: "A time or duration; default 24h"},
		call.LimitParam,
		call.OffsetParam,
	},
}, recentChanges)

var ChangelogTool = call.Reading(call.Tool{
	Name:        "changelog",
	Description: "An entity's history, newest first.",
	Params:      []call.Param{call.EntityKeyParam, {Name: "since", Type: "string"}, call.LimitParam, call.OffsetParam},
}, changelog)

type historyArgs struct {
	call.Paging
	EntityKey, Since string
}

type HistoryReply struct {
	Entity       *call.EntityRef `json:"entity,omitempty"`
	Since        string          `json:"since,omitempty"`
	Changes      []change        `json:"changes"`
	TotalChanges int             `json:"totalChanges"`
	NextOffset   int             `json:"nextOffset,omitempty"`
}

type change struct {
	EntityKey       string        `json:"entityKey"`
	EntityType      kb.EntityType `json:"entityType,omitempty"`
	Action          string        `json:"action"`
	At              string        `json:"at,omitempty"`
	RunID           int64         `json:"runId,omitempty"`
	Trigger         string        `json:"trigger,omitempty"`
	File            string        `json:"file,omitempty"`
	Line            int           `json:"line,omitempty"`
	PrevContentHash string        `json:"prevContentHash,omitempty"`
	NewContentHash  string        `json:"newContentHash,omitempty"`
	RenamedTo       string        `json:"renamedTo,omitempty"`
	Stale           bool          `json:"stale,omitempty"`
}

func changeFrom(q *call.View, event db.Event) change {
	e := q.EntityByID(event.Entity)
	c := change{
		EntityKey:  event.Key,
		EntityType: e.Type,
		Action:     event.Action,
		At:         event.At,
		RunID:      event.Run,
		Trigger:    event.Trigger,
		File:       e.File,
		Line:       e.Line,
	}
	if !e.Deleted {
		c.Stale = q.IsStale(e.File) || q.IsGone(e)
	} else if now, ok := q.RenamedTo(e.ID); ok {
		c.RenamedTo = now.Key
	}
	return c
}

func recentChanges(q *call.View, args historyArgs) (call.Answer, error) {
	since, err := call.ParseMoment("since", cmp.Or(args.Since, "24h"), time.Now())
	if err != nil {
		return nil, err
	}
	const defaultLimit = 50
	events, total := q.EventsSince(since, args.Offset, cmp.Or(args.Limit, defaultLimit))
	reply := HistoryReply{Since: db.Timestamp(since), TotalChanges: total}
	reply.Changes, _, _ = call.Page(
		call.Paging{},
		args.Budget(reply),
		len(events),
		func(i int) (change, bool) { return changeFrom(q, events[i]), true },
	)
	if end := args.Offset + len(reply.Changes); end < total {
		reply.NextOffset = end
	}
	return reply, nil
}

func changelog(q *call.View, args historyArgs) (call.Answer, error) {
	var reply HistoryReply
	if args.Since != "" {
		since, err := call.ParseMoment("since", args.Since, time.Now())
		if err != nil {
			return nil, err
		}
		reply.Since = db.Timestamp(since)
	}
	// The audit trail outlives a purge, so a key that names nothing now may still have a history.
	keys := []string{args.EntityKey}
	t, err := q.Lookup(args.EntityKey)
	if t.Entity != nil {
		keys = append(t.Aliases(), t.Key)
		reply.Entity = new(q.TargetRef(t))
	}
	events := q.EventsOf(keys)
	if t.Entity == nil && len(events) == 0 {
		return nil, err
	}
	for len(events) > 0 && events[len(events)-1].At < reply.Since {
		events = events[:len(events)-1]
	}
	reply.Changes, reply.TotalChanges, reply.NextOffset = call.Page(
		args.Paging,
		args.Budget(reply),
		len(events),
		func(i int) (change, bool) {
			c := changeFrom(q, events[i])
			c.PrevContentHash, c.NewContentHash = events[i].PrevHash, events[i].NewHash
			return c, true
		},
	)
	return reply, nil
}
