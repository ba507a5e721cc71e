package sync_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

// These kinds of file are searched, and not parsed.
func init() {
	kinds = append(kinds, kind{
		path: "$dir/$file«.yaml¦.json¦.hbs¦»",
		lines: []string{
			"$member: $value",
			"{{ $class.$member }}\r",
			"«$value¦$member»-s é$class ${value}s",
			"password: $member",
		},
	})
}

// plainScan returns the lines that have a word, as grep -w finds them in the files that are not ignored.
func (h *history) plainScan(name string) map[references.Place]bool {
	pattern := regexp.MustCompile(`(^|[^\pL\pN_])` + regexp.QuoteMeta(name) + `([^\pL\pN_]|$)`)
	places := map[references.Place]bool{}
	root := os.DirFS(h.Root)
	kbtest.Must(h.T, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || h.Engine.WouldLeaveOut(path) != "" {
			return err
		}
		data, err := fs.ReadFile(root, path)
		for i, line := range strings.Split(string(data), "\n") {
			if pattern.MatchString(line) {
				places[references.Place{File: path, Line: i + 1}] = true
			}
		}
		return err
	}))
	return places
}

func (h *history) requireEveryLine(t *testing.T, given string) {
	classes := map[references.Place]string{}
	var reply references.Reply
	for _, class := range []string{"certain", "possible", "text", "elsewhere"} {
		answer := references.Unpaged.Call(t.Context(), h.Tools, tools.Args{"entityKey": given, "certainty": class}.JSON())
		kbtest.Equal(t, "the error for "+given, answer.Message(), "")
		reply, _ = answer.Answer.(references.Reply)
		counts := map[string]int{
			"certain": reply.Certain, "possible": reply.Possible, "text": reply.Counts.Text, "elsewhere": reply.Elsewhere,
		}
		kbtest.Equal(t, "the count of "+class+" for "+given, counts[class], len(reply.Sites))
		for _, site := range reply.Sites {
			place := references.Place{File: site.File, Line: site.Line}
			kbtest.Equal(t, fmt.Sprint("an earlier class of ", place, " for ", given), classes[place], "")
			classes[place] = class
		}
	}
	scanned := h.plainScan(reply.Name)
	for place := range scanned {
		if classes[place] == "" {
			t.Fatalf("%v has %s, and is in no class of %s", place, reply.Name, given)
		}
	}
	kbtest.Equal(t, "the lines of "+given+" that have its name", len(classes)-reply.WithoutName, len(scanned))
}

// @tests PROMISE-3
func TestTheFourClassesAddUpToAPlainScan(t *testing.T) {
	eachSeed(t, func(t *testing.T, h *history) {
		for range 4 {
			for range 4 {
				h.Sync(h.step()...)
			}
			// A constructor and a table have more spellings than the one that the reply names.
			keys := strings.Fields(
				h.SQL(`SELECT entity_key FROM entity WHERE entity_key GLOB 'symbol:*' AND NOT traits & 4 ORDER BY 1`),
			)
			for range 4 {
				h.requireEveryLine(t, h.of(keys...))
			}
			h.requireEveryLine(t, h.fill("«$value¦$class¦$member¦REQ-1¦export¦return»"))
		}
		// Lines that move in a file are found where they are now, before any sync.
		name := h.fill("$member")
		for _, place := range slices.Collect(maps.Keys(h.plainScan(name))) {
			data, err := os.ReadFile(h.Path(place.File))
			kbtest.Must(t, err)
			h.Write(place.File, "\n"+string(data))
		}
		h.requireEveryLine(t, name)
	})
}
