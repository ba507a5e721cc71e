package setup

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"

	"github.com/bunner-kb/bunner-kb/internal/jsontree"
	"github.com/bunner-kb/bunner-kb/internal/page"
)

const agentsFile, geminiFile, kiroFile = "AGENTS.md", "GEMINI.md", ".kiro/steering/bunner-kb.md"

var (
	claudeFiles  = []string{"CLAUDE.md", ".claude/CLAUDE.md"}
	allNoteFiles = append([]string{agentsFile, geminiFile, kiroFile}, claudeFiles...)
)

// noteFiles returns AGENTS.md, and the file of each client that would not read that.
func noteFiles(r Request) []string {
	if r.Remove {
		return slices.DeleteFunc(slices.Clone(allNoteFiles), func(file string) bool {
			return !strings.Contains(textOf(r.Root, file), strings.TrimSpace(noteStart))
		})
	}
	files := []string{agentsFile}
	importsIt := func(file string) bool { return agentsImport().MatchString(textOf(r.Root, file)) }
	if slices.Contains(r.Clients, "claude") && !slices.ContainsFunc(claudeFiles, importsIt) {
		if i := slices.IndexFunc(claudeFiles, func(file string) bool { return exists(r.Root, file) }); i >= 0 {
			files = append(files, claudeFiles[i])
		}
	}
	settings, _ := jsontree.ParseLoose(textOf(r.Root, ".gemini/settings.json")) // its own editor reports a fault
	readsIt := slices.ContainsFunc(
		settings.Get("context").Get("fileName").Leaves(),
		func(v *jsontree.Value) bool { return v.Text() == agentsFile },
	)
	if slices.Contains(r.Clients, "gemini") && !readsIt && !importsIt(geminiFile) {
		files = append(files, geminiFile)
	}
	if slices.Contains(r.Clients, "kiro") {
		files = append(files, kiroFile)
	}
	return files
}

var agentsImport = text.Pattern(`(?m)^@(\.\.?/)?AGENTS\.md\s*$`)

func exists(root, file string) bool {
	_, err := os.Lstat(filepath.Join(root, file))
	return err == nil
}

// textOf returns nothing for a file that cannot be edited.
func textOf(root, file string) string {
	c, _ := plan(root, file, func(text string, _ bool) (string, error) { return text, nil }, false, nil)
	return strings.TrimPrefix(c.Before, "\uFEFF")
}

const noteStart, noteEnd = "<!-- bunner-kb:start -->\n", "<!-- bunner-kb:end -->\n"

const note = noteStart + `## bunner-kb

This project has a knowledge graph of its code, tests, specs and docs. Use its MCP tools, or these commands, before grep:

- Find and read: ` + "`bunner-kb search QUESTION`, then `bunner-kb context NAME`" + `.
- In place of grep, as before a rename: ` + "`bunner-kb references NAME`" + ` lists every line with the name.
- Before a change: ` + "`bunner-kb impact NAME`, and for a spec `bunner-kb coverage ID`" + `.
- After it: ` + "`git diff HEAD | bunner-kb diff -`" + ` (the tool check_changes) says what broke, and which tests to run.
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
