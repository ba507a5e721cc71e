// Package tools defines each tool once: its name, parameters, handler and reply.
// It knows no protocol and no SQL; the front ends only pass JSON in and out.
package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/sync"
)

// Tool is one question or operation that a client can ask for.
type Tool struct {
	Name        string
	Description string
	Params      []Param
	// Writes says that the tool changes the database or workspace files, and Destroys that what it removes cannot be derived again.
	Writes, Destroys bool

	// toolset is empty for core.
	toolset string
	// minimal says that the minimal toolset has it too.
	minimal bool
	run     func(ctx context.Context, engine *sync.Engine, args []byte) (reply any, lag sync.Lag, err error)
}

// All returns every tool, in the order in which clients list them.
func All() []*Tool {
	return slices.Concat([]*Tool{
		searchTool, contextTool, describeTool, relationsTool, factsTool, evidenceTool,
		impactTool, affectedTestsTool, graphTool, traceTool, coverageTool, inconsistencyTool, orphansTool,
		recentChangesTool, changelogTool, snapshotTool, bulkDescribeTool, bulkFactsTool,
		healthTool, integrityTool, syncTool, purgeTool,
		docReadTool, docWriteTool, docSplitTool, docDeleteTool,
		noteAddTool, noteListTool, noteUpdateTool, noteDeleteTool, noteRestoreTool,
		reviewStartTool, reviewBundleTool, reviewRevisionTool, reviewCloseTool, reviewShowTool,
	}, queryTools)
}

// Toolset returns the name of the toolset that has the tool, apart from minimal.
func (t *Tool) Toolset() string { return cmp.Or(t.toolset, "core") }

// Toolsets lists the names that Select takes.
func Toolsets() []string {
	names := []string{"core", "minimal"}
	for _, t := range All() {
		if !slices.Contains(names, t.Toolset()) {
			names = append(names, t.Toolset())
		}
	}
	return names
}

// Select returns the tools of the named toolsets.
func Select(toolsets []string) ([]*Tool, error) {
	for _, name := range toolsets {
		if !slices.Contains(Toolsets(), name) {
			return nil, fmt.Errorf("%q is not a toolset; there are: %s", name, strings.Join(Toolsets(), ", "))
		}
	}
	return slices.DeleteFunc(All(), func(t *Tool) bool {
		return !slices.Contains(toolsets, t.Toolset()) && (!t.minimal || !slices.Contains(toolsets, "minimal"))
	}), nil
}

// Find returns the tool with a name.
func Find(name string) (*Tool, error) {
	var names []string
	for _, t := range All() {
		if t.Name == name {
			return t, nil
		}
		names = append(names, t.Name)
	}
	return nil, fmt.Errorf("there is no tool %q.%s The tools are: %s", name, text.DidYouMean(name, names), strings.Join(names, ", "))
}

// Reply is what a client gets: compact JSON, which on failure has "error" and "reason".
type Reply struct {
	JSON string
	// Error is the message of a failure, or empty.
	Error string
	// BadArguments says that the failure is the caller's wrong usage.
	BadArguments bool
	// Waiting is set when the call has proposed an edit that a person must approve.
	Waiting *Proposal
}

// Call runs the tool with a JSON object of arguments, which may be empty.
func (t *Tool) Call(ctx context.Context, engine *sync.Engine, args []byte) Reply {
	var reply any
	var lag sync.Lag
	checked, err := t.checkArguments(args)
	if err == nil {
		reply, lag, err = t.run(ctx, engine, checked)
	} else {
		lag, _ = engine.View(ctx, "", func(*sync.View) error { return nil }) // the wrong argument is the error to report
	}
	if err == nil {
		answer := Reply{JSON: joinObjects(encode(reply), encode(lag))}
		if edit, ok := reply.(interface{ proposal() *Proposal }); ok {
			answer.Waiting = edit.proposal()
		}
		return answer
	}
	p := asProblem(err)
	return Reply{JSON: joinObjects(encode(p), encode(lag)), Error: p.Message, BadArguments: p.Reason == reasonArguments}
}

// Failure returns the reply for an error that arose before any tool could run.
func Failure(err error) Reply {
	return Reply{JSON: string(encode(&problem{Reason: "failed", Message: err.Error()})), Error: err.Error()}
}

// encode writes values whose types cannot fail to encode.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

func joinObjects(a, b []byte) string {
	if len(b) <= len("{}") {
		return string(a)
	}
	return string(a[:len(a)-1]) + "," + string(b[1:])
}

// The reasons of a problem, which tell a program what its message tells a reader.
const (
	reasonArguments = "invalid_arguments"
	reasonAmbiguous = "ambiguous"
	reasonUnknown   = "unknown"
	reasonDeleted   = "deleted"
	reasonExcluded  = "excluded"
	reasonNotYet    = "not_indexed_yet"
	reasonRefused   = "refused"
	reasonConflict  = "conflict"
	reasonDuplicate = "duplicate"
)

// problem is an error that the caller can do something about.
type problem struct {
	Message         string      `json:"error"`
	Reason          string      `json:"reason"`
	Candidates      []entityRef `json:"candidates,omitempty"`
	TotalCandidates int         `json:"totalCandidates,omitempty"`
	NearMisses      []entityRef `json:"nearMisses,omitempty"`
}

func (p *problem) Error() string { return p.Message }

func problemf(reason, format string, args ...any) *problem {
	return &problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}
