// Package hook reads the event that a coding agent sends after an edit, and writes the answer in that agent's form.
package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/jsontree"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/changes"
)

type object = map[string]any

func asContext(event string) func(string) any {
	return func(message string) any {
		return object{"hookSpecificOutput": object{"hookEventName": event, "additionalContext": message}}
	}
}

// forms has what each client takes as its answer. Those with nil take plain text.
var forms = map[string]func(message string) any{
	"claude":   asContext("PostToolUse"),
	"codex":    asContext("PostToolUse"),
	"vscode":   asContext("PostToolUse"),
	"gemini":   asContext("AfterTool"),
	"copilot":  func(message string) any { return object{"additionalContext": message} },
	"cursor":   func(message string) any { return object{"additional_context": message} },
	"kiro":     nil,
	"windsurf": nil,
}

// Clients lists the names of those that have hooks.
func Clients() []string { return slices.Sorted(maps.Keys(forms)) }

// Event is what matters of any client's event.
type Event struct {
	// Folder is where the agent works, if the client says so.
	Folder string
	// Paths are absolute or from Folder. There are none if the client does not say what was edited.
	Paths []string
	// IsEdit is false for another tool, since some clients run a hook after each.
	IsEdit bool
}

var (
	editingTool = text.Pattern(`(?i)edit|write|replace|patch|create_?file|^create$|insert|delete|rename`)
	pathKey     = text.Pattern(`(?i)^(?:(?:file|target_?file|absolute|notebook)_?)?(?:path|file)s?$`)
	// patchedFile is how apply_patch names one.
	patchedFile = text.Pattern(`(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$`)
)

// Read takes an event as JSON. Nothing at all is an edit of unknown files.
func Read(input string) (Event, error) {
	if jsontree.IsBlank(input) {
		return Event{IsEdit: true}, nil
	}
	top, err := jsontree.Parse(input)
	if err != nil {
		return Event{}, fmt.Errorf("the event is no JSON: %w", err)
	}
	tool := cmp.Or(top.Get("tool_name").Text(), top.Get("toolName").Text())
	e := Event{
		Folder: cmp.Or(append(top.Get("workspace_roots").Texts(), "")...),
		IsEdit: tool == "" || editingTool().MatchString(tool),
	}
	e.Folder = cmp.Or(top.Get("cwd").Text(), e.Folder)
	for _, member := range top.Members() {
		if slices.Contains([]string{"tool_input", "toolArgs", "tool_info"}, member.Key) {
			if inner, err := jsontree.Parse(member.Text()); err == nil { // some pass the arguments as a string of JSON
				member = inner
			}
			e.addPaths(member, "")
		} else if pathKey().MatchString(member.Key) {
			e.addPaths(member, member.Key)
		}
	}
	return e, nil
}

func (e *Event) addPaths(value *jsontree.Value, key string) {
	for _, member := range value.Members() {
		e.addPaths(member, member.Key)
	}
	for _, item := range value.Items() {
		e.addPaths(item, key)
	}
	if pathKey().MatchString(key) && value.Text() != "" {
		e.Paths = append(e.Paths, value.Text())
	} else if strings.Contains(value.Text(), "*** Begin Patch") {
		for _, match := range patchedFile().FindAllStringSubmatch(value.Text(), -1) {
			e.Paths = append(e.Paths, match[1])
		}
	}
}

// Answer returns what to print for a client, which is nothing if nothing is broken.
func Answer(client string, broken []changes.Broken) string {
	if len(broken) == 0 {
		return ""
	}
	message := messageOf(broken)
	if forms[client] == nil {
		return message + "\n"
	}
	data, _ := json.Marshal(forms[client](message)) // strings cannot fail
	return string(data) + "\n"
}

func messageOf(broken []changes.Broken) string {
	const mostLines, longestQuote = 8, 100
	lines := []string{"bunner-kb: this edit left " + render.Count(len(broken), "reference") + " to mend."}
	cause := ""
	for _, b := range broken[:min(len(broken), mostLines)] {
		if b.Cause() != cause {
			cause = b.Cause()
			lines = append(lines, text.Printable(cause)+":")
		}
		lines = append(lines, text.Printable(fmt.Sprintf(" %s:%d %s", b.File, b.Line, text.Clip(b.Text, longestQuote))))
	}
	if len(broken) > mostLines {
		lines = append(lines, fmt.Sprintf("%d more: check_changes lists them.", len(broken)-mostLines))
	}
	return strings.Join(lines, "\n")
}
