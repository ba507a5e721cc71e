package config

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// check finds the first value that has the right type but is not valid, and returns its dotted path and the problem.
func (s Source) check(c *Config) (key, problem string) {
	for _, n := range []struct {
		key                string
		value, least, most int
	}{
		{key: "watch.debounceMs", value: c.Watch.DebounceMs, most: 3_600_000},
		{key: "watch.pollIntervalMs", value: c.Watch.PollIntervalMs, least: 10, most: 3_600_000},
		{key: "integrity.intervalSeconds", value: c.Integrity.IntervalSeconds, most: 1 << 30},
		{key: "scan.maxFileSizeBytes", value: c.Scan.MaxFileSizeBytes, least: 1, most: 1 << 27},
		{key: "scan.maxFiles", value: c.Scan.MaxFiles, least: 1, most: 1 << 30},
		{key: "sync.workerConcurrency", value: c.Sync.WorkerConcurrency, most: 256},
		{key: "search.defaultLimit", value: c.Search.DefaultLimit, least: 1, most: 1000},
		{key: "search.embeddings.batchSize", value: c.Search.Embeddings.BatchSize, least: 1, most: 2048},
		{key: "context.maxFiles", value: c.Context.MaxFiles, least: 1, most: 1000},
		{key: "context.maxBytes", value: c.Context.MaxBytes, least: 1000, most: 4 << 20},
		{key: "context.maxHops", value: c.Context.MaxHops, most: 50},
		{key: "docs.maxLines", value: c.Docs.MaxLines, least: 20, most: 1_000_000},
		{key: "audit.retentionDays", value: c.Audit.RetentionDays, most: 36_500},
	} {
		if n.value < n.least || n.value > n.most {
			return n.key, fmt.Sprintf("%d is not between %d and %d", n.value, n.least, n.most)
		}
	}
	for _, list := range []struct {
		key    string
		values []string
		check  func(string) string
	}{
		{key: "watch.include", values: c.Watch.Include, check: checkInclude},
		{key: "scan.exclude.dirs", values: c.Scan.Exclude.Dirs, check: checkDir},
		{key: "scan.exclude.files", values: c.Scan.Exclude.Files, check: checkGlob},
		{key: "scan.exclude.extensions", values: c.Scan.Exclude.Extensions, check: checkGlob},
		{key: "scan.exclude.patterns", values: c.Scan.Exclude.Patterns, check: checkGlob},
		{key: "sql.databases", values: c.SQL.Databases, check: checkInclude},
		{key: "specs.include", values: c.Specs.Include, check: checkInclude},
		{key: "specs.exclude", values: c.Specs.Exclude, check: checkInclude},
		{key: "check.kinds", values: c.Check.Kinds, check: func(name string) string { return oneOf(name, s.Findings) }},
		{key: "toolsets", values: c.Toolsets, check: func(name string) string { return oneOf(name, s.Toolsets) }},
	} {
		for i, value := range list.values {
			if problem := list.check(value); problem != "" {
				return fmt.Sprintf("%s[%d]", list.key, i), problem
			}
		}
	}
	if len(c.Watch.Include) == 0 {
		return "watch.include", `an empty list would index nothing; use ["."] for the whole workspace`
	}
	if e := c.Search.Embeddings; e.URL != "" {
		if address, err := url.Parse(e.URL); err != nil || address.Host == "" ||
			address.Scheme != "http" && address.Scheme != "https" {
			return "search.embeddings.url", fmt.Sprintf("%q is not an address such as http://localhost:11434/v1", e.URL)
		} else if e.Model == "" {
			return "search.embeddings.url", "search.embeddings.model must name the model too"
		}
	}
	for i, p := range c.Plugins {
		if problem := checkPlugin(p); problem != "" {
			return fmt.Sprintf("plugins[%d]", i), problem
		}
	}
	if len(c.Check.Kinds) == 0 {
		return "check.kinds", "an empty list would check nothing"
	}
	if pattern, err := regexp.Compile(c.Specs.IDPattern); err != nil {
		return "specs.idPattern", err.Error()
	} else if c.Specs.IDPattern != "" && pattern.MatchString("") {
		return "specs.idPattern", "it matches the empty text"
	}
	if len(c.Toolsets) == 0 {
		return "toolsets", "an empty list would offer no tool"
	}
	for _, name := range slices.Sorted(maps.Keys(c.Parsers)) {
		if problem := oneOf(name, s.Parsers); problem != "" {
			return "parsers." + name, problem
		}
	}
	for _, choice := range [][2]string{{"watch.mode", c.Watch.Mode}, {"integrity.level", c.Integrity.Level}, {"search.defaultMode", c.Search.DefaultMode}} {
		if problem := oneOf(choice[1], s.choices()[choice[0]]); problem != "" {
			return choice[0], problem
		}
	}
	return "", ""
}

// choices maps each key that is an enumeration to its allowed values. "key[]" stands for the elements of a list.
func (s Source) choices() map[string][]string {
	return map[string][]string{
		"watch.mode": {"auto", "poll", "off"}, "integrity.level": {"structural", "semantic", "full"},
		"search.defaultMode": {"lexical", "vector", "hybrid"}, "toolsets[]": s.Toolsets, "check.kinds[]": s.Findings,
	}
}

func oneOf(value string, allowed []string) string {
	if allowed == nil || slices.Contains(allowed, value) {
		return ""
	}
	return fmt.Sprintf("%q is not one of: %s.%s", value, strings.Join(allowed, ", "), text.DidYouMean(value, allowed))
}

func checkPlugin(p Plugin) string {
	if p.Name == "" || len(p.Command) == 0 || p.Command[0] == "" || len(p.Files) == 0 {
		return "a plug-in needs a name, a command and files"
	}
	for _, glob := range p.Files {
		if problem := checkGlob(glob); problem != "" {
			return problem
		}
	}
	if p.TimeoutMs < 0 || p.TimeoutMs > 600_000 {
		return fmt.Sprintf("timeoutMs %d is not between 0 and 600000", p.TimeoutMs)
	}
	return ""
}

func checkGlob(pattern string) string {
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return fmt.Sprintf("%q is not a valid name or glob", pattern)
	}
	return ""
}

func checkInclude(pattern string) string {
	clean := path.Clean(strings.ReplaceAll(pattern, `\`, "/"))
	if path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../") || (len(clean) > 1 && clean[1] == ':') {
		return fmt.Sprintf("%q is not a relative path inside the root", pattern)
	}
	return checkGlob(pattern)
}

func checkDir(entry string) string {
	name, isOutput := strings.CutPrefix(entry, OutputPrefix)
	if isOutput && (name == "" || name == "." || name == ".." || strings.ContainsAny(name, `/\*?[{`)) {
		return fmt.Sprintf("%q must end in the plain name of a folder, as %q does", entry, OutputPrefix+"dist")
	}
	return checkGlob(entry)
}
