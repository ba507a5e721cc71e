package review

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

// What an anchor can be on.
const (
	OnQuote   = "quote"
	OnSection = "section"
	OnEntity  = "entity"
)

// The states of an anchor.
const (
	OK             = "ok"
	Ambiguous      = "ambiguous"
	NotFound       = "not_found"
	NeedsAttention = "needs_attention"
)

// Anchor is all that is needed to find a note's text again, as it was when the note was last written.
type Anchor struct {
	Kind      string `json:"kind"`
	Path      string `json:"path,omitempty"`
	EntityKey string `json:"entityKey,omitempty"`
	// EntityName and TextHash find an entity whose key has changed.
	EntityName string `json:"entityName,omitempty"`
	TextHash   string `json:"textHash,omitempty"`
	// SectionID is a heading's own {#id} or else made up, and Aliases holds those that the section had before.
	SectionID    string   `json:"sectionId,omitempty"`
	Aliases      []string `json:"aliases,omitempty"`
	SectionTitle string   `json:"sectionTitle,omitempty"`
	ParentTitle  string   `json:"parentTitle,omitempty"`
	// Quote has single spaces for all white space. Of a section it is the beginning of the text.
	Quote  string `json:"quote,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	Suffix string `json:"suffix,omitempty"`
	// Reach is how many more bytes than usual those two have, so as to get past a paragraph that is repeated.
	Reach int `json:"reach,omitempty"`
	// Paragraph is the one around the quote.
	Paragraph string `json:"paragraph,omitempty"`
	Line      int    `json:"line,omitempty"`
	EndLine   int    `json:"endLine,omitempty"`
	// FileHash is of the file's text, and ContentHash of its bytes where that is another.
	FileHash    string `json:"fileHash,omitempty"`
	ContentHash string `json:"contentHash,omitempty"`
	Twins       Twins  `json:"twins"`
	MatchState  string `json:"matchState"`
}

// Twins counts the other places that could be taken for an anchor's. When its text is gone, one of them is all that is left to find.
type Twins struct {
	// InFile and Elsewhere have the same text, and the next two the same surroundings as well.
	InFile             int `json:"inFile,omitempty"`
	Elsewhere          int `json:"elsewhere,omitempty"`
	InContext          int `json:"inContext,omitempty"`
	ElsewhereInContext int `json:"elsewhereInContext,omitempty"`
	// Similar are in the same file, and nearly the same.
	Similar int `json:"similar,omitempty"`
	// OneSide have the same text and the same on one side of it.
	OneSide int `json:"oneSide,omitempty"`
	// Before and After are the sections with the same title.
	Before int `json:"before,omitempty"`
	After  int `json:"after,omitempty"`
	// Renamed are entities with the same text under another name.
	Renamed int `json:"renamed,omitempty"`
	// Files are copies of the whole file.
	Files int `json:"files,omitempty"`
}

// Place is some lines of a file.
type Place struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	EndLine int    `json:"endLine,omitempty"`
	// at is the offset in the file's flat text, or the index of its heading.
	at int
}

// Match is where an anchor is now. Only one that is OK has a place; the others may have candidates, for a person to judge.
type Match struct {
	State string `json:"matchState"`
	Place
	Candidates []Place `json:"candidates,omitempty"`
}

// Doubt returns the Match for some places of which none is sure.
func Doubt(candidates ...Place) Match {
	const most = 5
	return Match{State: []string{NotFound, NeedsAttention, Ambiguous}[min(len(candidates), 2)], Candidates: candidates[:min(len(candidates), most)]}
}

// Texts is one state of a workspace's files.
type Texts struct {
	// Read returns a file's content, or nil.
	Read func(file string) []byte
	// Documents lists the files to which text may have moved, and Successor the one that a missing file was renamed to.
	Documents func() []string
	Successor func(file string) string
	// WithContent, if set, returns the files whose bytes have a SHA-256.
	WithContent func(hash string) []string

	read  map[string]*document
	names []string
}

// document is a file, with its text flattened so that wrapping and indentation do not count.
type document struct {
	path, text, hash, contentHash, flat string
	// starts holds where each line begins in flat.
	starts   []int
	sections []section
	parsed   bool
}

// document returns nil for a file that is missing, or is no text.
func (t *Texts) document(file string) *document {
	d, known := t.read[file]
	if known {
		return d
	} else if t.read == nil {
		t.read = map[string]*document{}
	}
	data := t.Read(file)
	if decoded, err := text.Decode(data); data != nil && err == nil {
		d = &document{path: file, text: decoded.Text, hash: workfile.Hash([]byte(decoded.Text)), contentHash: workfile.Hash(data)}
		var flat strings.Builder
		for line := range strings.Lines(d.text) {
			if d.starts = append(d.starts, flat.Len()); strings.TrimSpace(line) != "" {
				flat.WriteString(text.Flatten(line) + " ")
			}
		}
		d.flat = flat.String()
	}
	t.read[file] = d
	return d
}

// others returns the documents but one.
func (t *Texts) others(file string) (all []*document) {
	if t.names == nil {
		t.names = t.Documents()
	}
	for _, name := range t.names {
		if d := t.document(name); d != nil && name != file {
			all = append(all, d)
		}
	}
	return all
}

// Lines returns those of a place.
func (t *Texts) Lines(p Place) []string {
	d := t.document(p.File)
	if d == nil {
		return nil
	}
	lines := strings.Split(strings.TrimSuffix(d.text, "\n"), "\n")
	first := min(max(p.Line, 1)-1, len(lines))
	return lines[first:max(first, min(p.EndLine, len(lines)))]
}

// place returns the lines of a range of the flat text.
func (d *document) place(start, end int) Place {
	return Place{d.path, sort.SearchInts(d.starts, start+1), sort.SearchInts(d.starts, end), start}
}

// Stamp records in an anchor the present content of its file, by which that is known if it is renamed.
func (t *Texts) Stamp(a *Anchor) {
	if d := t.document(a.Path); d != nil {
		if a.FileHash = d.hash; d.contentHash != d.hash {
			a.ContentHash = d.contentHash
		}
		a.Twins.Files = len(t.Copies(a))
	}
}

// Copies returns the other files that are as an anchor's was.
func (t *Texts) Copies(a *Anchor) []string {
	if t.WithContent == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.WithContent(cmp.Or(a.ContentHash, a.FileHash))), func(file string) bool { return file == a.Path })
}

// Home returns the present name of an anchor's file, or nothing.
func (t *Texts) Home(a *Anchor) string {
	if t.document(a.Path) != nil {
		return a.Path
	} else if copies := t.Copies(a); len(copies) == 1 && a.Twins.Files == 0 {
		return copies[0]
	}
	return t.Successor(a.Path)
}

// Alike reports whether one file may be an edit of another.
func (t *Texts) Alike(one, other string) bool {
	a, b := t.document(one), t.document(other)
	return a != nil && b != nil && text.PairsOf(a.flat).Likeness(text.PairsOf(b.flat)) >= alike
}

// Find looks for the text of an anchor on a quote or a section.
func (t *Texts) Find(a *Anchor) Match {
	own := t.document(t.Home(a))
	if own == nil {
		own = &document{path: a.Path}
	}
	if a.Kind == OnSection {
		return t.findSection(a, own)
	}
	return t.findQuote(a, own)
}

// Refresh returns an anchor as it would be made now on the text that it matches.
func (t *Texts) Refresh(a Anchor, m Match) Anchor {
	if m.State != OK {
		a.MatchState = m.State
		return a
	}
	d := t.document(m.File)
	if a.Kind == OnQuote {
		return t.quoteAt(d, text.Flatten(a.Quote), m.at)
	}
	now := t.sectionAt(d, m.at)
	if now.Aliases = a.Aliases; now.SectionTitle == a.SectionTitle && strings.HasPrefix(now.SectionID, "h:") {
		now.SectionID = a.SectionID
	} else if now.SectionID != a.SectionID && !slices.Contains(now.Aliases, a.SectionID) {
		now.Aliases = append(slices.Clone(now.Aliases), a.SectionID)
	}
	return now
}
