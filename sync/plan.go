package sync

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// plan is where the disk may differ from the database.
type plan struct {
	scanned int
	// candidates may have changed; only reading them tells.
	candidates []candidate
	gone       []db.File
	// probes are settings files that linking read, and that have changed since.
	probes []string
}

type candidate struct {
	scan.Found
	stored db.File // the zero value for a new path
	// supposed, if set, is taken for the content of the file.
	supposed *string
}

// maxScopes is the number of paths past which one walk of the whole tree is cheaper than a walk to each.
const maxScopes = 500

// scopesOf turns changed paths into the fewest paths to scan, none below another.
func scopesOf(s *scan.Scanner, paths []string) []string {
	wanted := map[string]bool{}
	for _, p := range paths {
		wanted[scan.ScopeOf(p)] = true
		for _, folder := range s.Rules.OutputFoldersBeside(p) {
			wanted[folder] = true
		}
	}
	if wanted[""] {
		return []string{""}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(p string) bool {
		for dir := scan.Parent(p); dir != ""; dir = scan.Parent(dir) {
			if wanted[dir] {
				return true
			}
		}
		return false
	})
}

// planOf compares the scopes with the database. With everything set, no stat spares a file.
func planOf(
	s *scan.Scanner,
	ctx context.Context,
	r *db.Reader,
	scopes []string,
	allProbes, everything bool,
) (plan, error) {
	var p plan
	probes := map[string]string{}
	if allProbes {
		probes = r.Probes()
	}
	for _, scope := range scopes {
		maps.Copy(probes, r.ProbesUnder(scope))
		for dir := scan.Parent(scope); dir != ""; dir = scan.Parent(dir) { // a folder may come with its first file
			maps.Copy(probes, r.ProbesUnder(dir+scan.PresenceProbe))
		}
	}
	changedProbes := make(chan []string, 1)
	go func() {
		changedProbes <- slices.DeleteFunc(slices.Sorted(maps.Keys(probes)), func(path string) bool { return scan.ReadSettings(s.Root, path).Hash == probes[path] })
	}()
	for _, scope := range scopes {
		found, stored, err := walkBeside(ctx, s, r, scope, s.Rules.Scan.MaxFiles-p.scanned)
		if err != nil {
			return p, err
		}
		consider := func(f scan.Found) {
			was := stored[f.Path]
			delete(stored, f.Path)
			p.scanned++
			if !was.IsPresent() || (everything && (f.Skip == "" || f.Searched)) || differs(was, f) {
				p.candidates = append(p.candidates, candidate{Found: f, stored: was})
			}
		}
		for _, f := range found {
			if f.Unreadable != "" {
				keepBelow(f, stored, consider)
			}
			consider(f)
		}
		for _, f := range stored {
			if f.IsPresent() {
				p.gone = append(p.gone, f)
			}
		}
	}
	p.probes = <-changedProbes
	slices.SortFunc(p.gone, func(a, b db.File) int { return strings.Compare(a.Path, b.Path) })
	return p, r.Err()
}

// walkBeside lists a scope on disk, while its rows are read from the database.
func walkBeside(
	ctx context.Context,
	s *scan.Scanner,
	r *db.Reader,
	scope string,
	most int,
) (found []scan.Found, stored map[string]db.File, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	walked := make(chan error)
	go func() {
		_, err := s.Walk(ctx, scope, scan.Visitor{File: func(f scan.Found) {
			found = append(found, f)
			if len(found) > most {
				const advice = "leave some out with .gitignore or scan.exclude, or raise scan.maxFiles"
				stop(fmt.Errorf("the workspace has more than %d files; %s", s.Rules.Scan.MaxFiles, advice))
			}
		}})
		walked <- cmp.Or(context.Cause(ctx), err)
	}()
	stored = map[string]db.File{}
	for _, f := range r.FilesUnder(scope) {
		stored[f.Path] = f
	}
	err = <-walked
	return found, stored, err
}

// keepBelow takes what is below a folder that cannot be listed for unknown, not for deleted.
func keepBelow(folder scan.Found, stored map[string]db.File, consider func(scan.Found)) {
	for path, was := range stored {
		switch {
		case !scan.Within(path, folder.Path) || path == folder.Path || !was.IsPresent():
		case was.Status == kb.Skipped:
			delete(stored, path)
		default:
			consider(scan.Found{Path: path, Unreadable: folder.Unreadable})
		}
	}
}

func differs(was db.File, now scan.Found) bool {
	if now.Skip != "" {
		return was.Status != kb.Skipped || was.Reason != now.Skip || (now.Searched && !scan.SameStat(was, now.Stat))
	}
	return !scan.Unchanged(was, now.Stat)
}
