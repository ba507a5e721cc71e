package design

import (
	"slices"
	"sort"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Quote is a name, path, signature or table definition that a document states outside its regions.
type Quote struct {
	// Note holds the quote as it is written, with its line.
	Note
	// Name is the quoted name, such as Cart.total. It is empty if the text is not a name; it may then be a path or a
	// key.
	Name string
	// Declared says that the quote has the form of a declaration or a call, so that even a plain word in Name must
	// exist in the code.
	Declared bool
	// Exported says that it begins with the word export.
	Exported bool
	// Table is set for a CREATE TABLE.
	Table *sqltext.Table

	signature *quotedSignature
	// value is what follows the name of a constant or a variable.
	value string
}

const (
	identifier = `[\pL_$#][\pL\pN_$]*`
	modifiers  = `(?:(?:export|default|declare|abstract|public|private|protected|static|async)\s+)*`
	keywords   = `(?:(def|function\*?|class|interface|enum|type|func|const|let|var)\s+(?:\(\s*(?:\w+\s+)?\*?(\w+)(?:\[[^\]]*\])?\s*\)\s*)?)?`
)

var (
	declaration = text.Pattern(`^\s*` + modifiers + keywords + `(` + identifier + `(?:\.` + identifier + `)*)`)
	// In a code block, a line without a keyword counts as a method's declaration only if it has a type annotation.
	// Otherwise it may be a call.
	typedMethod = text.Pattern(`^\(\s*\w+\??:\s*[A-Za-z]|^\([^()]*\):\s*[A-Za-z]`)
	codeShape   = text.Pattern(`\p{Ll}\p{Lu}|[\pL\pN]_[\pL\pN]|^\p{Lu}.*\p{Ll}`)
	arrowStart  = text.Pattern(`^\s*=\s*(?:async\s*)?\(`)
	routeShape  = text.Pattern(`^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) /\S*$`)
	// typeAndLiteral has the type and the value of a constant, where each is simple enough to compare as text.
	typeAndLiteral = text.Pattern(
		`^\s*(?::\s*([\w.\[\]]+)\s*)?(?:=\s*(-?[\d_.]+|'[^'…]*'|"[^"…]*"|true|false)\s*)?(?:;|$|//|=)`,
	)
	createTable = text.Pattern(`(?i)\bcreate\s+table\b`)
)

// LooksLikeCode tells a name such as Cart, addItem or add_item from a plain word.
func LooksLikeCode(name string) bool { return codeShape().MatchString(name) }

// Quotes returns the quotes in the code spans and code blocks outside the regions, apart from those that design:ignore
// names.
func (d *Document) Quotes() (all []Quote) {
	lines := lineCounter{text: d.decoded.Text}
	for _, span := range d.outsideRegions(d.page.Codes) {
		q, rest := quoteOf(span.Text)
		q.Note = Note{Text: span.Text, Line: lines.at(span.At)}
		if rest != "" && !q.Declared {
			q.Name = ""
		}
		if q.Name != "" || IsRoute(span.Text) || !strings.ContainsAny(span.Text, " \t\n") {
			all = append(all, q)
		}
	}
	for _, block := range d.outsideRegions(d.page.Blocks) {
		all = append(all, quotesOfBlock(block.Text, lines.at(block.At))...)
	}
	targets := map[string]bool{}
	for _, r := range d.Regions {
		targets[r.Target] = true
	}
	return slices.DeleteFunc(all, func(q Quote) bool {
		return targets[q.Text] || slices.Contains(d.ignored, q.Text) || slices.Contains(d.ignored, q.Name)
	})
}

func (d *Document) outsideRegions(words []page.Word) []page.Word {
	return slices.DeleteFunc(slices.Clone(words), func(w page.Word) bool {
		i := sort.Search(len(d.Regions), func(i int) bool { return d.Regions[i].end > w.At })
		return i < len(d.Regions) && d.Regions[i].start <= w.At
	})
}

// quoteOf reads the name at the start of a text, with its parameters. It also returns what follows the name.
func quoteOf(written string) (q Quote, rest string) {
	m := declaration().FindStringSubmatch(written)
	if m == nil {
		return q, written
	}
	keyword := m[1]
	receiver := m[2]
	rest = written[len(m[0]):]
	q.Name = m[3]
	if receiver != "" {
		q.Name = receiver + "." + q.Name
	}
	if slices.Contains([]string{"const", "let", "var"}, keyword) { // without export it may be a local of an example
		q.Exported = strings.HasPrefix(strings.TrimSpace(written), "export ")
		q.Declared, q.value = q.Exported, rest
		if m := arrowStart().FindString(rest); m != "" && strings.Contains(rest, "=>") {
			q.signature = splitSignature(rest[len(m)-1 : strings.LastIndex(rest, "=>")])
		}
		return q, rest
	}
	isType := slices.Contains([]string{"class", "interface", "enum", "type"}, keyword)
	if !isType {
		q.signature = splitSignature(rest)
	}
	q.Declared = q.signature != nil || isType && LooksLikeCode(q.Name) || keyword != "" && keyword != "type" && rest == ""
	return q, rest
}

func quotesOfBlock(block string, firstLine int) (all []Quote) {
	if createTable().MatchString(block) {
		for _, s := range sqltext.Read(block, "").Statements {
			if t := s.Defines; t != nil && !t.Temporary {
				all = append(
					all,
					Quote{
						Note:  Note{Text: "CREATE TABLE " + t.Name, Line: firstLine + s.Line(s.Code.Start) - 1},
						Name:  t.Name,
						Table: t,
					},
				)
			}
		}
	}
	const mostLines = 30
	lines := strings.Split(block, "\n")
	for i, line := range lines {
		m := declaration().FindStringSubmatch(line)
		if m == nil || m[1] == "" && !typedMethod().MatchString(line[len(m[0]):]) {
			continue
		}
		for next := i + 1; next < min(len(lines), i+mostLines) && strings.Count(line, "(") > strings.Count(line, ")"); next++ {
			line += "\n" + lines[next]
		}
		if q, _ := quoteOf(line); q.Declared {
			q.Note = Note{Text: oneLine(line), Line: firstLine + i}
			all = append(all, q)
		}
	}
	return all
}

// IsRoute reports whether a quote is a method with a path.
func IsRoute(quoted string) bool { return routeShape().MatchString(quoted) }

// ContradictsValue reports whether a constant is declared with another simple type or literal than the quote has.
func (q Quote) ContradictsValue(declared string) bool {
	_, rest := quoteOf(declared)
	mine, theirs := typeAndLiteral().FindStringSubmatch(q.value), typeAndLiteral().FindStringSubmatch(rest)
	if !q.Exported || mine == nil || theirs == nil {
		return false
	}
	plain := strings.NewReplacer(`"`, "'", "_", "").Replace
	differs := func(i int) bool { return mine[i] != "" && theirs[i] != "" && plain(mine[i]) != plain(theirs[i]) }
	return differs(1) || differs(2)
}
