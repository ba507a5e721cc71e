package changes

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/bunner-kb/bunner-kb/internal/gitrepo"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// patch is a unified diff whose result is on disk.
type patch struct {
	earlier sync.Versions
	// touched holds, by file, the present lines that were added, or that follow removed ones.
	touched map[string][]int
	// outside counts the files that are not in the workspace.
	outside int
}

func readPatch(q *call.View, diff string) (*patch, error) {
	files, _, err := gitdiff.Parse(
		strings.NewReader(strings.TrimSuffix(strings.ReplaceAll(diff, "\r\n", "\n"), "\n") + "\n"),
	)
	if err != nil {
		return nil, call.Problemf(call.ReasonArguments, "the diff cannot be read: %v", err)
	}
	if len(files) == 0 && strings.TrimSpace(diff) != "" {
		return nil, call.Problemf(
			call.ReasonArguments,
			"this is no unified diff: it names no file; pass what git diff prints, without colour",
		)
	}
	p := &patch{earlier: sync.Versions{}, touched: map[string][]int{}}
	locate := locator(q, files)
	for _, f := range slices.Backward(files) { // a series of commits may change one file twice
		if err := p.undo(q, f, locate); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// locator returns what turns the paths of a diff into those of the workspace. They may begin at the root or at the top
// of the repository, and after one more folder such as b. The reading that finds the most files is taken.
func locator(q *call.View, files []*gitdiff.File) func(name string) (path string, inside bool) {
	starts := []string{q.Workspace.Root()}
	if checkout, ok := gitrepo.Around(q.Workspace.Root()); ok {
		starts = []string{checkout.Top, q.Workspace.Root()}
	}
	var best func(string) (string, bool)
	most := -1
	for _, skipsFolder := range []bool{false, true} {
		for _, start := range starts {
			locate := func(name string) (string, bool) {
				if _, rest, ok := strings.Cut(name, "/"); ok && skipsFolder {
					name = rest
				}
				if !filepath.IsAbs(name) {
					name = filepath.Join(start, name)
				}
				return q.Workspace.Relative(kb.NormalPath(name))
			}
			found := 0
			for _, f := range files {
				path, inside := locate(cmp.Or(f.NewName, f.OldName))
				if _, known := q.File(path); inside && known {
					found++
				}
			}
			if found > most {
				best, most = locate, found
			}
		}
	}
	return best
}

// undo works out what one file was before the diff.
func (p *patch) undo(q *call.View, f *gitdiff.File, locate func(string) (string, bool)) error {
	now, isInside := locate(cmp.Or(f.NewName, f.OldName))
	was, wasInside := now, isInside
	if f.IsRename {
		was, wasInside = locate(f.OldName)
	}
	if !isInside {
		p.outside++
		return nil
	}
	if q.Texts().IsLeftOut(now) {
		return nil
	}
	present, err := p.textOf(q, now, f)
	if err != nil {
		return err
	}
	p.earlier[now] = nil
	if f.IsNew || f.IsCopy || !wasInside {
		p.touched[now] = countTo(strings.Count(present, "\n") + 1)
		return nil
	}
	earlier, touched, err := reversed(present, f.TextFragments)
	if err != nil {
		return call.Problemf(
			call.ReasonConflict,
			"%s is not as the diff leaves it (%v); apply the diff first, or make it anew",
			now,
			err,
		)
	}
	p.earlier[was] = &earlier
	p.touched[now] = append(p.touched[now], touched...)
	return nil
}

func countTo(last int) (numbers []int) {
	for n := range last {
		numbers = append(numbers, n+1)
	}
	return numbers
}

// textOf returns a file as its part of the diff leaves it.
func (p *patch) textOf(q *call.View, path string, f *gitdiff.File) (string, error) {
	if later := p.earlier[path]; later != nil {
		return *later, nil
	}
	file, _ := q.File(path)
	switch {
	case f.IsDelete && file.IsPresent() && !isKnown(p.earlier, path):
		return "", call.Problemf(call.ReasonConflict, "the diff deletes %s, which is still there; apply the diff first", path)
	case f.IsDelete:
		return "", nil
	case !file.IsPresent() && q.Absence(path).Standing == sync.Missing:
		return "", call.Problemf(call.ReasonConflict, "there is no %s in %s; apply the diff first", path, q.Workspace.Root())
	}
	read, err := q.Texts().Read(file)
	if err != nil { // it is binary, a link or too large, so nothing rests on its text
		f.TextFragments = nil
		return "", nil //nolint:nilerr // as said above
	}
	return read.Content, nil
}

func isKnown(versions sync.Versions, path string) bool {
	_, known := versions[path]
	return known
}

// reversed takes hunks out of a text. It also returns the lines of that text which they touch.
func reversed(present string, hunks []*gitdiff.TextFragment) (earlier string, touched []int, err error) {
	lines := slices.Collect(strings.Lines(present))
	var out strings.Builder
	next := 0
	for _, hunk := range hunks {
		at := placeOf(hunk, lines, next)
		if at < 0 {
			return "", nil, fmt.Errorf("it lacks the hunk at line %d", hunk.NewPosition)
		}
		out.WriteString(strings.Join(lines[next:at], ""))
		next = at
		for _, line := range hunk.Lines {
			switch line.Op {
			case gitdiff.OpContext:
				out.WriteString(lines[next])
			case gitdiff.OpDelete:
				out.WriteString(strings.TrimPrefix(line.Line, "\uFEFF"))
			}
			if line.Op != gitdiff.OpContext {
				touched = append(touched, next+1)
			}
			if line.New() {
				next++
			}
		}
	}
	return out.String() + strings.Join(lines[next:], ""), touched, nil
}

// placeOf returns the index at which lines have the result of a hunk, nearest to where it says, or -1.
func placeOf(hunk *gitdiff.TextFragment, lines []string, from int) int {
	var want []string
	for _, line := range hunk.Lines {
		if line.New() {
			want = append(want, line.Line)
		}
	}
	stated := min(int(hunk.NewPosition)-min(len(want), 1), len(lines))
	for distance := range len(lines) + 1 {
		for _, at := range []int{stated - distance, stated + distance} {
			if at >= from && at+len(want) <= len(lines) && slices.EqualFunc(lines[at:at+len(want)], want, readsAlike) {
				return at
			}
		}
	}
	return -1
}

// readsAlike compares ASCII alone where two lines differ, since a diff has the bytes of a file in whatever encoding.
func readsAlike(a, b string) bool {
	plain := func(s string) string {
		return strings.TrimRight(strings.Map(func(r rune) rune {
			if r > '~' {
				return -1
			}
			return r
		}, s), " \t\r\n")
	}
	return a == b || plain(a) == plain(b)
}
