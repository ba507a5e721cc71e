package sync

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// scanner finds the files of the workspace. It reads ignore files and no others, and follows no link.
type scanner struct {
	root    string
	rules   rules
	parsers *parsers.Registry
}

// folder is a folder that the scan enters.
type folder struct {
	path, disk string
	ignores    *ignores
}

// found is a file that the scan met.
type found struct {
	path, disk string
	stat       db.Stat
	// skip says why the file is not to be read.
	skip string
	// unreadable says why a folder could not be listed; path is then the folder's.
	unreadable string
}

// visitor receives what a walk meets. Either function may be nil.
type visitor struct {
	// entering is called before a folder is listed, and entered once its ignore files are read.
	entering, entered func(folder)
	file              func(found)
}

// walk visits everything in the index at or below a path. If the path itself is left out or missing, it says why.
func (s *scanner) walk(ctx context.Context, path string, v visitor) (why string, err error) {
	dir := folder{disk: s.root}
	if path == "" {
		if _, err := os.Stat(s.root); err != nil {
			return "", fmt.Errorf("scan the root: %w", err)
		}
		return "", s.walkFolder(ctx, dir, v)
	}
	for name := range strings.SplitSeq(path, "/") {
		if dir, why = s.enter(dir, true, true); why != "" {
			return dir.path + " is " + why, nil
		}
		entry, err := findEntry(dir.disk, name)
		if err != nil {
			if !isMissing(err) && v.file != nil {
				v.file(found{path: path, unreadable: cause(err)})
			}
			return cause(err), nil
		}
		child := folder{join(dir.path, name), filepath.Join(dir.disk, entry.Name()), dir.ignores}
		if why := s.leftOut(child, entry.IsDir(), true); why != "" {
			return child.path + " is " + why, nil
		}
		switch {
		case child.path == path && entry.IsDir():
			return "", s.walkFolder(ctx, child, v)
		case child.path == path:
			s.visitFile(child, entry, v)
		case !entry.IsDir():
			return child.path + " is not a folder, and symbolic links are not followed", nil
		}
		dir = child
	}
	return "", nil
}

// enter adds a folder's own ignore files, or says why it is left out.
func (s *scanner) enter(dir folder, hasGit, hasIgnore bool) (_ folder, why string) {
	if hasGit && dir.path != "" && isWorktree(dir) {
		return dir, "another git worktree"
	}
	if s.rules.scan.Gitignore && hasGit {
		dir.ignores = dir.ignores.with(dir, gitExclude)
	}
	if s.rules.scan.Gitignore && hasIgnore {
		dir.ignores = dir.ignores.with(dir, ".gitignore")
	}
	return dir, ""
}

// leftOut says why an entry gets no row at all, or nothing. Naming the ignoring line costs a second match, so it is on request.
func (s *scanner) leftOut(entry folder, isDir, explain bool) string {
	switch {
	case s.rules.isOwn(entry.path):
		return "never indexed"
	case !s.rules.included(entry.path, isDir):
		return "outside watch.include"
	case entry.ignores.match(entry.path, isDir):
		if explain {
			return entry.ignores.why(entry.path, isDir)
		}
		return "ignored"
	case isDir:
		return s.rules.excludedDir(entry.path)
	}
	return ""
}

func (s *scanner) walkFolder(ctx context.Context, dir folder, v visitor) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if v.entering != nil {
		v.entering(dir)
	}
	entries, err := os.ReadDir(dir.disk)
	if err != nil {
		if dir.path == "" {
			return fmt.Errorf("scan the root: %w", err)
		}
		if !isMissing(err) && v.file != nil {
			v.file(found{path: dir.path, unreadable: cause(err)})
		}
		return nil
	}
	has := func(name string) bool {
		_, ok := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		return ok
	}
	dir, why := s.enter(dir, has(".git"), has(".gitignore"))
	if why != "" {
		return nil
	}
	if v.entered != nil {
		v.entered(dir)
	}
	var respelled []string
	for _, entry := range entries {
		name := normalName(entry.Name())
		if name != entry.Name() {
			if has(name) || slices.Contains(respelled, name) {
				continue // another spelling of the same name has the key
			}
			respelled = append(respelled, name)
		}
		child := folder{join(dir.path, name), dir.disk + string(filepath.Separator) + entry.Name(), dir.ignores}
		if (v.file == nil && !entry.IsDir()) || s.leftOut(child, entry.IsDir(), false) != "" {
			continue
		}
		if !entry.IsDir() {
			s.visitFile(child, entry, v)
		} else if err := s.walkFolder(ctx, child, v); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) visitFile(at folder, entry fs.DirEntry, v visitor) {
	if v.file == nil {
		return
	}
	f := found{path: at.path, disk: at.disk, skip: irregular(entry.Type())}
	if f.skip == "" {
		f.skip = s.rules.excludedFile(f.path)
	}
	if f.skip == "" && !s.parsers.Handles(f.path) {
		f.skip = kb.NoParser
	}
	if f.skip == "" {
		// A file that cannot be examined has no stat, so it is read, and that reports the cause.
		if info, err := entry.Info(); err == nil {
			f.stat = statOf(info)
			f.skip = s.rules.tooLarge(f.stat.Size)
		}
	}
	v.file(f)
}

// irregular says why a file of this type is never opened, or nothing.
func irregular(mode fs.FileMode) string {
	switch {
	case mode.IsRegular():
		return ""
	case mode&fs.ModeSymlink != 0:
		return "a symbolic link, which is not followed"
	case mode&fs.ModeNamedPipe != 0:
		return "a named pipe, not a regular file"
	}
	return "not a regular file"
}

// cause words an error without the absolute path, which must not reach the graph.
func cause(err error) string {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err.Error()
	}
	return err.Error()
}
