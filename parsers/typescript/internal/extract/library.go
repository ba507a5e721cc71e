package extract

import (
	_ "embed"
	"sync"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

//go:embed library.txt
var librarySource string

var library struct {
	once    sync.Once
	symbols map[string]*term.Term
}

// Library returns the Symbols of the built-in types that carry a workspace's
// own types from one place to another, such as arrays and promises.
func Library() map[string]*term.Term {
	library.once.Do(func() { library.symbols = readSketch(librarySource) })
	return library.symbols
}

var sketches struct {
	sync.Mutex
	bySource map[*frameworks.JSSketch]map[string]*term.Term
}

// Sketch is Library for the exports of an outside package. It returns nil for most packages.
func Sketch(packageName string) map[string]*term.Term {
	source := frameworks.JSSketchOf(packageName)
	if source == nil {
		return nil
	}
	sketches.Lock()
	defer sketches.Unlock()
	if sketches.bySource == nil {
		sketches.bySource = map[*frameworks.JSSketch]map[string]*term.Term{}
	}
	if sketches.bySource[source] == nil {
		sketches.bySource[source] = readSketch(source.Declarations)
	}
	return sketches.bySource[source]
}

func readSketch(source string) map[string]*term.Term {
	tree, err := syntax.Parse(source, syntax.Dialect{Types: true})
	if err != nil || tree.Recovered != nil {
		panic("a built-in sketch does not parse")
	}
	w := newWalker(parsers.NewFile("library.d.ts", source), tree)
	w.typed = true
	w.library = true
	w.unit = w.unitFor("")
	// The declarations are walked as locals, so they refer to each other directly and do not become entities.
	w.hoist(tree.Statements, nil)
	w.statements(tree.Statements, nil)
	symbols := map[string]*term.Term{}
	for name, b := range w.names {
		if b != nil {
			if b.symbol == nil {
				w.define(b, w.term(ir.Variable, b.term))
			}
			b.symbol.Name = name
			symbols[name] = b.symbol
		}
	}
	return symbols
}
