package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync"
)

var healthTool = reading(Tool{
	Name:        "kb_health",
	Description: "The state of the index: how current it is, its counts, and which files are skipped, partial or failed and why. With path, why that is or is not indexed.",
	Params:      []Param{{Name: "path", Type: "string"}, offsetParam},
}, health)

type healthReply struct {
	DB struct {
		Healthy   bool    `json:"healthy"`
		LatencyMs float64 `json:"latencyMs"`
		Path      string  `json:"path"`
		ReadOnly  bool    `json:"readOnly,omitempty"`
	} `json:"db"`
	Watch struct {
		Healthy bool     `json:"healthy"`
		Dirs    []string `json:"dirs"`
		Mode    string   `json:"mode"`
		Reason  string   `json:"reason,omitempty"`
	} `json:"watch"`
	Sync   syncHealth `json:"sync"`
	Counts struct {
		db.Counts
		Workspaces int `json:"workspaces"`
	} `json:"counts"`
	Cache struct {
		HashCacheSize int     `json:"hashCacheSize"`
		HitRate       float64 `json:"hitRate"`
	} `json:"cache"`
	Workspaces []workspaceHealth `json:"workspaces"`
	Vectors    *vectorState      `json:"vectors,omitempty"`
	Note       string            `json:"note,omitempty"`
	Integrity  json.RawMessage   `json:"integrity,omitempty"`
	Files      struct {
		db.FileCounts
		Problems      []fileProblem `json:"problems"`
		TotalProblems int           `json:"totalProblems"`
	} `json:"files"`
	NextOffset int `json:"nextOffset,omitempty"`
}

type syncHealth struct {
	QueueDepth          int            `json:"queueDepth"`
	WorkerStatus        string         `json:"workerStatus"`
	Progress            *sync.Progress `json:"progress,omitempty"`
	LastSyncAt          *string        `json:"lastSyncAt"`
	LastSyncDurationMs  int64          `json:"lastSyncDurationMs"`
	StartupScanComplete bool           `json:"startupScanComplete"`
	// LastGoodSnapshot is the state that answers.
	LastGoodSnapshot *db.Snapshot `json:"lastGoodSnapshot,omitempty"`
	LastFailure      *runFailure  `json:"lastFailure,omitempty"`
}

type runFailure struct {
	RunID int64  `json:"runId,omitempty"`
	At    string `json:"at,omitempty"`
	Error string `json:"error"`
	// Recovered says that a later run succeeded.
	Recovered bool `json:"recovered"`
}

type workspaceHealth struct {
	db.Workspace
	db.Counts
}

type fileProblem struct {
	File   string        `json:"file"`
	Status kb.FileStatus `json:"status"`
	Reason string        `json:"reason"`
}

func health(q *query, args struct {
	Offset            int
	WorkspaceID, Path string
},
) (any, error) {
	if args.Path != "" {
		return map[string]fileProblem{"path": q.statusOf(args.Path)}, nil
	}
	var reply healthReply
	self := q.engine.Health()
	started := time.Now()
	workspaces := q.Workspaces()
	reply.DB.LatencyMs = float64(time.Since(started).Microseconds()) / 1000
	reply.DB.Healthy, reply.DB.Path, reply.DB.ReadOnly = self.RunErr == nil, q.engine.DatabasePath(), q.engine.ReadOnly()
	reply.Watch.Dirs, reply.Watch.Mode, reply.Watch.Reason = q.engine.Config().Watch.Include, self.WatchMode, self.WatchFallback
	reply.Watch.Healthy = self.WatchMode != "off" && self.WatchFallback == ""
	reply.Sync = q.syncHealth(self)

	reply.Workspaces, reply.Counts.Workspaces = []workspaceHealth{}, len(workspaces)
	var problems []fileProblem
	for _, w := range workspaces {
		if args.WorkspaceID != "" && w.ID != args.WorkspaceID {
			continue
		}
		r := q.In(w.ID)
		counts := r.Counts()
		reply.Workspaces = append(reply.Workspaces, workspaceHealth{w, counts})
		reply.Counts.Add(counts)
		reply.Files.Add(r.FileCounts())
		for _, f := range r.ProblemFiles() {
			problems = append(problems, fileProblem{f.Path, f.Status, f.Reason})
		}
	}
	reply.Cache.HashCacheSize = reply.Files.Indexed + reply.Files.Partial
	if checks := self.Spared + self.Rehashed; checks > 0 {
		reply.Cache.HitRate = math.Round(100*float64(self.Spared)/float64(checks)) / 100
	}
	reply.Vectors = q.vectorState()
	if q.engine.PluginsRefused() {
		reply.Note = "The configuration names plug-ins, which run only with --allow-plugins."
	}
	reply.Integrity = json.RawMessage(q.LastIntegrityCheck())
	p := paging{Offset: args.Offset}
	reply.Files.Problems, reply.Files.TotalProblems, reply.NextOffset = pageOf(p, p.budget(reply), problems)
	return reply, nil
}

// statusOf adds three statuses to those of stored files: excluded, missing and pending.
func (q *query) statusOf(given string) fileProblem {
	path, inside := q.engine.Relative(given)
	if !inside {
		return fileProblem{given, "excluded", "it is outside the workspace " + q.engine.Root()}
	}
	file, _ := q.File(path)
	why, exists := q.Absence(q.ctx, path)
	switch rest, excluded := strings.CutPrefix(why, "excluded: "); {
	case excluded:
		return fileProblem{path, "excluded", rest}
	case why == "a folder":
		return fileProblem{cmp.Or(path, "."), kb.Indexed, fmt.Sprintf("it is a folder, with %d indexed files", len(q.indexedUnder(path)))}
	case !exists:
		return fileProblem{path, "missing", why}
	case strings.HasPrefix(why, "not indexed yet"):
		return fileProblem{path, "pending", why}
	case file.Status == kb.Indexed:
		return fileProblem{path, file.Status, fmt.Sprintf("it has %d entities", len(ids(q.EntitiesOfFile(file.ID), false)))}
	}
	return fileProblem{path, file.Status, cmp.Or(file.Reason, why)}
}

func (q *query) syncHealth(self sync.Health) syncHealth {
	h := syncHealth{QueueDepth: q.Pending(), WorkerStatus: "idle", StartupScanComplete: self.Scanned || q.engine.ReadOnly()}
	switch {
	case self.Running:
		if h.WorkerStatus = "running"; self.Progress.Total > 0 {
			h.Progress = &self.Progress
		}
	case self.RunErr != nil:
		h.WorkerStatus = "failed"
	}
	good, ok := q.LastRun("completed")
	if ok {
		started, _ := time.Parse(time.RFC3339, good.StartedAt)
		finished, _ := time.Parse(time.RFC3339, good.FinishedAt)
		h.LastSyncAt, h.LastSyncDurationMs = &good.FinishedAt, finished.Sub(started).Milliseconds()
	}
	if snapshot, ok := q.LatestSnapshot(); ok {
		h.LastGoodSnapshot = &snapshot
	}
	if failed, ok := q.LastRun("failed"); ok {
		h.LastFailure = &runFailure{RunID: failed.ID, At: failed.StartedAt, Error: failed.Error, Recovered: good.ID > failed.ID}
	}
	if self.RunErr != nil && (h.LastFailure == nil || h.LastFailure.Recovered) {
		h.LastFailure = &runFailure{Error: self.RunErr.Error()} // it could not even be recorded
	}
	return h
}
