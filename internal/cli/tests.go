package cli

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/answers"
	"github.com/bunner-kb/bunner-kb/tools"
)

func askTests(q *asking) answers.Answer {
	ask := func(targets ...string) answers.Answer {
		return answers.AskAll(q.ctx, q.engine, "affected_tests", answers.Object{"targets": targets, "list": "files"}, "files")
	}
	targets := q.targets(slices.DeleteFunc(slices.Clone(q.words), func(word string) bool { return word == "-" }))
	if slices.Contains(q.words, "-") {
		lines := bufio.NewScanner(os.Stdin)
		for lines.Scan() {
			path := strings.TrimSpace(lines.Text())
			if unquoted, err := strconv.Unquote(path); err == nil { // as git writes a name that is not ASCII
				path = unquoted
			}
			if path == "" {
				continue
			}
			// Git lists paths from the root. Some of them it has deleted, perhaps before this index was made.
			if status := answers.Ask(q.ctx, q.engine, "kb_health", answers.Object{"path": path}); status.Get("path").Text("status") == "missing" {
				if path = q.target(path); ask(path).Text("reason") == "unknown" {
					q.note("%s: there is no such file, and nothing imports it", path)
					continue
				}
			}
			targets = append(targets, path)
		}
		if err := lines.Err(); err != nil {
			return answers.Answer{Reply: tools.Failure(fmt.Errorf("read the paths: %w", err))}
		}
	}
	if len(targets) == 0 {
		return answers.Answer{Reply: tools.Reply{JSON: `{"files":[],"totalFiles":0}`}}
	}
	return ask(targets...)
}

func showTests(p *printer, reply answers.Object) {
	for _, f := range reply.List("files") {
		path := p.path(f.Text("file"))
		if strings.HasPrefix(path, "-") { // a runner must not take it for a flag
			path = "./" + path
		}
		p.line("%s", path)
	}
	for _, doubt := range reply.List("unsure") {
		p.note("Unsure about %s: %s", p.place(doubt), doubt.Text("reason"))
	}
	if reply != nil {
		p.note("%d of %s.", reply.Int("totalFiles"), count(reply.Int("suiteFiles"), "test file"))
	}
}
