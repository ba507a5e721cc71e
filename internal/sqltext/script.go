package sqltext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Read parses a SQL file. If dialect is empty, a "-- dialect:" comment in the file sets it.
func Read(source string, dialect Dialect) *Script {
	var line Span
	if m := dialectLine().FindStringSubmatchIndex(source[:min(len(source), 4096)]); m != nil && dialect == "" {
		dialect = dialectNamed(source[m[2]:m[3]])
		line = Span{Start: m[0], End: m[1]}
	}
	script := read(scanner{text: source, dialect: dialect, backslashes: dialect == MySQL})
	script.DialectLine = line
	if dialect == "" && line.End > 0 {
		script.UnknownDialect = dialectLine().FindStringSubmatch(source[line.Start:line.End])[1]
	}
	return script
}

// ReadEmbedded reads the value of a string in code, in which ${…}, {…} and %s stand for what is put in at run time.
func ReadEmbedded(source string) *Script { return read(scanner{text: source, holes: true}) }

var dialectLine = text.Pattern(`(?im)^--[ \t]*dialect:[ \t]*(\w+).*\n?`)

func dialectNamed(name string) Dialect {
	name = strings.ToLower(name)
	if slices.Contains(Dialects, Dialect(name)) {
		return Dialect(name)
	}
	return map[string]Dialect{"postgres": PostgreSQL, "mariadb": MySQL, "mssql": SQLServer, "tsql": SQLServer, "sqlite3": SQLite}[name]
}

// batch is the text up to a terminator. It can hold several statements, since SQL Server needs no terminator between
// them.
type batch struct {
	tokens, comments []token
	statements       []*Statement
	end              int
}

func (b *batch) failed() bool {
	return slices.ContainsFunc(b.statements, func(s *Statement) bool { return s.Problem != "" })
}

func read(s scanner) *Script {
	script := &Script{}
	// Retries are limited, or a file full of stray quotes would take quadratic time.
	for retries := 200; s.at < len(s.text); {
		start := s
		b := s.batch()
		if (b.failed() || s.endsAtEscape(b)) && retries > 0 {
			retries--
			s, b = retry(start, s, b)
		}
		for _, next := range b.statements {
			if n := len(script.Statements); n > 0 && next.Problem != "" {
				last := script.Statements[n-1]
				last.mayGoOn = !strings.Contains(s.text[last.Code.End:last.End], ";")
			}
			script.Statements = append(script.Statements, next)
		}
		for _, t := range b.comments {
			script.Comments = append(script.Comments, t.Span)
		}
		for _, t := range b.tokens {
			if t.kind == literal {
				script.Strings = append(script.Strings, t.Span)
			}
		}
	}
	return script
}

// endsAtEscape reports whether a string that was scanned without backslash escapes seems to have one: it ends in the
// middle of a word, as 'it\'s' does.
func (s *scanner) endsAtEscape(b batch) bool {
	return s.dialect == "" && !s.backslashes && slices.ContainsFunc(b.tokens, func(t token) bool {
		return t.kind == literal && s.byteAt(t.End-2) == '\\' && isWordByte(s.byteAt(t.End))
	})
}

var statementEnd = text.Pattern(`(?im);[ \t]*$|^go[ \t]*$|\n--[ \t]*name:`)

