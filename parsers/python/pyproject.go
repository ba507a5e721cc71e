package python

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/wire"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/modules"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/project"
)

const projectParserName = "python-project"

const isListed = "pyproject.toml lists it as a script or a plug-in"

type projectParser struct{}

// NewProjects returns the parser of pyproject.toml, which is also the resolver of its own references.
func NewProjects() parsers.Parser { return projectParser{} }

func (projectParser) Name() string               { return projectParserName }
func (projectParser) Language() string           { return projectParserName }
func (projectParser) Priority() int              { return 100 }
func (projectParser) CanHandle(file string) bool { return path.Base(file) == project.FileName }

type projectMeta struct {
	Kind     string `json:"kind"`
	Language string `json:"language"`
	Version  string `json:"version,omitempty"`
	Dir      string `json:"dir"`
}

// Extract finds no entity in a manifest without a name. Such a file still says where packages lie.
func (projectParser) Extract(file *parsers.File, out *parsers.Output) error {
	m, err := project.Parse(path.Dir(file.Path), file.Text)
	if err != nil {
		return err
	}
	out.Kind = kb.SourceConfig
	if m.Name == "" {
		m.Publish("", out)
		return nil
	}
	e := &parsers.Entity{
		Key: kb.PackageKey(m.Name), Type: kb.Package, Name: m.Name, Summary: cmp.Or(m.Description, "Package "+m.Name),
		Kind: "package", Meta: projectMeta{Kind: "package", Language: "python", Version: m.Version, Dir: path.Dir(file.Path)},
		Spans: []parsers.Span{{End: len(file.Text)}}, Anchor: locate(file, m.Name, "").Start,
	}
	if m.Description != "" {
		e.Facts = append(
			e.Facts,
			parsers.Fact{
				Type: kb.Summary,
				Key:  "summary:description",
				Text: m.Description,
				Span: locate(file, m.Description, ""),
			},
		)
	}
	var refs wire.Writer
	refs.String(e.Key)
	refer := func(isScript bool, name string, at parsers.Span) {
		refs.Bool(isScript)
		refs.String(name)
		refs.Int(file.Line(at.Start))
	}
	places := map[string]int{}
	for _, d := range m.Dependencies {
		at := locate(file, d.Listing, d.Name)
		name := project.Normal(d.Name)
		listing := d.Listing + " (" + d.Group + ")"
		refer(false, d.Name, at)
		if i, listed := places[name]; listed {
			e.Facts[i].Text += ", " + listing
			continue
		}
		places[name] = len(e.Facts)
		e.Facts = append(e.Facts, parsers.Fact{Type: kb.Dependency, Key: "version:" + name, Text: listing, Span: at})
	}
	for _, s := range m.Scripts {
		at := locate(file, s.Target, s.Name)
		refer(true, s.Target, at)
		e.Facts = append(
			e.Facts,
			parsers.Fact{Type: kb.Signature, Key: "bin:" + s.Name, Text: "bin " + s.Name + ": " + s.Target, Span: at},
		)
	}
	for _, target := range m.Plugins {
		refer(true, target, locate(file, target, ""))
	}
	out.Entities = append(out.Entities, e)
	m.Publish(e.Key, out)
	out.SetReferences(projectParserName, refs.Data)
	return nil
}

// locate returns the first place where a string is a whole value, or else where a key begins a line.
// It searches the text because the TOML decoder keeps no positions.
func locate(file *parsers.File, value, key string) parsers.Span {
	for _, written := range []string{`"` + value + `"`, `'` + value + `'`, "\n" + key + " ", "\n" + key + "=", "\n\"" + key + `"`} {
		if at := strings.Index(file.Text, written); at >= 0 && (key != "" || written[0] != '\n') {
			return parsers.Span{Start: at + 1, End: at + len(written)}
		}
	}
	return parsers.Span{}
}

func (projectParser) Link(file string, data []byte, host parsers.Host, out *parsers.Links) error {
	r := wire.Reader{Data: data}
	src := r.Text()
	for len(r.Data) > 0 {
		isScript := r.Bool()
		edge := parsers.Edge{
			Src:      src,
			Type:     kb.DependsOn,
			Strength: kb.Contract,
			Via:      kb.ViaManifest,
			Name:     r.Text(),
			Line:     r.Int(),
		}
		problem := ""
		if isScript {
			name, function, _ := strings.Cut(edge.Name, ":")
			m := modules.Resolve(host, path.Dir(file), strings.TrimSpace(name))
			edge.Dst = kb.ModuleKey(m.Path)
			if m.Path == "" || !host.HasEntity(edge.Dst) {
				problem = cmp.Or(m.Reason, "the workspace has no such module")
			} else if function == "" {
				out.EnterWhole(edge.Dst, isListed)
			} else {
				out.Enter(kb.SymbolKey(m.Path, "")+strings.TrimSpace(function), isListed)
			}
		} else if dirs := project.Named(host, edge.Name); dirs != nil {
			edge.Dst = project.Key(host, dirs[0])
		} else {
			edge.Dst = kb.PackageKey(project.Normal(edge.Name))
			edge.External = true
		}
		if problem != "" {
			out.Unresolved = append(
				out.Unresolved,
				parsers.Unresolved{Src: src, Name: edge.Name, Line: edge.Line, Reason: problem},
			)
		} else {
			out.Edges = append(out.Edges, edge)
		}
	}
	if r.Err != nil {
		return fmt.Errorf("link %s: %w", file, r.Err)
	}
	return nil
}
