package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/search"
)

// indexReport is what index --json prints.
type indexReport struct {
	Root       string         `json:"root"`
	Database   string         `json:"database"`
	RunID      int64          `json:"runId"`
	DurationMs int64          `json:"durationMs"`
	Stats      db.Stats       `json:"stats"`
	Errors     []db.FileError `json:"errors"`
}

func (a *app) indexCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "index",
		Short: "Bring the database up to date, and exit",
		Long:  "Bring the database up to date, and exit. A file that cannot be parsed is reported, and does not fail the command.",
		Args:  cobra.NoArgs,
		RunE: a.runs(slog.LevelWarn, func(ctx context.Context, _ []string) error {
			collectLater()
			progress, clearProgress := progressLine()
			adjust := func(o *sync.Options) {
				o.Progress = progress
				o.Yields = false
			}
			return a.withWorkspace(adjust, func(workspace *tools.Workspace) error {
				result, err := workspace.Sync(ctx, sync.Request{Trigger: sync.Manual, Paths: []string{""}})
				if err == nil {
					search.RetryRefusedTexts(ctx, workspace)
					a.fillVectors(ctx, workspace, progress)
				}
				clearProgress()
				if err != nil {
					return err
				}
				if !asJSON {
					_, err := fmt.Print(summary(result))
					return err
				}
				return json.NewEncoder(os.Stdout).Encode(indexReport{
					Root:       workspace.Root(),
					Database:   workspace.DatabasePath(),
					RunID:      result.RunID,
					DurationMs: result.Duration.Milliseconds(),
					Stats:      result.Stats,
					Errors:     append([]db.FileError{}, result.Errors...),
				})
			})
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return command
}

func summary(r sync.Result) string {
	const maxErrors = 20
	var out strings.Builder
	s, took := r.Stats, r.Duration.Round(time.Millisecond)
	if s == (db.Stats{FilesScanned: s.FilesScanned}) && len(r.Errors) == 0 {
		return fmt.Sprintf("Up to date: %d files scanned in %v.\n", s.FilesScanned, took)
	}
	fmt.Fprintf(
		&out,
		"Indexed in %v: %d files scanned, %d extracted, %d deleted, %d linked.\n",
		took,
		s.FilesScanned,
		s.FilesExtracted,
		s.FilesDeleted,
		s.FilesLinked,
	)
	fmt.Fprintf(&out, "Entities: %d created, %d updated, %d deleted, %d restored. Relations: %d created, %d deleted.\n",
		s.EntitiesCreated, s.EntitiesUpdated, s.EntitiesDeleted, s.EntitiesRestored, s.RelationsCreated, s.RelationsDeleted)
	for _, e := range r.Errors[:min(len(r.Errors), maxErrors)] {
		fmt.Fprintf(&out, "  %s: %s\n", e.Path, e.Error)
	}
	if len(r.Errors) > maxErrors {
		fmt.Fprintf(&out, "  and %d more files; --json lists them all\n", len(r.Errors)-maxErrors)
	}
	return out.String()
}

// progressLine returns what draws progress on stderr, which is nil unless that is a terminal, and what wipes it.
func progressLine() (draw func(sync.Progress), wipe func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	var drawn time.Time
	draw = func(p sync.Progress) {
		if time.Since(drawn) > 50*time.Millisecond {
			drawn = time.Now()
			fmt.Fprintf(os.Stderr, "\r\x1b[K%s %d/%d", p.Stage, p.Done, p.Total)
		}
	}
	return draw, func() { fmt.Fprint(os.Stderr, "\r\x1b[K") }
}
