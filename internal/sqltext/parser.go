package sqltext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// parser parses one statement by recursive descent. On a syntax error it panics with a *misread, which attempt
// recovers.
type parser struct {
	*Statement
	scanner *scanner
	tokens  []token
	i       int
	depth   int
	// withs holds the common table expressions in scope. role is the Role that new blocks get.
	withs []*with
	role  string
	// seen collects the column references of the condition that is being parsed.
	seen *sightings
	// inRoutine says that this is the body of a function or trigger, where INTO names variables and not tables.
	inRoutine bool
	// scope is the index of the present one, and skimming counts the groups around that are not checked.
	scope, skimming int
}

type with struct {
	name    string
	visible bool
	// query is the scope of its result, and columns are the names that it gives.
	query   int
	columns []string
}

type misread struct {
	at     int
	reason string
}

// parseStatement parses the first statement in tokens, and returns it with the number of tokens that it used.
func parseStatement(s *scanner, tokens []token) (*Statement, int) {
	p := &parser{Statement: &Statement{}, scanner: s, tokens: tokens, role: "main", seen: &sightings{}}
	failure := p.attempt(func() {
		p.statement()
		if t := p.peek(0); t.kind != end && (!t.first || !startsStatement[t.text]) {
			p.fail("the end of the statement")
		}
	})
	if last := tokens[len(tokens)-1]; last.kind == unclosed && (failure != nil || p.i == len(tokens)) {
		failure = &misread{at: last.Start, reason: "a quotation or comment is not closed"}
	}
	if failure != nil {
		return &Statement{Problem: failure.reason, ProblemAt: failure.at}, resumption(tokens, s.text, p.i)
	}
	p.Normalized = p.normal(0, p.i)
	for i, t := range tokens[:p.i] {
		// #word is a temporary table on SQL Server. Where no table can stand, it may be a MySQL comment instead.
		if t.kind == word && t.text[0] == '#' && i > 0 && !beforeTable[tokens[i-1].text] &&
			(i+1 == p.i || tokens[i+1].text != ".") {
			p.hasHash = true
		}
		if t.kind == parameter && !p.inRoutine {
			p.Parameters = append(p.Parameters, s.text[t.Start:t.End])
		} else if t.text == "SQLC" && i+5 < p.i && tokens[i+1].text == "." && tokens[i+2].text != "EMBED" {
			p.Parameters = append(p.Parameters, s.text[t.Start:tokens[i+5].End])
		}
	}
	return p.Statement, p.i
}

// resumption is the error recovery for a statement without a terminator. It returns the index of the token that begins
// the next statement: a verb after a blank line, outside parentheses, that does not continue what precedes it.
func resumption(tokens []token, source string, failedAt int) int {
	depth := 0
	for i, t := range tokens {
		if i > 0 && i >= failedAt && depth == 0 && startsStatement[t.text] && t.text != "SET" && source[t.Start-1] == '\n' &&
			tokens[0].text != "WITH" &&
			tokens[0].text != "INSERT" &&
			!leadsOn[tokens[i-1].text] &&
			strings.Contains(source[tokens[i-1].End:t.Start], "\n\n") {
			return i
		}
		depth += depthChange(t)
	}
	return len(tokens)
}

var beforeTable = set(`FROM JOIN INTO UPDATE TABLE INSERT DELETE USING`)

// leadsOn holds the tokens that cannot be the last of a statement.
var leadsOn = set(`, AS ON FOR OR UNION ALL EXCEPT INTERSECT MINUS GRANT REVOKE DENY DO THEN BEFORE AFTER OF`)

func depthChange(t token) int {
	switch t.text {
	case "(", "[":
		return 1
	case ")", "]":
		return -1
	}
	return 0
}

func (p *parser) attempt(read func()) (failure *misread) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if failure, ok = r.(*misread); !ok {
				panic(r)
			}
		}
	}()
	read()
	return nil
}

