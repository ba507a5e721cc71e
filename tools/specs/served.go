package specs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// Some rules need no tags: an operation has the routes that serve it, and a scenario the code that its steps run.

// addOwnLinks adds what a rule leads to by itself.
func (a *auditor) addOwnLinks(rule *db.Entity, c *coverage) {
	implement := func(id int64, via kb.Via, line int) {
		if !slices.ContainsFunc(c.code, func(r db.Relation) bool { return r.Src == id }) && !a.IsGone(a.EntityByID(id)) {
			c.code = append(
				c.code,
				db.Relation{Src: id, Dst: rule.ID, Type: kb.Implements, Strength: kb.Implementation, Via: via, Line: line},
			)
		}
	}
	for _, r := range a.Outgoing(rule.ID) {
		switch dst := a.EntityByID(r.Dst); {
		case r.Via == kb.ViaRequest:
			implement(dst.ID, r.Via, dst.Line)
		case r.Via == kb.ViaProposal && dst.Kind == kb.KindChange:
			c.proposals = append(c.proposals, dst)
		}
	}
	own := slices.IndexFunc(c.tests, func(r db.Relation) bool { return r.Via == kb.ViaScenario })
	if own < 0 {
		return
	}
	steps := slices.DeleteFunc(a.Outgoing(c.tests[own].Src), func(r db.Relation) bool { return r.Via != kb.ViaStep })
	if len(steps) == 0 { // it cannot run
		c.tests = slices.Delete(c.tests, own, own+1)
	}
	for _, step := range steps {
		for _, id := range a.codeBehind(a.EntityByID(step.Dst), rule.File) {
			implement(id, kb.ViaStep, a.EntityByID(id).Line)
		}
	}
}

// codeBehind returns where the definition of a step, or its helpers, enter the product.
func (a *auditor) codeBehind(step *db.Entity, feature string) []int64 {
	if found, ok := a.behindSteps[step.ID]; ok {
		return found
	}
	home := path.Dir(step.File) + "/"
	if top, _, ok := strings.Cut("/"+feature, "/features/"); ok {
		home = strings.TrimPrefix(top+"/features/", "/")
	}
	var found []int64
	seen := map[int64]bool{step.ID: true}
	for queue := []int64{step.ID}; len(queue) > 0; queue = queue[1:] {
		for _, r := range a.Outgoing(queue[0]) {
			e := a.EntityByID(r.Dst)
			if seen[e.ID] || e.Type != kb.Symbol || r.Is(db.TypeOnly) || a.IsType(e) {
				continue
			}
			seen[e.ID] = true
			if !e.Hints.IsProduct() || e.File == step.File || strings.HasPrefix(e.File, home) {
				queue = append(queue, e.ID)
			} else if e.Hints&kb.IsData == 0 || r.Via == kb.ViaCall {
				found = append(found, e.ID)
			}
		}
	}
	a.behindSteps[step.ID] = found
	return found
}

// servedBy returns the routes that serve an operation.
func (a *auditor) servedBy(operation *db.Entity) []route.Served {
	method, address, _ := strings.Cut(operation.Details().Route, " ")
	return a.Routes().
		Serving(route.Request{Method: method, Address: address, Describes: true, Base: operation.Details().Base}, operation.File)
}

func (a *auditor) apis() []db.Entity {
	return slices.DeleteFunc(a.EntitiesWithPrefix("spec"), func(spec db.Entity) bool { return spec.Kind != kb.KindAPI })
}

// unservedOperations has one finding for an API of which nothing is served, since that may be somebody else's.
func unservedOperations(a *auditor) (all []call.Finding, _ error) {
	for _, api := range a.apis() {
		operations := a.rulesIn(&api)
		var unserved []call.Finding
		for _, operation := range operations {
			if len(a.servedBy(operation)) == 0 {
				unserved = append(unserved, call.FindingOf(operation, "no route serves %s", operation.Details().Route))
			}
		}
		if len(unserved) > 1 && len(unserved) == len(operations) {
			unserved = []call.Finding{call.FindingOf(&api, "no route serves any of its %d operations", len(operations))}
		}
		all = append(all, unserved...)
	}
	return all, nil
}

// undescribedRoutes looks only under the path that the described routes of an API share, so pages beside it are left alone.
func undescribedRoutes(a *auditor) (all []call.Finding, _ error) {
	described := map[*route.Route]bool{}
	var prefixes []string
	for _, api := range a.apis() {
		var addresses []string
		for _, operation := range a.rulesIn(&api) {
			for _, s := range a.servedBy(operation) {
				described[s.Route] = true
				own := strings.Count(strings.TrimSuffix(operation.Details().Route, "/"), "/")
				segments := strings.Split(s.Address, "/")
				addresses = append(
					addresses,
					cmp.Or(strings.Join(segments[:max(0, len(segments)-own)], "/"), prefixOfAPI(s.Address))+"/",
				)
			}
		}
		prefixes = append(prefixes, addresses...)
	}
	for _, s := range a.Routes().All {
		isUnder := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.Address+"/", prefix) })
		if owner, ok := a.Entity(s.Owner); ok && isUnder && !described[s.Route] && s.Scope == "" && s.Method != route.Mount {
			described[s.Route] = true
			f := call.FindingOf(&owner, "no operation describes %s %s", s.Method, s.Address)
			f.File, f.Line = s.File, s.Line
			f.Subject = s.Method + " " + s.Address
			all = append(all, f)
		}
	}
	return all, nil
}

var apiPrefix = text.Pattern(`^(?:/(?:api|rest|v\d+))+\b`)

func prefixOfAPI(address string) string { return apiPrefix().FindString(address) }
