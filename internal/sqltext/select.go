package sqltext

import (
	"cmp"
	"slices"
	"strings"
)

// inner reads a query inside another.
func (p *parser) inner(role string) {
	outerRole, seen := p.role, p.seen
	p.role, p.seen = role, &sightings{}
	skimming := p.skimming
	p.skimming = 0
	defer func() { p.skimming = skimming }()
	p.query()
	p.role, p.seen = outerRole, seen
}

// query reads a SELECT or a change of rows, with its common table expressions, and returns its kind.
func (p *parser) query() string {
	defer p.nest()()
	scope := len(p.withs)
	defer func() { p.withs = p.withs[:scope] }()
	if p.take("WITH") {
		p.commonTables()
	}
	if kind := p.change(); kind != "" {
		return kind
	}
	last := p.selectTerm()
	result := p.Result
	if scope > 0 && p.role == "with "+p.withs[scope-1].name {
		p.withs[scope-1].query = result
	}
	for p.takeAny("UNION", "INTERSECT", "EXCEPT", "MINUS") {
		// Only PostgreSQL and MySQL require the word RECURSIVE. In the other dialects, a branch after UNION may refer
		// to its own common table expression without it.
		if scope > 0 && p.role == "with "+p.withs[scope-1].name {
			p.withs[scope-1].visible = true
		}
		p.takeAny("ALL", "DISTINCT")
		last = p.selectTerm()
	}
	leave := p.enter()
	p.addRange(Range{})
	p.clauses(last)
	leave()
	p.Result = result
	return "select"
}

func (p *parser) commonTables() {
	recursive := p.take("RECURSIVE")
	tables := len(p.Tables)
	scope := len(p.withs)
	p.list(func() {
		w := &with{name: p.name(), visible: recursive}
		w.columns = p.names()
		p.need("AS")
		_ = p.take("MATERIALIZED") || p.take("NOT", "MATERIALIZED")
		p.need("(")
		p.withs = append(p.withs, w)
		p.inner("with " + w.name)
		p.need(")")
		w.visible, w.query = true, p.Result
	})
	if recursive { // an expression may then refer to one that is defined later, which is no table
		kept := slices.DeleteFunc(p.Tables[tables:], func(t TableUse) bool {
			return t.Use == Reads && slices.ContainsFunc(p.withs[scope:], func(w *with) bool { return w.name == t.Name })
		})
		p.Tables = p.Tables[:tables+len(kept)]
	}
}

func (p *parser) newBlock() *Block {
	b := &Block{Role: p.role}
	p.Blocks = append(p.Blocks, b)
	return b
}

func (p *parser) selectTerm() *Block {
	if p.take("(") {
		p.query()
		p.need(")")
		return &Block{}
	}
	defer p.enter()()
	own := p.scope
	defer func() { p.Result = own }()
	switch {
	case p.takeAny("VALUES", "VALUE"):
		p.Scopes[own].Open = true
		p.Scopes[own].Outputs = []Output{{Name: "*", Of: "?"}}
		p.list(func() { p.take("ROW"); p.step() })
		return &Block{}
	case p.take("TABLE"):
		p.Scopes[own].Outputs = []Output{{Name: "*"}}
		p.oneSource(&Block{}, "")
		return &Block{}
	}
	p.need("SELECT")
	b := p.newBlock()
	if p.take("DISTINCT", "ON") {
		p.skim()
	}
	p.takeAll(
		"ALL",
		"DISTINCT",
		"DISTINCTROW",
		"UNIQUE",
		"HIGH_PRIORITY",
		"STRAIGHT_JOIN",
		"SQL_CALC_FOUND_ROWS",
		"SQL_NO_CACHE",
		"SQL_CACHE",
	)
	p.top()
	if !p.at("FROM") {
		b.Columns = p.columns()
	}
	p.into()
	if p.take("FROM") {
		p.from(b)
	}
	p.where(b)
	p.clauses(b)
	return b
}

