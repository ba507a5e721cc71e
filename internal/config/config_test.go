package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	source := Source{Root: t.TempDir(), Parsers: []string{"test-file"}, Toolsets: []string{"core"}}
	if err := os.WriteFile(source.Path(), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return source.Load()
}

func TestGivenKeysReplaceDefaultsAndOthersStay(t *testing.T) {
	got, err := load(
		t,
		"\uFEFF{ // 설정\r\n \"scan\": {\"exclude\": {\"dirs\": [\"out\",],},},\r\n \"parsers\": {\"test-file\": {\"enabled\": false}} /* end */ }",
	)
	want := Default()
	want.Scan.Exclude.Dirs, want.Parsers["test-file"] = []string{"out"}, Parser{Enabled: new(false)}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatalf("%v\n%s", err, diff)
	}
	if got.ParserEnabled("test-file") || !got.ParserEnabled("package-json") {
		t.Error("only the named parser is off")
	}
	if empty, err := load(t, "// nothing yet\n"); err != nil || !cmp.Equal(empty, Default()) {
		t.Errorf("a file of comments: %v", err)
	}
}

func TestErrorsNameLineColumnAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  // 가\n  \"wacth\": {}}":                      `:3:3: unknown key "wacth". Did you mean "watch"?`,
		`{"watch": {"debounceMs": "5"}}`:                   `:1:26: watch.debounceMs must be a whole number, not "5"`,
		`{"watch": {"debounceMs": -1}}`:                    `:1:26: watch.debounceMs: -1 is not between`,
		`{"watch": {"include": ["a", 3]}}`:                 `:1:29: watch.include[1] must be a string, not 3`,
		`{"watch": {"include": ["a/../../b"]}}`:            `:1:24: watch.include[0]: "a/../../b" is not a relative path inside the root`,
		`{"watch": {"include": ["/etc"]}}`:                 `is not a relative path inside the root`,
		`{"watch": {"include": []}}`:                       `an empty list would index nothing`,
		`{"watch": {"mode": "pol"}}`:                       `Did you mean "poll"?`,
		`{"scan": null}`:                                   `:1:10: scan must be an object, not null`,
		`{"scan": {"exclude": {"dirs": ["output:../a"]}}}`: `"output:../a" must end in the plain name of a folder`,
		`{"scan": {"exclude": {"patterns": ["[a"]}}}`:      `"[a" is not a valid name or glob`,
		`{"parsers": {"tset-file": {}}}`:                   `:1:14: parsers.tset-file: "tset-file" is not one of: test-file`,
		`{"audit": {}, "audit": {}}`:                       `:1:15: the key "audit" is given twice`,
		`{"search": {"defaultMode": "fuzzy"}}`:             `:1:28: search.defaultMode`,
		`{"toolsets": ["all"]}`:                            `:1:15: toolsets[0]`,
		"{\n\"a\" 1}":                                      `:2:5: invalid character`,
		`[]`:                                               `:1:1: the configuration must be an object, not a list`,
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestOnlyANamedFileMustExistOrMayBeALink(t *testing.T) {
	root, outside := t.TempDir(), filepath.Join(t.TempDir(), "other.jsonc")
	if _, err := (Source{Root: root}).Load(); err != nil {
		t.Errorf("no file: %v", err)
	}
	if _, err := (Source{Root: root, File: outside}).Load(); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing named file: %v", err)
	}
	if err := errors.Join(
		os.WriteFile(outside, []byte("{}"), 0o666),
		os.Symlink(outside, filepath.Join(root, FileName)),
	); err != nil {
		t.Fatal(err)
	}
	if _, err := (Source{Root: root}).Load(); err == nil || !strings.Contains(err.Error(), "symbolic links") {
		t.Errorf("a link out of the root: %v", err)
	}
}

func TestFindRoot(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	deep := filepath.Join(top, "repo", "src")
	expect := func(create, want string) {
		t.Helper()
		if err := os.MkdirAll(create, 0o777); err != nil {
			t.Fatal(err)
		}
		t.Chdir(deep)
		if got, err := FindRoot(""); got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
	expect(deep, deep)
	expect(filepath.Join(top, "repo", ".git"), filepath.Join(top, "repo"))
	expect(filepath.Join(top, FileName), top)

	t.Setenv("HOME", top)
	if _, err := FindRoot(""); !errors.Is(err, ErrNoRoot) {
		t.Errorf("an implied home folder: %v", err)
	}
	if _, err := FindRoot(top); err != nil {
		t.Errorf("a named home folder: %v", err)
	}
}
