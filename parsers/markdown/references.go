package markdown

import (
	"github.com/bunner-kb/bunner-kb/internal/wire"
	"github.com/bunner-kb/bunner-kb/parsers/internal/ruleindex"
)

// refKind says how a reference was written, and so what it may lead to.
type refKind int

const (
	refLink       refKind = iota // the destination of a Markdown link
	refCode                      // a code span
	refMention                   // an ID in passing
	refCross                     // "path:…" or "doc:…" in a spec's text, or a table row about a rule of another file
	refDepends                   // what a spec or an item says that it depends on
	refSupersedes                // what a spec or an item says that it supersedes
	refCovers                    // what a spec or an item says that it covers
	refDeclares                  // the key of a spec's own rule
	refTriggers                  // the key of a rule's diagnostic
	refProblem                   // not a reference: the name says what could not be read
	refTag                       // a tag in a comment
	refLooseTag                  // a tag that may be JSDoc's @implements, so a miss is not reported
	refTitle                     // an ID in the title of a test
	refEmits                     // what may be a diagnostic code, in a string
	refConstant                  // what may be a diagnostic code, as the whole value of an entity
	refHandles                   // what may be a diagnostic code, where it is only compared or mentioned
	refResembles                 // the words of a name or a path, run together
	refScope                     // the name of a feature, which says whose IDs the lines nearby cite
	refNumber                    // a requirement by its number alone, in a comment or a test's title
	refTask                      // a rule that a task is for
	refNamed                     // not written: the file asks which tasks and items name it
	refRefines                   // the key of the requirement of a criterion
	refLive                      // not written: a requirement asks which open changes are about it
	refProposes                  // the key of the change that a section is part of
)

// A reference is stored by Extract, for Link.
type reference struct {
	kind      refKind
	src, name string
	line      int
	// test says that the source tests what it names, rather than implementing it.
	test bool
	// skipped says that it is a test that does not run, and so covers nothing.
	skipped bool
}

func encodeReferences(refs []reference) []byte {
	var w wire.Writer
	previous := ""
	for _, ref := range refs {
		w.StringAfter(previous, ref.src)
		w.Int(int(ref.kind))
		w.String(ref.name)
		w.Int(ref.line)
		w.Bool(ref.test)
		w.Bool(ref.skipped)
		previous = ref.src
	}
	return w.Data
}

func decodeReferences(data []byte) (refs []reference, err error) {
	r, src := wire.Reader{Data: data}, ""
	for len(r.Data) > 0 {
		src = r.TextAfter(src)
		refs = append(
			refs,
			reference{src: src, kind: refKind(r.Int()), name: r.Text(), line: r.Int(), test: r.Bool(), skipped: r.Bool()},
		)
	}
	return refs, r.Err
}

// The prefixes of the names that files provide.
// The comment of each says which words the file's entry of that name lists.
const (
	idIndex        = ruleindex.ID
	deltaIndex     = "delta "     // by SPEC/ID: for each open change about it, the operation, its section and the change
	prefixIndex    = "id prefix " // no entry: some ID has this prefix
	codeIndex      = "code "      // the IDs of the rules with this diagnostic code
	resemblesIndex = "resembles " // the keys of the specs with this name
	symbolIndex    = "symbol "    // no entry: the file exports this name
	fileIndex      = "file "      // no entry: the file has this base name
)

// Entries that are asked of a known file.
const (
	anchorEntry      = "anchor "       // the key of the section that an anchor leads to
	looseAnchorEntry = "loose anchor " // the same, by its letters and digits alone
	openEntry        = "open"          // it is there if the file may have headings that cannot be seen
	pinEntry         = ruleindex.Pin
	mainEntry        = ruleindex.Main
)
