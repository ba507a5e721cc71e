package markdown

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
)

var (
	policyFile = text.Pattern(
		`(?i)(^|/)(agents|claude|gemini|contributing|constitution|copilot-instructions|architecture|` +
			`[^/]*(polic(y|ies)|conventions?|guidelines?|style-?guide|standards|\.instructions)|style|rules)\.[a-z]+$|` +
			`(^|/)(\.kiro/steering|\.(cursor|claude|windsurf)/rules|polic(y|ies))/`,
	)
	demands = text.Pattern(`(?i)\b(must|shall|never|always|do not|don't|forbidden|prohibited)\b|\bREQUIRED\b|금지|반드시|必须|禁止`)
	advises = text.Pattern(`(?i)\b(should|recommended|prefer|avoid)\b|권장|应该|建议`)
)

// policies makes facts of the statements that say what must or should be done, in a document that lays down such things.
func (r *reader) policies() {
	if !policyFile().MatchString(r.file.Path) && !page.Means(page.Find(r.page.Front, "type", "kind").Text(), "policy") {
		return
	}
	byKey := map[string]*parsers.Entity{}
	for _, e := range r.out.Entities {
		byKey[e.Key] = e
	}
	var keys declare.Numbering
	codes := r.page.Codes
	for i, line := range r.page.Lines {
		if line.Kind == page.Title || line.Kind == page.Continued {
			continue
		}
		end := line.At + len(line.Text)
		for _, next := range r.page.Lines[i+1:] {
			if next.Kind != page.Continued {
				break
			}
			end = next.At + len(next.Text)
		}
		var about kb.Policy
		for ; len(codes) > 0 && codes[0].At < end; codes = codes[1:] {
			if codes[0].At >= line.At {
				about.Names = append(about.Names, codes[0].Text)
			}
		}
		statement := r.prose(line.At, end)
		about.Names = append(about.Names, plainPaths(statement)...)
		if kind := obligationOf(statement); kind != "" {
			section := byKey[r.sectionAt(line.At)]
			section.Facts = append(section.Facts, parsers.Fact{
				Type: kind, Key: keys.Fact(string(kind) + ":" + text.Clip(kb.Slug(statement), 60)),
				Text: text.Clip(statement, 2*maxLead), JSON: about, Span: r.span(line.At, end),
			})
		}
	}
}

func obligationOf(statement string) kb.FactType {
	switch {
	case strings.Contains(statement, "SHOULD") && !strings.Contains(statement, "MUST"):
		return kb.Advice
	case demands().MatchString(statement):
		return kb.Constraint
	case advises().MatchString(statement):
		return kb.Advice
	}
	return ""
}

// plainPaths returns the words of a statement that are written as paths.
func plainPaths(statement string) (paths []string) {
	for word := range strings.FieldsSeq(statement) {
		word = strings.Trim(word, ".,;:()")
		if strings.Contains(word, "/") && !strings.Contains(word, "://") {
			paths = append(paths, word)
		}
	}
	return paths
}
