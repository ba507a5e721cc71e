package gherkin

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/ruleindex"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
)

// defined is the definition of a step.
type defined struct {
	pattern   *regexp.Regexp
	key, file string
}

func definitions(host parsers.Host) []defined {
	return parsers.Memo(host, definitionsIndex, func() (all []defined) {
		for _, file := range host.Providers(definitionsIndex) {
			for words := range slices.Chunk(wordlist.Read(host, file, definitionsIndex), 2) {
				if pattern, err := regexp.Compile(words[0]); err == nil {
					all = append(all, defined{pattern: pattern, key: words[1], file: file})
				}
			}
		}
		return all
	})
}

func (parser) Link(path string, data []byte, host parsers.Host, out *parsers.Links) error {
	var scenarios []scenario
	if err := json.Unmarshal(data, &scenarios); err != nil {
		return fmt.Errorf("read the references of %s: %w", path, err)
	}
	all := definitions(host)
	matched := map[string][]string{}
	for _, s := range scenarios {
		link := func(dst string, strength kb.Strength, via kb.Via, name string, line int) {
			out.Edges = append(
				out.Edges,
				parsers.Edge{Src: s.Test, Dst: dst, Type: kb.Tests, Strength: strength, Via: via, Name: name, Line: line},
			)
		}
		link(s.Rule, kb.Contract, kb.ViaScenario, s.Rule[strings.LastIndexByte(s.Rule, '/')+1:], s.Line)
		for _, tag := range s.Tags {
			keys := wordlist.LookUp(host, ruleindex.ID+tag)
			if len(keys) == 1 && strings.HasPrefix(keys[0], "rule:") && strings.ContainsAny(tag, "0123456789") {
				link(keys[0], kb.Contract, kb.ViaTitle, tag, s.Line)
			}
		}
		for _, st := range s.Steps {
			if _, known := matched[st.Text]; !known {
				matched[st.Text] = nearestMatches(all, path, st.Text)
			}
			for _, key := range matched[st.Text] {
				link(key, kb.Implementation, kb.ViaStep, st.Text, st.Line)
			}
			if matched[st.Text] == nil {
				out.Unresolved = append(out.Unresolved, parsers.Unresolved{
					Src: s.Test, Name: st.Text, Line: st.Line, Reason: "no definition of this step was found",
				})
			}
		}
	}
	return nil
}

// nearestMatches returns the keys of the definitions of a step that share the most folders with its file.
func nearestMatches(all []defined, file, step string) (keys []string) {
	most := 0
	for _, d := range all {
		if !d.pattern.MatchString(step) {
			continue
		}
		shared := 0
		for shared < min(len(file), len(d.file)) && file[shared] == d.file[shared] {
			shared++
		}
		shared = strings.Count(file[:shared], "/")
		if shared > most {
			most, keys = shared, nil
		}
		if shared == most {
			keys = append(keys, d.key)
		}
	}
	return keys
}
