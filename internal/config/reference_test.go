package config_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/config"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func flatten(prefix string, value any, into map[string]string) {
	if object, ok := value.(map[string]any); ok && len(object) > 0 {
		for key, inner := range object {
			flatten(strings.TrimPrefix(prefix+"."+key, "."), inner, into)
		}
		return
	}
	text, _ := json.Marshal(value)
	into[prefix] = strings.ReplaceAll(string(text), `","`, `", "`)
}

func TestTheReferenceHasEveryKeyWithItsDefault(t *testing.T) {
	data, err := json.Marshal(config.Default())
	kbtest.Must(t, err)
	var defaults any
	kbtest.Must(t, json.Unmarshal(data, &defaults))
	want, got := map[string]string{}, map[string]string{}
	flatten("", defaults, want)
	page, err := os.ReadFile(kbtest.RepoPath("docs/configuration.md"))
	kbtest.Must(t, err)
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\| `([^`]*)` \\|").FindAllStringSubmatch(string(page), -1) {
		got[row[1]] = row[2]
	}
	kbtest.Equal(t, "docs/configuration.md", got, want)
}

func TestThisRepositorysOwnFileLoads(t *testing.T) {
	c, err := kbtest.Tree{T: t, Root: kbtest.RepoPath(".")}.Options().Config.Load()
	kbtest.Must(t, err)
	if !strings.Contains(fmt.Sprint(c.Scan.Exclude.Dirs), "testdata") {
		t.Errorf("it was not read: %+v", c)
	}
}
