// Package packagejson turns each named package.json into a package, linked to its
// dependencies and to the sources of its entry points. It never reads a lock file
// or what is installed, so it knows direct dependencies only.
package packagejson

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/jsontree"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
)

const (
	parserName = "package-json"
	// keyEntry is the interface entry that holds the key of a manifest's package.
	keyEntry = "package"
)

// entryFields are the fields that name files through which a package is used.
var entryFields = []string{"main", "module", "source", "types", "typings", "bin", "exports"}

type parser struct{}

// New returns the parser, which is also the resolver of its own references.
func New() parsers.Parser { return parser{} }

func (parser) Name() string               { return parserName }
func (parser) Language() string           { return parserName }
func (parser) Priority() int              { return 100 }
func (parser) CanHandle(file string) bool { return path.Base(file) == manifest.FileName }

type meta struct {
	Kind       string   `json:"kind"`
	Version    string   `json:"version,omitempty"`
	Dir        string   `json:"dir"`
	Private    bool     `json:"private,omitempty"`
	ModuleType string   `json:"moduleType,omitempty"`
	Workspaces []string `json:"workspaces,omitempty"`
}

// Extract makes no entity for a manifest without a name, since a made-up key could collide with a real package's. Such
// a file still affects module resolution, because resolvers read it directly.
func (parser) Extract(file *parsers.File, out *parsers.Output) error {
	m, err := manifest.Parse(path.Dir(file.Path), file.Text)
	if err != nil {
		return err
	}
	out.Kind = kb.SourceConfig
	if m.Name == "" {
		return nil
	}
	entity := &parsers.Entity{
		Key:     keyOf(m),
		Type:    kb.Package,
		Name:    m.Name,
		Summary: cmp.Or(oneLine(m.JSON.Get("description").Text()), "Package "+oneLine(m.Name)),
		Kind:    "package",
		Meta: meta{
			Kind:       "package",
			Version:    m.JSON.Get("version").Text(),
			Dir:        m.Dir,
			Private:    m.JSON.Get("private").True(),
			ModuleType: m.JSON.Get("type").Text(),
			Workspaces: m.Workspaces(),
		},
		Spans:  []parsers.Span{span(m.JSON)},
		Anchor: m.JSON.Get("name").Start,
		Facts:  slices.Concat(descriptionFacts(m), entryFacts(m), dependencyFacts(m), scriptFacts(m)),
	}
	out.Entities = append(out.Entities, entity)
	out.Provides = append(out.Provides, manifest.Provided(m.Name))
	out.SetEntry(keyEntry, []byte(entity.Key))
	out.SetReferences(parserName, collect(file, m).encode())
	return nil
}

// keyOf adds its folder to the key of a fixture, which leaves the plain key to the package whose name it may have.
func keyOf(m *manifest.Manifest) string {
	if m.IsFixture() {
		return kb.PackageKey(m.Name + "@" + m.Dir)
	}
	return kb.PackageKey(m.Name)
}

func descriptionFacts(m *manifest.Manifest) []parsers.Fact {
	description := m.JSON.Get("description")
	if text := oneLine(description.Text()); text != "" {
		return []parsers.Fact{{Type: kb.Summary, Key: "summary:description", Text: text, Span: span(description)}}
	}
	return nil
}

// entryFacts gives one fact for each field, and for each command and exported subpath.
func entryFacts(m *manifest.Manifest) []parsers.Fact {
	var facts []parsers.Fact
	add := func(key, label string, value *jsontree.Value) {
		var targets []string
		for _, leaf := range value.Leaves() {
			targets = append(targets, leaf.Text())
		}
		targets = slices.Compact(targets)
		if len(targets) > 0 {
			text := label + ": " + strings.Join(targets, ", ")
			facts = append(facts, parsers.Fact{Type: kb.Signature, Key: key, Text: text, Span: span(value)})
		}
	}
	for _, field := range entryFields {
		value := m.JSON.Get(field)
		switch {
		case field == "exports" && value == m.MainExport():
			add("export:.", "exports .", value)
		case field == "exports":
			for _, subpath := range value.Members() {
				add("export:"+subpath.Key, "exports "+subpath.Key, subpath)
			}
		case field == "bin" && value.Kind() == jsontree.Object:
			for _, command := range value.Members() {
				add("bin:"+command.Key, "bin "+command.Key, command)
			}
		default:
			add("entry:"+field, field, value)
		}
	}
	return facts
}

// dependencyFacts gives one fact for each name, however many sections list it.
func dependencyFacts(m *manifest.Manifest) []parsers.Fact {
	var facts []parsers.Fact
	places := map[string]int{}
	for _, section := range manifest.Sections {
		for _, entry := range m.JSON.Get(section).Members() {
			listing := strings.TrimSpace(entry.Text() + " (" + section + ")")
			if i, listed := places[entry.Key]; listed {
				facts[i].Text += ", " + listing
				continue
			}
			places[entry.Key] = len(facts)
			facts = append(facts, parsers.Fact{
				Type: kb.Dependency, Key: "version:" + entry.Key, Text: entry.Key + " " + listing, Span: span(entry),
			})
		}
	}
	return facts
}

func scriptFacts(m *manifest.Manifest) []parsers.Fact {
	var facts []parsers.Fact
	for _, script := range m.JSON.Get("scripts").Members() {
		if command := oneLine(script.Text()); command != "" {
			facts = append(facts, parsers.Fact{
				Type: kb.Behavior, Key: "script:" + script.Key, Text: script.Key + ": " + command, Span: span(script),
			})
		}
	}
	return facts
}

func span(value *jsontree.Value) parsers.Span {
	return parsers.Span{Start: value.Start, End: value.End}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
