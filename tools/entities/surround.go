package entities

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

type neighbour struct {
	Key       string `json:"key"`
	Signature string `json:"signature,omitempty"`
	File      string `json:"file,omitempty"`
	// Line is that of the declaration of what is used, and else that of the use.
	Line     int  `json:"line,omitempty"`
	Distance int  `json:"distance"`
	Stale    bool `json:"stale,omitempty"`
}

// surround fills in the lists, which together take at most two fifths of the bytes.
func surround(q *call.View, reply *ContextReply, targets []*db.Entity, b call.Bounds) error {
	var inside []int64
	for _, e := range targets {
		inside = append(inside, q.Contents(*e)...)
	}
	reply.Doubts = references.DoubtsOf(q, targets, inside)
	if b.Hops == 0 {
		return nil
	}
	users := q.Walk(db.Affected, db.Origins(inside), b.Hops)
	uses := q.Walk(db.Uses, db.Origins(inside), b.Hops)
	if err := q.Err(); err != nil {
		return err
	}
	reply.MoreBeyondDepth = uses.Beyond || users.Beyond
	var tests, others []*db.Visit
	for _, visit := range users.Found() {
		isBarrel := visit.Mode == db.PassedOn && visit.Relation().Via == kb.ViaReexport
		if visit.Type == kb.Test && graph.RunsTests(q, q.EntityByID(visit.ID)) {
			tests = append(tests, visit)
		} else if visit.Type != kb.Test && !isBarrel {
			others = append(others, visit)
		}
	}
	rules := governing(q, targets, users)
	room := b.Bytes * 2 / 5
	take := func(lists int, all []*db.Visit, used bool) ([]neighbour, int) {
		shown := neighbourList(q, room/lists, all, used)
		room -= len(call.Encode(shown))
		return shown, len(all) - len(shown)
	}
	reply.Rules = call.Fitting(room/3, rules)
	room = room - len(call.Encode(reply.Rules))
	reply.Omitted.Rules = len(rules) - len(reply.Rules)
	policies := policiesOn(q, targets)
	reply.Policies = call.Fitting(room/3, policies)
	room -= len(call.Encode(reply.Policies))
	reply.Omitted.Policies = len(policies) - len(reply.Policies)
	reply.Tests, reply.Omitted.Tests = take(4, tests, false)
	reply.Users, reply.Omitted.Users = take(2, others, false)
	reply.Uses, reply.Omitted.Uses = take(1, uses.Found(), true)
	return nil
}

// neighbourList gives the nearest that fit. Among equals, product code comes first, and then one from each file.
func neighbourList(q *call.View, budget int, all []*db.Visit, used bool) []neighbour {
	profiles := q.Profiles()
	perFile := map[int32]int{}
	turn := map[*db.Visit]int{}
	for _, r := range all {
		e := profiles.Of(r.ID)
		turn[r] = perFile[e.File]
		if e.Hints&(kb.InTest|kb.InExample) != 0 {
			turn[r] += len(all)
		}
		perFile[e.File]++
	}
	slices.SortStableFunc(all, func(a, b *db.Visit) int { return cmp.Or(a.Distance-b.Distance, turn[a]-turn[b]) })
	shown, _, _ := call.PageUnchecked(call.Paging{}, budget, len(all), func(i int) (neighbour, bool) {
		e := q.EntityByID(all[i].ID)
		n := neighbour{
			Key:      e.Key,
			File:     e.File,
			Line:     graph.LineOfUse(q, all[i]),
			Distance: all[i].Distance,
			Stale:    q.IsStale(e.File),
		}
		if signatures := q.Facts(e.ID, kb.Signature); used && len(signatures) > 0 && e.Type == kb.Symbol {
			n.Signature = text.Clip(signatures[0].Text, 200)
		}
		return n, !q.IsGone(e)
	})
	return call.Fitting(budget, shown)
}

// governing returns the rules that the targets and their users answer to, and then the
// rules, decisions and invariants that mention a target or that one mentions.
func governing(q *call.View, targets []*db.Entity, users *db.Trail) (all []graph.RuleLink) {
	add := func(link graph.RuleLink) {
		if !slices.ContainsFunc(all, func(other graph.RuleLink) bool { return other.Key == link.Key }) {
			all = append(all, link)
		}
	}
	for _, target := range targets {
		for _, link := range graph.RulesOf(q, users, target) {
			add(link)
		}
	}
	for _, target := range targets {
		for e := target; e.Type == kb.Symbol || e.Type == kb.Module; e = q.EntityByID(e.ParentID) {
			for _, r := range append(q.Outgoing(e.ID), q.Incoming(e.ID)...) {
				if r.Type != kb.RelatesTo && r.Type != kb.Implements {
					continue
				}
				if rule := governorAt(q, q.EntityByID(r.Far(r.Dst == e.ID)), r.Line); rule != nil && !q.IsGone(rule) {
					add(
						graph.RuleLink{
							Key:      rule.Key,
							Summary:  rule.Summary,
							File:     rule.File,
							Line:     rule.Line,
							Code:     e.Key,
							Strength: r.Strength,
						},
					)
				}
			}
		}
	}
	return all
}

// governorAt returns the spec, rule, decision or invariant that an entity is, or that a line of a document lies in.
func governorAt(q *call.View, e *db.Entity, line int) *db.Entity {
	isGovernor := func(e *db.Entity) bool {
		return e.Type == kb.Spec || e.Type == kb.Rule || e.Type == kb.Decision || e.Type == kb.Invariant
	}
	if isGovernor(e) {
		return e
	}
	file, _ := q.File(e.File)
	var innermost *db.Entity
	for _, other := range q.EntitiesOfFile(file.ID) {
		if isGovernor(&other) && !other.Deleted &&
			slices.ContainsFunc(
				q.Sources(other.ID),
				func(s db.Source) bool { return s.FirstLine <= line && line <= s.LastLine },
			) {
			innermost = &other
		}
	}
	return innermost
}
