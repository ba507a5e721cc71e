package sql_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/builtin"
	"github.com/bunner-kb/bunner-kb/parsers/sql"
)

// FuzzExtract holds that no text, as a file or in a string, gives entities that the index would refuse.
func FuzzExtract(f *testing.F) {
	f.Add(
		"CREATE TABLE a (n int, n int REFERENCES b); ALTER TABLE a RENAME TO b; CREATE TEMP TABLE b (n int); CREATE TABLE b (m int)",
	)
	f.Add("-- name: A\nSELECT 1 FROM t${x}\" + y + \" WHERE \\'; -- name: A\nSELECT 2")
	registry := builtin.Registry()
	f.Fuzz(func(t *testing.T, source string) {
		source = strings.ReplaceAll(strings.ToValidUTF8(source, "?"), "\r", "")
		for path, text := range map[string]string{"a.sql": source, "a.ts": "const a = `" + source + "`", "a.py": `a = "` + source + `"`} {
			_, out, err := registry.Extract(path, text)
			if errors.As(err, new(*parsers.SkipError)) {
				continue
			} else if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			seen := map[[2]string]bool{}
			for _, e := range out.Entities {
				for _, fact := range append(e.Facts, parsers.Fact{}) {
					if seen[[2]string{e.Key, fact.Key}] {
						t.Fatalf("%s has %s %s twice", path, e.Key, fact.Key)
					}
					seen[[2]string{e.Key, fact.Key}] = true
				}
				for _, span := range e.Spans {
					if span.Start < 0 || span.End < span.Start || span.End > len(text) {
						t.Fatalf("%s has %s at %v", path, e.Key, span)
					}
				}
			}
		}
	})
}

func TestATableWithTooManyColumnsSaysSo(t *testing.T) {
	columns := make([]string, 2001)
	for i := range columns {
		columns[i] = fmt.Sprintf("c%d int", i)
	}
	var out parsers.Output
	err := sql.New().Extract(parsers.NewFile("a.sql", "CREATE TABLE wide ("+strings.Join(columns, ", ")+");"), &out)
	if err != nil || out.Partial != "line 1: only the first 2000 columns of the table are indexed" {
		t.Errorf("got %q, with the error %v", out.Partial, err)
	}
}