func (p *parser) fail(wanted string) {
	t := p.peek(0)
	found := "the end of the statement"
	if t.kind != end {
		found = fmt.Sprintf("%q", text.Clip(p.source(t), 30))
	}
	panic(&misread{at: t.Start, reason: "expected " + wanted + ", found " + found})
}

// nest limits the depth of recursion. Use it as: defer p.nest()().
func (p *parser) nest() func() {
	const deepest = 200
	p.depth++
	if p.depth > deepest {
		panic(&misread{at: p.peek(0).Start, reason: fmt.Sprintf("it is nested more than %d deep", deepest)})
	}
	return func() { p.depth-- }
}

func (p *parser) peek(ahead int) token {
	if p.i+ahead < len(p.tokens) {
		return p.tokens[p.i+ahead]
	}
	last := p.tokens[len(p.tokens)-1].End
	return token{Span: Span{Start: last, End: last}}
}

func (p *parser) source(t token) string { return p.scanner.text[t.Start:t.End] }

// at reports whether the next token is one of some words or marks.
func (p *parser) at(choices ...string) bool {
	return p.i < len(p.tokens) && slices.Contains(choices, p.tokens[p.i].text)
}

// take consumes a sequence of words or marks, if all of it is next.
func (p *parser) take(sequence ...string) bool {
	for i, want := range sequence {
		if p.i+i >= len(p.tokens) || p.tokens[p.i+i].text != want {
			return false
		}
	}
	for range sequence {
		p.tokens[p.i].keyword = true
		p.i++
	}
	return true
}

func (p *parser) takeAny(choices ...string) bool { return p.at(choices...) && p.take(p.peek(0).text) }

// takeAll consumes any number of some words.
func (p *parser) takeAll(choices ...string) {
	for p.at(choices...) {
		p.take(p.peek(0).text)
	}
}

func (p *parser) need(sequence ...string) {
	if !p.take(sequence...) {
		p.fail(strings.Join(sequence, " "))
	}
}

func (p *parser) list(element func()) {
	for element(); p.take(","); {
		element()
	}
}

func (p *parser) atName() bool {
	t := p.peek(0)
	return t.kind == quoted || t.kind == word && !reserved[t.text]
}

// plain returns a name in lower case and without its quotes.
func (p *parser) plain(t token) string {
	name := p.source(t)
	if t.kind == quoted || t.kind == literal {
		closing := name[len(name)-1:]
		name = strings.ReplaceAll(name[1:len(name)-1], closing+closing, closing)
	}
	return strings.ToLower(name)
}

// name parses a name. It accepts reserved words too, so call it only where nothing but a name can stand.
func (p *parser) name() string {
	t := p.peek(0)
	if t.kind != word && t.kind != quoted && t.kind != hole &&
		(t.kind != literal || !strings.ContainsAny(p.source(t)[:1], `'"`)) {
		p.fail("a name")
	}
	p.i++
	return p.plain(t)
}

// names parses a list of names in parentheses, if one is next.
func (p *parser) names() (all []string) {
	if !p.at("(") || p.atQuery() {
		return nil
	}
	start, uses := p.i, len(p.Uses)
	p.skim()
	p.Uses = p.Uses[:uses]
	for i, depth := start, 0; i < p.i-1; i++ {
		depth += depthChange(p.tokens[i])
		isOption := i+2 < p.i && p.tokens[i+2].text == "=" // of a virtual table
		if depth == 1 && (i == start || p.tokens[i].text == ",") && !isOption {
			all = append(all, p.plain(p.tokens[i+1]))
		}
	}
	return all
}

