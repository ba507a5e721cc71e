// Package config reads bunner.kb.jsonc and finds the root of a workspace. It never writes a file. No setting can by
// itself start a program, or reach another machine or a path outside the root.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// FileName is the name of the configuration file in the root.
const FileName = "bunner.kb.jsonc"

const maxFileBytes = 1 << 20

// Config is the whole configuration.
// A key that the file leaves out keeps its default; a list replaces the default list.
type Config struct {
	Schema    string            `json:"$schema"`
	Watch     Watch             `json:"watch"`
	Scan      Scan              `json:"scan"`
	Parsers   map[string]Parser `json:"parsers"`
	Plugins   []Plugin          `json:"plugins"`
	Specs     Specs             `json:"specs"`
	SQL       SQL               `json:"sql"`
	Check     Check             `json:"check"`
	Sync      Sync              `json:"sync"`
	Search    Search            `json:"search"`
	Context   Context           `json:"context"`
	Docs      Docs              `json:"docs"`
	Audit     Audit             `json:"audit"`
	Integrity Integrity         `json:"integrity"`
	Toolsets  []string          `json:"toolsets"`
}

// Watch says which part of the workspace is indexed, and how changes to it are noticed.
type Watch struct {
	Include    []string `json:"include"`
	DebounceMs int      `json:"debounceMs"`
	// Mode is "auto" (events, falling back to polling), "poll" or "off".
	Mode           string `json:"mode"`
	PollIntervalMs int    `json:"pollIntervalMs"`
}

// Scan says which files are left out.
type Scan struct {
	Exclude          Exclude `json:"exclude"`
	Gitignore        bool    `json:"gitignore"`
	MaxFileSizeBytes int     `json:"maxFileSizeBytes"`
	MaxFiles         int     `json:"maxFiles"`
}

// Exclude lists what the scan leaves out.
// An entry with a slash is matched against the path from the root, any other against the name.
type Exclude struct {
	Dirs       []string `json:"dirs"`
	Files      []string `json:"files"`
	Extensions []string `json:"extensions"`
	Patterns   []string `json:"patterns"`
}

// ExtensionOf returns the entry of Extensions that a path ends in, or nothing.
func (e Exclude) ExtensionOf(path string) string {
	for _, extension := range e.Extensions {
		suffix := "." + strings.TrimPrefix(extension, ".")
		if len(path) >= len(suffix) && strings.EqualFold(path[len(path)-len(suffix):], suffix) {
			return extension
		}
	}
	return ""
}

// OutputPrefix begins an entry of Exclude.Dirs that names a folder of which only the output of tools is left out.
const OutputPrefix = "output:"

// Parser holds the settings of one parser.
type Parser struct {
	Enabled *bool `json:"enabled"`
}

// Plugin is a parser that is another program. It runs only if the command line allows plug-ins.
type Plugin struct {
	Name string `json:"name"`
	// Command is the program and its arguments. It is run directly, not through a shell.
	Command []string `json:"command"`
	// Files holds globs of paths or of base names.
	Files     []string `json:"files"`
	TimeoutMs int      `json:"timeoutMs"`
}

// SQL says where else the schema is.
type SQL struct {
	// Databases are SQLite files under the root. Only their definitions are read.
	Databases []string `json:"databases"`
}

