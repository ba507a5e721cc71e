package sync

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/secret"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// keptBytes bounds the texts that one question keeps, so that it need not read them again.
const keptBytes = 64 << 20

// Texts reads the files of the workspace for one question: all that are text, with a parser or without.
// It never reads one that is ignored or excluded, whose name suggests secrets, or that lies behind a link.
type Texts struct {
	view     *View
	scanner  *scan.Scanner
	excluded func(path string) string
	// edited holds the files whose filters may be out of date.
	edited      []db.File
	realFolders map[string]bool
	kept        map[string]*Text
	keptSize    int
}

// Text is a file as it is on disk now, decoded as for a parser.
type Text struct {
	Content string
	// Indexed says that the graph has this very version, and Changed that it has another or is yet to get one.
	// Neither holds for a file that is skipped, or that failed.
	Indexed, Changed bool
	// Quotable says that its lines may be shown, once credentials are masked.
	Quotable bool
}

// The errors of Texts.Read that need no report.
var (
	// ErrNotSearched is for a file that is gone, binary, or not to be read.
	ErrNotSearched = errors.New("it is not searched")
	// ErrNoTree is for any file of a merged database.
	ErrNoTree = errors.New("a merged database has no files to read")
)

// Texts returns the reader of this view.
func (v *View) Texts() *Texts {
	if v.texts == nil {
		s := v.setup.scanner
		v.texts = &Texts{
			view: v, scanner: s, excluded: s.Exclusions().Why, edited: v.editedFiles(),
			realFolders: map[string]bool{"": true}, kept: map[string]*Text{},
		}
	}
	return v.texts
}

// editedFiles looks at the paths that are known to wait for a run. A scan of everything is left to the reply's lag.
func (v *View) editedFiles() (files []db.File) {
	paths := slices.Concat(slices.Collect(maps.Keys(v.pending)), v.touched)
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	if len(paths) == 0 {
		return nil
	}
	scopes := scopesOf(v.setup.scanner, paths)
	if len(scopes) > maxScopes {
		scopes = []string{""}
	}
	p, _ := planOf(v.setup.scanner, v.ctx, v.Reader, scopes, false, false) // the run that meets the same error reports it
	for _, c := range p.candidates {
		c.stored.Path = c.Path
		files = append(files, c.stored)
	}
	return files
}

// HasTree reports whether there are files to read at all.
func (t *Texts) HasTree() bool { return !t.view.engine.db.Merged() }

// MayHold returns the files that may have a name, in the order of their paths. No other file has it.
// A file that is not indexed yet has only its path. The empty name gives every file with any text.
func (t *Texts) MayHold(name word.Name) []db.File {
	query := name.Query()
	var ids []int64
	for _, f := range t.view.Filters() {
		if f.Filter == nil || f.Filter.Admits(query) {
			ids = append(ids, f.ID)
		}
	}
	files := append(t.view.FilesByID(ids), t.edited...)
	slices.SortStableFunc(files, func(a, b db.File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(files, func(a, b db.File) bool { return a.Path == b.Path })
}

// Read returns the text of a file, and queues it if it has changed. An error says why it cannot be searched.
func (t *Texts) Read(file db.File) (*Text, error) {
	if kept := t.kept[file.Path]; kept != nil {
		return kept, nil
	}
	read, err := t.read(file)
	if err == nil && t.keptSize+len(read.Content) <= keptBytes {
		t.kept[file.Path] = read
		t.keptSize += len(read.Content)
	}
	return read, err
}

func (t *Texts) read(file db.File) (*Text, error) {
	engine := t.view.engine
	if !t.HasTree() {
		return nil, ErrNoTree
	}
	// The last run has applied the rules to a parsed file. Applying them again would cost half as much as reading it.
	isVetted := file.Status.InGraph() && !engine.ReadOnly() && !t.view.Behind()
	if !isVetted && t.IsLeftOut(file.Path) {
		return nil, ErrNotSearched
	}
	data, hash, err := t.load(file.Path, isVetted)
	var decoded text.Decoded
	if err == nil {
		decoded, err = text.Decode(data)
	}
	differs := file.Hash != "" && hash != file.Hash
	switch {
	case engine.ReadOnly() && differs:
		return nil, errors.New("the file on disk is not the one that was indexed")
	case disk.IsAbsent(err) || errors.Is(err, text.ErrBinary) || errors.Is(err, ErrNotSearched):
		return nil, ErrNotSearched
	case err != nil:
		return nil, errors.New(scan.Cause(err))
	}
	if differs && t.view.setup.config.Sync.ReadThroughValidation {
		t.view.notice(file.Path)
	}
	hasParser := t.scanner.Parsers.Handles(file.Path)
	return &Text{
		Content:  decoded.Text,
		Indexed:  hash == file.Hash && (file.Status == kb.Indexed || file.Status == kb.Partial),
		Changed:  hasParser && (differs || !file.IsPresent()),
		Quotable: secret.MayQuote(file.Path, decoded.Text, hasParser),
	}, nil
}

// IsLeftOut reports whether the rules keep a file from being read, as they are on disk now.
func (t *Texts) IsLeftOut(path string) bool {
	return t.excluded(path) != "" || t.scanner.LooksSecret(path)
}

// load follows no link. It looks at each folder once, where Root.Find would do so for every file.
func (t *Texts) load(path string, wasRegular bool) (data []byte, hash string, err error) {
	if !filepath.IsLocal(filepath.FromSlash(path)) {
		return nil, "", ErrNotSearched
	}
	if t.scanner.Rules.IsDatabase(path) {
		c, err := t.scanner.Read(path)
		return c.Data, c.Hash, err
	}
	read := func(open scan.Opener, spelled string, info os.FileInfo) error {
		if !info.Mode().IsRegular() && !info.IsDir() {
			return ErrNotSearched
		}
		c, err := t.scanner.ReadSearched(open, spelled)
		data, hash = c.Data, c.Hash
		return err
	}
	if text.IsASCII(path) && t.isRealFolder(scan.Parent(path)) {
		if wasRegular {
			if c, err := t.scanner.ReadSearched(os.OpenFile, t.onDisk(path)); err == nil {
				return c.Data, c.Hash, nil
			}
		}
		info, err := os.Lstat(t.onDisk(path))
		if err == nil {
			err = read(os.OpenFile, t.onDisk(path), info)
		}
		return data, hash, err
	}
	err = scan.WithEntry(t.scanner.Root, path, func(root disk.Root, spelled string, info os.FileInfo) error {
		return read(root.OpenFile, spelled, info)
	})
	return data, hash, err
}

func (t *Texts) onDisk(path string) string {
	return t.scanner.Root + string(filepath.Separator) + filepath.FromSlash(path)
}

func (t *Texts) isRealFolder(path string) bool {
	isReal, known := t.realFolders[path]
	if !known && t.isRealFolder(scan.Parent(path)) {
		info, err := os.Lstat(t.onDisk(path))
		isReal = err == nil && info.IsDir() && !disk.IsLink(info.Mode())
		t.realFolders[path] = isReal
	}
	return isReal
}
