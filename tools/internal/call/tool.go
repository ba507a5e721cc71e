// Package call is what every tool needs: parameters, look-up, paging, problems and one state of the database.
package call

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/sync"
)

// Tool is one question or operation that a client can ask for.
type Tool struct {
	Name        string
	Description string
	Params      []Param
	// Writes says that the tool changes the database or workspace files, and Destroys that what it
	// removes cannot be derived again.
	Writes, Destroys bool

	// Set is its toolset, which is empty for core.
	Set string
	// Minimal says that the minimal toolset has it too.
	Minimal bool
	// AnyWorkspace says that in a merged file it needs no workspaceId.
	AnyWorkspace bool

	run func(ctx context.Context, engine *Workspace, args []byte) (Reply, error)
}

// Toolset returns the name of the toolset that has the tool, apart from minimal.
func (t *Tool) Toolset() string { return cmp.Or(t.Set, "core") }

// Answer is the typed reply of a tool. It is encoded as its JSON, and writes its own text.
type Answer interface {
	Text(p *render.Printer)
}

// Reply is the outcome of a call.
type Reply struct {
	// Answer is nil on a failure, and Problem nil otherwise.
	Answer  Answer
	Problem *Problem
	Lag     sync.Lag
	// text is that of Answer, if it was written while the names could be looked up.
	text string
}

// JSON returns what a client gets. On a failure that has "error" and "reason".
func (r Reply) JSON() string {
	if r.Problem != nil {
		return JoinObjects(Encode(r.Problem), Encode(r.Lag))
	}
	return JoinObjects(Encode(r.Answer), Encode(r.Lag))
}

// Message returns that of a failure, or nothing.
func (r Reply) Message() string {
	if r.Problem == nil {
		return ""
	}
	return r.Problem.Message
}

// IsWrongUsage reports whether the call failed by its caller's fault.
func (r Reply) IsWrongUsage() bool { return r.Problem != nil && r.Problem.Reason == ReasonArguments }

// Call runs the tool with a JSON object of arguments, which may be empty.
func (t *Tool) Call(ctx context.Context, engine *Workspace, args []byte) Reply {
	checked, err := t.checkArguments(args)
	if err != nil {
		lag, _ := engine.Lag(ctx) // the wrong argument is the error to report
		return Reply{Problem: asProblem(err), Lag: lag}
	}
	reply, err := t.run(ctx, engine, checked)
	if err != nil {
		return Reply{Problem: asProblem(err), Lag: reply.Lag}
	}
	return reply
}

// Failure returns the reply for an error that arose before any tool could run.
func Failure(err error) Reply { return Reply{Problem: asProblem(err)} }

// Encode writes values whose types cannot fail to encode.
func Encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

func JoinObjects(a, b []byte) string {
	if len(b) <= len("{}") {
		return string(a)
	}
	return string(a[:len(a)-1]) + "," + string(b[1:])
}