func (p *parser) top() {
	if next := p.peek(1); (next.kind == number || next.kind == hole || next.text == "(") && p.take("TOP") {
		p.step()
		p.take("PERCENT")
		p.take("WITH", "TIES")
	}
}

func (p *parser) columns() (all []string) {
	p.list(func() {
		start, uses := p.i, len(p.Uses)
		if p.take("*") {
			p.noteColumn(p.tokens[start], "", Reads, false)
			p.noteOutput(start, uses, "", p.i)
		} else {
			p.expression()
			expressionEnd := p.i
			var alias string
			if p.peek(0).kind == literal {
				alias = p.plain(p.peek(0))
				p.i++
			} else {
				alias = p.alias()
			}
			p.noteOutput(start, uses, alias, expressionEnd)
		}
		all = append(all, p.normal(start, p.i))
	})
	return all
}

func (p *parser) alias() string {
	t, next := p.peek(0), p.peek(1)
	// A word that usually begins a clause is an alias after all if a comma or FROM follows it.
	isClause := (noAlias[t.text] || t.first && startsStatement[t.text]) && next.text != "," && next.text != "FROM" ||
		p.at("SEMI", "ANTI", "ASOF", "POSITIONAL") && next.text == "JOIN"
	if p.take("AS") && !p.at("(") || p.atName() && !isClause {
		if p.at("FROM", "WHERE") {
			p.fail("a name")
		}
		return p.name()
	}
	return ""
}

func (p *parser) into() {
	p.take("BULK", "COLLECT")
	if !p.take("INTO") {
		return
	}
	if p.takeAny("OUTFILE", "DUMPFILE") {
		p.step()
		return
	}
	p.takeAll("STRICT", "TEMP", "TEMPORARY", "UNLOGGED", "TABLE")
	p.list(func() {
		if p.inRoutine || p.peek(0).kind == parameter {
			p.operand()
		} else {
			p.table(Writes)
		}
	})
}

func (p *parser) from(b *Block) {
	for join := ""; ; join = "inner" {
		p.joins(b, join)
		if !p.take(",") {
			return
		}
	}
}

// joins reads a source and all that is joined to it without a comma.
func (p *parser) joins(b *Block, join string) {
	defer p.nest()()
	open := []int{p.oneSource(b, join)}
	for {
		join = p.joinKind()
		if join != "" {
			open = append(open, p.oneSource(b, join))
			continue
		}
		start, seen := p.i, p.seen
		if len(open) < 2 || !p.at("ON", "USING") ||
			p.at("ON") && slices.Contains([]string{"CONFLICT", "DUPLICATE"}, p.peek(1).text) {
			return
		}
		p.seen = (&sightings{})
		if p.take("ON") {
			start++
			p.expression()
		} else {
			p.need("USING")
			p.skim()
		}
		b.Sources[open[len(open)-1]].On = p.normal(start, p.i)
		open = open[:len(open)-1]
		p.seen = seen
	}
}

func (p *parser) joinKind() string {
	start, kind := p.i, "inner"
	p.take("NATURAL")
	switch {
	case p.take("STRAIGHT_JOIN"):
		return kind
	case p.take("CROSS", "APPLY"):
		return "cross"
	case p.take("OUTER", "APPLY"):
		return "left"
	case p.at("SEMI", "ANTI") && p.peek(1).text == "JOIN", p.at("LEFT", "RIGHT", "FULL", "CROSS", "INNER"):
		kind = strings.ToLower(p.peek(0).text)
		p.need(p.peek(0).text)
		p.takeAll("OUTER", "SEMI", "ANTI", "HASH", "LOOP", "MERGE")
	case p.i == start && !p.at("JOIN"):
		return ""
	}
	p.need("JOIN")
	return kind
}

