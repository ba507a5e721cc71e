// Package setup registers bunner-kb in the project files that coding agents read, and removes it again. It never
// changes another byte of those files, and never touches a file outside the project.
package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/internal/config"
	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/page"
)

const serverName = "bunner-kb"

// An editor returns a file's text with the entry for bunner-kb added or removed. The empty text means that the file
// does not exist.
type editor func(text string, remove bool) (string, error)

type client struct {
	name, file string
	// signs are other files or folders that show that the client is used here.
	signs []string
	edit  editor
}

const plainEntry = `{ "command": "bunner-kb", "args": ["serve"] }`

var clients = []client{
	{
		name:  "claude",
		file:  ".mcp.json",
		signs: []string{".claude", "CLAUDE.md"},
		edit:  jsonEditor("mcpServers", plainEntry),
	},
	// Cursor may start a server in the home folder.
	{name: "cursor", file: ".cursor/mcp.json", signs: []string{".cursor", ".cursorrules"},
		edit: jsonEditor("mcpServers", `{ "command": "bunner-kb", "args": ["serve", "--root", "${workspaceFolder}"] }`)},
	{name: "vscode", file: ".vscode/mcp.json", signs: []string{".vscode", ".github/copilot-instructions.md"},
		edit: jsonEditor("servers", `{ "type": "stdio", "command": "bunner-kb", "args": ["serve"] }`)},
	{name: "codex", file: ".codex/config.toml", signs: []string{".codex"}, edit: editTOML},
	{
		name:  "gemini",
		file:  ".gemini/settings.json",
		signs: []string{".gemini", "GEMINI.md"},
		edit:  jsonEditor("mcpServers", plainEntry),
	},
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
		if slices.ContainsFunc(
			append(c.signs, c.file),
			func(sign string) bool { _, err := os.Lstat(filepath.Join(root, sign)); return err == nil },
		) {
			names = append(names, c.name)
		}
	}
	return names
}

// Request says what to add or remove.
type Request struct {
	Root    string
	Clients []string
	Note    bool
	// Schema, if set, asks for a configuration file with this JSON Schema beside it.
	Schema string
	Remove bool
}

// Change holds the text of one file before and after. An empty text means that the file does not exist.
type Change struct {
	Name          string
	Before, After string
	path          string
}

// Plan works out every change, or says why one cannot be made. It writes nothing.
func Plan(r Request) (changes []Change, err error) {
	add := func(name string, edit editor) {
		change, failure := plan(r.Root, name, edit, r.Remove, changes)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, failure))
		}
		changes = append(changes, change)
	}
	for _, c := range clients {
		if slices.Contains(r.Clients, c.name) {
			add(c.file, c.edit)
		}
	}
	if r.Note {
		add("AGENTS.md", editNote)
	}
	if r.Schema != "" {
		add(config.FileName, func(text string, remove bool) (string, error) {
			switch {
			case remove && text == config.Example():
				return "", nil
			case !remove && text == "":
				return config.Example(), nil
			}
			return text, nil // the user has edited it, so it stays
		})
		add(config.SchemaFileName, func(text string, remove bool) (string, error) {
			if !remove {
				return r.Schema, nil
			} else if text != r.Schema || strings.Contains(changes[len(changes)-1].After, config.SchemaFileName) {
				return text, nil
			}
			return "", nil
		})
	}
	return changes, err
}

