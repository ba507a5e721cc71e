package sqltext

import (
	"slices"
	"strings"
)

var routines = set(`FUNCTION PROCEDURE PROC TRIGGER PACKAGE EVENT`)

// routineObject returns the index of the word that says what kind of routine a statement creates, or -1.
func routineObject(tokens []token) int {
	if tokens[0].text != "CREATE" && tokens[0].text != "ALTER" {
		return -1
	}
	i := slices.IndexFunc(tokens[:min(len(tokens), 14)], func(t token) bool { return objects[t.text] })
	if i < 0 ||
		!routines[tokens[i].text] && (tokens[i].text != "TYPE" || i+1 == len(tokens) || tokens[i+1].text != "BODY") {
		return -1
	}
	return i
}

// isRoutine reports whether a statement contains other statements: a function, a trigger, or a block of procedural
// code.
func isRoutine(tokens []token) bool {
	switch tokens[0].text {
	case "DO", "IF", "WHILE":
		return true
	case "BEGIN":
		return len(tokens) > 1 && !transactional[tokens[1].text]
	case "DECLARE": // Oracle's block, as opposed to the declaration of a variable or a cursor
		return len(tokens) > 2 && tokens[1].kind == word &&
			!slices.ContainsFunc(tokens[2:min(len(tokens), 6)], func(t token) bool { return t.text == "CURSOR" })
	}
	return routineObject(tokens) >= 0
}

var transactional = set(`; TRANSACTION TRAN WORK DEFERRED IMMEDIATE EXCLUSIVE ISOLATION READ DISTRIBUTED`)

// nesting follows BEGIN and END through a statement, to tell which semicolon ends it.
type nesting struct {
	counted, depth int
	// declares says that the routine may have declarations, with their own semicolons, before its BEGIN. began says
	// that a BEGIN has been seen.
	declares, began bool
}

// open reports whether a semicolon after these tokens is inside a routine, and so does not end the statement.
func (n *nesting) open(tokens []token, s *scanner) bool {
	if len(tokens) == 0 || n.counted == 0 && !isRoutine(tokens) {
		return false
	}
	first := n.counted == 0
	object := routineObject(tokens)
	for ; n.counted < len(tokens); n.counted++ {
		t := tokens[n.counted]
		before := tokens[max(0, n.counted-1)].text
		next := token{text: ";"}
		if n.counted+1 < len(tokens) {
			next = tokens[n.counted+1]
		}
		switch {
		case before == ".":
		case t.text == "BEGIN" && !transactional[next.text], t.text == "CASE" && before != "END":
			n.depth = n.depth + 1
			n.began = n.began || t.text == "BEGIN"
		case t.text == "END" && !slices.Contains([]string{"IF", "LOOP", "WHILE", "REPEAT"}, next.text):
			n.depth--
		case first && !n.began && (t.text == "DECLARE" || object >= 0 && (t.text == "IS" || t.text == "AS") && next.kind == word && next.text != "RETURN"):
			n.declares = true
		}
	}
	if n.declares && first {
		// If the file separates batches with GO or a slash, such a body runs to the next separator.
		n.declares = tokens[0].text == "DECLARE" || laterSeparator(s)
	}
	isPackage := object >= 0 && (tokens[object].text == "PACKAGE" || tokens[object].text == "TYPE")
	return n.depth > 0 || n.declares && (!n.began || isPackage)
}

// laterSeparator reports whether GO or a slash stands on a line of its own before the next CREATE does.
func laterSeparator(s *scanner) bool {
	for line := range strings.Lines(s.text[s.at:]) {
		line = strings.TrimSpace(line)
		if len(line) > 7 && strings.EqualFold(line[:7], "CREATE ") && !strings.Contains(line, "#") {
			return false
		} else if len(line) < 8 && separatorLine().MatchString(line) {
			return true
		}
	}
	return false
}

