// Package scan says what is on the disk: which paths are in the index and why others are not, and what a file holds.
package scan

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
	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/gitrepo"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/secret"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// Scanner finds the files of the workspace. It reads ignore files and no others, and follows no link.
type Scanner struct {
	Root    string
	Rules   rules
	Parsers *parsers.Registry
	Outside *OutsideFiles
}

// Folder is a folder that the scan enters.
type Folder struct {
	Path, OnDisk string
	Ignores      *ignores
}

// Found is a file that the scan met.
type Found struct {
	Path, OnDisk string
	Stat         db.Stat
	// Skip says why the file is not to be parsed.
	Skip  string
	Cause kb.SkipCause
	// Searched says that a file which parsers skip is still read for its words. It then has a stat.
	Searched bool
	// Unreadable says why a folder could not be listed; path is then the folder's.
	Unreadable string
}

// Visitor receives what a walk meets. Either function may be nil.
type Visitor struct {
	// Entering is called before a folder is listed, and entered once its ignore files are read.
	Entering, Entered func(Folder)
	File              func(Found)
}

// Walk visits everything in the index at or below a path. If the path itself is left out or missing, it says why.
func (s *Scanner) Walk(ctx context.Context, path string, v Visitor) (why string, err error) {
	dir := Folder{OnDisk: s.Root}
	if path == "" {
		if _, err := os.Stat(s.Root); err != nil {
			return "", fmt.Errorf("scan the root: %w", err)
		}
		return "", s.walkFolder(ctx, dir, v)
	}
	root, err := disk.OpenRoot(s.Root)
	if err != nil {
		return "", fmt.Errorf("scan the root: %w", err)
	}
	defer func() { _ = root.Close() }()
	spelledDir := ""
	for name := range strings.SplitSeq(path, "/") {
		dir, why = s.enter(dir, true, true)
		if why != "" {
			return dir.Path + " is " + why, nil
		}
		spelled, info, err := root.Entry(spelledDir, name)
		if err != nil {
			if !disk.IsAbsent(err) && v.File != nil {
				v.File(Found{Path: path, Unreadable: Cause(err)})
			}
			return Cause(err), nil
		}
		spelledDir = join(spelledDir, spelled)
		entry := fs.FileInfoToDirEntry(info)
		child := Folder{Path: join(dir.Path, name), OnDisk: filepath.Join(dir.OnDisk, spelled), Ignores: dir.Ignores}
		if why := s.LeftOut(child, entry.IsDir(), true); why != "" {
			return child.Path + " is " + why, nil
		}
		switch {
		case child.Path == path && entry.IsDir():
			return "", s.walkFolder(ctx, child, v)
		case child.Path == path:
			s.visitFile(child, entry, v)
		case !entry.IsDir():
			return child.Path + " is not a folder, and symbolic links are not followed", nil
		}
		dir = child
	}
	return "", nil
}

// enter adds a folder's own ignore files, or says why it is left out.
func (s *Scanner) enter(dir Folder, hasGit, hasIgnore bool) (_ Folder, why string) {
	var checkout gitrepo.Checkout
	if hasGit && dir.Path != "" {
		checkout, hasGit = gitrepo.At(dir.OnDisk)
		if hasGit && checkout.IsLinkedWorktree() {
			return dir, "another git worktree"
		}
	}
	if dir.Path == "" {
		dir.Ignores = s.enterRoot()
	} else if hasGit && s.Rules.Scan.Gitignore {
		if checkout.Real {
			dir.Ignores = nil // the patterns of the checkout around it end here
		}
		dir.Ignores = s.ignoresOfCheckout(checkout, dir.Ignores, dir.Ignores.fromTop(dir.Path))
	}
	if hasIgnore && s.Rules.Scan.Gitignore {
		patterns := ReadSettings(dir.OnDisk, ".gitignore").Text
		dir.Ignores = dir.Ignores.with(dir.Ignores.fromTop(dir.Path), join(dir.Path, ".gitignore"), patterns)
	}
	return dir, ""
}

func (s *Scanner) enterRoot() (g *ignores) {
	why := ""
	if s.Rules.Scan.Gitignore {
		g = s.ignoresAboveRoot()
	}
	if g.fromTop("") != "" && g.match("", true) {
		why = g.why("", true)
	}
	s.Outside.setRootIgnored(why)
	return g
}

// exclusions tells why paths are ignored or excluded, whether or not they exist. It reads each ignore file once.
type exclusions struct {
	scanner *Scanner
	entered map[string]Folder
}

