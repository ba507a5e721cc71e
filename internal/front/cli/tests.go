package cli

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/gitrepo"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/admin"
	"github.com/bunner-kb/bunner-kb/tools/graph"
)

// noTests answers an empty list of changes.
type noTests struct {
	Files      []string `json:"files"`
	TotalFiles int      `json:"totalFiles"`
}

func (noTests) Text(*render.Printer) {}

func askTests(q *asking) tools.Reply {
	named := slices.DeleteFunc(slices.Clone(q.words), func(word string) bool { return word == "-" })
	targets := q.targets(named)
	if slices.Contains(q.words, "-") {
		piped, err := q.pipedPaths()
		if err != nil {
			return tools.Failure(fmt.Errorf("read the paths: %w", err))
		}
		targets = append(targets, piped...)
	}
	if len(targets) == 0 {
		return tools.Reply{Answer: noTests{Files: []string{}}}
	}
	args := tools.Args{"targets": targets, "list": "files", "runner": q.word("runner")}
	return tools.CallWhole(q.ctx, q.workspace, "affected_tests", args)
}

// pipedPaths reads paths as git lists them: from the top of the repository, and with those that it has deleted.
func (q *asking) pipedPaths() (paths []string, err error) {
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		path := strings.TrimSpace(lines.Text())
		if unquoted, err := strconv.Unquote(path); err == nil { // as git writes a name that is not ASCII
			path = unquoted
		}
		if path == "" {
			continue
		}
		path, isOutside := q.fromTop(path)
		if isOutside {
			q.printer.Note("%s: it is outside the workspace, so a test that depends on it is not known", path)
			continue
		}
		if q.isMissing(path) {
			path = q.target(path)
			if graph.IsUnknownTarget(q.ctx, q.workspace, path) {
				q.printer.Note("%s: there is no such file, and nothing imports it", path)
				continue
			}
		}
		paths = append(paths, path)
	}
	return paths, lines.Err()
}

// fromTop makes a path from the top of the repository one from the root, where those differ.
// A path that is neither in the workspace nor beside it stays as it is.
func (q *asking) fromTop(path string) (_ string, isOutside bool) {
	checkout, ok := gitrepo.Around(q.workspace.Root())
	if !ok || checkout.Top == q.workspace.Root() || filepath.IsAbs(path) {
		return path, false
	}
	onDisk := filepath.Join(checkout.Top, path)
	if inRoot, inside := q.workspace.Relative(onDisk); inside {
		return "./" + inRoot, false
	}
	_, err := os.Lstat(onDisk)
	return path, err == nil && q.isMissing(q.target(path))
}

func (q *asking) isMissing(path string) bool {
	status, ok := tools.Call(q.ctx, q.workspace, "kb_health", tools.Args{"path": path}).Answer.(admin.PathStatus)
	return ok && status.IsMissing()
}
