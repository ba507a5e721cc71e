package markdown

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/ruleindex"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
	"github.com/bunner-kb/bunner-kb/parsers/packagejson"
)

// resolver links the references of both parsers.
type resolver struct{}

type linker struct {
	host parsers.Host
	path string
	refs []reference
	// at is the one that is being linked.
	at reference
	// named holds those of the references that name a feature, once they are needed.
	named []reference

	edges  []parsers.Edge
	faults []parsers.Unresolved
}

func (resolver) Link(file string, data []byte, host parsers.Host, out *parsers.Links) error {
	refs, err := decodeReferences(data)
	if err != nil {
		return fmt.Errorf("read the references of %s: %w", file, err)
	}
	if page.IsMarkdown(file) {
		out.Container = packagejson.Container(host, file)
	}
	l := &linker{host: host, path: file, refs: refs}
	for _, l.at = range refs {
		l.link(l.at)
	}
	if openSpecPlaceOf(file).isArchived ||
		(page.IsMarkdown(file) && ruleindex.IsFixture(file)) { // nobody mends history, or the input of a test
		l.faults = nil
	}
	// Drop a mention or a match of names where the same two entities also have a stronger link.
	firm := map[[2]string]bool{}
	for _, e := range l.edges {
		isFirm := e.Strength == kb.Contract || e.Strength == kb.Implementation || e.Via == kb.ViaTask
		firm[[2]string{e.Src, e.Dst}] = firm[[2]string{e.Src, e.Dst}] || isFirm
		if e.Via == kb.ViaTag {
			firm[[2]string{e.Src, path.Base(e.Dst)}] = true
		}
	}
	out.Edges = append(out.Edges, slices.DeleteFunc(l.edges, func(e parsers.Edge) bool {
		if e.Via == kb.ViaCandidate {
			return firm[[2]string{e.Src, path.Base(e.Dst)}]
		}
		return (e.Via == kb.ViaMention || e.Via == kb.ViaName) && firm[[2]string{e.Src, e.Dst}]
	})...)
	out.Unresolved = append(out.Unresolved, l.faults...)
	return nil
}

func (l *linker) edge(ref reference, dst string, kind kb.RelationType, strength kb.Strength, via kb.Via) *parsers.Edge {
	l.edges = append(
		l.edges,
		parsers.Edge{Src: ref.src, Dst: dst, Type: kind, Strength: strength, Via: via, Name: ref.name, Line: ref.line},
	)
	return &l.edges[len(l.edges)-1]
}

func (l *linker) mention(ref reference, dst string) {
	if dst != ref.src { // a rule's own id in its text is its declaration
		l.edge(ref, dst, kb.RelatesTo, kb.Reference, kb.ViaMention)
	}
}

func (l *linker) fault(ref reference, fault kb.Fault, reason string) {
	l.faults = append(
		l.faults,
		parsers.Unresolved{
			Src:    ref.src,
			Name:   strings.TrimPrefix(ref.name, linkPrefix),
			Line:   ref.line,
			Reason: reason,
			Fault:  fault,
		},
	)
}

func (l *linker) link(ref reference) {
	switch ref.kind {
	case refLink:
		if dst, reason := l.destination(ref.name); reason != "" {
			l.fault(ref, kb.BrokenLink, reason)
		} else if dst != "" {
			l.edge(ref, dst, kb.RelatesTo, kb.Reference, kb.ViaLink)
		}
	case refCode:
		if dst := l.codeSpan(ref.name); dst != "" {
			l.mention(ref, dst)
		}
	case refMention:
		// The section that declares an ID contains it, which is not a mention.
		if name, _ := indexForm(ref.name); strings.HasPrefix(ref.src, "doc:") && l.host.Entry(l.path, idIndex+name) != nil {
			return
		}
		if dst, _ := l.byID(ref.src, ref.name); dst != "" {
			l.mention(ref, dst)
		} else {
			l.candidates(ref, ref.name)
		}
	case refTask:
		if dst, _ := l.byID(ref.src, ref.name); dst != "" {
			l.edge(ref, dst, kb.RelatesTo, kb.Reference, kb.ViaTask)
		}
	case refNamed:
		l.namings(ref)
	case refRefines:
		l.edge(ref, ref.name, kb.DerivesFrom, kb.Contract, kb.ViaCovers)
	case refLive:
		l.awaitChanges(ref)
	case refProposes:
		l.edge(ref, ref.name, kb.DependsOn, kb.Contract, kb.ViaDeclares)
	case refCross, refDepends, refSupersedes, refCovers:
		l.declared(ref)
	case refDeclares:
		l.edge(ref, ref.name, kb.RelatesTo, kb.Contract, kb.ViaDeclares)
	case refTriggers:
		l.edge(ref, ref.name, kb.Triggers, kb.Contract, kb.ViaDiagnostic)
	case refProblem:
		l.fault(reference{src: ref.src, name: "table row", line: ref.line}, kb.UnreadableSpec, ref.name)
	case refTag, refLooseTag, refTitle, refNumber:
		l.tag(ref)
	case refEmits, refConstant, refHandles:
		l.diagnostic(ref)
	case refResembles:
		for _, dst := range wordlist.LookUp(l.host, resemblesIndex+ref.name) {
			l.edge(ref, dst, kb.Implements, kb.Convention, kb.ViaName)
		}
	}
}

