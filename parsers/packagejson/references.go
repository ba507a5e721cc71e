package packagejson

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/wire"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
)

// references is what Extract stores for Link.
type references struct {
	key          string
	dependencies []reference
	entries      []reference
}

// A reference is a dependency with its specifier, or the path of an entry point.
type reference struct {
	name, spec string
	line       int
}

func collect(file *parsers.File, m *manifest.Manifest) references {
	refs := references{key: keyOf(m)}
	installed := map[string]string{}
	for _, section := range manifest.Sections {
		for _, entry := range m.JSON.Get(section).Members() {
			// A name may be in several sections. The first decides what is installed; a peer dependency's range only
			// says what is acceptable.
			if _, listed := installed[entry.Key]; !listed {
				installed[entry.Key] = entry.Text()
			}
			if entry.Key != "" {
				refs.dependencies = append(
					refs.dependencies,
					reference{name: entry.Key, spec: installed[entry.Key], line: file.Line(entry.Start)},
				)
			}
		}
	}
	for _, field := range entryFields {
		for _, leaf := range m.JSON.Get(field).Leaves() {
			// An entry point with a "*" is no one file, so it gets no edge.
			if target := leaf.Text(); target != "" && !strings.Contains(target, "*") {
				refs.entries = append(refs.entries, reference{name: target, line: file.Line(leaf.End - 1)})
			}
		}
	}
	return refs
}

func (refs references) encode() []byte {
	var w wire.Writer
	w.String(refs.key)
	for _, list := range [][]reference{refs.dependencies, refs.entries} {
		w.Int(len(list))
		for _, ref := range list {
			w.String(ref.name)
			w.String(ref.spec)
			w.Int(ref.line)
		}
	}
	return w.Data
}

func decode(data []byte) (references, error) {
	r := wire.Reader{Data: data}
	list := func() []reference {
		list := make([]reference, r.Len())
		for i := range list {
			list[i] = reference{name: r.Text(), spec: r.Text(), line: r.Int()}
		}
		return list
	}
	refs := references{key: r.Text(), dependencies: list(), entries: list()}
	return refs, r.Err
}
