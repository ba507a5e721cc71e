// Package ruleindex is what the parsers of specs share, whatever their formats: how a spec and a rule are declared,
// and the names under which a tag or another rule finds them. It reads no format itself.
package ruleindex

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
)

// The prefixes of the names that files provide, and of their entries.
const (
	// ID lists the keys of what has an ID.
	ID = "id "
	// Pin lists, by a rule's key, the hash of its text and its revision.
	Pin = "pin "
	// Main lists the key of the spec or decision that the file is.
	Main = "main"
	// Named lists, by the base name of a file, three words for each time that a spec names such a file: see NameFile.
	Named = "named "
)

// LongestDefinition is how many bytes of a rule's text are kept.
const LongestDefinition = 2000

var notInID = text.Pattern(`[^\pL\pN_.-]+`)

// AsID replaces what a tag could not hold.
func AsID(name string) string { return notInID().ReplaceAllString(name, "-") }

// PathID returns the ID of a spec whose name others may have too: its path with dots, without its extension.
func PathID(file string) string {
	return AsID(strings.ReplaceAll(strings.TrimSuffix(file, path.Ext(file)), "/", "."))
}

// Hash returns that of a rule's words.
func Hash(words string) string {
	sum := sha256.Sum256([]byte(words))
	return hex.EncodeToString(sum[:4])
}

type meta struct {
	Kind   kb.Kind `json:"kind"`
	Status string  `json:"status,omitempty"`
	Hash   string  `json:"hash,omitempty"`
	Route  string  `json:"route,omitempty"`
	Base   string  `json:"base,omitempty"`
}

// Spec declares one that takes the whole file, within the file's module.
func Spec(file *parsers.File, out *parsers.Output, kind kb.Kind, id, title string) *parsers.Entity {
	e := &parsers.Entity{
		Key: "spec:" + id, Type: kb.Spec, Name: id, Parent: kb.ModuleKey(file.Path), Summary: cmp.Or(text.Flatten(title), id),
		Kind: kind, Meta: meta{Kind: kind}, Spans: []parsers.Span{{End: len(file.Text)}},
	}
	out.Entities = append(out.Entities, e)
	wordlist.Add(out, Main, e.Key)
	wordlist.Provide(out, ID+id, e.Key)
	return e
}

// Rule is what a format says of one.
type Rule struct {
	Kind            kb.Kind
	ID, Title, Text string
	Span            parsers.Span
	// Details needs no hash.
	Details kb.Details
}

// Declare adds it to a spec.
func (r Rule) Declare(out *parsers.Output, spec *parsers.Entity) *parsers.Entity {
	words := strings.TrimSpace(text.Flatten(r.Title) + "\n" + text.Flatten(r.Text))
	d := r.Details
	d.Hash = Hash(words)
	e := &parsers.Entity{
		Key: "rule:" + spec.Name + "/" + r.ID, Type: kb.Rule, Name: r.ID, Parent: spec.Key,
		Summary: text.Flatten(cmp.Or(r.Title, words, r.ID)), Kind: r.Kind, Details: d,
		Meta:  meta{Kind: r.Kind, Status: d.Status, Hash: d.Hash, Route: d.Route, Base: d.Base},
		Spans: []parsers.Span{r.Span}, Content: d.Hash,
		Facts: []parsers.Fact{{Type: kb.RuleDefinition, Key: "definition", Text: text.Clip(words, LongestDefinition)}},
	}
	out.Entities = append(out.Entities, e)
	wordlist.Provide(out, ID+r.ID, e.Key)
	wordlist.Add(out, Pin+e.Key, d.Hash, "")
	return e
}

// NameFile says that the code in a file, given by the end of its path, has to do with a rule or a spec.
// That file makes the link, since a relation belongs to its source. target is a key, or SPEC/ID.
func NameFile(out *parsers.Output, file, target string, strength kb.Strength) {
	wordlist.Provide(out, Named+path.Base(file), file, target, string(strength))
}

// Naming is one such statement.
type Naming struct {
	Target   string
	Strength kb.Strength
}

// NamingsOf returns those about a file. A bare name counts only if no other file has it.
func NamingsOf(host parsers.Host, file string, isOnlyOne func() bool) (all []Naming) {
	name := Named + path.Base(file)
	for _, provider := range host.Providers(name) {
		for words := wordlist.Read(host, provider, name); len(words) >= 3; words = words[3:] {
			written := words[0]
			isEnd := strings.HasSuffix(file, "/"+written) && !host.Exists(written) &&
				(strings.Contains(written, "/") || isOnlyOne())
			if written == file || isEnd {
				all = append(all, Naming{Target: words[1], Strength: kb.Strength(words[2])})
			}
		}
	}
	return all
}

var fixtureFolder = text.Pattern(
	`(?:^|/)(?:__)?(?:fixtures?|testdata|test[-_]data)(?:__)?/|(?:^|/)(?:tests?|__tests__)/[^/]+/`,
)

// IsFixture reports whether a file lies where it is only the input of a test.
func IsFixture(file string) bool { return fixtureFolder().MatchString(file) }
