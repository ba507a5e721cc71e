package markdown

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// code is a source file of any language in which citations of specs are being looked for.
type code struct {
	reader
	outline *declare.Outline
	// blockEnd is the index of the last comment in the most recently scanned run of comments.
	// Comments are visited in order.
	blockEnd int
}

// Annotate stores the tags, IDs and codes that may link a source file to a spec. Linking decides which of them do.
func (p specParser) Annotate(file *parsers.File, out *parsers.Output) {
	if len(out.Entities) == 0 || out.Entities[0].Type != kb.Module || out.Kind == kb.SourceSpec {
		return
	}
	c := &code{reader: reader{file: file, out: out, ids: p.ids}}
	for i := range out.Comments {
		c.comment(i)
	}
	for _, at := range out.Strings {
		c.literal(at)
	}
	for _, e := range out.Entities {
		if e.Type == kb.Symbol && isShouted(e.Name) && len(e.Spans) == 1 && e.Spans[0].End-e.Spans[0].Start < len(e.Name)+10 {
			c.cite(
				refConstant,
				e,
				page.Word{Text: e.Name, At: e.Spans[0].Start},
			) // a member of an enum that is named after its code
		}
		if e.Type == kb.Test {
			eachNumber(
				page.Word{Text: e.Name},
				func(id page.Word) { c.cite(refNumber, e, page.Word{Text: id.Text, At: e.Anchor}) },
			)
			c.scopesIn(e.Key, page.Word{Text: e.Name, At: e.Spans[0].Start})
			c.ids.each(
				page.Word{Text: e.Name},
				func(id page.Word) { c.cite(refTitle, e, page.Word{Text: id.Text, At: e.Anchor}) },
			)
		}
	}
	if out.Kind != kb.SourceTest {
		c.resemblances()
	}
	c.cite(refNamed, out.Entities[0], page.Word{})
	c.finish(specParserName)
}

func (c *code) cite(kind refKind, e *parsers.Entity, name page.Word) *reference {
	c.refer(kind, e.Key, name)
	e.Cites = e.Cites || slices.Contains([]refKind{refTag, refLooseTag, refTitle, refNumber, refEmits, refConstant}, kind)
	ref := &c.refs[len(c.refs)-1]
	ref.test, ref.skipped = c.out.Kind == kb.SourceTest || e.Type == kb.Test, e.Traits.Has(kb.NeverRuns)
	return ref
}

func (c *code) entities() *declare.Outline {
	if c.outline == nil {
		c.outline = declare.NewOutline(c.out.Entities)
	}
	return c.outline
}

// subject returns the entity that a comment is about: the declaration after it, the one before it on the same line,
// or else the one around it.
func (c *code) subject(comment int) *parsers.Entity {
	text, all := c.file.Text, c.out.Comments
	start, end := all[comment].Start, all[comment].End
	lineStart := strings.LastIndexByte(text[:start], '\n') + 1
	if before := strings.TrimRight(text[lineStart:start], " \t;,"); strings.TrimSpace(before) != "" {
		return c.entities().At(lineStart + len(before) - 1)
	}
	leadsUpTo := func(next int) bool {
		return strings.TrimSpace(text[end:next]) == "" && strings.Count(text[end-1:next], "\n") <= 1
	}
	c.blockEnd = max(c.blockEnd, comment)
	for end = all[c.blockEnd].End; c.blockEnd+1 < len(all) && leadsUpTo(all[c.blockEnd+1].Start); c.blockEnd++ {
		end = all[c.blockEnd+1].End
	}
	// Words such as "const" or "await" may stand between the start of the line and the declaration.
	next := end + len(text[end:]) - len(strings.TrimLeft(text[end:], " \t\n"))
	if e, at := c.entities().
		Next(end); e != nil && leadsUpTo(next) && at >= next &&
		onlyWords().MatchString(text[next:at]) {
		return e
	}
	return c.entities().At(start)
}

var (
	onlyWords = text.Pattern(`^[a-z ]*$`)
	tagStart  = text.Pattern(`(?:^|[\s*/#;!-])@(implements|spec|tests)(?::?[ \t]+|\()`)
	// commentedOut matches a line of a comment that has itself been commented out, with the code that it was about.
	commentedOut = text.Pattern(`^//\s*(/\*|\*\s|//\s)`)
	tagTarget    = text.Pattern(
		`^([ \t]*,(?:[ \t]*\n[ \t*/#]*)?|[ \t]+(?:and|&))?[ \t]*(\{)?([\pL\pN](?:[\pL\pN_.~:/@#-]*[\pL\pN])?)\}?`,
	)
	tracedTag = text.Pattern(`\[\s*([a-zA-Z]+)(?:~[^\s\]>]*)?\s*->([^\[\]>]+)(?:>>[^\]]*)?\]`)
)

