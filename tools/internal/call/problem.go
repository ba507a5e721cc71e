package call

import (
	"errors"
	"fmt"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

// Reason tells a program what the message of a problem tells a reader.
type Reason string

// The reasons.
const (
	ReasonFailed    Reason = "failed"
	ReasonArguments Reason = "invalid_arguments"
	ReasonAmbiguous Reason = "ambiguous"
	ReasonUnknown   Reason = "unknown"
	ReasonDeleted   Reason = "deleted"
	ReasonExcluded  Reason = "excluded"
	ReasonNotYet    Reason = "not_indexed_yet"
	ReasonRefused   Reason = "refused"
	ReasonConflict  Reason = "conflict"
	ReasonDuplicate Reason = "duplicate"
)

// Problem is an error that the caller can do something about.
type Problem struct {
	Message         string      `json:"error"`
	Reason          Reason      `json:"reason"`
	Candidates      []EntityRef `json:"candidates,omitempty"`
	TotalCandidates int         `json:"totalCandidates,omitempty"`
	NearMisses      []EntityRef `json:"nearMisses,omitempty"`
	// Matches has all the entities that an ambiguous name may mean.
	Matches []db.Entity `json:"-"`
}

func (p *Problem) Error() string { return p.Message }

func Problemf(reason Reason, format string, args ...any) *Problem {
	return &Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// asProblem gives any error the reason that a program can act on.
func asProblem(err error) (p *Problem) {
	var refusal workfile.Refusal
	switch {
	case errors.As(err, &p):
		return p
	case errors.As(err, &refusal):
		return &Problem{Reason: ReasonRefused, Message: err.Error()}
	case errors.Is(err, workfile.ErrChanged):
		return &Problem{Reason: ReasonConflict, Message: err.Error()}
	}
	return &Problem{Reason: ReasonFailed, Message: err.Error()}
}

// IsRefusal reports whether an error is in what was asked for, rather than of the disk.
func IsRefusal(err error) bool { return err != nil && asProblem(err).Reason == ReasonRefused }