// routine parses the queries and changes inside a routine. The procedural code around them is not checked.
func (p *parser) routine() {
	p.inRoutine = true
	if i := routineObject(p.tokens); i < 0 {
		p.Kind = "block"
	} else {
		p.Kind = p.Kind + " " + strings.ToLower(p.tokens[i].text)
		p.i = i + 1
		if p.tokens[i].text == "TRIGGER" {
			for p.peek(0).kind != end && !p.at("ON") {
				p.i++
			}
			if p.take("ON") && !p.at("DATABASE", "ALL", "SCHEMA", "DDL_COMMAND_START", "DDL_COMMAND_END", "SQL_DROP") {
				table := p.table(Alters)
				p.enter()
				p.addRange(Range{Name: "new", Table: table})
				p.addRange(Range{Name: "old", Table: table})
			}
		}
	}
	p.body()
	// In a SQL Server trigger, inserted and deleted are pseudo-tables of the affected rows.
	p.Tables = slices.DeleteFunc(p.Tables, func(t TableUse) bool {
		return strings.HasSuffix(p.Kind, "trigger") && (t.Name == "inserted" || t.Name == "deleted")
	})
}

func (p *parser) body() {
	defer p.nest()()
	for gaps := 0; p.peek(0).kind != end; {
		t := p.peek(0)
		start := p.i
		before := p.tokens[max(0, p.i-1)].text
		switch next := p.peek(1).text; {
		case t.kind == literal && p.source(t)[0] == '$' && (before == "AS" || before == "DO"):
			p.quotedBody(t)
		case p.Kind == "block" && p.at("ALTER", "CREATE", "DROP") && (next == "TABLE" || next == "VIEW" || next == "TYPE"):
			length := slices.IndexFunc(p.tokens[p.i:], func(t token) bool { return t.text == ";" })
			if length > 0 {
				inner, _ := parseStatement(p.scanner, p.tokens[p.i:p.i+length])
				inner.Code = Span{Start: t.Start, End: p.tokens[p.i+length].End}
				inner.Span = inner.Code
				p.Inner, p.Tables = append(p.Inner, inner), append(p.Tables, inner.Tables...)
				p.i += length
			}
		case p.Kind == "block" && p.at("EXECUTE") && next != "FUNCTION" && next != "PROCEDURE":
			p.Executes = true
		case gaps > 20, before == "." || before == "ON" || before == "GRANT" || before == ",":
		case p.at("SELECT"), p.at("WITH") && (p.peek(2).text == "AS" || next == "RECURSIVE"),
			p.at("INSERT", "UPDATE", "DELETE", "MERGE") && !slices.Contains([]string{"FOR", "AFTER", "BEFORE", "OF", "OR"}, before) && next != "(":
			tables, uses := len(p.Tables), len(p.Uses)
			depth, scope := p.depth, p.scope
			failure := p.attempt(func() { p.inner("subquery") })
			if failure == nil {
				continue
			}
			gaps++
			if p.Gap == "" {
				p.Gap, p.ProblemAt = failure.reason, failure.at
			}
			p.Tables = p.Tables[:tables]
			p.Uses = p.Uses[:uses]
			p.depth, p.scope = depth, scope
			p.i = max(start, p.i-1)
		}
		p.i++
	}
}

// quotedBody reads the body that PostgreSQL takes as a string, unless it is in another language.
func (p *parser) quotedBody(t token) {
	for i, language := range p.tokens[1:] {
		if name := p.plain(token{Span: language.Span}); p.tokens[i].text == "LANGUAGE" && !strings.Contains(name, "sql") {
			return
		}
	}
	s, tag := *p.scanner, len(p.scanner.dollarTag(t.Start))
	s.text = s.text[:t.End-tag]
	s.at = t.Start + tag
	s.delimiter = ""
	inner := &parser{Statement: p.Statement, scanner: &s, depth: p.depth, seen: &sightings{}, inRoutine: true}
	for next := s.next(); next.kind != end; next = s.next() {
		if next.kind != comment {
			inner.tokens = append(inner.tokens, next)
		}
	}
	if inner.tokens != nil {
		inner.body()
	}
}