func (c *code) comment(i int) {
	at := c.out.Comments[i]
	comment := page.Word{Text: c.file.Text[at.Start:at.End], At: at.Start}
	subject := func() *parsers.Entity { return c.subject(i) }
	if (strings.Contains(comment.Text, "@implements") || strings.Contains(comment.Text, "@spec") || strings.Contains(comment.Text, "@tests")) &&
		!commentedOut().MatchString(comment.Text) {
		end := c.listEnd(i)
		for _, m := range tagStart().FindAllStringSubmatchIndex(comment.Text, -1) {
			c.tag(subject(), comment.Text[m[2]:m[3]], page.Word{Text: c.file.Text[at.Start+m[1] : end], At: at.Start + m[1]})
		}
	}
	eachTracedTag(comment, func(artifact string, id page.Word) {
		c.tagged(subject(), id).test = strings.HasSuffix(artifact, "test")
	})
	eachNumber(comment, func(id page.Word) { c.cite(refNumber, subject(), id) })
	c.scopesIn(c.out.Entities[0].Key, comment)
	c.ids.each(comment, func(id page.Word) { c.cite(refMention, subject(), id) })
	eachToken(comment, func(token page.Word) {
		if isShouted(token.Text) && strings.ContainsAny(token.Text, "0123456789") {
			c.cite(refHandles, subject(), token)
		}
	})
}

func eachTracedTag(comment page.Word, visit func(artifact string, id page.Word)) {
	if !strings.Contains(comment.Text, "->") || !strings.Contains(comment.Text, "~") {
		return
	}
	for _, m := range tracedTag().FindAllStringSubmatchIndex(comment.Text, -1) {
		for _, id := range tracedPattern().FindAllString(comment.Text[m[4]:m[5]], -1) {
			visit(comment.Text[m[2]:m[3]], page.Word{Text: id, At: comment.At + m[0]})
		}
	}
}

// listEnd returns where a comment ends, counting the few line comments after it that carry on a list.
func (c *code) listEnd(i int) int {
	const mostLines = 20
	all := c.out.Comments
	for last := min(i+mostLines, len(all)-1); i < last; i++ {
		if !strings.HasSuffix(strings.TrimSpace(c.file.Text[all[i].Start:all[i].End]), ",") ||
			strings.TrimSpace(c.file.Text[all[i].End:all[i+1].Start]) != "" {
			break
		}
	}
	return all[i].End
}

// tag reads the names after a tag: the first, and any that follow a comma or are plainly IDs.
func (c *code) tag(e *parsers.Entity, word string, rest page.Word) {
	for first := true; ; first = false {
		m := tagTarget().FindStringSubmatch(rest.Text)
		if m == nil {
			return
		}
		name := page.Word{Text: m[3], At: rest.At + strings.Index(m[0], m[3])}
		rest = page.Word{Text: rest.Text[len(m[0]):], At: rest.At + len(m[0])}
		id, _, _ := strings.Cut(name.Text, "@")
		isID := c.ids.matches(id[strings.LastIndexAny(id, "/:#")+1:])
		switch {
		case strings.Contains(id, "://") || strings.HasPrefix(rest.Text, "(") && !isID,
			!isID && (m[2] != "" || !first && strings.TrimSpace(m[1]) != "," || strings.Contains(m[1], "\n")):
			return
		case isID || strings.ToUpper(id) == id && len(id) > 1 || first && word == "spec" || strings.ContainsAny(id, "-~") && strings.ContainsAny(id, "0123456789"):
			ref := c.tagged(e, name)
			ref.test = ref.test || word == "tests"
		default:
			ref := c.cite(refLooseTag, e, name)
			ref.test = ref.test || word == "tests"
		}
	}
}

// tagged cites a name and also makes the tag a fact. Adding or pinning a tag then changes the entity's hash,
// even when the comment is outside the entity's span.
func (c *code) tagged(e *parsers.Entity, name page.Word) *reference {
	fact := parsers.Fact{
		Type: kb.Dependency,
		Key:  "tag:" + name.Text,
		Text: name.Text,
		Span: parsers.Span{Start: name.At, End: name.At + 1},
	}
	const mostFacts = 200
	if len(e.Facts) < mostFacts && !slices.ContainsFunc(e.Facts, func(f parsers.Fact) bool { return f.Key == fact.Key }) {
		e.Facts = append(e.Facts, fact)
	}
	return c.cite(refTag, e, name)
}

// resemblances stores the names of the file, its folder and its exports.
// Linking matches them against the names of specs.
func (c *code) resemblances() {
	name := squash(stem(c.file.Path))
	folder := squash(path.Base(path.Dir(c.file.Path)))
	for _, words := range slices.Compact([]string{name, folder + name, folder}) {
		if words != "" {
			c.cite(refResembles, c.out.Entities[0], page.Word{Text: words})
		}
	}
	for _, e := range exportedSymbols(c.file, c.out) {
		c.cite(refResembles, e, page.Word{Text: squash(e.Name), At: e.Anchor})
	}
}
