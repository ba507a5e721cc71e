package config

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// SchemaFileName is the name of the JSON Schema that init puts beside the configuration.
const SchemaFileName = "bunner.kb.schema.json"

// meanings describes each key, in Markdown.
// The manual's table, the JSON Schema and the commented example are made from it.
var meanings = map[string]string{
	"watch.include":               "The folders, files or globs that are indexed",
	"watch.debounceMs":            "How long a changed file waits for further changes. A question ends the wait",
	"watch.mode":                  "`auto` uses the system's events on Linux, and else polls; or `poll`; or `off`",
	"watch.pollIntervalMs":        "The time between polls. A large tree is polled less often, to stay under a tenth of a core",
	"scan.exclude.dirs":           "Folders that are left out; of `output:NAME`, only [what tools write there](#output-folders). In all four lists an entry is a glob: with a `/` it is matched against the path from the root, else against the name",
	"scan.exclude.files":          "Files that are left out",
	"scan.exclude.extensions":     "Endings of files that are left out",
	"scan.exclude.patterns":       "Further globs that are left out",
	"scan.gitignore":              "Leave out [what git ignores](privacy.md#ignored-files)",
	"scan.maxFileSizeBytes":       "A larger file is not parsed",
	"scan.maxFiles":               "A scan that meets more fails, and stores nothing",
	"parsers":                     "`{\"NAME\": {\"enabled\": false}}` turns a parser off; [these](parsers.md) are the names",
	"plugins":                     "[Parsers that are other programs](parsers.md#plug-ins). They run only with `--allow-plugins`",
	"sql.databases":               "SQLite files under the root whose [schema](data.md#a-sqlite-file) is read, even if git ignores them. Their rows never are",
	"specs.include":               "Globs of the only files that are [specs](specs.md). When empty, specs are found by name and content",
	"specs.exclude":               "Globs of files that are no specs",
	"specs.idPattern":             "A regular expression for the ID of a requirement, in place of the usual form such as `REQ-12`",
	"check.kinds":                 "What `check` fails on",
	"sync.fullScanOnStartup":      "Whether a server scans when it starts",
	"sync.readThroughValidation":  "Whether each reply compares its files with the disk",
	"sync.workerConcurrency":      "Files parsed or linked at once; 0 is one for each core",
	"search.defaultLimit":         "Matches on a page",
	"search.defaultMode":          "Or `hybrid` or `vector`, which need [an endpoint](search.md#vectors)",
	"search.embeddings.url":       "An OpenAI-compatible endpoint on this machine",
	"search.embeddings.model":     "The name of its model",
	"search.embeddings.batchSize": "Texts in one request",
	"context.maxFiles":            "The most files that `context` may be asked for",
	"context.maxBytes":            "Likewise the most bytes",
	"context.maxHops":             "Likewise the most hops",
	"docs.maxLines":               "The length above which a document is to be [split](editing.md)",
	"audit.retentionDays":         "How long runs, events, snapshots and tombstones are kept; 0 is for ever",
	"integrity.intervalSeconds":   "How often a server runs `verify_integrity`; 0 is never. `kb_health` has the last result",
	"integrity.level":             "Or `semantic`, or `full`",
	"toolsets":                    "The tools that `serve` offers: `core`, `minimal`, `docs`, `review` or `sql`. `--tools` outranks it",
	"$schema":                     "For editors; it is not read",
}

var markup = text.Pattern("`|\\[([^]]*)\\]\\([^)]*\\)")

func plainMeaning(key string) string { return markup().ReplaceAllString(meanings[key], "$1") }

// eachKey calls visit for each field of a struct, whose own dotted path in the configuration is path.
func eachKey(path string, value reflect.Value, visit func(key, name string, value reflect.Value)) {
	for i, name := range keysOf(value.Type()) {
		visit(strings.TrimPrefix(path+"."+name, "."), name, value.Field(i))
	}
}

func written(value reflect.Value) string {
	data, _ := json.Marshal(value.Interface())
	return strings.ReplaceAll(string(data), `","`, `", "`)
}

// Table returns the rows of the manual's table of keys.
func Table() string {
	var rows strings.Builder
	var add func(key, name string, value reflect.Value)
	add = func(key, _ string, value reflect.Value) {
		if value.Kind() == reflect.Struct {
			eachKey(key, value, add)
		} else {
			fmt.Fprintf(&rows, "| `%s` | `%s` | %s |\n", key, written(value), meanings[key])
		}
	}
	eachKey("", reflect.ValueOf(*Default()), add)
	return rows.String()
}

// Example returns a configuration file that explains every key, with its default commented out.
func Example() string {
	var file strings.Builder
	var add func(key, name string, value reflect.Value)
	add = func(key, name string, value reflect.Value) {
		switch indent := strings.Repeat("  ", 1+strings.Count(key, ".")); {
		case key == "$schema":
			fmt.Fprintf(&file, "  %q: %q,\n", name, "./"+SchemaFileName)
		case value.Kind() == reflect.Struct:
			fmt.Fprintf(&file, "%s%q: {\n", indent, name)
			eachKey(key, value, add)
			fmt.Fprintf(&file, "%s},\n", indent)
		default:
			fmt.Fprintf(&file, "%s// %s.\n%[1]s// %[3]q: %s,\n", indent, plainMeaning(key), name, written(value))
		}
	}
	eachKey("", reflect.ValueOf(*Default()), add)
	return "// The configuration of bunner-kb. Each default stands commented out. A list replaces the default list.\n{\n" + file.String() + "}\n"
}

// Schema returns the JSON Schema of the file.
func (s Source) Schema() string {
	schema := s.schemaOf("", reflect.ValueOf(*Default()))
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	schema["title"] = FileName
	schema["allowTrailingCommas"] = true
	data, _ := json.MarshalIndent(schema, "", "  ")
	return string(data) + "\n"
}

func (s Source) schemaOf(key string, value reflect.Value) map[string]any {
	schema := map[string]any{"type": map[reflect.Kind]string{
		reflect.Bool: "boolean", reflect.Pointer: "boolean", reflect.Int: "integer", reflect.String: "string",
		reflect.Slice: "array", reflect.Struct: "object", reflect.Map: "object",
	}[value.Kind()]}
	if meanings[key] != "" {
		schema["description"], schema["default"] = plainMeaning(key), value.Interface()
	}
	if allowed := s.choices()[key]; allowed != nil {
		schema["enum"] = allowed
	}
	properties := map[string]any{}
	switch value.Kind() {
	case reflect.Slice:
		schema["items"] = s.schemaOf(key+"[]", reflect.Zero(value.Type().Elem()))
	case reflect.Struct:
		eachKey(key, value, func(key, name string, value reflect.Value) { properties[name] = s.schemaOf(key, value) })
	case reflect.Map:
		for _, name := range s.Parsers {
			properties[name] = s.schemaOf(key+"."+name, reflect.Zero(value.Type().Elem()))
		}
	}
	if len(properties) > 0 {
		schema["properties"], schema["additionalProperties"] = properties, false
	}
	return schema
}