// tableName parses a qualified table name. It returns "" for a variable, or a name that the host program fills in at
// run time.
func (p *parser) tableName() string {
	if t := p.peek(0); t.kind == parameter && p.source(t)[0] == '@' {
		p.i++
		return ""
	} else if t.kind == word && reserved[t.text] {
		p.fail("a table")
	}
	start := p.i
	parts := []string{p.name()}
	for p.peek(1).text != "*" && p.take(".") {
		p.takeAll(".")
		parts = append(parts, p.name())
	}
	if t := p.peek(0); t.kind == parameter && t.Start == p.tokens[p.i-1].End { // Oracle's link to another database
		parts[len(parts)-1] += p.plain(t)
		p.i++
	}
	if slices.ContainsFunc(
		p.tokens[start:p.i],
		func(t token) bool { return t.kind == hole || p.scanner.holes && strings.ContainsAny(p.source(t), "{%") },
	) {
		return ""
	}
	if n := len(parts); n > 1 && (parts[n-2] == "public" || parts[n-2] == "dbo" || parts[n-2] == "main") {
		parts = parts[n-1:]
	}
	return strings.Join(parts, ".")
}

// table reads the name of a table and notes its use.
func (p *parser) table(use Use) string {
	at := p.peek(0).Start
	name := p.tableName()
	p.use(name, use, at)
	return name
}

func (p *parser) use(name string, use Use, at int) {
	if name != "" {
		p.Tables = append(p.Tables, TableUse{Name: name, Use: use, At: at})
	}
}

// skim skips a group in parentheses or brackets without checking its grammar, but records the queries and columns in
// it.
func (p *parser) skim() {
	defer p.nest()()
	p.skimming++
	defer func() { p.skimming-- }()
	closing := map[bool]string{true: "]", false: ")"}[p.at("[")]
	if !p.take("[") {
		p.need("(")
	}
	for !p.take(closing) {
		switch t := p.peek(0); {
		case t.kind == end || p.at(")", "]", ";"):
			p.fail(closing)
		case p.at("(", "["):
			p.skim()
		case p.at("SELECT") || p.at("WITH") && p.tokens[p.i-1].text == "(":
			p.inner("subquery")
		case p.atName() && p.peek(1).text != "(" && p.tokens[p.i-1].text != "AS" && p.tokens[p.i-1].text != "::":
			p.column()
		default:
			p.i++
		}
	}
}

// step skips one token, or one whole group in parentheses or brackets.
func (p *parser) step() {
	if p.at("(", "[") {
		p.skim()
	} else if p.at(")", "]") || p.peek(0).kind == end {
		p.fail("the rest of the statement")
	} else {
		p.i++
	}
}

var simpleName = text.Pattern(`^[\pL_][\pL\pN_]*$`)

// normal returns a range of tokens with one spacing, keywords in upper case, and names in lower case.
func (p *parser) normal(from, to int) string {
	var out strings.Builder
	var previous token
	attach := true
	for _, t := range p.tokens[from:to] {
		written := p.source(t)
		t.keyword = t.kind == word && previous.text != "." && (t.keyword || reserved[t.text] || shouted[t.text])
		switch {
		case t.keyword:
			written = t.text
		case t.kind == word:
			written = strings.ToLower(written)
		case t.kind == quoted:
			written = p.plain(t)
			if !simpleName().MatchString(written) || reserved[strings.ToUpper(written)] {
				written = `"` + strings.ReplaceAll(written, `"`, `""`) + `"`
			}
		}
		isCall := t.text == "(" && (previous.kind == word && !previous.keyword || previous.kind == quoted)
		if !attach && !isCall && !slices.Contains([]string{",", ")", ".", "::", "[", "]", ";"}, t.text) {
			out.WriteByte(' ')
		}
		out.WriteString(written)
		isSign := (t.text == "-" || t.text == "+") &&
			(previous.keyword || previous.kind == mark && previous.text != ")" && previous.text != "-")
		previous = t
		attach = isSign || t.text == "(" || t.text == "." || t.text == "::" || t.text == "["
	}
	return out.String()
}

// shouted holds more keywords that normal writes in upper case. They occur in parts that the parser skips, and so does
// not mark as keywords.
var shouted = set(
	`TRUE FALSE PRIMARY FOREIGN KEY UNIQUE CHECK CONSTRAINT REFERENCES DEFAULT CASCADE RESTRICT PARTITION COLLATE AUTO_INCREMENT AUTOINCREMENT`,
)
