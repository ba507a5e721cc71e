package markdown_test

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/builtin"
	"github.com/bunner-kb/bunner-kb/parsers/internal/hosttest"
)

// samples returns the files of the graph cases about specs and documents.
func samples(t testing.TB) (files []txtar.File) {
	for _, name := range []string{"spec-tables", "spec-forms", "spec-citations", "documents"} {
		archive, err := txtar.ParseFile(kbtest.RepoPath("testdata/graph/" + name + ".txtar"))
		kbtest.Must(t, err)
		for _, file := range archive.Files {
			if ext := filepath.Ext(file.Name); (ext == ".md" || ext == ".ts") && !strings.Contains(file.Name, " ") {
				files = append(files, txtar.File{Name: name + "/" + file.Name, Data: file.Data})
			}
		}
	}
	return files
}

func TestASpecReadsTheSameHoweverItWasSaved(t *testing.T) {
	dump := func(save func(string) string) []string {
		w := kbtest.New(t)
		for _, file := range samples(t) {
			w.Write(file.Name, save(string(file.Data)))
		}
		w.Sync()
		graph, _, _ := strings.Cut(w.Dump(), "snapshot\t")
		return strings.Split(graph, "\n")
	}
	want := dump(func(s string) string { return s })
	for name, save := range map[string]func(string) string{
		"BOM and CRLF": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16": func(s string) string {
			var data []byte
			for _, unit := range utf16.Encode([]rune("\uFEFF" + s)) {
				data = append(data, byte(unit), byte(unit>>8))
			}
			return string(data)
		},
		"trailing spaces": func(s string) string { return strings.ReplaceAll(s, "|\n", "|  \n") },
	} {
		kbtest.Equal(t, name, dump(save), want)
	}
}

func FuzzExtractAndLink(f *testing.F) {
	for _, file := range samples(f) {
		f.Add(string(file.Data))
	}
	registry := builtin.Registry()
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\r", "\n")
		for _, path := range []string{"adr/1-a.spec.md", "invariants.md", "a.mdx", "a.test.ts"} {
			_, out, err := registry.Extract(path, text)
			if err != nil {
				if strings.Contains(err.Error(), "internal error") {
					t.Fatal(err)
				}
				continue
			}
			keys := map[string]bool{}
			for _, e := range out.Entities {
				for _, span := range e.Spans {
					if span.Start < 0 || span.End < span.Start || span.End > len(text) || keys[e.Key] {
						t.Fatalf("%s is repeated, or has the span %v", e.Key, span)
					}
				}
				facts := map[string]bool{}
				for _, fact := range e.Facts {
					kbtest.Equal(t, "the fact "+fact.Key+" is repeated", facts[fact.Key], false)
					facts[fact.Key] = true
				}
				keys[e.Key] = true
			}
			host := hosttest.New(t, hosttest.Files{path: ""})
			host.Outputs[path] = out
			for language, references := range out.References {
				kbtest.Must(t, registry.Link(language, path, references, host, &parsers.Links{}))
			}
		}
	})
}
