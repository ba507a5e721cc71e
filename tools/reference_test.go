package tools_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/tools"
)

var update = flag.Bool("update", false, "rewrite the reference in docs/tools.md")

const referenceMark = "<!-- The rest is generated: go test ./tools -run Reference -update -->\n"

func describeParams(prefix string, params []tools.Param) (rows string) {
	for _, p := range params {
		if p.Name == "workspaceId" || p.Name == "limit" || p.Name == "offset" {
			continue
		}
		kind := p.Type
		if p.Enum != nil {
			kind = "`" + strings.Join(p.Enum, "`, `") + "`"
		}
		if p.Required {
			kind += ", required"
		}
		if p.Fields == nil {
			rows += strings.TrimSuffix(fmt.Sprintf("- `%s%s` (%s): %s", prefix, p.Name, kind, p.Description), ": ") + "\n"
		}
		rows += describeParams(p.Name+".", p.Fields)
		if p.Items != nil {
			rows += describeParams(p.Name+"[].", p.Items.Fields)
		}
	}
	return rows
}

func TestTheReferenceIsCurrent(t *testing.T) {
	path := kbtest.RepoPath("docs/tools.md")
	stored, err := os.ReadFile(path)
	kbtest.Must(t, err)
	minimal, err := tools.Select([]string{"minimal"})
	kbtest.Must(t, err)
	want, _, _ := strings.Cut(string(stored), referenceMark)
	want += referenceMark
	for _, tool := range tools.All() {
		want += fmt.Sprintf("\n### %s\n\n%s", tool.Name, tool.Description)
		if tool.Toolset() != "core" {
			want += " In the toolset `" + tool.Toolset() + "`."
		} else if slices.Contains(minimal, tool) {
			want += " Also in `minimal`."
		}
		want += strings.TrimRight("\n\n"+describeParams("", tool.Params), "\n") + "\n"
	}
	if *update {
		kbtest.Must(t, os.WriteFile(path, []byte(want), 0o666))
		return
	}
	kbtest.Equal(t, "docs/tools.md", string(stored), want)
}