// Files returns the databases as the index spells paths.
func (s SQL) Files() (files []string) {
	for _, file := range s.Databases {
		files = append(files, kb.NormalPath(path.Clean(strings.ReplaceAll(file, `\`, "/"))))
	}
	return files
}

// Specs says which Markdown files are specs, and what the ID of a requirement looks like.
type Specs struct {
	// Include, unless empty, lists the only files that are specs. Otherwise specs are recognised by their names and
	// content.
	Include []string `json:"include"`
	Exclude []string `json:"exclude"`
	// IDPattern is a regular expression; empty means the usual form, such as REQ-12.
	IDPattern string `json:"idPattern"`
}

// Check holds the defaults of the check command.
type Check struct {
	Kinds []string `json:"kinds"`
}

// Sync says when and how the index is brought up to date.
type Sync struct {
	FullScanOnStartup     bool `json:"fullScanOnStartup"`
	ReadThroughValidation bool `json:"readThroughValidation"`
	WorkerConcurrency     int  `json:"workerConcurrency"`
}

// Search holds the defaults of the search tool.
type Search struct {
	DefaultLimit int        `json:"defaultLimit"`
	DefaultMode  string     `json:"defaultMode"`
	Embeddings   Embeddings `json:"embeddings"`
}

// Embeddings names an OpenAI-compatible endpoint for vector search, which is off while URL is empty.
type Embeddings struct {
	// URL is used only if it is on this machine; another must be given on the command line.
	URL       string `json:"url"`
	Model     string `json:"model"`
	BatchSize int    `json:"batchSize"`
}

// Context holds the upper limits on the parameters of the context tool.
type Context struct {
	MaxFiles int `json:"maxFiles"`
	MaxBytes int `json:"maxBytes"`
	MaxHops  int `json:"maxHops"`
}

// Docs holds the settings of the tools that edit documents.
type Docs struct {
	MaxLines int `json:"maxLines"`
}

// Audit says how long history is kept.
type Audit struct {
	RetentionDays int `json:"retentionDays"`
}

// Integrity schedules verify_integrity in a running server.
type Integrity struct {
	// IntervalSeconds is the time between checks; 0 turns them off.
	IntervalSeconds int    `json:"intervalSeconds"`
	Level           string `json:"level"`
}

// Default returns the configuration of a workspace that has no file.
func Default() *Config {
	return &Config{
		Watch: Watch{Include: []string{"."}, DebounceMs: 500, Mode: "auto", PollIntervalMs: 2000},
		Scan: Scan{
			Exclude: Exclude{
				Dirs: []string{
					"node_modules",
					OutputPrefix + "dist",
					".git",
					OutputPrefix + "coverage",
					".turbo",
					".venv",
					"site-packages",
					"__pycache__",
					".tox",
				},
				Files:      []string{"bun.lockb", "package-lock.json", "yarn.lock", ".DS_Store"},
				Extensions: []string{".png", ".jpg", ".woff", ".wasm", ".sqlite"},
				Patterns:   []string{".env*", "*.min.js"},
			},
			Gitignore:        true,
			MaxFileSizeBytes: 8 << 20,
			MaxFiles:         500_000,
		},
		Parsers: map[string]Parser{},
		Plugins: []Plugin{},
		SQL:     SQL{Databases: []string{}},
		Specs:   Specs{Include: []string{}, Exclude: []string{}},
		Check: Check{
			Kinds: []string{
				"unknown_tag",
				"duplicate_id",
				"broken_link",
				"retired_rule_used",
				"revalidation_required",
				"unreadable_spec",
				"design_drift",
			},
		},
		Sync:      Sync{FullScanOnStartup: true, ReadThroughValidation: true},
		Search:    Search{DefaultLimit: 10, DefaultMode: "lexical", Embeddings: Embeddings{BatchSize: 32}},
		Context:   Context{MaxFiles: 20, MaxBytes: 64 << 10, MaxHops: 4},
		Docs:      Docs{MaxLines: 100},
		Audit:     Audit{RetentionDays: 30},
		Integrity: Integrity{Level: "structural"},
		Toolsets:  []string{"core"},
	}
}

// ParserEnabled reports whether a parser is on, which it is unless the file says otherwise.
func (c *Config) ParserEnabled(name string) bool {
	enabled := c.Parsers[name].Enabled
	return enabled == nil || *enabled
}

// Source says where a configuration comes from, so that it can be read again when it changes.
type Source struct {
	Root string
	// File is the file named on the command line, which must exist. If it is empty, FileName in Root is read, which may
	// be missing.
	File string
	// Parsers, Toolsets and Findings are the names that the file may use under "parsers", "toolsets" and "check.kinds".
	// A nil list accepts any name.
	Parsers, Toolsets, Findings []string
}

// Path returns the file that Load reads.
func (s Source) Path() string {
	if s.File != "" {
		return s.File
	}
	return filepath.Join(s.Root, FileName)
}

// Load reads and checks the configuration.
func (s Source) Load() (*Config, error) {
	stat := os.Stat
	if s.File == "" {
		stat = os.Lstat // a repository's own file must not be a link to somewhere outside it
	}
	info, err := stat(s.Path())
	switch {
	case errors.Is(err, fs.ErrNotExist) && s.File == "":
		return Default(), nil
	case err != nil:
		return nil, fmt.Errorf("read configuration: %w", err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("read configuration %s: not a regular file (symbolic links are not followed)", s.Path())
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("read configuration %s: larger than %d bytes", s.Path(), maxFileBytes)
	}
	data, err := os.ReadFile(s.Path())
	if err != nil {
		return nil, fmt.Errorf("read configuration: %w", err)
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("read configuration %s: %w", s.Path(), err)
	}
	return s.parse(decoded.Text)
}
