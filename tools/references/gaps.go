package references

import (
	"errors"
	"maps"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// GapsBudget is the room that the gaps take in a reply, unless the first alone is larger.
const GapsBudget = 500

// errOutdated is the cause for a file whose stored sites are of another version.
var errOutdated = errors.New(
	"its uses are known only for an earlier version, so those under another name may be missing",
)

// Gaps is the part of a reply that names the files which may have more lines.
type Gaps struct {
	Unsearched      []Gap `json:"unsearched,omitempty"`
	TotalUnsearched int   `json:"totalUnsearched,omitempty"`
}

// Gap is one such file. It is "." where none can be read.
type Gap struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Gaps returns those of all that has been sought, in the order of their paths.
func (f *Finder) Gaps() Gaps {
	var all []Gap
	for _, path := range slices.Sorted(maps.Keys(f.unsearched)) {
		cause := f.unsearched[path]
		if errors.Is(cause, sync.ErrNoTree) {
			all = []Gap{{File: ".", Reason: cause.Error() + ", so only the lines that the graph has are known"}}
			break
		}
		all = append(all, Gap{File: path, Reason: cause.Error()})
	}
	return Gaps{Unsearched: call.First(GapsBudget, all), TotalUnsearched: len(all)}
}

// NoteGaps writes a note for each.
func (g Gaps) NoteGaps(p *render.Printer) {
	for _, gap := range g.Unsearched {
		p.Note("Not searched in full: %s: %s.", p.Path(gap.File), gap.Reason)
	}
	if more := g.TotalUnsearched - len(g.Unsearched); more > 0 {
		p.Note("Not searched in full: %s more.", render.Count(more, "file"))
	}
}
