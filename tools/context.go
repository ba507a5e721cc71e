package tools

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

var contextTool = reading(Tool{
	Name:        "context",
	Description: "All that is needed to change something: its current source, what it uses, its users, tests and rules. Give entityKeys or a query.",
	minimal:     true,
	Params: []Param{
		{Name: "entityKeys", Type: "array"}, {Name: "query", Type: "string"},
		{Name: "maxFiles", Type: "integer", Min: 1}, {Name: "maxBytes", Type: "integer", Min: 1000}, {Name: "maxHops", Type: "integer"},
	},
}, contextOf)

type contextArgs struct {
	EntityKeys                  []string
	Query                       string
	MaxFiles, MaxBytes, MaxHops *int
}

type contextReply struct {
	Targets []excerpt   `json:"targets"`
	Uses    []neighbour `json:"uses"`
	Users   []neighbour `json:"users"`
	Tests   []neighbour `json:"tests"`
	Rules   []ruleLink  `json:"rules"`
	openNotes
	// Possible counts the calls of the targets' names on receivers of unknown type.
	Possible        int     `json:"possible,omitempty"`
	MoreBeyondDepth bool    `json:"moreBeyondDepth,omitempty"`
	Omitted         omitted `json:"omitted,omitzero"`
	Note            string  `json:"note,omitempty"`
}

// omitted is what the bounds left out. The numbers are of the lists of the same names.
type omitted struct {
	Targets      []leftOut `json:"targets,omitempty"`
	TotalTargets int       `json:"totalTargets,omitempty"`
	Uses         int       `json:"uses,omitempty"`
	Users        int       `json:"users,omitempty"`
	Tests        int       `json:"tests,omitempty"`
	Rules        int       `json:"rules,omitempty"`
}

type leftOut struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

type neighbour struct {
	Key       string `json:"key"`
	Signature string `json:"signature,omitempty"`
	File      string `json:"file,omitempty"`
	// Line is that of the declaration of what is used, and else that of the use.
	Line     int  `json:"line,omitempty"`
	Distance int  `json:"distance"`
	Stale    bool `json:"stale,omitempty"`
}

type bounds struct{ files, bytes, hops int }

// boundsOf refuses what is above a ceiling. A default that is above one is lowered to it.
func (q *query) boundsOf(args contextArgs) (b bounds, err error) {
	ceilings := q.engine.Config().Context
	for _, bound := range []struct {
		name               string
		asked, to          *int
		byDefault, ceiling int
	}{
		{"maxFiles", args.MaxFiles, &b.files, 5, ceilings.MaxFiles},
		{"maxBytes", args.MaxBytes, &b.bytes, replyBudget + 200, ceilings.MaxBytes},
		{"maxHops", args.MaxHops, &b.hops, 2, ceilings.MaxHops},
	} {
		if *bound.to = min(bound.byDefault, bound.ceiling); bound.asked != nil {
			*bound.to = *bound.asked
		}
		if *bound.to > bound.ceiling {
			return b, problemf(reasonArguments, "%s is %d, above the ceiling of %d, so nothing was read; ask for less, or raise context.%[1]s in the configuration",
				bound.name, *bound.to, bound.ceiling)
		}
	}
	return b, nil
}

func contextOf(q *query, args contextArgs) (any, error) {
	b, err := q.boundsOf(args)
	if err != nil {
		return nil, err
	}
	reply := contextReply{Targets: []excerpt{}, Uses: []neighbour{}, Users: []neighbour{}, Tests: []neighbour{}, Rules: []ruleLink{}}
	focus := map[int64]string{}
	targets, missed, err := q.contextTargets(args, &reply, focus)
	if err != nil {
		return nil, err
	}
	const forLag = 60 // what every reply may get added
	b.bytes -= forLag
	reply.openNotes = q.board().brief(b.bytes/5, q.board().on(targets...))
	if err := q.surround(&reply, targets, b); err != nil {
		return nil, err
	}
	// Room is kept for naming some of the targets that will not fit.
	forOmitted := min(b.bytes/8, 150*(len(targets)+len(missed)))
	var unread []leftOut
	reply.Targets, unread = q.excerpts(targets, focus, b.files, b.bytes-len(encode(reply))-forOmitted-40)
	missed = append(missed, unread...)
	if reply.Omitted.TotalTargets = len(missed); len(missed) > 0 {
		reply.Omitted.Targets = fitting(b.bytes-len(encode(reply))-15, missed)
	}
	return reply, nil
}

