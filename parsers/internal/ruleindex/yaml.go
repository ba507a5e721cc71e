package ruleindex

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"

	"go.yaml.in/yaml/v3"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
)

// Module adds that of a spec which is written as data, and returns the offsets of its lines, from 1, and of its end.
func Module(file *parsers.File, out *parsers.Output, language string) (starts []int) {
	out.Kind = kb.SourceSpec
	e := declare.Module(file, declare.ModuleMeta{Language: language})
	e.Summary = file.Path
	out.Entities = append(out.Entities, e)
	starts = []int{0, 0}
	for line := range strings.Lines(file.Text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}

// Member returns the value of a key of a mapping, or an empty node.
func Member(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return &yaml.Node{}
}

// Top parses YAML or JSON, and returns the mapping that it is. If it is none, the file is partial.
func Top(file *parsers.File, out *parsers.Output) (top *yaml.Node, ok bool) {
	var document yaml.Node
	err := yaml.Unmarshal([]byte(file.Text), &document)
	if err == nil && len(document.Content) > 0 && document.Content[0].Kind == yaml.MappingNode {
		return document.Content[0], true
	}
	out.Partial = cmp.Or(
		errorLine().FindString(fmt.Sprint(err)),
		"line 1",
	) + ": this is not a mapping of YAML or JSON, so its rules are not read"
	return nil, false
}

var errorLine = text.Pattern(`line \d+`)
