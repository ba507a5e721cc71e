package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/jsontree"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

type client struct {
	// file has its servers, and otherFile does so instead where it exists.
	name, file, otherFile string
	// signs are other files or folders that show that the client is used here.
	signs  []string
	server func(program string) editor
	// hookFile is empty for a client without hooks.
	hookFile string
	hook     func(command string) slot
	// advice says what a person must still do.
	advice, hookAdvice string
}

var clients = []client{
	{
		name: "claude", file: ".mcp.json", signs: []string{".claude", "CLAUDE.md"},
		server:   jsonServer("mcpServers", ""),
		hookFile: ".claude/settings.json", hook: groupedHook("PostToolUse", "Write|Edit|MultiEdit"),
		advice: "Claude Code asks you once to approve the server.",
	},
	{
		name: "cursor", file: ".cursor/mcp.json", signs: []string{".cursor", ".cursorrules"},
		server:   jsonServer("mcpServers", "", "--root", "${workspaceFolder}"), // it may start a server in the home folder
		hookFile: ".cursor/hooks.json",
		hook: func(command string) slot {
			entry := fmt.Sprintf(`{ "command": %s }`, quoted(command))
			return hookSlot(command, entry, `"version": 1`, "hooks", "postToolUse")
		},
	},
	{
		name: "vscode", file: ".vscode/mcp.json", signs: []string{".vscode", ".github/copilot-instructions.md"},
		server:   jsonServer("servers", `"type": "stdio", `),
		hookFile: ".github/hooks/bunner-kb.json",
		hook: func(command string) slot {
			entry := fmt.Sprintf(`{ "type": "command", "command": %s }`, quoted(command))
			return hookSlot(command, entry, `"version": 1`, "hooks", "PostToolUse")
		},
		advice: "VS Code starts the server only in a workspace that you trust.",
	},
	{
		name: "codex", file: ".codex/config.toml", signs: []string{".codex"},
		server:   tomlServer,
		hookFile: ".codex/hooks.json", hook: groupedHook("PostToolUse", "apply_patch|Edit|Write"),
		advice:     "Codex reads .codex only in a project that you trust.",
		hookAdvice: "Codex runs the hook once you have approved it in /hooks.",
	},
	{
		name: "gemini", file: ".gemini/settings.json", signs: []string{".gemini", "GEMINI.md"},
		server:   jsonServer("mcpServers", ""),
		hookFile: ".gemini/settings.json", hook: groupedHook("AfterTool", "write_file|replace"),
		advice: "Gemini CLI starts the server only in a folder that you trust.",
	},
	{
		name:      "opencode",
		file:      "opencode.json",
		otherFile: "opencode.jsonc",
		signs:     []string{".opencode"},
		server:    opencodeServer,
	},
	{
		name: "kiro", file: ".kiro/settings/mcp.json", signs: []string{".kiro"},
		server:   jsonServer("mcpServers", ""),
		hookFile: ".kiro/hooks/bunner-kb.json",
		hook: func(command string) slot {
			entry := fmt.Sprintf(
				`{ "name": %q, "trigger": "PostFileSave", "action": { "type": "command", "command": %s } }`,
				serverName,
				quoted(command),
			)
			return hookSlot(command, entry, `"version": "v1"`, "hooks")
		},
	},
}

func (c client) serverFile(root string) string {
	if c.otherFile != "" && exists(root, c.otherFile) {
		return c.otherFile
	}
	return c.file
}

// Clients lists the names of the clients.
func Clients() (names []string) {
	for _, c := range clients {
		names = append(names, c.name)
	}
	return names
}

// Found lists the clients that a project seems to use, going by its files.
func Found(root string) (names []string) {
	for _, c := range clients {
		signs := append([]string{c.serverFile(root), cmp.Or(c.hookFile, c.file)}, c.signs...)
		if slices.ContainsFunc(signs, func(sign string) bool { return exists(root, sign) }) {
			names = append(names, c.name)
		}
	}
	return names
}

