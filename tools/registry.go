// Package tools is the registry of tools, and the way to call them. Each tool lives in the package of its feature.
package tools

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/tools/changes"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/admin"
	"github.com/bunner-kb/bunner-kb/tools/docs"
	"github.com/bunner-kb/bunner-kb/tools/entities"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/references"
	"github.com/bunner-kb/bunner-kb/tools/review"
	"github.com/bunner-kb/bunner-kb/tools/search"
	"github.com/bunner-kb/bunner-kb/tools/specs"
	"github.com/bunner-kb/bunner-kb/tools/sql"
)

// All returns every tool, in the order in which clients list them.
func All() []*Tool {
	return slices.Concat([]*Tool{
		search.Tool,
		entities.ContextTool,
		entities.DescribeTool,
		references.Tool,
		graph.RelationsTool,
		entities.FactsTool,
		graph.EvidenceTool,
		graph.ImpactTool,
		graph.AffectedTestsTool,
		changes.Tool,
		graph.DependenciesTool,
		graph.TraceTool,
		specs.CoverageTool,
		specs.InconsistencyTool,
		specs.OrphansTool,
		admin.RecentChangesTool,
		admin.ChangelogTool,
		admin.SnapshotTool,
		entities.BulkDescribeTool,
		entities.BulkFactsTool,
		admin.HealthTool,
		admin.IntegrityTool,
		admin.SyncTool,
		admin.PurgeTool,
		docs.ReadTool,
		docs.WriteTool,
		docs.SplitTool,
		docs.DeleteTool,
		specs.LinkTool,
		review.NoteAddTool,
		review.NoteListTool,
		review.NoteUpdateTool,
		review.NoteDeleteTool,
		review.NoteRestoreTool,
		review.StartTool,
		review.BundleTool,
		review.RevisionTool,
		review.CloseTool,
		review.ShowTool,
	}, sql.Tools)
}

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
		return !slices.Contains(toolsets, t.Toolset()) && (!t.Minimal || !slices.Contains(toolsets, "minimal"))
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
	return nil, fmt.Errorf(
		"there is no tool %q.%s The tools are: %s",
		name,
		text.DidYouMean(name, names),
		strings.Join(names, ", "),
	)
}
