// Package extract turns the text of one file into rows. It shares no state, so files are extracted in parallel.
package extract

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
)

const (
	maxSummaryBytes = 200
	// maxWordBytes bounds each column of an entity's search words.
	maxWordBytes = 8 << 10
	// evidencePrefix begins the keys of the facts that linking makes.
	evidencePrefix = "dependency:"
)

// drafter turns what parsers found into rows, adding what no parser needs to know about:
// hashes, lines and search words.
type drafter struct {
	hash   hash.Hash
	buffer bytes.Buffer
	bag    text.Bag
}

var drafters = sync.Pool{New: func() any { return &drafter{hash: sha256.New()} }}

func Drafts(file *parsers.File, decoded text.Decoded, out *parsers.Output, role kb.Hints) ([]db.Draft, error) {
	d, _ := drafters.Get().(*drafter)
	defer drafters.Put(d)
	inner, err := checkEntities(file, out.Entities)
	if err != nil {
		return nil, fmt.Errorf("internal error in the parser: %w", err)
	}
	if out.Kind == kb.SourceTest {
		role |= kb.InTest
	}
	drafts := make([]db.Draft, len(out.Entities))
	for i, e := range out.Entities {
		declaredIn, fragment, scoped := kb.SplitKey(e.Key)
		draft := db.Draft{
			Key: e.Key, Type: e.Type, Name: e.Name, Parent: e.Parent, Summary: text.Clip(e.Summary, maxSummaryBytes),
			Line: file.Line(cmp.Or(e.Anchor, e.Spans[0].Start)), SourceKind: cmp.Or(out.Kind, kb.SourceCode), Shared: !scoped,
			Kind: e.Kind, Traits: e.Traits, Details: e.Details,
		}
		if scoped && declaredIn != file.Path {
			return nil, fmt.Errorf("internal error in the parser: the key %s names another file", e.Key)
		}
		if draft.Meta, err = d.encode(e.Meta); err != nil {
			return nil, err
		}
		for _, span := range e.Spans {
			first, last := linesOf(file, span)
			draft.Sources = append(
				draft.Sources,
				db.Span{Start: decoded.FileOffset(span.Start), End: decoded.FileOffset(span.End), FirstLine: first, LastLine: last},
			)
		}
		if draft.Facts, err = d.facts(file, e); err != nil {
			return nil, err
		}
		draft.Hash = d.contentHash(decoded.Text, e, &draft)
		if e.Type == kb.Module { // a method of Go lies in it, though not in its own parent
			draft.OwnHash = ownHash(file.Text, e.Spans, spansBeside(e, out.Entities), out.Comments)
		} else if inner[e.Key] != nil {
			draft.OwnHash = ownHash(file.Text, e.Spans, inner[e.Key], out.Comments)
		}
		if e.Cites {
			draft.CodeHash = codeHash(decoded.Text, e.Spans, out.Comments)
		}
		var nameWords int
		draft.Words, nameWords = d.words(file, e, fragment, inner[e.Key])
		draft.Hints = role | hintsOf(&draft, fragment, nameWords)
		drafts[i] = draft
	}
	return drafts, nil
}

// checkEntities rejects output that the database would refuse, so that a parser's mistake costs
// one file and not the run. It returns the spans of each entity's children, by the parent's key.
func checkEntities(file *parsers.File, entities []*parsers.Entity) (map[string][]parsers.Span, error) {
	inner := make(map[string][]parsers.Span, len(entities))
	for _, e := range entities {
		if _, repeated := inner[e.Key]; repeated || e.Key == "" {
			return nil, fmt.Errorf("the key %q is empty or given twice", e.Key)
		}
		if len(e.Spans) == 0 || !slices.Contains(kb.EntityTypes, e.Type) {
			return nil, fmt.Errorf("%s has no span or no known type", e.Key)
		}
		for _, span := range e.Spans {
			if span.Start < 0 || span.End < span.Start || span.End > len(file.Text) {
				return nil, fmt.Errorf("%s has a span outside the file", e.Key)
			}
		}
		if spans, declared := inner[e.Parent]; declared {
			inner[e.Parent] = append(spans, e.Spans...)
		} else {
			e.Parent = "" // the parser that would declare it is turned off
		}
		inner[e.Key] = nil
	}
	return inner, nil
}

func linesOf(file *parsers.File, span parsers.Span) (first, last int) {
	return file.Line(span.Start), file.Line(max(span.Start, span.End-1))
}