// retry parses a failed batch again: first with the other meaning of a backslash, then with MySQL's # comments. If both
// fail and an unbalanced quote has swallowed what looks like the statement's end, it cuts the batch there, so that the
// following statements are not lost.
func retry(start, after scanner, b batch) (scanner, batch) {
	if start.dialect == "" && strings.Contains(start.text[start.at:after.at], `\`) {
		other := start
		other.backslashes = !other.backslashes
		if again := other.batch(); !again.failed() {
			return other, again
		}
	}
	if start.dialect == "" && slices.ContainsFunc(b.tokens, func(t token) bool { return t.text == "#" }) {
		other := start
		other.dialect, other.backslashes = MySQL, true
		if again := other.batch(); !again.failed() {
			other.dialect, other.backslashes = "", start.backslashes
			return other, again
		}
	}
	for _, t := range b.tokens {
		if !b.failed() || t.kind != unclosed && (t.kind != literal && t.kind != quoted || start.text[t.Start] == '$') {
			continue
		}
		if m := statementEnd().FindStringIndex(start.text[t.Start:t.End]); m != nil {
			short := start
			short.text = start.text[:t.Start+m[1]]
			if start.text[t.Start+m[0]] == '\n' {
				short.text = start.text[:t.Start+m[0]]
			}
			b = short.batch()
			short.text = start.text
			return short, b
		}
	}
	return after, b
}

var (
	separatorLine = text.Pattern(`(?i)^(go(\s+\d+)?\s*;?|/)\s*(--.*)?$`)
	clientLine    = text.Pattern(
		`(?i)^(\\|\.[a-z]|@@?[\w./]+\.sql|:(setvar|r|on)\s|(prompt|rem|spool|whenever|source)(\s|$))`,
	)
	nameLine = text.Pattern(
		`(?i)^(?:--|#|/\*)\s*name\s*:\s*([\pL\pN_][\pL\pN_.-]*)[!<^$*#]*(?:\([\w, ]*\))?((?:\s+:\w+)*)(?:\s+--.*)?\s*(?:\*/)?$`,
	)
)

func (s *scanner) batch() (b batch) {
	s.previous, s.brackets = token{}, 0
	var body nesting
	for {
		t := s.next()
		if t.kind == comment {
			if t.first && len(b.tokens) > 0 && nameLine().MatchString(s.text[t.Start:t.End]) && !s.goesOn() {
				s.at = t.Start
				break
			}
			b.comments = append(b.comments, t)
			continue
		}
		if t.kind == end {
			break
		}
		if t.first && s.clientCommand(t, len(b.tokens) == 0) {
			if len(b.tokens) > 0 && t.text != `\` {
				b.end = s.at
			}
			break
		}
		if s.delimiter != "" && t.text == strings.ToUpper(s.delimiter) ||
			s.delimiter == "" && t.text == ";" && !body.open(b.tokens, s) {
			b.end = t.End
			break
		}
		b.tokens = append(b.tokens, t)
	}
	if len(b.tokens) > 0 {
		s.parse(&b)
		s.skipData(&b)
	}
	return b
}

// clientCommand skips a line that is meant for the database's client program and not for the server, such as GO.
// between says that no statement has begun.
func (s *scanner) clientCommand(t token, between bool) bool {
	if !between && t.text != "GO" && t.text != "/" && t.text != `\` {
		return false
	}
	line := s.text[t.Start:s.lineEnd(t.Start)]
	switch fields := strings.Fields(line[:min(len(line), 40)]); {
	case t.text == "DELIMITER" && len(fields) > 1:
		s.delimiter = strings.TrimPrefix(fields[1], ";")
		if len(fields[1]) > 1 {
			s.delimiter = fields[1]
		}
	case t.text == "SELECT" || t.text == "INSERT" || !separatorLine().MatchString(line) && !clientLine().MatchString(line):
		return false
	case t.text == "/" && !between && s.previous.text == "/" && s.continuesDivision(t),
		!between && t.text != `\` && s.goesOn():
		return false
	}
	s.at = t.Start + len(line)
	return true
}

// goesOn reports whether the next code can only continue the current statement. A line before it that looks like a
// separator is then none.
func (s *scanner) goesOn() bool {
	ahead := *s
	code := func() (t token) {
		for t = ahead.next(); t.kind == comment; {
			t = ahead.next()
		}
		return t
	}
	t, next := code(), code()
	line := s.text[t.Start:s.lineEnd(t.Start)]
	switch {
	case t.kind == end,
		t.text == ";",
		!t.first,
		startsStatement[t.text],
		sessionVerbs[t.text] && t.text != "END",
		otherVerbs[t.text],
		separatorLine().MatchString(line),
		clientLine().MatchString(line):
		return false
	case t.kind == word:
		return reserved[t.text] || noAlias[t.text] || comparisons[next.text] || operators[next.text] && next.text != "*" ||
			next.text == "."
	}
	return t.text != "(" || !startsStatement[next.text]
}

// continuesDivision tells a division on a line of its own from Oracle's terminator, by what follows.
func (s *scanner) continuesDivision(slash token) bool {
	ahead := *s
	t := ahead.next()
	return slash.Start > 0 && s.text[slash.Start-1] != '\n' && t.kind != end && t.kind != comment &&
		!startsStatement[t.text]
}

// skipData passes over the rows that follow COPY … FROM stdin in a dump.
func (s *scanner) skipData(b *batch) {
	if b.tokens[0].text == "COPY" && slices.ContainsFunc(b.tokens, func(t token) bool { return t.text == "STDIN" }) {
		if after := s.through(s.at, "\n\\."); after >= 0 {
			s.at = after
		}
	}
}

func (s *scanner) parse(b *batch) {
	comments := b.comments
	for tokens, after := b.tokens, 0; len(tokens) > 0; {
		statement, used := parseStatement(s, tokens)
		statement.Code = Span{Start: tokens[0].Start, End: tokens[used-1].End}
		statement.Span = statement.Code
		statement.text = s.text
		statement.Dialect = s.dialect
		var leading []token
		for ; len(comments) > 0 && comments[0].Start < statement.Code.Start; comments = comments[1:] {
			// A comment at the end of a line of code is about that line, not about the next statement.
			if c := comments[0]; c.Start >= after && (c.first || len(leading) > 0) {
				leading = append(leading, c)
			}
		}
		statement.readHeader(leading)
		tokens, after = tokens[used:], statement.End
		if len(tokens) == 0 {
			statement.End = max(statement.End, b.end)
		}
		b.statements = append(b.statements, statement)
	}
}

var (
	commentFrame = text.Pattern(`(?m)^\s*(?:/\*+|\*+/?|#+|--+)|\*+/\s*$`)
	headerField  = text.Pattern(`(?i)^(name|question|description|derives[-_]from|dialect)\s*:\s*(.*)$`)
	noQuestion   = text.Pattern(`(?i)^[-=*#_~\s]*$|^[!+]|^copyright|^spdx-|^migrate:`)
)

// readHeader fills in the Header from the comments before a statement. It starts at the block of comments that has a
// "name:" line or, without one, at the last block.
func (s *Statement) readHeader(comments []token) {
	from := len(comments) - 1
	touches := func(i int) bool { return strings.Count(s.text[comments[i-1].End:comments[i].Start], "\n") <= 1 }
	for i, c := range comments {
		if m := nameLine().FindStringSubmatch(s.text[c.Start:c.End]); m != nil {
			from, s.Name = i, m[1]
			s.Returns = text.Flatten(m[2])
		}
	}
	for from > 0 && touches(from) {
		from--
	}
	if from < 0 {
		return
	}
	s.Start = comments[from].Start
	var lines []string
	for _, c := range comments[from:] {
		for line := range strings.Lines(commentFrame().ReplaceAllString(s.text[c.Start:c.End], "")) {
			line = strings.TrimSpace(line)
			field := append(headerField().FindStringSubmatch(line), "", "", "")
			switch name := strings.ToLower(field[1]); {
			case name == "question" || name == "description":
				lines = append(lines, field[2])
			case strings.HasPrefix(name, "derives"):
				s.Parent = strings.TrimPrefix(field[2], "query:")
				s.ParentAt = c.Start
			case name == "dialect", name == "name" && s.Name != "":
			case !noQuestion().MatchString(line):
				lines = append(lines, line)
			}
		}
	}
	s.Question = text.Flatten(strings.Join(lines, " "))
}

// Line returns the line, counted from 1, that holds an offset of the statement's file.
func (s *Statement) Line(at int) int { return strings.Count(s.text[:at], "\n") + 1 }

// Complaint returns the statement's syntax error as "line 3: …", or "" if it has none.
func (s *Statement) Complaint() string {
	if s.Problem == "" && s.Gap == "" {
		return ""
	}
	return fmt.Sprintf("line %d: %s", s.Line(s.ProblemAt), cmp.Or(s.Problem, s.Gap))
}
