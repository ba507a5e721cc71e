package report

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/bunner-kb/bunner-kb/internal/gitrepo"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/specs"
)

// sarif returns a log in SARIF 2.1.0, with all that GitHub's code scanning requires.
func (c Check) sarif() object {
	rules, results := []object{}, []object{}
	for _, kind := range specs.FindingKinds() {
		if slices.Contains(c.Kinds, kind.Name) {
			rules = append(rules, object{
				"id":               kind.Name,
				"shortDescription": object{"text": kind.Description},
				"fullDescription":  object{"text": kind.Description + "."},
				"help":             object{"text": kind.Description + ". To list these, run: bunner-kb check --kinds " + kind.Name},
			})
		}
	}
	top := c.Root
	if checkout, ok := gitrepo.Around(c.Root); ok {
		top = checkout.Top
	}
	occurrences := map[identity]int{}
	lines := map[string][]string{}
	for _, f := range c.Findings {
		id := identityOf(f)
		occurrences[id]++
		fingerprint := fmt.Sprintf("%.8x:%d", sha256.Sum256(fmt.Appendf(nil, "%q", id)), occurrences[id])
		path, _ := filepath.Rel(top, filepath.Join(c.Root, f.File)) // both are absolute
		results = append(results, object{
			"ruleId":  f.Kind,
			"level":   "error",
			"message": object{"text": f.Message},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": (&url.URL{Path: filepath.ToSlash(path)}).String(), "uriBaseId": "%SRCROOT%"},
				"region":           c.regionOf(f, lines),
			}}},
			// GitHub reads only the first.
			"partialFingerprints": object{"primaryLocationLineHash": fingerprint, "bunnerKb/v1": fingerprint},
		})
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{
			{"tool": object{"driver": object{"name": "bunner-kb", "version": c.Version, "rules": rules}}, "results": results},
		},
	}
}

// regionOf returns the whole line of a finding. lines keeps the files that have been read.
func (c Check) regionOf(f tools.Finding, lines map[string][]string) object {
	if lines[f.File] == nil {
		data, _ := workfile.Root(c.Root).Read(f.File) // a line that cannot be read has no width
		decoded, _ := text.Decode(data)
		lines[f.File] = strings.Split(decoded.Text, "\n")
	}
	number, width := max(1, f.Line), 0
	if number <= len(lines[f.File]) {
		width = len(utf16.Encode([]rune(lines[f.File][number-1])))
	}
	return object{"startLine": number, "startColumn": 1, "endLine": number, "endColumn": width + 1}
}
