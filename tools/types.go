package tools

import (
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// What a front end needs to name of the machinery that all tools share.
type (
	Tool      = call.Tool
	Param     = call.Param
	Workspace = call.Workspace
	View      = call.View
	Settings  = call.Settings
	Answer    = call.Answer
	Reply     = call.Reply
	Problem   = call.Problem
	Finding   = call.Finding
	EntityRef = call.EntityRef
)

// MaxRequestBytes is the largest JSON of arguments that a tool takes.
const MaxRequestBytes = call.MaxRequestBytes

// The reasons of failures that front ends tell apart.
const (
	ReasonFailed    = call.ReasonFailed
	ReasonAmbiguous = call.ReasonAmbiguous
	ReasonExcluded  = call.ReasonExcluded
)

// NewWorkspace takes over an engine, which the workspace's Close closes.
func NewWorkspace(engine *sync.Engine, settings Settings) *Workspace {
	return call.NewWorkspace(engine, settings)
}

// Failure returns the reply for an error that arose before any tool could run.
func Failure(err error) Reply { return call.Failure(err) }

// WrongUsage is Failure by the caller's fault.
func WrongUsage(err error) Reply { return Failure(call.Problemf(call.ReasonArguments, "%v", err)) }
