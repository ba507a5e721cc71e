package sync

import (
	"errors"
	"os"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/secret"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/sync/internal/extract"
	"github.com/bunner-kb/bunner-kb/sync/internal/link"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// outcome is what examining a candidate gave.
type outcome struct {
	// was is the stored row and file the one to store.
	was, file db.File
	// same says that the content is as stored, so only the stat may be new.
	same      bool
	drafts    []db.Draft
	entries   map[string][]byte
	encoded   link.Fresh
	link      db.LinkData
	extracted bool
	// filter is nil if the words of the file are unknown, and marks if no parser read it.
	filter word.Filter
	marks  *word.Marks
	// searched says that the filter may be new, even if the file's row is the same.
	searched bool
}

// examine reads and hashes a candidate and, if its content is new and extract is set, extracts it.
// It touches no shared state, so candidates are examined in parallel.
func examine(s *scan.Scanner, c candidate, rederive, extract bool) outcome {
	o := outcome{was: c.stored, file: db.File{ID: c.stored.ID, Path: c.Path, CheckedNs: time.Now().UnixNano()}}
	settle := func(status kb.FileStatus, reason string) outcome {
		o.file.Status, o.file.Reason = status, reason
		o.same = !rederive && o.file.Hash == o.was.Hash && status == o.was.Status && reason == o.was.Reason
		return o
	}
	if c.Skip != "" {
		o.file.Cause = c.Cause
		o.filter = word.Filter{}
		if c.Searched && extract {
			searchInto(s, &o, c)
		}
		return settle(kb.Skipped, c.Skip)
	}
	if c.Unreadable != "" {
		return settle(kb.Failed, "cannot be read: "+c.Unreadable)
	}
	content, err := c.read(s)
	var skip *parsers.SkipError
	switch {
	case disk.IsAbsent(err):
		o.file.Hash = o.was.Hash
		return settle(kb.Deleted, "")
	case errors.As(err, &skip):
		if reason := s.Rules.TooLarge(content.Stat.Size); reason != "" {
			return settle(kb.Skipped, reason)
		}
		return settle(kb.Skipped, skip.Reason)
	case err != nil:
		return settle(kb.Failed, "cannot be read: "+scan.Cause(err))
	}
	o.file.Hash = content.Hash
	o.file.Stat = content.Stat
	o.file.CheckedNs = content.ReadNs
	if !rederive && o.was.IsPresent() && content.Hash == o.was.Hash {
		return settle(o.was.Status, o.was.Reason)
	}
	if !extract {
		return settle(kb.Indexed, "")
	}
	partial, err := extractInto(s, &o, content.Data)
	switch {
	case errors.As(err, &skip):
		return settle(kb.Skipped, skip.Reason)
	case errors.Is(err, text.ErrBinary):
		return settle(kb.Skipped, err.Error())
	case err != nil:
		if errors.As(err, new(*parsers.RetryError)) {
			o.file.Hash = "" // as for a file that could not be read
		}
		return settle(kb.Failed, err.Error())
	case partial != "":
		return settle(kb.Partial, partial)
	}
	return settle(kb.Indexed, "")
}

func (c candidate) read(s *scan.Scanner) (scan.Content, error) {
	if c.supposed != nil {
		return scan.ContentOf(*c.supposed), nil
	}
	if s.Rules.IsDatabase(c.Path) {
		return s.Read(c.Path)
	}
	return scan.ReadFile(os.OpenFile, c.OnDisk, s.Rules.Scan.MaxFileSizeBytes)
}

// searchInto finds the words of a file that no parser reads.
func searchInto(s *scan.Scanner, o *outcome, c candidate) {
	o.searched = true
	content, err := s.ReadSearched(os.OpenFile, c.OnDisk)
	var decoded text.Decoded
	if err == nil {
		decoded, err = text.Decode(content.Data)
	}
	o.file.Stat = content.Stat
	o.file.CheckedNs = content.ReadNs
	switch {
	case err == nil:
		o.filter = word.NewFilter(decoded.Text, secret.MaskText(decoded.Text))
	case !errors.Is(err, text.ErrBinary):
		o.filter = nil // each question tries again, and reports the cause
	}
}

func extractInto(s *scan.Scanner, o *outcome, data []byte) (partial string, err error) {
	o.searched = true
	decoded, err := text.Decode(data)
	if err != nil {
		o.filter = word.Filter{}
		return "", err
	}
	file, out, err := extract.Parse(s.Parsers, o.file.Path, decoded.Text)
	if err != nil {
		o.filter = word.NewFilter(decoded.Text, secret.MaskText(decoded.Text))
		return "", err
	}
	o.filter = word.NewFilter(decoded.Text, file.Text)
	if o.drafts, err = extract.Drafts(file, decoded, out, s.Parsers.Role(file.Path, file.Text)); err != nil {
		return "", err
	}
	extract.StorePlaces(file, decoded, out)
	o.entries, o.extracted = out.Interface, true
	o.marks = extract.Marks(out)
	o.encoded = link.Fresh{
		Interface:  extract.EncodeEntries(out.Interface),
		References: extract.EncodeEntries(out.References),
	}
	o.link = db.LinkData{
		Interface:  extract.Pack(o.encoded.Interface),
		References: extract.Pack(o.encoded.References),
		Provides:   out.Provides,
	}
	return out.Partial, nil
}