func (d *drafter) encode(value any) (string, error) {
	if value == nil {
		return "", nil
	}
	d.buffer.Reset()
	encoder := json.NewEncoder(&d.buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", fmt.Errorf("internal error in the parser: %w", err)
	}
	return string(bytes.TrimSpace(d.buffer.Bytes())), nil
}

func (d *drafter) facts(file *parsers.File, e *parsers.Entity) ([]db.FactDraft, error) {
	facts := make([]db.FactDraft, 0, len(e.Facts))
	seen := map[string]bool{}
	for _, f := range e.Facts {
		if seen[f.Key] || !slices.Contains(kb.FactTypes, f.Type) ||
			(f.Type == kb.Dependency && strings.HasPrefix(f.Key, evidencePrefix)) {
			return nil, fmt.Errorf(
				"internal error in the parser: the fact %q of %s is repeated, reserved for evidence, or of no known type",
				f.Key,
				e.Key,
			)
		}
		seen[f.Key] = true
		payload, err := d.encode(f.JSON)
		if err != nil {
			return nil, err
		}
		first, last := linesOf(file, cmp.Or(f.Span, e.Spans[0]))
		d.add(f.Text, payload)
		facts = append(
			facts,
			db.FactDraft{Type: f.Type, Key: f.Key, Text: f.Text, JSON: payload, Hash: d.sum(), FirstLine: first, LastLine: last},
		)
	}
	return facts, nil
}

// contentHash takes the text before masking, so that a new value of a credential is a change.
func (d *drafter) contentHash(source string, e *parsers.Entity, draft *db.Draft) string {
	d.add(string(e.Type), e.Name, draft.Summary, draft.Meta)
	for _, f := range draft.Facts {
		d.add(string(f.Type), f.Key, f.Hash)
	}
	if e.Content != "" {
		d.add(e.Content)
		return d.sum()
	}
	for _, span := range e.Spans {
		d.add(source[span.Start:span.End])
	}
	return d.sum()
}

func (d *drafter) add(parts ...string) {
	d.buffer.Reset()
	for _, part := range parts {
		d.buffer.WriteString(part)
		d.buffer.WriteByte(0)
	}
	d.hash.Write(d.buffer.Bytes())
}

// sum returns the first 64 bits of the SHA-256 of what was added. They only tell versions of one entity apart.
func (d *drafter) sum() string {
	var sum [sha256.Size]byte
	d.hash.Sum(sum[:0])
	d.hash.Reset()
	return hex.EncodeToString(sum[:8])
}

// words gives each word of an entity to the first column that has it. The body leaves out what children hold.
func (d *drafter) words(
	file *parsers.File,
	e *parsers.Entity,
	fragment string,
	inner []parsers.Span,
) (w db.Words, nameWords int) {
	name, around := e.Name, fragment
	if e.Type == kb.Module || e.Type == kb.Document {
		name = strings.TrimSuffix(name, path.Ext(name))
		around = file.Path
	}
	d.bag.Reset()
	d.bag.Add(name, maxWordBytes)
	w.Name = d.bag.Take()
	nameWords, w.Name = strings.Count(w.Name, " ")+1, withCompound(w.Name, name)
	d.bag.Add(around, maxWordBytes)
	w.Path = d.bag.Take()
	d.bag.Add(e.Summary, maxWordBytes)
	for _, f := range e.Facts {
		d.bag.Add(f.Text, maxWordBytes)
	}
	w.Facts = d.bag.Take()
	slices.SortFunc(inner, func(a, b parsers.Span) int { return a.Start - b.Start })
	for _, span := range e.Spans {
		at := span.Start
		first, _ := slices.BinarySearchFunc(inner, at, func(s parsers.Span, at int) int { return s.Start - at })
		for _, child := range inner[first:] {
			if child.Start >= span.End {
				break
			}
			d.bag.Add(file.Text[at:max(at, child.Start)], maxWordBytes)
			at = min(max(at, child.End), span.End)
		}
		d.bag.Add(file.Text[at:span.End], maxWordBytes)
	}
	w.Body = d.bag.Take()
	return w, nameWords
}

// withCompound adds an identifier's words run together, from each of its first few on, so that "datasource" finds
// DataSource and, by the beginning of such a word, createDataSourceOptions.
func withCompound(words, name string) string {
	if !strings.Contains(words, " ") || strings.ContainsAny(name, " /") || !text.IsASCII(name) {
		return words
	}
	const mostCompounds = 5
	parts := text.Words(name)
	for i := range min(len(parts)-1, mostCompounds) {
		words += " " + strings.Join(parts[i:], "")
	}
	return words
}
