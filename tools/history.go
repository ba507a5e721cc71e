package tools

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

var recentChangesTool = reading(Tool{
	Name:        "recent_changes",
	Description: "Entities created, updated, deleted or restored lately, newest first. Moving within a file is no change.",
	Params:      []Param{{Name: "since", Type: "string", Description: "A time, or a duration such as 2h; default 24h"}, limitParam, offsetParam},
}, recentChanges)

var changelogTool = reading(Tool{
	Name:        "changelog",
	Description: "The history of one entity, newest first, under its earlier keys too.",
	Params:      []Param{entityKeyParam, {Name: "since", Type: "string"}, limitParam, offsetParam},
}, changelog)

type historyArgs struct {
	paging
	EntityKey, Since string
}

type historyReply struct {
	Entity       *entityRef `json:"entity,omitempty"`
	Since        string     `json:"since,omitempty"`
	Changes      []change   `json:"changes"`
	TotalChanges int        `json:"totalChanges"`
	NextOffset   int        `json:"nextOffset,omitempty"`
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

func (q *query) change(event db.Event) change {
	e := q.entity(event.Entity)
	c := change{EntityKey: event.Key, EntityType: e.Type, Action: event.Action, At: event.At, RunID: event.Run, Trigger: event.Trigger, File: e.File, Line: e.Line}
	if !e.Deleted {
		c.Stale = q.stale(e.File) || q.gone(e)
	} else if now, ok := q.RenamedTo(e.ID); ok {
		c.RenamedTo = now.Key
	}
	return c
}

func recentChanges(q *query, args historyArgs) (any, error) {
	since, err := parseMoment("since", cmp.Or(args.Since, "24h"), time.Now())
	if err != nil {
		return nil, err
	}
	const defaultLimit = 50
	events, total := q.EventsSince(since, args.Offset, cmp.Or(args.Limit, defaultLimit))
	reply := historyReply{Since: db.Timestamp(since), TotalChanges: total}
	reply.Changes, _, _ = page(paging{}, args.budget(reply), len(events), func(i int) (change, bool) { return q.change(events[i]), true })
	if end := args.Offset + len(reply.Changes); end < total {
		reply.NextOffset = end
	}
	return reply, nil
}

func changelog(q *query, args historyArgs) (any, error) {
	var reply historyReply
	if args.Since != "" {
		since, err := parseMoment("since", args.Since, time.Now())
		if err != nil {
			return nil, err
		}
		reply.Since = db.Timestamp(since)
	}
	// The audit trail outlives a purge, so a key that names nothing now may still have a history.
	keys := []string{args.EntityKey}
	t, err := q.find(args.EntityKey)
	if t.Entity != nil {
		var meta struct{ Aliases []string }
		_ = json.Unmarshal([]byte(t.Meta), &meta) // no meta, no aliases
		keys, reply.Entity = append(meta.Aliases, t.Key), new(q.targetRef(t))
	}
	events := q.EventsOf(keys)
	if t.Entity == nil && len(events) == 0 {
		return nil, err
	}
	for len(events) > 0 && events[len(events)-1].At < reply.Since {
		events = events[:len(events)-1]
	}
	reply.Changes, reply.TotalChanges, reply.NextOffset = page(args.paging, args.budget(reply), len(events), func(i int) (change, bool) {
		c := q.change(events[i])
		c.PrevContentHash, c.NewContentHash = events[i].PrevHash, events[i].NewHash
		return c, true
	})
	return reply, nil
}

// parseMoment reads a time, or a duration before now. A time without a zone is in UTC, as replies give them.
func parseMoment(param, given string, now time.Time) (time.Time, error) {
	given = strings.TrimSpace(given)
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, given); err == nil {
			return t, nil
		}
	}
	if d, ok := parseDuration(given); ok {
		return now.Add(-d), nil
	}
	return time.Time{}, problemf(reasonArguments, "%s must be a time such as 2026-01-31T09:00:00Z or a duration such as 90m, 2h, 7d or 2w, not %q", param, given)
}

// parseDuration adds leading weeks and days to the units of time.ParseDuration.
func parseDuration(s string) (total time.Duration, ok bool) {
	const longest = 100 * 365 * 24 * time.Hour
	for _, unit := range []struct {
		suffix string
		length time.Duration
	}{{"w", 7 * 24 * time.Hour}, {"d", 24 * time.Hour}} {
		if number, rest, found := strings.Cut(s, unit.suffix); found {
			n, err := strconv.ParseFloat(number, 64)
			if err != nil || !(n >= 0) {
				return 0, false
			}
			total, s, ok = total+time.Duration(min(n*float64(unit.length), float64(longest))), rest, true
		}
	}
	if s == "" {
		return total, ok
	}
	d, err := time.ParseDuration(s)
	return total + min(d, longest/2), err == nil && d >= 0
}
