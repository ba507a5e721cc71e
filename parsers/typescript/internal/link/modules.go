package link

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/modules"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// The functions here that take a host run inside Host.Memo. They must not use the linker's caches:
// the host would not record those look-ups, and the file would not be relinked when their answers change.

// unit is a set of exports: a file's, or those of its block `declare module "x"`.
type unit struct{ path, prefix string }

// module is what a specifier leads to.
type module struct {
	name     string    // for messages
	path     string    // a source file of the workspace
	units    []unit    // where its exports are listed
	code     *module   // for a declaration file, the code that it describes, if that is in the workspace
	variants []*module // the files that stand in for it on other platforms
	pkg      string    // an external package
	listed   bool      // the package is a runtime's own, or a manifest lists it
	asset    bool      // a file that is not source code
	reason   string
	missing  bool // the workspace lacks the file
}

type specifier struct {
	importer, text string
	require        bool
}

type entryName struct{ path, name string }

func (l *linker) module(importer, text string, require bool) *module {
	key := specifier{importer: importer, text: text, require: require}
	m := l.modules[key]
	if m == nil {
		m = findModule(l.host, key)
		l.modules[key] = m
	}
	return m
}

func sourceModule(file string) *module {
	return &module{name: file, path: file, units: []unit{{path: file}}}
}

func findModule(host parsers.Host, s specifier) *module {
	found := modules.Result{Path: s.importer}
	if s.text != "" {
		found = modules.Resolve(host, s.importer, s.text, s.require)
	}
	m := &module{name: s.text, pkg: found.Package, reason: found.Reason, missing: found.Missing}
	if m.pkg != "" {
		name, _, _ := manifest.Split(s.text)
		m.listed = strings.Contains(m.pkg, ":") || manifest.Lookup(host, path.Dir(s.importer), name).Declared
	}
	if found.Code != "" && host.Entry(found.Code, ir.Whole) != nil {
		m.code = sourceModule(found.Code)
	}
	for _, file := range found.Variants {
		if file != found.Path && host.Entry(file, ir.Whole) != nil {
			m.variants = append(m.variants, sourceModule(file))
		}
	}
	if _, source := syntax.DialectOf(found.Path); source {
		if host.Entry(found.Path, ir.Whole) == nil {
			m.reason = found.Path + " is not indexed"
		} else {
			m.name = found.Path
			m.path = found.Path
			m.units = []unit{{path: found.Path}}
		}
		return m
	}
	m.asset = found.Path != ""
	if m.asset {
		m.name = found.Path
		return m
	}
	if !strings.HasPrefix(s.text, ".") {
		m.units = ambientUnits(host, s.text)
	}
	if m.units == nil && frameworks.IsPrismaOutput(s.text) {
		m.units = ambientUnits(host, frameworks.PrismaClient)
	}
	if extension := path.Ext(s.text); m.units == nil && m.pkg == "" && extension != "" {
		m.units = ambientUnits(host, "*"+extension)
	}
	return m
}

// codeExtensions pairs the endings of declaration files with those of the code that they describe.
var codeExtensions = [][2]string{{".d.ts", ".js"}, {".d.mts", ".mjs"}, {".d.cts", ".cjs"}}

// codeBeside returns the path that a declaration file's code would have beside it, or "" for any other file.
func codeBeside(file string) string {
	for _, pair := range codeExtensions {
		if stem, ok := strings.CutSuffix(file, pair[0]); ok {
			return stem + pair[1]
		}
	}
	return ""
}

func isDeclarationFile(file string) bool { return codeBeside(file) != "" }

func ambientUnits(host parsers.Host, specifier string) (units []unit) {
	for _, provider := range host.Providers(ir.AmbientName(specifier)) {
		units = append(units, unit{path: provider, prefix: ir.AmbientPrefix(specifier)})
	}
	return units
}

func (l *linker) entry(path, name string) *term.Term {
	t, ok := l.entries[entryName{path: path, name: name}]
	if !ok {
		t = readEntry(l.host, path, name)
		l.entries[entryName{path: path, name: name}] = t
	}
	return t
}

// readEntry returns nil for an entry that is missing or damaged.
func readEntry(host parsers.Host, path, name string) *term.Term {
	if host.Entry(path, name) == nil {
		return nil
	}
	return parsers.Memo(host, "typescript entry\x00"+path+"\x00"+name, func() *term.Term {
		return ir.Grammar.Entry(host.Entry(path, name), path)
	})
}

// part returns one half of a name's entry, or nil.
func part(entry *term.Term, which int) *term.Term {
	if entry == nil || len(entry.Kids) <= which || entry.Kids[which].Op == ir.Unknown {
		return nil
	}
	return entry.Kids[which]
}

// starred is the result of looking a name up through "export *".
type starred struct {
	unit unit
	// When no unit has it, the name may still come from a package or from a module that is missing.
	pkg, missing string
}

func starsOf(host parsers.Host, u unit) []*module {
	return parsers.Memo(host, "typescript stars\x00"+u.path+"\x00"+u.prefix, func() (all []*module) {
		if list := readEntry(host, u.path, u.prefix+ir.Whole); list != nil {
			for _, star := range list.Kids {
				all = append(all, findModule(host, specifier{importer: u.path, text: star.Text, require: star.Has(ir.Require)}))
			}
		}
		return all
	})
}

// barrel is all that a unit leads to through "export *", itself first.
type barrel struct {
	units []unit
	files parsers.FileSet
	// blocks are the indexes of the units that are no whole files.
	blocks []int
	// otherwise is the result for a name that no unit has.
	otherwise starred
}

// barrelOf goes depth first, in the order written.
func barrelOf(host parsers.Host, from unit) *barrel {
	return parsers.Memo(host, "typescript barrel\x00"+from.path+"\x00"+from.prefix, func() *barrel {
		b := &barrel{}
		visited := map[unit]bool{}
		var packages []string
		for stack := []unit{from}; len(stack) > 0; {
			u := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if visited[u] {
				continue
			}
			visited[u] = true
			if u.prefix != "" {
				b.blocks = append(b.blocks, len(b.units))
			}
			b.units, b.files.Paths = append(b.units, u), append(b.files.Paths, u.path)
			for _, m := range slices.Backward(starsOf(host, u)) {
				stack = append(stack, m.units...)
				if m.pkg != "" && !slices.Contains(packages, m.pkg) {
					packages = append(packages, m.pkg)
				} else if m.pkg == "" && m.units == nil {
					b.otherwise.missing = m.name
				}
			}
		}
		if len(packages) == 1 && b.otherwise.missing == "" {
			b.otherwise.pkg = packages[0]
		} else if len(packages) > 0 && b.otherwise.missing == "" {
			b.otherwise.missing = strings.Join(packages, " or ")
		}
		return b
	})
}

// findStarred takes the first star that has the name.
func findStarred(host parsers.Host, from unit, name string) starred {
	return parsers.Memo(host, "typescript starred\x00"+from.path+"\x00"+from.prefix+name, func() starred {
		b := barrelOf(host, from)
		candidates := slices.Concat(host.WithEntry(&b.files, name), b.blocks)
		slices.Sort(candidates)
		for _, i := range candidates {
			if u := b.units[i]; part(readEntry(host, u.path, u.prefix+name), ir.Exported) != nil {
				return starred{unit: u}
			}
		}
		return b.otherwise
	})
}