// plan computes the change to one file. It starts from any earlier change to the same file, since symbolic links can
// make several names lead to one.
func plan(root, name string, edit editor, remove bool, earlier []Change) (c Change, err error) {
	if c.path, err = within(root, name); err != nil {
		return c, err
	}
	if info, err := os.Stat(c.path); err == nil && (!info.Mode().IsRegular() || info.Size() > 4<<20) {
		return c, errors.New("it is not a regular file of at most 4 MB")
	}
	data, err := os.ReadFile(c.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	for _, other := range earlier {
		if other.path == c.path {
			data = []byte(other.After)
		}
	}
	c.Name, c.Before = name, string(data)
	if !utf8.Valid(data) {
		return c, errors.New("it is not UTF-8")
	}
	text, hadMark := strings.CutPrefix(c.Before, "\uFEFF")
	crlf := strings.Contains(text, "\r\n") && strings.Count(text, "\r\n") == strings.Count(text, "\n")
	if crlf {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if c.After, err = edit(text, remove); crlf {
		c.After = strings.ReplaceAll(c.After, "\n", "\r\n")
	}
	if c.After == "" && c.Before != "" &&
		isLinkedTo(root, c.path) { // keep an empty file, so that the link to it does not dangle
		c.After = "\n"
		if strings.HasSuffix(name, ".json") {
			c.After = "{}\n"
		}
	}
	if hadMark && c.After != "" {
		c.After = "\uFEFF" + c.After
	}
	return c, err
}

func isLinkedTo(root, path string) bool {
	return slices.ContainsFunc(
		append(slices.Clone(clients), client{file: "AGENTS.md"}, client{file: "CLAUDE.md"}),
		func(c client) bool {
			target, _ := within(root, c.file)
			return target == path && target != filepath.Join(root, c.file)
		},
	)
}

// within returns where a file of the project really is, following links that stay inside it.
func within(root, name string) (string, error) {
	path := root
	for part := range strings.SplitSeq(name, "/") {
		path = filepath.Join(path, part)
		if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		target, err := filepath.EvalSymlinks(path)
		if rest, _ := filepath.Rel(root, target); err != nil || !filepath.IsLocal(rest) {
			return "", errors.New("a symbolic link leads out of the project, or nowhere")
		}
		path = target
	}
	return path, nil
}

// Apply makes a change.
func (c Change) Apply() error {
	if c.After == c.Before {
		return nil
	} else if c.After != "" {
		return disk.WriteFile(c.path, []byte(c.After))
	}
	err := os.Remove(c.path)
	if strings.Contains(c.Name, "/") {
		_ = os.Remove(filepath.Dir(c.path)) // this succeeds only if the folder is now empty
	}
	return err
}

const noteStart, noteEnd = "<!-- bunner-kb:start -->\n", "<!-- bunner-kb:end -->\n"

const note = noteStart + `## bunner-kb

This project has a knowledge graph of its code, tests, specs and docs. Use its MCP tools, or these commands, before grep:

- Find and read: ` + "`bunner-kb search QUESTION`, then `bunner-kb context NAME`" + `.
- In place of grep, as before a rename: ` + "`bunner-kb references NAME`" + ` lists every line with the name.
- Before a change: ` + "`bunner-kb impact NAME`, and for a spec `bunner-kb coverage ID`" + `.
- After it: run what ` + "`bunner-kb tests FILE...` prints, and `bunner-kb check`" + `.
` + noteEnd

// appendBlock adds a block after a blank line, and cutBlock undoes that.
func appendBlock(text, block string) string {
	if text == "" {
		return block
	}
	return strings.TrimSuffix(text, "\n") + "\n\n" + block
}

func cutBlock(text string, start, end int) string {
	if strings.HasSuffix(text[:start], "\n\n") && (end == len(text) || text[end] == '\n') {
		start--
	}
	return text[:start] + text[end:]
}

func editNote(text string, remove bool) (string, error) {
	p, err := page.Read("", text)
	if err != nil {
		return "", err
	}
	// A marker counts only if it has a line of its own, outside code.
	find := func(mark string) (at []int) {
		for _, c := range p.Comments {
			if strings.TrimSpace(c.Text) == strings.TrimSpace(mark) && (c.At == 0 || text[c.At-1] == '\n') {
				at = append(at, c.At+strings.Index(c.Text, "<"))
			}
		}
		return append(at, -1)
	}
	starts := find(noteStart)
	ends := find(noteEnd)
	start, end := starts[0], ends[0]
	if len(starts) > 2 || len(ends) > 2 {
		return "", errors.New("a mark of the note is there twice; remove one")
	}
	switch {
	case start < 0 && end < 0 && remove:
		return text, nil
	case start < 0 && end < 0:
		return appendBlock(text, note), nil
	case start < 0 || end < start:
		return "", errors.New("only one of the two marks of the note is there; remove it, or put back the other")
	}
	end += len(strings.TrimSpace(noteEnd))
	if strings.HasPrefix(text[end:], "\n") {
		end++
	}
	if remove {
		return cutBlock(text, start, end), nil
	}
	return text[:start] + note + text[end:], nil
}
