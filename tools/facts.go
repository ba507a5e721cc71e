package tools

import (
	"encoding/json"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

var factsTool = reading(Tool{
	Name:        "facts",
	Description: "List an entity's facts with their lines: signature, doc comment, what it depends on, what a test asserts.",
	Params:      []Param{entityKeyParam, factTypeParam, limitParam, offsetParam},
}, func(q *query, args factsArgs) (any, error) {
	return q.facts(args.EntityKey, args.FactType, args.paging, replyBudget)
})

// maxLinesShown bounds the lines of one fact, since a file may use a name thousands of times.
const maxLinesShown = 100

type factsArgs struct {
	paging
	EntityKey string
	FactType  kb.FactType
}

type factsReply struct {
	Entity     entityRef `json:"entity"`
	Facts      []fact    `json:"facts"`
	TotalFacts int       `json:"totalFacts"`
	NextOffset int       `json:"nextOffset,omitempty"`
	Stale      bool      `json:"stale"`
}

type fact struct {
	briefFact
	PayloadJSON json.RawMessage `json:"payloadJson"`
	File        string          `json:"file,omitempty"`
	Line        int             `json:"line,omitempty"`
	// Lines lists every line of a use that occurs on several, and TotalLines counts them when that list is cut.
	Lines      []int `json:"lines,omitempty"`
	TotalLines int   `json:"totalLines,omitempty"`
}

func factOf(f db.Fact) fact {
	shown := fact{briefFact: briefFact{f.Key, f.Type, f.Text}, File: f.File}
	if f.JSON != "" {
		shown.PayloadJSON = json.RawMessage(f.JSON)
	}
	if len(f.Lines) > 0 {
		shown.Line = f.Lines[0]
	}
	if f.Evidence && len(f.Lines) > 1 {
		shown.Lines = f.Lines
	}
	if len(shown.Lines) > maxLinesShown {
		shown.Lines, shown.TotalLines = f.Lines[:maxLinesShown], len(f.Lines)
	}
	return shown
}

func (q *query) facts(key string, kind kb.FactType, p paging, budget int) (*factsReply, error) {
	t, err := q.find(key)
	if err != nil {
		return nil, err
	}
	reply := &factsReply{Entity: q.targetRef(t)}
	reply.Stale = reply.Entity.Stale
	all := q.Facts(t.ID, kind)
	reply.Facts, reply.TotalFacts, reply.NextOffset = page(p, p.budget(reply)-replyBudget+budget, len(all), func(i int) (fact, bool) { return factOf(all[i]), true })
	return reply, nil
}