// oneSource reads one table, subquery or function, or joins in parentheses, and returns the index of its first source.
func (p *parser) oneSource(b *Block, join string) int {
	index := len(b.Sources)
	s := Source{Join: join}
	p.takeAll("LATERAL", "ONLY")
	var r Range
	switch at := p.peek(0).Start; {
	case p.at("(") && !p.opensQuery():
		p.need("(")
		for p.joins(b, join); p.take(","); {
			p.joins(b, "inner")
		}
		p.need(")")
		p.alias()
		return index
	case p.at("("):
		p.parentheses()
		r.Query = p.Result
	case p.peek(1).text == "(" && p.take("TABLE"), p.take("ROWS", "FROM"):
		p.skim()
	default:
		s.Table = p.tableName()
		if p.at("(") && !tableHints[p.peek(1).text] {
			s.Table = ""
			p.skim()
		}
		qualified := p.tokens[max(0, p.i-2)].text == "."
		s.With = !qualified && slices.ContainsFunc(p.withs, func(w *with) bool { return w.visible && w.name == s.Table })
		if !s.With && s.Table != "dual" {
			p.use(s.Table, Reads, at)
			r.Table = s.Table
		}
		for _, w := range p.withs {
			if s.With && w.visible && w.name == s.Table {
				r = Range{Query: w.query, Columns: w.columns}
			}
		}
	}
	p.hints()
	s.Alias = p.alias()
	if s.Alias != "" || p.tokens[p.i-1].text == "AS" {
		if names := p.names(); names != nil {
			r.Columns = names
		}
	}
	r.Name = cmp.Or(s.Alias, lastPart(s.Table))
	p.addRange(r)
	p.hints()
	if join == "inner" {
		p.InnerJoins++
	}
	b.Sources = append(b.Sources, s)
	return index
}

var tableHints = set(`NOLOCK READUNCOMMITTED UPDLOCK HOLDLOCK ROWLOCK TABLOCK`)

// hints skips the index hints, sampling clauses and the like that may follow a table's name.
func (p *parser) hints() {
	for {
		switch next := p.peek(1).text; {
		case p.take("WITH", "ORDINALITY"), p.take("NOT", "INDEXED"):
		case p.take("INDEXED", "BY"):
			p.name()
		case p.at("(") && tableHints[next], next == "(" && p.takeAny("WITH", "PARTITION", "REPEATABLE"):
			p.skim()
		case p.at("USE", "FORCE", "IGNORE") && (next == "INDEX" || next == "KEY"), p.at("TABLESAMPLE"):
			for !p.at("(") {
				p.step()
			}
			p.skim()
		case p.takeAny("PIVOT", "UNPIVOT"):
			p.skim()
			p.alias()
		case p.take("FOR", "SYSTEM_TIME", "AS", "OF"):
			p.operand()
		default:
			return
		}
	}
}

func (p *parser) where(b *Block) {
	for p.peek(0).kind == hole {
		p.i++
		p.addRange(Range{}) // it may be a join
	}
	b.where = Span{Start: p.tokens[p.i-1].End, End: p.tokens[p.i-1].End}
	b.cursor = p.take("WHERE", "CURRENT", "OF")
	if b.cursor {
		p.name()
	}
	start, outer := p.peek(0).Start, p.seen
	if !p.take("WHERE") {
		return
	}
	p.seen = &sightings{}
	terms, hasOr := p.terms()
	if hasOr {
		terms = []term{{from: terms[0].from, to: p.i, ties: p.seen.ties}}
	}
	for _, t := range terms {
		c := Condition{
			Text:  p.normal(t.from, t.to),
			at:    Span{Start: p.tokens[t.from].Start, End: p.tokens[t.to-1].End},
			loose: hasOr || t.bars,
		}
		c.Joins = slices.ContainsFunc(t.ties, b.isJoin)
		if t.comparisons == 1 && p.tokens[t.from].text != "NOT" {
			c.Column, c.Operator = p.scanner.text[c.at.Start:p.tokens[t.operator-1].End], p.normal(t.operator, t.afterOperator)
		}
		// A condition with (+) belongs to the outer join.
		c.Joins = c.Joins || slices.ContainsFunc(p.tokens[t.from:t.to], func(t token) bool { return t.text == "(+)" })
		b.Conditions = append(b.Conditions, c)
	}
	for _, name := range p.seen.optional {
		if i := b.sourceNamed(name); i >= 0 && len(b.Sources) > 1 && b.Sources[max(i, 1)].Join == "inner" {
			b.Sources[max(i, 1)].Join = map[bool]string{true: "left", false: "right"}[i > 0]
			p.InnerJoins--
		}
	}
	b.where = Span{Start: start, End: p.tokens[p.i-1].End}
	p.seen = outer
}

