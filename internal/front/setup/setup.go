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
)

const serverName = "bunner-kb"

// An editor returns a file's text with the entry for bunner-kb added or removed. The empty text means that the file
// does not exist.
type editor func(text string, remove bool) (string, error)

// Request says what to add or remove.
type Request struct {
	Root        string
	Clients     []string
	Note, Hooks bool
	// Program is the full path to write, or empty for the bare name.
	Program string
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
		if !slices.Contains(r.Clients, c.name) {
			continue
		}
		if !r.Remove || !r.Hooks {
			add(c.serverFile(r.Root), c.server(r.Program))
		}
		if c.hookFile != "" && (r.Hooks || r.Remove) {
			add(c.hookFile, c.hook(commandLine(r.Program, c.name)).edit)
		}
	}
	if r.Note {
		for _, file := range noteFiles(r) {
			add(file, editNote)
		}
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
	files := slices.Clone(allNoteFiles)
	for _, c := range clients {
		files = append(files, c.file, c.hookFile)
	}
	return slices.ContainsFunc(files, func(file string) bool {
		target, _ := within(root, file)
		return target == path && target != filepath.Join(root, file)
	})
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
	folder := c.path
	for range strings.Count(c.Name, "/") {
		folder = filepath.Dir(folder)
		_ = os.Remove(folder) // this succeeds only if the folder is now empty
	}
	return err
}
