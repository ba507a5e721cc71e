// Package admin reports on the index itself, and maintains it: health, history, sync and purge.
package admin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/search"
)

var HealthTool = call.Reading(call.Tool{
	Name:         "kb_health",
	Description:  "How current the index is, and which files are skipped, partial or failed. With path, why.",
	AnyWorkspace: true, // it is where a client learns the ids
	Params:       []call.Param{{Name: "path", Type: "string"}, {Name: "all", Type: "boolean"}, call.OffsetParam},
}, health)

type HealthReply struct {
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
	Workspaces []workspaceHealth   `json:"workspaces"`
	Vectors    *search.VectorState `json:"vectors,omitempty"`
	Note       string              `json:"note,omitempty"`
	Integrity  json.RawMessage     `json:"integrity,omitempty"`
	Files      struct {
		db.FileCounts
		Problems      []call.FileProblem `json:"problems"`
		TotalProblems int                `json:"totalProblems"`
		// ByExtension counts the images and the like that are skipped. Only all lists them.
		ByExtension int `json:"byExtension,omitempty"`
	} `json:"files"`
	NextOffset int `json:"nextOffset,omitempty"`
}

// PathStatus is the reply of kb_health about one path.
type PathStatus struct {
	Path call.FileProblem `json:"path"`
}

const statusMissing kb.FileStatus = "missing"

// IsMissing reports whether the path is on neither the disk nor the index.
func (s PathStatus) IsMissing() bool { return s.Path.Status == statusMissing }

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

func health(q *call.View, args struct {
	Offset            int
	WorkspaceID, Path string
	All               bool
},
) (call.Answer, error) {
	if args.Path != "" {
		return PathStatus{Path: statusOf(q, args.Path)}, nil
	}
	var reply HealthReply
	self := q.Workspace.Health()
	started := time.Now()
	workspaces := q.Workspaces()
	reply.DB.LatencyMs = float64(time.Since(started).Microseconds()) / 1000
	reply.DB.Healthy = self.RunErr == nil
	reply.DB.Path = q.Workspace.DatabasePath()
	reply.DB.ReadOnly = q.Workspace.ReadOnly()
	reply.Watch.Dirs = q.Workspace.Config().Watch.Include
	reply.Watch.Mode = self.WatchMode
	reply.Watch.Reason = self.WatchFallback
	reply.Watch.Healthy = self.WatchMode != "off" && self.WatchFallback == ""
	reply.Sync = healthOfSync(q, self)

	reply.Workspaces, reply.Counts.Workspaces = []workspaceHealth{}, len(workspaces)
	var problems []call.FileProblem
	for _, w := range workspaces {
		if args.WorkspaceID != "" && w.ID != args.WorkspaceID {
			continue
		}
		r := q.In(w.ID)
		counts := r.Counts()
		reply.Workspaces = append(reply.Workspaces, workspaceHealth{Workspace: w, Counts: counts})
		reply.Counts.Add(counts)
		reply.Files.Add(r.FileCounts())
		for _, f := range r.ProblemFiles() {
			if !args.All && f.Cause == kb.Excluded && q.Workspace.Config().Scan.Exclude.ExtensionOf(f.Path) != "" {
				reply.Files.ByExtension++
				continue
			}
			problems = append(problems, call.FileProblem{File: f.Path, Status: f.Status, Reason: f.Reason})
		}
	}
	reply.Cache.HashCacheSize = reply.Files.Indexed + reply.Files.Partial
	if checks := self.Spared + self.Rehashed; checks > 0 {
		reply.Cache.HitRate = math.Round(100*float64(self.Spared)/float64(checks)) / 100
	}
	reply.Vectors = search.StateOfVectors(q)
	if q.Workspace.PluginsRefused() {
		reply.Note = "The configuration names plug-ins, which run only with --allow-plugins."
	}
	reply.Integrity = json.RawMessage(q.LastIntegrityCheck())
	p := call.Paging{Offset: args.Offset}
	reply.Files.Problems, reply.Files.TotalProblems, reply.NextOffset = call.PageOf(p, p.Budget(reply), problems)
	return reply, nil
}

// statusOf adds three statuses to those of stored files: excluded, missing and pending.
func statusOf(q *call.View, given string) call.FileProblem {
	path, inside := q.Workspace.Relative(given)
	if !inside {
		return call.FileProblem{File: given, Status: "excluded", Reason: "it is outside the workspace " + q.Workspace.Root()}
	}
	file, _ := q.File(path)
	absence := q.Absence(path)
	switch {
	case absence.Standing == sync.Excluded:
		return call.FileProblem{File: path, Status: "excluded", Reason: absence.Rule}
	case absence.Standing == sync.Folder:
		return call.FileProblem{
			File:   cmp.Or(path, "."),
			Status: kb.Indexed,
			Reason: fmt.Sprintf("it is a folder, with %d indexed files", len(q.IndexedUnder(path))),
		}
	case absence.Standing == sync.Missing:
		return call.FileProblem{File: path, Status: statusMissing, Reason: absence.Why}
	case absence.Standing == sync.Queued:
		return call.FileProblem{File: path, Status: "pending", Reason: absence.Why}
	case file.Status == kb.Indexed:
		return call.FileProblem{
			File:   path,
			Status: file.Status,
			Reason: fmt.Sprintf("it has %d entities", len(call.Ids(q.EntitiesOfFile(file.ID), false))),
		}
	}
	return call.FileProblem{File: path, Status: file.Status, Reason: cmp.Or(file.Reason, absence.Why)}
}

func healthOfSync(q *call.View, self sync.Health) syncHealth {
	h := syncHealth{
		QueueDepth:          q.Pending(),
		WorkerStatus:        "idle",
		StartupScanComplete: self.Scanned || q.Workspace.ReadOnly(),
	}
	switch {
	case self.Running:
		h.WorkerStatus = "running"
		if self.Progress.Total > 0 {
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
		h.LastFailure = &runFailure{
			RunID:     failed.ID,
			At:        failed.StartedAt,
			Error:     failed.Error,
			Recovered: good.ID > failed.ID,
		}
	}
	if self.RunErr != nil && (h.LastFailure == nil || h.LastFailure.Recovered) {
		h.LastFailure = &runFailure{Error: self.RunErr.Error()} // it could not even be recorded
	}
	return h
}