func (b *Block) sourceNamed(name string) int {
	if i := slices.IndexFunc(
		b.Sources,
		func(s Source) bool { return name != "" && name == cmp.Or(s.Alias, s.Table) },
	); i >= 0 {
		return i
	}
	return slices.IndexFunc(
		b.Sources,
		func(s Source) bool { return name != "" && s.Alias == "" && lastPart(name) == lastPart(s.Table) },
	)
}

// isJoin reports whether a comparison of two columns is a join condition: it connects tables that have no ON clause, or
// correlates a subquery with the query around it. If a column has no qualifier, an equality in such a place is assumed
// to be one.
func (b *Block) isJoin(t tie) bool {
	untied := slices.ContainsFunc(b.Sources, func(s Source) bool { return s.Join != "" && s.On == "" })
	if t.left == "" || t.right == "" {
		return t.equal && (untied || b.Role == "subquery")
	}
	left := b.sourceNamed(t.left)
	right := b.sourceNamed(t.right)
	return t.left != t.right && (untied && left != right || left < 0 || right < 0)
}

// clauses parses the clauses that follow WHERE, in any order.
func (p *parser) clauses(b *Block) {
	for {
		start := p.i
		switch {
		case p.take("GROUP", "BY"), p.take("ORDER", "BY"), p.take("ORDER", "SIBLINGS", "BY"):
			p.list(p.sortKey)
			p.take("WITH", "ROLLUP")
		case p.takeAny("HAVING", "QUALIFY"),
			p.take("START", "WITH"),
			p.take("CONNECT", "BY", "NOCYCLE"),
			p.take("CONNECT", "BY"):
			p.expression()
		case p.take("WINDOW"):
			p.list(func() { p.name(); p.need("AS"); p.skim() })
		case p.take("LIMIT", "ALL"), p.take("LOCK", "IN", "SHARE", "MODE"):
		case p.takeAny("LIMIT", "OFFSET"):
			p.list(p.expression)
			p.takeAny("ROW", "ROWS")
		case p.take("FETCH", "FIRST"), p.take("FETCH", "NEXT"):
			if !p.at("ROW", "ROWS") {
				p.operand()
			}
			p.takeAll("PERCENT", "ROW", "ROWS", "ONLY")
			p.take("WITH", "TIES")
		case p.take("FOR", "XML"), p.take("FOR", "JSON"):
			p.list(func() { p.name(); p.names() })
		case p.take("FOR"):
			p.takeAll("UPDATE", "NO", "KEY", "SHARE", "READ", "ONLY")
			if p.take("OF") {
				p.list(func() { p.tableName() })
			}
			p.takeAll("NOWAIT", "SKIP", "LOCKED")
			if p.take("WAIT") {
				p.step()
			}
		case p.peek(1).text == "(" && p.take("OPTION"):
			p.skim()
		case p.at("INTO"):
			p.into()
		case p.peek(0).kind == hole:
			p.i++
			if p.takeAny("AND", "OR") {
				p.expression()
			}
		default:
			return
		}
		b.Clauses = append(b.Clauses, p.normal(start, p.i))
	}
}

func (p *parser) sortKey() {
	if p.take("GROUPING", "SETS") {
		p.skim()
	} else if !p.take("ALL") {
		p.expression()
	}
	p.takeAny("ASC", "DESC")
	if p.take("NULLS") {
		p.takeAny("FIRST", "LAST")
	}
}
