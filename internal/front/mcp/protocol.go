package mcp

import (
	"context"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/bunner-kb/bunner-kb/tools"
)

// step is a line of the working protocol. It is left out when the tool that it is about is not on offer.
type step struct{ tool, text string }

var beforeChange = []step{
	{
		tool: "context",
		text: "- Read the target with context: its source, what it uses, its users, tests and rules. describe and relations give more.",
	},
	{
		tool: "impact_analysis",
		text: "- Run impact_analysis (depth 3 or more) before you change, move or delete anything that others use. If it reaches further than expected, tell the user first.",
	},
	{
		tool: "references",
		text: "- Before you rename or delete anything, run references: every line with the name, in any file. Judge its possible and text lines.",
	},
	{
		tool: "coverage_map",
		text: "- If a spec or rule is involved, run coverage_map; check inconsistency_report for that scope, so that you do not build on a known fault.",
	},
}

var afterChange = []step{
	{
		tool: "affected_tests",
		text: "- Run the tests that affected_tests names for the files that you changed. The index follows edits by itself.",
	},
	{tool: "verify_integrity", text: "- Run verify_integrity, and report what it finds."},
	{
		tool: "inconsistency_report",
		text: "- Run inconsistency_report for your scope, and fix what your change added. Tag code that implements a rule: @implements RULE-ID.",
	},
}

var instructions = slices.Concat([]step{
	{
		tool: "",
		text: "bunner-kb is a knowledge graph of this workspace: code, tests, specs and docs. Ask it before you grep or read whole files.",
	},
	{
		tool: "search",
		text: `To begin: describe "." gives an overview; search takes a name or a plain question. entityKey takes a key, a path, path:line or a name.`,
	},
	{
		tool: "kb_health",
		text: "kb_health says whether the index is complete. If db.healthy is false, stop and tell the user.",
	},
	{tool: "context", text: "Before a change:"},
}, beforeChange, []step{{tool: "affected_tests", text: "After a change:"}}, afterChange, []step{
	{
		tool: "doc_write",
		text: "Edit Markdown with doc_write, passing the hash from doc_read. needs_approval is for the user to settle, never for you.",
	},
	{tool: "review_bundle", text: "To answer a review: review_bundle, edit, review_revision, review_close."},
	{tool: "", text: "Reading replies:"},
	{
		tool: "",
		text: `- "stale", "pending" or "scanning": the index is catching up. Ask again before you decide, above all on an empty answer.`,
	},
	{tool: "", text: "- No match is no proof: try two other wordings."},
	{
		tool: "",
		text: "- Edges come from resolving names and types. What did not resolve is reported as unresolved or possible; suggestions are guesses.",
	},
	{tool: "", text: "- A list that was cut has its total and nextOffset: pass that as offset."},
})

func protocol(offered []*tools.Tool, steps []step) string {
	var lines []string
	for _, s := range steps {
		if s.tool == "" || has(offered, s.tool) {
			lines = append(lines, s.text)
		}
	}
	return strings.Join(lines, "\n")
}

func (s *session) addPrompts() {
	for _, p := range []struct {
		name, description, lead string
		steps                   []step
	}{
		{name: "before_change", description: "Find out what a change involves, before making it", lead: "I am about to change", steps: beforeChange},
		{name: "after_change", description: "Check a change that has been made", lead: "I have changed", steps: afterChange},
	} {
		prompt := mcp.NewPrompt(p.name, mcp.WithPromptDescription(p.description),
			mcp.WithArgument("target", mcp.ArgumentDescription("What changes: a symbol, some files, or a few words")))
		s.server.AddPrompt(prompt, func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			target := strings.TrimSpace(request.Params.Arguments["target"])
			if target == "" {
				target = "what we have been discussing"
			}
			text := p.lead + " " + target + ". With bunner-kb's tools:\n" + protocol(
				s.Tools(),
				p.steps,
			) + "\nThen sum up what you found."
			return mcp.NewGetPromptResult(
				p.description,
				[]mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))},
			), nil
		})
	}
}