// Why returns nothing for a file that would be indexed.
func (x *exclusions) Why(path string) string {
	s := x.scanner
	dir := Folder{OnDisk: s.Root}
	for name := range strings.SplitSeq(path, "/") {
		entered, ok := x.entered[dir.Path]
		if !ok {
			var why string
			entered, why = s.enter(dir, true, true)
			if why != "" {
				return dir.Path + " is " + why
			}
			x.entered[dir.Path] = entered
		}
		dir = Folder{Path: join(dir.Path, name), OnDisk: filepath.Join(dir.OnDisk, name), Ignores: entered.Ignores}
		why := s.LeftOut(dir, dir.Path != path, true)
		if why != "" {
			return dir.Path + " is " + why
		}
	}
	return s.Rules.excludedFile(path)
}

func (s *Scanner) Exclusions() *exclusions {
	return &exclusions{scanner: s, entered: map[string]Folder{}}
}

// LeftOut says why an entry gets no row at all, or nothing.
// Naming the ignoring line costs a second match, so it is on request.
func (s *Scanner) LeftOut(entry Folder, isDir, explain bool) string {
	switch {
	case s.Rules.isOwn(entry.Path):
		return "never indexed"
	case s.Rules.IsDatabase(entry.Path):
		return ""
	case !s.Rules.included(entry.Path, isDir):
		return "outside watch.include"
	case entry.Ignores.match(entry.Path, isDir):
		if isDir && s.Rules.leadsToDatabase(entry.Path) {
			return ""
		}
		if explain {
			return entry.Ignores.why(entry.Path, isDir)
		}
		return "ignored"
	case s.isInIgnoredFolder(entry):
		return "ignored"
	case isDir:
		return s.Rules.excludedDir(entry.Path)
	}
	return s.outputReason(entry)
}

func (s *Scanner) walkFolder(ctx context.Context, dir Folder, v Visitor) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if v.Entering != nil {
		v.Entering(dir)
	}
	entries, err := os.ReadDir(dir.OnDisk)
	if err != nil {
		if dir.Path == "" {
			return fmt.Errorf("scan the root: %w", err)
		}
		if !disk.IsAbsent(err) && v.File != nil {
			v.File(Found{Path: dir.Path, Unreadable: Cause(err)})
		}
		return nil
	}
	has := func(name string) bool {
		_, ok := slices.BinarySearchFunc(
			entries,
			name,
			func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) },
		)
		return ok
	}
	dir, why := s.enter(dir, has(".git"), has(".gitignore"))
	if why != "" {
		return nil
	}
	if v.Entered != nil {
		v.Entered(dir)
	}
	var respelled []string
	for _, entry := range entries {
		name := disk.NormalName(entry.Name())
		if name != entry.Name() {
			if has(name) || slices.Contains(respelled, name) {
				continue // another spelling of the same name has the key
			}
			respelled = append(respelled, name)
		}
		child := Folder{
			Path:    join(dir.Path, name),
			OnDisk:  dir.OnDisk + string(filepath.Separator) + entry.Name(),
			Ignores: dir.Ignores,
		}
		if (v.File == nil && !entry.IsDir()) || s.LeftOut(child, entry.IsDir(), false) != "" {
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

func (s *Scanner) visitFile(at Folder, entry fs.DirEntry, v Visitor) {
	if v.File == nil {
		return
	}
	f := Found{Path: at.Path, OnDisk: at.OnDisk, Skip: irregular(entry.Type())}
	excluded := s.Rules.excludedFile(f.Path)
	switch {
	case entry.Type()&fs.ModeSymlink != 0:
		f.Cause = kb.Link
	case f.Skip != "":
	case s.Rules.IsDatabase(f.Path):
		f.Stat = statOfEntry(entry)
	case excluded != "":
		f.Skip, f.Cause = excluded, kb.Excluded
	case !s.Parsers.Handles(f.Path):
		f.Skip, f.Cause = "no parser reads this kind of file", kb.NoParser
		f.Searched = !secret.IsFileOfSecrets(f.Path)
		if f.Searched {
			f.Stat = statOfEntry(entry)
		} else {
			f.Skip += " (nor is it searched, since its name suggests secrets)"
		}
	default:
		f.Stat = statOfEntry(entry)
		f.Skip = s.Rules.TooLarge(f.Stat.Size)
		f.Searched = f.Skip != ""
	}
	v.File(f)
}

// statOfEntry gives no stat to a file that cannot be examined. So that is read, and reading reports the cause.
func statOfEntry(entry fs.DirEntry) db.Stat {
	info, err := entry.Info()
	if err != nil {
		return db.Stat{}
	}
	return StatOf(info)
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

// Cause words an error without the absolute path, which must not reach the graph.
func Cause(err error) string {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err.Error()
	}
	return err.Error()
}
