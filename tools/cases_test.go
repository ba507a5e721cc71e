package tools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/tools"
)

func call(w *kbtest.Workspace, name, args string) tools.Reply {
	w.T.Helper()
	tool, err := tools.Find(name)
	kbtest.Must(w.T, err)
	reply := tool.Call(context.Background(), w.Tools, []byte(args))
	keepsAdmissions(w.T, name, reply)
	return reply
}

// flatten writes a reply as the lines that testdata/README.md describes.
func flatten(reply string) string {
	var out strings.Builder
	tokens := json.NewDecoder(strings.NewReader(reply))
	tokens.UseNumber()
	next := func() json.Token { token, _ := tokens.Token(); return token }
	var inline func(token json.Token, nested bool) string
	inline = func(token json.Token, nested bool) string {
		var parts []string
		for _, ok := token.(json.Delim); ok && tokens.More(); {
			name := ""
			if token == json.Delim('{') {
				name = fmt.Sprint(next(), "=")
			}
			parts = append(parts, name+inline(next(), true))
		}
		if _, ok := token.(json.Delim); !ok {
			return strings.ReplaceAll(fmt.Sprint(token), "\n", " ")
		}
		if end := next(); nested {
			return fmt.Sprint(token, strings.Join(parts, " "), end)
		}
		return strings.Join(parts, " ")
	}
	for next(); tokens.More(); {
		name, token := next(), next()
		if token != json.Delim('[') {
			fmt.Fprintln(&out, name, inline(token, false))
			continue
		}
		for i := 0; tokens.More(); i++ {
			fmt.Fprintf(&out, "%s[%d] %s\n", name, i, inline(next(), false))
		}
		next()
	}
	return out.String()
}

func expect(w *kbtest.Workspace, name, args, expectations string) {
	w.T.Helper()
	kbtest.Expect(w.T, flatten(call(w, name, args).JSON()), expectations)
}

// TestCases runs the cases of testdata/tools; testdata/README.md describes them.
//
// @tests PROMISE-3
func TestCases(t *testing.T) {
	kbtest.EachCase(t, "tools", func(t *testing.T, sections []txtar.File) {
		w := kbtest.New(t)
		for _, section := range sections {
			switch words := strings.SplitN(section.Name+" ", " ", 3); words[0] {
			case "sync":
				w.Sync()
			case "sql":
				w.SQL(strings.TrimSpace(string(section.Data)))
			case "call":
				t.Run(words[1], func(t *testing.T) {
					t.Log(section.Name)
					kbtest.Expect(t, flatten(call(w, words[1], words[2]).JSON()), string(section.Data))
				})
			default:
				w.Apply(section)
			}
		}
	})
}
