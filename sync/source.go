package sync

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/sync/internal/link"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// Source is the text of an indexed file as it is on disk now.
type Source struct {
	Lines []string

	hash string
	// drafts holds its entities, if it has changed since it was indexed.
	drafts []db.Draft
}

// ReadSource reads a file that is in the index.
// One that has changed is parsed again, in memory only, so that its entities are found where they are now.
// A database that is served without its tree takes only the version that it indexed.
func (v *View) ReadSource(path string) (*Source, error) {
	file, _ := v.File(path)
	if !file.IsPresent() || file.Status == kb.Skipped {
		return nil, errors.New("its file is not indexed")
	}
	s := v.setup.scanner
	c, err := s.Read(path)
	if err != nil {
		return nil, fmt.Errorf("its file cannot be read: %s", scan.Cause(err))
	}
	if why, _ := v.engine.WhyLeftOut(v.ctx, path); why != "" {
		return nil, errors.New("its file is no longer indexed: " + why)
	}
	decoded, err := text.Decode(c.Data)
	if err != nil {
		return nil, fmt.Errorf("its file cannot be read: %w", err)
	}
	source := &Source{Lines: strings.Split(strings.TrimSuffix(decoded.Text, "\n"), "\n"), hash: c.Hash}
	if c.Hash != file.Hash {
		if v.engine.ReadOnly() {
			return nil, errors.New("the file on disk is not the one that was indexed")
		}
		o := outcome{file: db.File{Path: path}}
		if _, err := extractInto(s, &o, c.Data); err != nil {
			return nil, fmt.Errorf("its file has changed, and no longer parses: %w", err)
		}
		source.drafts = o.drafts
	}
	return source, nil
}

// Spans returns where an entity is declared in this text, which is nowhere if it no longer is.
func (s *Source) Spans(key string, stored []db.Source) (spans []db.Span) {
	if i := slices.IndexFunc(s.drafts, func(d db.Draft) bool { return d.Key == key }); i >= 0 {
		return s.drafts[i].Sources
	}
	for _, source := range stored {
		if source.Hash == s.hash {
			spans = append(spans, source.Span)
		}
	}
	return spans
}

// FilesReading returns the ids of the files whose linking depends on the content of a settings file.
func (v *View) FilesReading(path string) []int64 {
	return link.FilesThatAsked(v.Reader, link.Ask(link.AskRead, path, ""))
}

// FilesSeeking returns the ids of the files whose linking looked for a file at a path, as an import of it does.
func (v *View) FilesSeeking(path string) []int64 {
	return link.FilesThatAsked(v.Reader, link.Ask(link.AskExists, path, ""))
}
