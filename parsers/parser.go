// Package parsers defines how a language joins the index. A Parser turns one
// file into entities and references by name; a Resolver turns those references
// into relations. Neither ever touches the disk or the database.
package parsers

import (
	"slices"
	"sort"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// A Parser extracts what one file says. It is called from many goroutines at once.
type Parser interface {
	// Name is the parser's key under "parsers" in the configuration.
	Name() string
	// Priority orders the parsers of one file: the highest runs first.
	Priority() int
	// CanHandle decides by path alone, so that files which nobody parses are never read.
	CanHandle(path string) bool
	// Extract adds to out, which holds what earlier parsers found in the same file.
	// It is a pure function of the file. An error fails the file, which keeps its
	// last good facts; a *SkipError leaves it out instead.
	Extract(file *File, out *Output) error
}

// An Annotator is a Parser that also adds to the output of other parsers, for every file that any parser reads.
type Annotator interface {
	// Annotate runs after every Extract of the file, and is a pure function too.
	Annotate(file *File, out *Output)
}

// Conventions tells how build tools and frameworks treat a file, mostly by its path.
type Conventions interface {
	// IsSettings reports whether a file steers a build or a test runner without being imported.
	IsSettings(path string) bool
	// ImportedAs returns the last segment of a specifier that imports the file.
	ImportedAs(path string) string
	// MayImport reports whether a specifier that did not resolve may stand for a file. An empty one is computed.
	MayImport(importer, specifier, file string) bool
	// RunnerArguments returns what a test runner takes to run some tests, of which it passes over those of other runners.
	RunnerArguments(runner kb.Runner, tests []kb.TestPath) []string
	// MayRunTests reports whether a file may say how tests are run, and TestCommand returns that command or nothing.
	MayRunTests(path string) bool
	TestCommand(path, text string) string
	// StartsProgram reports whether an entry point with a reason is where a program or a server begins.
	StartsProgram(reason string) bool
	// IsPublished reports whether an entry point with a reason is the API of a package.
	IsPublished(reason string) bool
	// ChecksCalls reports whether a wrong number of arguments is an error in a file.
	ChecksCalls(path string) bool
	// ArgumentsOf counts those of a call, from the code after the callee's name, in which strings and comments are blank.
	// ok is false where they cannot be counted.
	ArgumentsOf(path, code string) (arguments kb.Arguments, ok bool)
	// Role tells whether a file is a test, an example, generated or legacy code.
	Role(path, text string) kb.Hints
	// ScopeOfRoutes returns the file or folder from which the routes of a test or an example can be asked for.
	// It is empty for the routes of the product.
	ScopeOfRoutes(path string) string
}

// Settings is the part of the configuration that parsers see.
type Settings struct {
	// SpecInclude, unless empty, lists the only files that are specs. SpecExclude lists files that are none.
	SpecInclude, SpecExclude []string
	// IDPattern is a valid regular expression for the ID of a requirement, or empty for the usual form.
	IDPattern string
	// Databases are the SQLite files whose text is their schema.
	Databases []string
}

// A Configurable is a Parser that depends on the settings.
type Configurable interface {
	With(Settings) Parser
}

// SkipError says that a file is better left out, such as a minified bundle.
type SkipError struct{ Reason string }

func (e *SkipError) Error() string { return e.Reason }

// RetryError says that a file failed for a reason other than its content, so the next scan tries it again.
type RetryError struct{ Err error }

func (e *RetryError) Error() string { return e.Err.Error() }

// File is the input of a Parser.
type File struct {
	// Path is relative to the root, slash-separated and in NFC.
	Path string
	// Text is valid UTF-8 with no byte order mark, and every line ends in "\n" alone.
	Text string

	parsers    []string
	lineStarts []int
	shared     map[string]any
}

// NewFile returns a file that the named parsers will read.
func NewFile(path, text string, parsers ...string) *File {
	return &File{Path: path, Text: text, parsers: parsers}
}

// HandledBy reports whether the named parser is among those that read this file.
func (f *File) HandledBy(parser string) bool { return slices.Contains(f.parsers, parser) }

// Line returns the line, counted from 1, that holds a byte offset.
func (f *File) Line(offset int) int {
	if f.lineStarts == nil {
		f.lineStarts = make([]int, 1, strings.Count(f.Text, "\n")+1)
		for at := 0; ; {
			i := strings.IndexByte(f.Text[at:], '\n')
			if i < 0 {
				break
			}
			at += i + 1
			f.lineStarts = append(f.lineStarts, at)
		}
	}
	return sort.SearchInts(f.lineStarts, offset+1)
}

// Shared computes a value once for all the parsers of this file, such as its syntax tree.
func (f *File) Shared(key string, compute func() any) any {
	value, ok := f.shared[key]
	if !ok {
		if f.shared == nil {
			f.shared = map[string]any{}
		}
		value = compute()
		f.shared[key] = value
	}
	return value
}

// Output collects what the parsers of one file found.
type Output struct {
	// Kind is the kind of every source in the file; code when empty.
	Kind kb.SourceKind
	// Entities have distinct keys, and a parent comes before its children.
	Entities []*Entity
	// Partial names the first syntax error, as "line 3: …", when the parser had to recover.
	Partial string
	// Comments and Strings are where code has those, in source order. Spec tags and diagnostic codes are looked for there.
	Comments, Strings []Span
	// Prose, if not nil, stands in for Strings in telling text from code. It may add specifiers and markup,
	// and leave out the code within a template. Its spans are in any order.
	Prose []Span
	// Program says that the text outside comments and strings is code, in which an unquoted word is a name.
	// It is false for a shell script or a document, where such a word may be a value.
	Program bool
	// Explained has the offsets of the words in code that the file alone proves to be no use of any entity:
	// keywords, locals, and the names in declarations. They may repeat, and are in any order.
	// A word that neither this nor Links.Explained has is listed as a possible use of whatever has that name.
	Explained []int

	Wiring

	// Interface holds named entries, which are all that the resolvers of other files can see of this one (Host.Entry).
	// A changed entry relinks the files that read it. So an entry holds no positions, and an edit
	// inside a function body should change it only if that changes what names in other files resolve to.
	Interface map[string][]byte
	// Provides lists names by which Host.Providers finds this file from anywhere, such as a package's name.
	Provides []string
	// Places are the spans that a Deriver may refer to.
	Places []Placed
	// References holds, by language, what that language's Resolver needs to link this file.
	References map[string][]byte
}

// IsCode returns a function that reports whether a span is in a program, and not wholly inside comments and strings.
func (o *Output) IsCode(file *File) func(Span) bool {
	isText := make([]bool, len(file.Text)+1)
	for _, spans := range [][]Span{o.Comments, o.Strings} {
		covered := 0 // the strings inside a template lie within its span
		for _, s := range spans {
			for covered = max(covered, s.Start); covered < s.End; covered++ {
				isText[covered] = true
			}
		}
	}
	return func(span Span) bool { return o.Program && slices.Contains(isText[span.Start:span.End], false) }
}

// SetEntry adds an entry to the file's interface.
func (o *Output) SetEntry(name string, value []byte) {
	if o.Interface == nil {
		o.Interface = map[string][]byte{}
	}
	o.Interface[name] = value
}

// SetReferences stores the data that the Resolver of a language will get for this file.
func (o *Output) SetReferences(language string, data []byte) {
	if o.References == nil {
		o.References = map[string][]byte{}
	}
	o.References[language] = data
}

// Span is a range of bytes in File.Text, End excluded.
type Span struct{ Start, End int }

// Entity is something that a file declares. Its content hash and its search words
// are derived from its spans, facts and meta; a parser need not supply them.
type Entity struct {
	Key  string
	Type kb.EntityType
	// Name is what a person calls it: "get" for the member Container.get, the title of a test.
	Name string
	// Parent is the key of the entity of the same file that contains it, if any.
	Parent string
	// Summary is one line.
	Summary string
	// Kind, Traits and Details are what later stages know of it. Kind is the same word as "kind" in Meta.
	// A parser need not set the traits that follow from the kind: Registry.Extract adds them.
	Kind    kb.Kind
	Traits  kb.Traits
	Details kb.Details
	// Meta is shown to people and agents as a JSON object, and nothing decides by it. It holds no positions.
	Meta any
	// Content, if set, is hashed in place of the text of the spans, so that a change of layout is no change.
	Content string
	// Cites says that it may be linked to a rule, so that it matters whether its code has changed or only its layout.
	Cites bool
	// Spans has one element for each declaration, and at least one.
	Spans []Span
	// Anchor is the offset whose line stands for the entity, usually its name's. Zero means the first span's start.
	Anchor int
	Facts  []Fact
}

// Fact is one statement about an entity.
type Fact struct {
	Type kb.FactType
	// Key is unique within the entity and does not depend on positions: "signature:get", "export:Container".
	Key  string
	Text string
	// JSON is an optional structured payload. It holds no positions.
	JSON any
	Span Span
}
