package notefiles

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

// The kinds of anchor.
const (
	OnQuote   = "quote"
	OnSection = "section"
	OnEntity  = "entity"
)

// The results of looking for an anchor's text.
const (
	OK             = "ok"
	Ambiguous      = "ambiguous"
	NotFound       = "not_found"
	NeedsAttention = "needs_attention"
)

// Anchor describes the text that a note is about, in enough detail to find it again after edits. It is recorded anew
// whenever the note is written.
type Anchor struct {
	Kind      string `json:"kind"`
	Path      string `json:"path,omitempty"`
	EntityKey string `json:"entityKey,omitempty"`
	// EntityName and TextHash find an entity whose key has changed.
	EntityName string `json:"entityName,omitempty"`
	TextHash   string `json:"textHash,omitempty"`
	// SectionID is the heading's explicit {#id}, or else a generated ID. Aliases holds the section's earlier IDs.
	SectionID    string   `json:"sectionId,omitempty"`
	Aliases      []string `json:"aliases,omitempty"`
	SectionTitle string   `json:"sectionTitle,omitempty"`
	ParentTitle  string   `json:"parentTitle,omitempty"`
	// Quote is the quoted text, or the beginning of a section's text, with each run of white space as one space. Prefix
	// and Suffix are the context: the text right before and after a quote.
	Quote  string `json:"quote,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	Suffix string `json:"suffix,omitempty"`
	// Reach is the number of bytes by which Prefix and Suffix are longer than usual. It is set where the quote's whole
	// paragraph occurs more than once, so that the context extends beyond the paragraph.
	Reach int `json:"reach,omitempty"`
	// Paragraph is the paragraph that contains the quote.
	Paragraph string `json:"paragraph,omitempty"`
	Line      int    `json:"line,omitempty"`
	EndLine   int    `json:"endLine,omitempty"`
	// FileHash is the hash of the file's decoded text. ContentHash is the hash of its raw bytes, and is set only if
	// that differs.
	FileHash    string `json:"fileHash,omitempty"`
	ContentHash string `json:"contentHash,omitempty"`
	Twins       Twins  `json:"twins"`
	MatchState  string `json:"matchState"`
}

// Twins counts the look-alikes that an anchor's text had when the anchor was made. Without these counts, a look-alike
// that remains after the text is deleted would be taken for it.
type Twins struct {
	// InFile and Elsewhere count the other occurrences of the text, in the same file and in other files. InContext and
	// ElsewhereInContext count those of them that also have the same context.
	InFile             int `json:"inFile,omitempty"`
	Elsewhere          int `json:"elsewhere,omitempty"`
	InContext          int `json:"inContext,omitempty"`
	ElsewhereInContext int `json:"elsewhereInContext,omitempty"`
	// Similar counts the paragraphs or sections of the same file that are nearly the same.
	Similar int `json:"similar,omitempty"`
	// OneSide counts the occurrences that have the same context on exactly one side.
	OneSide int `json:"oneSide,omitempty"`
	// Before and After count the sections with the same title that precede and follow this one.
	Before int `json:"before,omitempty"`
	After  int `json:"after,omitempty"`
	// Renamed counts the entities or numbered sections that have the same text under another name.
	Renamed int `json:"renamed,omitempty"`
	// Files counts the identical copies of the whole file.
	Files int `json:"files,omitempty"`
}

// Place is a range of lines in a file.
type Place struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	EndLine int    `json:"endLine,omitempty"`
	// at is the offset in document.flat for a quote, and the index of the heading for a section.
	at int
}

// Match is where an anchor is now.
// Only one that is OK has a place; the others may have candidates, for a person to judge.
type Match struct {
	State string `json:"matchState"`
	Place
	Candidates []Place `json:"candidates,omitempty"`
}

// Doubt returns the Match for a search without a certain result. Its state depends on whether there are no candidates,
// one, or several.
func Doubt(candidates ...Place) Match {
	const most = 5
	return Match{
		State:      []string{NotFound, NeedsAttention, Ambiguous}[min(len(candidates), 2)],
		Candidates: candidates[:min(len(candidates), most)],
	}
}

// Texts gives access to the files of a workspace, and caches them. So it must not be kept across changes to the files.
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

// document is a cached file. flat is its text with each run of white space as one space, so that rewrapping and
// indentation do not affect a match.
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
		d = &document{
			path:        file,
			text:        decoded.Text,
			hash:        workfile.Hash([]byte(decoded.Text)),
			contentHash: workfile.Hash(data),
		}
		var flat strings.Builder
		for line := range strings.Lines(d.text) {
			d.starts = append(d.starts, flat.Len())
			if strings.TrimSpace(line) != "" {
				flat.WriteString(text.Flatten(line) + " ")
			}
		}
		d.flat = flat.String()
	}
	t.read[file] = d
	return d
}

// others returns every document except the given file.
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

// Lines returns the text of the lines of a place.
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
	return Place{
		File:    d.path,
		Line:    sort.SearchInts(d.starts, start+1),
		EndLine: sort.SearchInts(d.starts, end),
		at:      start,
	}
}

// Stamp records the hashes of an anchor's file, by which the file can be recognised after a rename.
func (t *Texts) Stamp(a *Anchor) {
	if d := t.document(a.Path); d != nil {
		a.FileHash = d.hash
		if d.contentHash != d.hash {
			a.ContentHash = d.contentHash
		}
		a.Twins.Files = len(t.Copies(a))
	}
}

// Copies returns the other files that now have the content which the anchor's file had when it was stamped.
func (t *Texts) Copies(a *Anchor) []string {
	if t.WithContent == nil {
		return nil
	}
	return slices.DeleteFunc(
		slices.Clone(t.WithContent(cmp.Or(a.ContentHash, a.FileHash))),
		func(file string) bool { return file == a.Path },
	)
}

// Home returns the current path of an anchor's file, following a rename. It returns "" if the file is gone.
func (t *Texts) Home(a *Anchor) string {
	if t.document(a.Path) != nil {
		return a.Path
	} else if copies := t.Copies(a); len(copies) == 1 && a.Twins.Files == 0 {
		return copies[0]
	}
	return t.Successor(a.Path)
}

// IsUnchanged reports whether an anchor's file is as it was when the anchor was made.
func (t *Texts) IsUnchanged(a *Anchor) bool {
	d := t.document(a.Path)
	return d != nil && d.hash == a.FileHash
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
	now.Aliases = a.Aliases
	if now.SectionTitle == a.SectionTitle && strings.HasPrefix(now.SectionID, "h:") {
		now.SectionID = a.SectionID
	} else if now.SectionID != a.SectionID && !slices.Contains(now.Aliases, a.SectionID) {
		now.Aliases = append(slices.Clone(now.Aliases), a.SectionID)
	}
	return now
}