// fitting is first, but returns nothing when even the first element is too large.
func fitting[T any](budget int, all []T) []T {
	if some := first(budget, all); len(encode(some)) <= budget+1 {
		return some
	}
	return []T{}
}

// contextTargets also notes in focus the words that say where in a target to look, should it not fit whole.
func (q *query) contextTargets(args contextArgs, reply *contextReply, focus map[int64]string) (targets []*db.Entity, missed []leftOut, err error) {
	if len(args.EntityKeys) == 0 && args.Query == "" {
		return nil, nil, problemf(reasonArguments, "context: give entityKeys or query")
	}
	add := func(e *db.Entity) {
		if !slices.ContainsFunc(targets, func(other *db.Entity) bool { return other.ID == e.ID }) {
			targets = append(targets, e)
		}
	}
	var firstErr error
	for _, key := range args.EntityKeys {
		if t, err := q.findLive(key); err == nil {
			if add(t.Entity); lineOf(key) > 0 {
				focus[t.ID] = key
			}
		} else {
			firstErr, missed = cmp.Or(firstErr, err), append(missed, leftOut{text.Clip(key, 200), text.Clip(err.Error(), 200)})
		}
	}
	if args.Query == "" {
		if len(targets) == 0 {
			return nil, nil, firstErr
		}
		return targets, missed, nil
	}
	found, err := q.rank(searchArgs{Query: args.Query})
	if err != nil {
		return nil, nil, err
	}
	const most = 3
	for _, hit := range found.hits[:min(len(found.hits), most)] {
		if e := q.entity(hit.Entity); hit.Score >= 0.6*found.hits[0].Score && !q.gone(e) && e.File != "" &&
			!slices.ContainsFunc(targets, func(other *db.Entity) bool { return other.ParentID == e.ID || other.ID == e.ParentID }) {
			if add(e); !found.isExact(e.ID) {
				focus[e.ID] = args.Query
			}
		}
	}
	if reply.Note = found.note; len(targets) == 0 {
		reply.Note = "Nothing matches the query; search gives near spellings, and what is not indexed."
	}
	return targets, missed, nil
}

func lineOf(place string) int { _, line, _ := splitPlace(place); return line }

// surround fills in the lists, which together take at most two fifths of the bytes.
func (q *query) surround(reply *contextReply, targets []*db.Entity, b bounds) error {
	var inside []int64
	for _, e := range targets {
		inside = append(inside, q.Contents(*e)...)
	}
	reply.Possible = q.possibleUses(inside).Possible
	if b.hops == 0 {
		return nil
	}
	uses, users := q.newWalk(inside), q.newWalk(inside)
	err := cmp.Or(users.run(b.hops, q.spread), uses.run(b.hops, func(at *reached, step stepper) {
		for _, r := range q.Outgoing(at.id) {
			if (r.Type == kb.DependsOn || r.Type == kb.Tests || r.Type == kb.Triggers) && r.Via != kb.ViaImport && r.Via != kb.ViaReexport {
				step(r.Dst, r, 0)
			}
		}
	}))
	if err != nil {
		return err
	}
	reply.MoreBeyondDepth = uses.beyond || users.beyond
	var tests, others []*reached
	for _, r := range users.found() {
		if e := q.entity(r.id); e.Type == kb.Test && q.runs(e) {
			tests = append(tests, r)
		} else if e.Type != kb.Test && r.relation.Via != kb.ViaReexport {
			others = append(others, r)
		}
	}
	rules := q.governing(targets, users)
	room := b.bytes * 2 / 5
	take := func(lists int, all []*reached, used bool) ([]neighbour, int) {
		shown := q.neighbourList(room/lists, all, used)
		room -= len(encode(shown))
		return shown, len(all) - len(shown)
	}
	reply.Rules = fitting(room/3, rules)
	room, reply.Omitted.Rules = room-len(encode(reply.Rules)), len(rules)-len(reply.Rules)
	reply.Tests, reply.Omitted.Tests = take(4, tests, false)
	reply.Users, reply.Omitted.Users = take(2, others, false)
	reply.Uses, reply.Omitted.Uses = take(1, uses.found(), true)
	return nil
}

