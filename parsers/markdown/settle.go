package markdown

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/ruleindex"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
)

const noSuchID = "no spec, rule, decision or invariant has this ID"

// specOf returns the ID of the spec that a key is or belongs to, or nothing.
func specOf(key string) string {
	if prefix, rest, _ := strings.Cut(key, ":"); prefix == "spec" || prefix == "rule" {
		id, _, _ := strings.Cut(rest, "/")
		return id
	}
	return ""
}

// keysOf returns all that has an ID, which may be led by its spec's as in SPEC/ID.
func (l *linker) keysOf(id string) []string {
	for _, prefix := range []string{"spec:", "rule:", "doc:", "decision:", "invariant:"} {
		id = strings.TrimPrefix(id, prefix)
	}
	spec, own, qualified := strings.Cut(id, "/")
	if qualified {
		id = own
	}
	name, _ := indexForm(id)
	keys := wordlist.LookUp(l.host, idIndex+name)
	if qualified {
		keys = slices.DeleteFunc(keys, func(key string) bool { return specOf(key) != spec })
	}
	if slices.Contains(keys, "rule:"+name+"/"+name) { // a file that is one requirement
		keys = slices.DeleteFunc(keys, func(key string) bool { return key == "spec:"+name })
	}
	return keys
}

// byID returns the key of the one entity that an ID means here, or the reason why there is none.
func (l *linker) byID(src, id string) (key, reason string) {
	keys := l.meantBy(src, id)
	switch len(keys) {
	case 0:
		return "", noSuchID
	case 1:
		return keys[0], ""
	}
	some := strings.Join(keys[:min(len(keys), 5)], ", ")
	return "", fmt.Sprintf("it is the ID of %d things (%s); lead it with its spec's, as in SPEC/ID", len(keys), some)
}

// meantBy narrows down what has an ID, by the surest sign first. A sign that fits none of them is passed over.
func (l *linker) meantBy(src, id string) []string {
	keys := l.keysOf(id)
	for _, fits := range []func(key string) bool{
		func(key string) bool { return l.isOwn(src, key) },
		l.isInFolderOf,
		func(key string) bool { return specOf(key) != "" && specOf(key) == l.nearestScope(keys) },
		func(key string) bool { return l.isNamedFor(strings.TrimPrefix(key, "rule:")) },
		func(key string) bool { return l.isNamedFor("spec:" + specOf(key)) },
	} {
		if len(keys) < 2 {
			break
		}
		if fitting := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !fits(key) }); len(fitting) > 0 {
			keys = fitting
		}
	}
	return keys
}

// isOwn reports whether a rule is of the source's own spec, or of one that the file names in a tag.
// A package's decision applies only inside that package.
func (l *linker) isOwn(src, key string) bool {
	if folder, _, own := strings.Cut(strings.TrimPrefix(key, "decision:"), "/"); own && specOf(key) == "" {
		return strings.Contains("/"+l.path, "/"+folder+"/")
	}
	namesIt := func(ref reference) bool { return ref.kind == refTag && ref.name == specOf(key) }
	return specOf(key) != "" && (specOf(key) == specOf(src) || slices.ContainsFunc(l.refs, namesIt))
}

func (l *linker) isInFolderOf(key string) bool {
	return specOf(key) != "" && strings.Contains("/"+path.Dir(l.path)+"/", "/"+specOf(key)+"/")
}

// nearestScope returns, of the specs of some rules, the one that the file names nearest to the reference.
func (l *linker) nearestScope(keys []string) (spec string) {
	nearest := 0
	for _, ref := range l.scopes() {
		distance := max(ref.line-l.at.line, l.at.line-ref.line)
		if (spec == "" || distance < nearest) &&
			slices.ContainsFunc(keys, func(key string) bool { return specOf(key) == ref.name }) {
			spec, nearest = ref.name, distance
		}
	}
	return spec
}

func (l *linker) scopes() []reference {
	if l.named == nil {
		l.named = slices.DeleteFunc(slices.Clone(l.refs), func(ref reference) bool { return ref.kind != refScope })
	}
	return l.named
}

func (l *linker) namingsOfFile() []ruleindex.Naming {
	return ruleindex.NamingsOf(
		l.host,
		l.path,
		func() bool { return len(l.host.Providers(fileIndex+path.Base(l.path))) <= 1 },
	)
}

// isNamedFor reports whether a task names this file, for a rule or for a spec.
func (l *linker) isNamedFor(target string) bool {
	return slices.ContainsFunc(l.namingsOfFile(), func(n ruleindex.Naming) bool { return n.Target == target })
}

// namings links the file to what the tasks and items that name it are about.
func (l *linker) namings(ref reference) {
	for _, n := range l.namingsOfFile() {
		dst := n.Target
		if !strings.Contains(dst, ":") {
			dst = "rule:" + dst
		}
		if !l.host.HasEntity(dst) {
			continue
		}
		ref.name = dst[strings.LastIndexAny(dst, ":/")+1:]
		via := kb.ViaTask
		if n.Strength == kb.Contract {
			via = kb.ViaDeclares
		}
		l.cover(ref, dst, n.Strength, via)
	}
}

// candidates links an ID that cannot be settled to each rule that it may mean.
func (l *linker) candidates(ref reference, id string) {
	for _, key := range l.meantBy(ref.src, id) {
		if specOf(key) != "" && key != ref.src {
			l.edge(ref, key, kb.RelatesTo, kb.Reference, kb.ViaCandidate)
		}
	}
}