// target returns what a spec's field or a tag names: by an ID, by a path, or by a link.
func (l *linker) target(src, name string) (key, reason string) {
	if file, id, ok := strings.Cut(name, "#"); ok && page.IsMarkdown(file) {
		if spec, _ := l.target(src, file); specOf(spec) != "" {
			if rule, _ := l.byID(src, specOf(spec)+"/"+id); rule != "" {
				return rule, ""
			}
		}
		return l.namedFile(strings.TrimPrefix(name, "path:"))
	}
	if written, ok := strings.CutPrefix(name, "path:"); ok || strings.HasPrefix(name, linkPrefix) ||
		page.IsMarkdown(name) {
		return l.namedFile(written)
	}
	return l.byID(src, name)
}

func (l *linker) declared(ref reference) {
	dst, reason := l.target(ref.src, ref.name)
	switch {
	case reason != "":
		l.fault(ref, kb.BrokenLink, reason)
	case dst == "":
	case ref.kind == refCross:
		l.mention(ref, dst)
	case ref.kind == refDepends:
		l.pin(l.edge(ref, dst, kb.DependsOn, kb.Contract, kb.ViaDeclares), ref.name, "")
	case ref.kind == refCovers:
		l.pin(l.edge(ref, dst, kb.DerivesFrom, kb.Contract, kb.ViaCovers), ref.name, "")
	default:
		l.edge(ref, dst, kb.RelatesTo, kb.Contract, kb.ViaSupersedes)
	}
}

// cover links code or a test to what it implements or tests.
func (l *linker) cover(ref reference, dst string, strength kb.Strength, via kb.Via) *parsers.Edge {
	switch {
	case ref.skipped:
		return l.edge(ref, dst, kb.RelatesTo, kb.Reference, kb.ViaMention)
	case ref.test:
		return l.edge(ref, dst, kb.Tests, strength, via)
	case specOf(dst) != "":
		return l.edge(ref, dst, kb.Implements, strength, via)
	case strings.HasPrefix(dst, "diag:"):
		return l.edge(ref, dst, kb.Triggers, strength, via)
	}
	return l.edge(ref, dst, kb.RelatesTo, strength, via)
}

func (l *linker) tag(ref reference) {
	id, pin, _ := strings.Cut(ref.name, "@")
	dst, reason := l.target(ref.src, id)
	switch {
	case dst != "" && ref.kind == refTitle:
		l.pin(l.cover(ref, dst, kb.Contract, kb.ViaTitle), id, "")
	case dst != "":
		l.pin(l.cover(ref, dst, kb.Contract, kb.ViaTag), id, pin)
	case reason == "":
	case l.proposed(ref, id):
	case ref.kind == refTag:
		l.candidates(ref, id)
		l.fault(ref, kb.UnknownTag, reason)
	case reason != noSuchID:
		l.candidates(ref, id)
	// A test's title may hold "UTF-8" or a ticket's number, so an unknown ID is a fault only if its series is known.
	case ref.kind == refTitle && len(l.host.Providers(prefixIndex+prefixOf(id))) > 0:
		l.fault(ref, kb.UnknownTag, reason)
	}
}

// proposed links a tag to a requirement that only an open change has so far, and reports whether there is one.
func (l *linker) proposed(ref reference, id string) bool {
	deltas := l.deltasOf(strings.TrimPrefix(id, "rule:"))
	if len(deltas) == 0 || len(l.keysOf(id)) > 0 {
		return false
	}
	for _, d := range deltas {
		l.cover(ref, d.section, kb.Contract, kb.ViaTag)
	}
	return true
}

// pin marks an edge as pinned or outdated, by comparing the hash or revision in the reference
// with the rule's current one.
func (l *linker) pin(e *parsers.Edge, id, hash string) {
	name, revision := indexForm(id[strings.LastIndexAny(id, "/:")+1:])
	if hash == "" && revision == "" || e.Strength != kb.Contract {
		return
	}
	for _, file := range l.host.Providers(idIndex + name) {
		if now := wordlist.Read(l.host, file, pinEntry+e.Dst); len(now) >= 2 {
			e.Outdated = hash != "" && hash != now[0] || revision != "" && revision != now[1]
			e.Pinned = hash != "" && !e.Outdated
			return
		}
	}
}

func (l *linker) diagnostic(ref reference) {
	files := l.host.Providers(codeIndex + ref.name)
	if len(files) == 0 {
		return
	}
	if ref.kind == refHandles {
		l.mention(ref, "diag:"+ref.name)
		return
	}
	via := kb.ViaDiagnostic
	if ref.kind == refConstant {
		via = kb.ViaConstant
	}
	l.cover(ref, "diag:"+ref.name, kb.Implementation, via)
	for _, file := range files {
		spec := append(wordlist.Read(l.host, file, mainEntry), "")[0]
		for _, id := range wordlist.Read(l.host, file, codeIndex+ref.name) {
			if rule, _ := l.byID(spec, id); rule != "" {
				l.cover(ref, rule, kb.Implementation, via)
			}
		}
	}
}
