package markdown

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// isShouted reports whether a token is in upper case with a digit or an underscore, like E1001 or USER_NOT_FOUND.
// Such a token may be a diagnostic code wherever it stands in a text.
func isShouted(token string) bool {
	return len(token) >= 4 && strings.ContainsAny(token, "0123456789_") && strings.ToUpper(token) == token
}

// mayBeCode reports whether a whole string has the shape of a code, such as auth/invalid-email.
func mayBeCode(s string) bool {
	if len(s) < 3 || len(s) > 80 || !isWordByte(s[0]) || s[0] <= '9' {
		return false
	}
	marked, lower := false, false
	for _, c := range []byte(s) {
		if !isWordByte(c) && c != '-' && c != '.' && c != '/' && c != ':' {
			return false
		}
		marked = marked || c == '_' || c == '-' || c >= '0' && c <= '9'
		lower = lower || c >= 'a'
	}
	return marked || !lower
}

// listGoesOn matches the rest of a list of strings.
var listGoesOn = text.Pattern(`^(\s*,\s*["'][^"'\n]*["'])*[\s,]*\]`)

var constantEnd = text.Pattern(`^\s*(as const)?\s*[;,]?\s*$`)

// literal looks for diagnostic codes and IDs in a string, with its quotes.
func (c *code) literal(at parsers.Span) {
	whole := page.Word{Text: strings.Trim(c.file.Text[at.Start:at.End], "\"'`/"), At: at.Start + 1}
	cite := func(name page.Word) {
		holder, span := c.entities().Around(at.Start)
		kind := refEmits
		before := strings.TrimRight(c.file.Text[max(0, at.Start-20):at.Start], " \t\n")
		after := strings.TrimLeft(c.file.Text[at.End:min(at.End+8, len(c.file.Text))], " ")
		compared := strings.HasSuffix(before, "==") || strings.HasSuffix(before, "!=") || strings.HasSuffix(before, "case") ||
			strings.HasPrefix(after, "==") || strings.HasPrefix(after, "!=")
		listed := strings.HasSuffix(before, "[") ||
			strings.HasSuffix(before, ",") &&
				(strings.HasPrefix(after, "]") || listGoesOn().MatchString(c.file.Text[at.End:min(at.End+400, len(c.file.Text))]))
		switch {
		case c.out.Kind == kb.SourceTest && strings.Contains(before, ".not."),
			c.out.Kind != kb.SourceTest && (compared || listed):
			kind = refHandles
		case name == whole && holder.Type == kb.Symbol && (strings.HasSuffix(before, "=") || strings.HasSuffix(before, ":")) &&
			span.End-span.Start < 200 && span.End >= at.End && constantEnd().MatchString(c.file.Text[at.End:span.End]) &&
			!strings.ContainsAny(c.file.Text[span.Start:at.Start], "(?"):
			kind = refConstant
		}
		c.cite(kind, holder, name)
	}
	if mayBeCode(whole.Text) {
		cite(whole)
	}
	eachToken(whole, func(token page.Word) {
		if token != whole && isShouted(token.Text) {
			cite(token)
		}
	})
	c.ids.each(whole, func(id page.Word) { c.cite(refMention, c.entities().At(at.Start), id) })
	c.scopesIn(c.out.Entities[0].Key, whole)
}