// Advice returns what a person must still do or know, once a request has been carried out.
func Advice(r Request) (advice []string) {
	for _, c := range clients {
		if r.Remove || !slices.Contains(r.Clients, c.name) {
			continue
		}
		advice = append(advice, c.advice)
		switch {
		case r.Hooks && c.hookFile == "":
			advice = append(advice, c.name+" has no hook that runs a command, so none was added.")
		case r.Hooks:
			advice = append(advice, c.hookAdvice)
		}
	}
	return slices.DeleteFunc(advice, func(sentence string) bool { return sentence == "" })
}

// quoted writes a string, or a list of them, as JSON and TOML both read it.
func quoted[T string | []string](value T) string {
	data, _ := json.MarshalIndent(value, "", "") // strings cannot fail
	return strings.NewReplacer("[\n", "[", "\n]", "]", "\n", " ").Replace(string(data))
}

var textReplies = []string{"--replies", "text"}

func serveArguments(more ...string) []string {
	return slices.Concat([]string{"serve"}, more, textReplies)
}

func replaceValue(text string, value *jsontree.Value, written string) string {
	return text[:value.ValueStart] + written + text[value.End:]
}

// jsonServer renews the arguments of an entry only if they are the plain ones, since a user may have chosen others.
func jsonServer(top, members string, arguments ...string) func(string) editor {
	return func(program string) editor {
		all := serveArguments(arguments...)
		s := slot{path: []string{top}}
		s.entry = fmt.Sprintf(`{ %s"command": %s, "args": %s }`, members, quoted(cmp.Or(program, serverName)), quoted(all))
		s.renew = func(entry *jsontree.Value, text string) string {
			for _, member := range slices.Backward(entry.WrittenMembers()) {
				switch {
				case member.Key == "command" && program != "":
					text = replaceValue(text, member, quoted(program))
				case member.Key == "args" && slices.Equal(slices.Concat(member.Texts(), textReplies), all):
					text = replaceValue(text, member, quoted(all))
				}
			}
			return text
		}
		return s.edit
	}
}

// opencodeServer writes the form of opencode 1, which opencode 2 reads too, unless the file has the newer one.
func opencodeServer(program string) editor {
	return func(text string, remove bool) (string, error) {
		s := slot{path: []string{"mcp"}}
		tree, _ := jsontree.ParseLoose(text) // the slot reports a fault
		if servers := tree.Get("mcp").
			Get("servers"); servers.Kind() == jsontree.Object &&
			tree.Get("mcp").Get(serverName) == nil {
			s.path = append(s.path, "servers")
		}
		command := append([]string{cmp.Or(program, serverName)}, serveArguments()...)
		s.entry = fmt.Sprintf(`{ "type": "local", "command": %s }`, quoted(command))
		s.renew = func(entry *jsontree.Value, text string) string {
			if words := entry.Get("command").Items(); program != "" && len(words) > 0 {
				return replaceValue(text, words[0], quoted(program))
			}
			return text
		}
		return s.edit(text, remove)
	}
}

var (
	hookCommand = text.Pattern(`^(?:\S*bunner-kb\S*|'.*bunner-kb.*') hook \w+$`)
	plainPath   = text.Pattern(`^[\w/.:@+-]+$`)
)

// commandLine returns that of a hook, which a shell reads.
func commandLine(program, client string) string {
	program = filepath.ToSlash(cmp.Or(program, serverName))
	if !plainPath().MatchString(program) {
		program = "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	}
	return program + " hook " + client
}

func hookSlot(command, entry, version string, path ...string) slot {
	renew := func(entry *jsontree.Value, text string) string {
		for _, leaf := range entry.Leaves() {
			if hookCommand().MatchString(leaf.Text()) && !strings.HasPrefix(command, serverName+" ") {
				return replaceValue(text, leaf, quoted(command))
			}
		}
		return text
	}
	return slot{path: path, inList: true, entry: entry, version: version, renew: renew}
}

// groupedHook is the form in which a matcher of tools holds a list of commands.
func groupedHook(event, matcher string) func(string) slot {
	return func(command string) slot {
		entry := fmt.Sprintf(`{ "matcher": %q, "hooks": [{ "type": "command", "command": %s }] }`, matcher, quoted(command))
		return hookSlot(command, entry, "", "hooks", event)
	}
}
