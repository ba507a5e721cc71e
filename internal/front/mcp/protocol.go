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
	{tool: "context", text: "- context gives the source of the target, what it uses, its users, tests and rules."},
	{
		tool: "references",
		text: "- references gives every line with a name, in any file: use it before a rename or a deletion, and judge its possible and text lines.",
	},
	{
		tool: "impact_analysis",
		text: "- impact_analysis gives what a change reaches. If that is further than expected, tell the user first.",
	},
	{tool: "coverage_map", text: "- If a spec or rule is involved, run coverage_map."},
}

var afterChange = []step{
	{
		tool: "check_changes",
		text: "- Run check_changes. Mend what it says is broken, look at the callers, and run its tests, the first ones first.",
	},
	{
		tool: "inconsistency_report",
		text: "- With specs, run inconsistency_report for your scope. Tag code that implements a rule: @implements RULE-ID.",
	},
}

var instructions = slices.Concat([]step{
	{
		text: "bunner-kb is a knowledge graph of this workspace: code, tests, specs and docs. Ask it before you grep or read whole files.",
	},
	{
		tool: "search",
		text: `describe "." gives an overview. search takes a name, a question, an error message or a whole bug report; its modes exact and regex replace grep.`,
	},
	{text: "entityKey takes a key, a path, path:line, or a name as a reply prints it."},
	{tool: "context", text: "Before a change:"},
}, beforeChange, []step{{tool: "check_changes", text: "After a change:"}}, afterChange, []step{
	{
		tool: "doc_write",
		text: "Edit Markdown with doc_write, passing the hash from doc_read. needs_approval is for the user to settle, never for you.",
	},
	{tool: "review_bundle", text: "To answer a review: review_bundle, edit, review_revision, review_close."},
	{text: "Reading replies:"},
	{text: "- stale, pending or scanning: the index is catching up. Ask again before you trust an empty answer."},
	{
		tool: "kb_health",
		text: "- kb_health says what is not indexed. If the database is not healthy, stop and tell the user.",
	},
	{text: "- What did not resolve is marked unresolved or possible; suggestions are guesses."},
	{text: "- A list that was cut says so: pass its offset."},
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
