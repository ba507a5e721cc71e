package call

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/sync"

	"github.com/bunner-kb/bunner-kb/internal/render"
)

func compact(answer Answer, namer func(key string) string) string {
	var out strings.Builder
	p := render.New(render.Options{Out: &out, Compact: true, Namer: namer})
	answer.Text(p)
	_ = p.Flush() // a builder takes everything
	return out.String()
}

// Compact returns the text that a client gets in place of JSON.
func (r Reply) Compact() string {
	answer := r.text
	switch {
	case r.Problem != nil:
		answer = compact(r.Problem, nil)
	case answer == "":
		answer = compact(r.Answer, nil)
	}
	return strings.TrimSuffix(answer+compact(lagOf(r.Lag), nil), "\n")
}

type lagOf sync.Lag

// Text says why the answer may be out of date.
func (l lagOf) Text(p *render.Printer) {
	if l.Pending > 0 {
		p.Note("pending: the index has yet to take in %s.", render.Count(l.Pending, "file"))
	}
	if l.Scanning {
		p.Note("scanning: the index is not complete yet.")
	}
	if l.Warning != "" {
		p.Note("warning: %s", l.Warning)
	}
}

// Text writes the message, and what may have been meant.
func (e *Problem) Text(p *render.Printer) {
	p.Line("%s%s", p.Either("", string(e.Reason)+": "), e.Message)
	if len(e.NearMisses) > 0 {
		p.Line("Near to it:")
	}
	for _, meant := range slices.Concat(e.Candidates, e.NearMisses) {
		p.Row(meant.Key, meant.Summary)
	}
	p.Rest(len(e.Candidates), e.TotalCandidates, "search lists them")
}

// Entry returns its row.
func (f FileProblem) Entry() render.Entry {
	return render.Entry{File: f.File, Cells: []string{string(f.Status), f.Reason}}
}

// Row writes it without a name, which would repeat its path.
func (f FileProblem) Row(p *render.Printer) { p.Row(p.Place(f.File, 0), string(f.Status), f.Reason) }

// Entry returns its row.
func (f Finding) Entry() render.Entry {
	return render.Entry{File: f.File, Line: f.Line, Key: f.EntityKey, Cells: []string{f.Message}, Stale: f.Stale}
}

// Entry returns its row.
func (s Site) Entry() render.Entry {
	return render.Entry{
		File:  s.File,
		Line:  s.Line,
		Lines: s.Lines,
		Key:   s.EntityKey,
		Cells: []string{s.Name, s.Reason},
		Stale: s.Stale,
	}
}