// neighbourList gives the nearest that fit. Among equals, product code comes first, and then one from each file.
func (q *query) neighbourList(budget int, all []*reached, used bool) []neighbour {
	profiles, perFile, turn := q.Profiles(), map[int32]int{}, map[*reached]int{}
	for _, r := range all {
		e := profiles.Of(r.id)
		if turn[r] = perFile[e.File]; e.Hints&(kb.InTest|kb.InExample) != 0 {
			turn[r] += len(all)
		}
		perFile[e.File]++
	}
	slices.SortStableFunc(all, func(a, b *reached) int { return cmp.Or(a.distance-b.distance, turn[a]-turn[b]) })
	shown, _, _ := pageUnchecked(paging{}, budget, len(all), func(i int) (neighbour, bool) {
		e := q.entity(all[i].id)
		n := neighbour{Key: e.Key, File: e.File, Line: q.lineOfUse(all[i]), Distance: all[i].distance, Stale: q.stale(e.File)}
		if signatures := q.Facts(e.ID, kb.Signature); used && len(signatures) > 0 && e.Type == kb.Symbol {
			n.Signature = text.Clip(signatures[0].Text, 200)
		}
		return n, !q.gone(e)
	})
	return fitting(budget, shown)
}

// governing returns the rules that the targets and their users answer to, and then the
// rules, decisions and invariants that mention a target or that one mentions.
func (q *query) governing(targets []*db.Entity, users *walk) (all []ruleLink) {
	add := func(link ruleLink) {
		if !slices.ContainsFunc(all, func(other ruleLink) bool { return other.Key == link.Key }) {
			all = append(all, link)
		}
	}
	for _, target := range targets {
		for _, link := range q.rulesOf(target, users.distanceOf) {
			add(link)
		}
	}
	for _, target := range targets {
		for e := target; e.Type == kb.Symbol || e.Type == kb.Module; e = q.entity(e.ParentID) {
			for _, r := range append(q.Outgoing(e.ID), q.Incoming(e.ID)...) {
				if r.Type != kb.RelatesTo && r.Type != kb.Implements {
					continue
				}
				if rule := q.governorAt(q.entity(far(r, r.Dst == e.ID)), r.Line); rule != nil && !q.gone(rule) {
					add(ruleLink{rule.Key, rule.Summary, rule.File, rule.Line, e.Key, 0, r.Strength, false})
				}
			}
		}
	}
	return all
}

// governorAt returns the spec, rule, decision or invariant that an entity is, or that a line of a document lies in.
func (q *query) governorAt(e *db.Entity, line int) *db.Entity {
	isGovernor := func(e *db.Entity) bool {
		return e.Type == kb.Spec || e.Type == kb.Rule || e.Type == kb.Decision || e.Type == kb.Invariant
	}
	if isGovernor(e) {
		return e
	}
	file, _ := q.File(e.File)
	var innermost *db.Entity
	for _, other := range q.EntitiesOfFile(file.ID) {
		if isGovernor(&other) && !other.Deleted && slices.ContainsFunc(q.Sources(other.ID), func(s db.Source) bool { return s.FirstLine <= line && line <= s.LastLine }) {
			innermost = &other
		}
	}
	return innermost
}
