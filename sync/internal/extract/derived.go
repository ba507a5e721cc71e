package extract

import (
	"cmp"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/wire"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// PlacesEntry is the one entry of an interface that has positions. No resolver reads it.
const PlacesEntry = "places"

// StorePlaces puts those of a file into its interface.
func StorePlaces(file *parsers.File, decoded text.Decoded, out *parsers.Output) {
	var w wire.Writer
	for _, p := range out.Places {
		first, last := linesOf(file, p.Span)
		for _, n := range []int{decoded.FileOffset(p.Start), decoded.FileOffset(p.End), first, last, file.Line(p.Anchor)} {
			w.Int(n)
		}
	}
	if w.Data != nil {
		out.SetEntry(PlacesEntry, w.Data)
	}
}

type place struct {
	db.Span
	line int
}

func decodePlaces(data []byte) (all []place) {
	for r := (wire.Reader{Data: data}); len(r.Data) > 0; {
		all = append(
			all,
			place{Span: db.Span{Start: r.Int(), End: r.Int(), FirstLine: r.Int(), LastLine: r.Int()}, line: r.Int()},
		)
	}
	return all
}

// Derived turns what derivers made into rows.
func Derived(registry *parsers.Registry, host parsers.Host) ([]db.DerivedDraft, error) {
	entities, err := registry.Derive(host)
	d, _ := drafters.Get().(*drafter)
	defer drafters.Put(d)
	places := map[string][]place{}
	drafts := make([]db.DerivedDraft, len(entities))
	for i, e := range entities {
		draft := &drafts[i]
		draft.Spans = map[string][]db.Span{}
		for _, p := range e.Places {
			if places[p.File] == nil {
				places[p.File] = decodePlaces(host.Entry(p.File, PlacesEntry))
			}
			draft.Spans[p.File] = append(draft.Spans[p.File], places[p.File][p.Index].Span)
		}
		draft.File = e.Places[0].File
		first := places[draft.File][e.Places[0].Index]
		var failure error
		draft.Draft, failure = d.derived(e.Entity, first)
		draft.Hints |= registry.Role(draft.File, "")
		err = cmp.Or(err, failure)
	}
	return drafts, err
}

func (d *drafter) derived(e *parsers.Entity, at place) (draft db.Draft, err error) {
	draft = db.Draft{
		Key: e.Key, Type: e.Type, Name: e.Name, Parent: e.Parent, Summary: text.Clip(e.Summary, maxSummaryBytes),
		Line: at.line, SourceKind: kb.SourceCode, Kind: e.Kind, Traits: e.Traits, Details: e.Details,
	}
	empty := parsers.NewFile("", "")
	e.Spans = []parsers.Span{{}}
	if draft.Meta, err = d.encode(e.Meta); err != nil {
		return draft, err
	}
	if draft.Facts, err = d.facts(empty, e); err != nil {
		return draft, err
	}
	for i := range draft.Facts {
		draft.Facts[i].FirstLine, draft.Facts[i].LastLine = at.FirstLine, at.LastLine
	}
	draft.Hash = d.contentHash("", e, &draft)
	var nameWords int
	draft.Words, nameWords = d.words(empty, e, e.Key, nil)
	draft.Hints = hintsOf(&draft, "", nameWords)
	return draft, nil
}
