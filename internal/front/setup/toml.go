package setup

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

var tomlCommand = text.Pattern(`(?m)^command = .*$`)

// ourTables matches the table mcp_servers.bunner-kb or one of its subtables, up to its last line that is not a comment.
var ourTables = text.Pattern(
	`(?m)^[ \t]*\[\s*mcp_servers\s*\.\s*["']?bunner-kb["']?\s*[].].*\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^[#\s].*\n?)*`,
)

// others parses a TOML file, and returns its content without the bunner-kb server. ours says whether it had that
// server.
func others(source string) (rest map[string]any, ours bool, err error) {
	rest = map[string]any{}
	if err := toml.Unmarshal([]byte(source), &rest); err != nil {
		var at *toml.DecodeError
		if errors.As(err, &at) {
			line, column := at.Position()
			err = fmt.Errorf("line %d, column %d: %w", line, column, err)
		}
		return nil, false, err
	}
	servers, _ := rest["mcp_servers"].(map[string]any)
	_, ours = servers[serverName]
	delete(servers, serverName)
	maps.DeleteFunc(
		rest,
		func(key string, _ any) bool { return key == "mcp_servers" && servers != nil && len(servers) == 0 },
	)
	return rest, ours, nil
}

func tomlServer(program string) editor {
	return func(source string, remove bool) (string, error) { return editTOML(source, program, remove) }
}

// editTOML edits the file as text, because no library writes TOML back with its comments. It then parses the result to
// check that nothing else has changed.
func editTOML(source, program string, remove bool) (string, error) {
	before, ours, err := others(source)
	if err != nil || (remove && !ours) {
		return source, err
	}
	command := "command = " + quoted(cmp.Or(program, serverName))
	arguments := "args = " + quoted(serveArguments())
	edited := source
	if m := ourTables().FindStringIndex(source); ours && !remove && m != nil {
		table := strings.Replace(source[m[0]:m[1]], `args = ["serve"]`, arguments, 1)
		if program != "" {
			table = tomlCommand().ReplaceAllLiteralString(table, command)
		}
		edited = source[:m[0]] + table + source[m[1]:]
	} else if !ours {
		edited = appendBlock(source, "[mcp_servers.bunner-kb]\n"+command+"\n"+arguments+"\n")
	}
	for m := ourTables().FindStringIndex(edited); remove && m != nil; m = ourTables().FindStringIndex(edited) {
		edited = cutBlock(edited, m[0], m[1])
	}
	if after, ours, err := others(edited); err != nil || ours == remove || !reflect.DeepEqual(before, after) {
		return "", errors.New("mcp_servers is written in a form that cannot be edited safely; edit it by hand")
	}
	return edited, nil
}
