package parsers

import (
	"fmt"
	"maps"
	"slices"
)

// Registry holds the parsers and resolvers of an index.
type Registry struct {
	Conventions
	parsers   []Parser
	resolvers map[string]Resolver
}

// NewRegistry registers parsers, and as resolvers those that are one.
func NewRegistry(conventions Conventions, parsers ...Parser) *Registry {
	r := &Registry{Conventions: conventions, parsers: slices.Clone(parsers), resolvers: map[string]Resolver{}}
	r.resolvers[wiringLanguage] = wiringResolver{}
	slices.SortStableFunc(r.parsers, func(a, b Parser) int { return b.Priority() - a.Priority() })
	for _, p := range parsers {
		if resolver, ok := p.(Resolver); ok {
			r.resolvers[resolver.Language()] = resolver
		}
	}
	return r
}

// Only returns a registry of the parsers that are enabled, with their settings. It keeps
// every resolver, since a parser may store references for another's.
func (r *Registry) Only(enabled func(name string) bool, settings Settings) *Registry {
	kept := slices.DeleteFunc(slices.Clone(r.parsers), func(p Parser) bool { return !enabled(p.Name()) })
	for i, p := range kept {
		if configurable, ok := p.(Configurable); ok {
			kept[i] = configurable.With(settings)
		}
	}
	return &Registry{Conventions: r.Conventions, parsers: kept, resolvers: r.resolvers}
}

// With returns a registry that has some more parsers.
func (r *Registry) With(more []Parser) *Registry {
	joined := NewRegistry(r.Conventions, slices.Concat(r.parsers, more)...)
	maps.Copy(joined.resolvers, r.resolvers)
	return joined
}

// Names lists the parsers in the order in which they run.
func (r *Registry) Names() []string {
	names := make([]string, len(r.parsers))
	for i, p := range r.parsers {
		names[i] = p.Name()
	}
	return names
}

// Handles reports whether any parser reads the file at path.
func (r *Registry) Handles(path string) bool {
	return slices.ContainsFunc(r.parsers, func(p Parser) bool { return p.CanHandle(path) })
}

// Extract runs every parser that can handle the file. A parser's panic becomes an error, so it costs that file only.
func (r *Registry) Extract(path, text string) (file *File, out *Output, err error) {
	defer recoverAs(&err, "parser")
	file, out = NewFile(path, text), &Output{}
	for _, p := range r.parsers {
		if p.CanHandle(path) {
			file.parsers = append(file.parsers, p.Name())
		}
	}
	for _, p := range r.parsers {
		if file.HandledBy(p.Name()) {
			if err := p.Extract(file, out); err != nil {
				return nil, nil, err
			}
		}
	}
	for _, p := range r.parsers {
		if annotator, ok := p.(Annotator); ok {
			annotator.Annotate(file, out)
		}
	}
	addImpliedTraits(file, out.Entities)
	return file, out, storeWiring(out)
}

// Link runs the resolver of a language. Its panic becomes an error.
func (r *Registry) Link(language, path string, references []byte, host Host, out *Links) (err error) {
	defer recoverAs(&err, "resolver")
	resolver, ok := r.resolvers[language]
	if !ok {
		return fmt.Errorf("no resolver for the language %q", language)
	}
	return resolver.Link(path, references, host, out)
}

func recoverAs(err *error, stage string) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("internal error in the %s: %v", stage, r)
	}
}
