package sqltext

import (
	"slices"
	"strings"
)

// sightings collects the column references of an expression, outside its subqueries. They tell a join condition from a
// filter.
type sightings struct {
	// qualifiers has an element for each column reference: the table or alias before its dot, or "".
	qualifiers []string
	// ties are the comparisons with a column on each side.
	ties []tie
	// optional holds the qualifiers that carry Oracle's outer join marker, (+).
	optional []string
}

// tie is a comparison of two columns, which may be a join condition. left and right are their qualifiers.
type tie struct {
	left, right string
	equal       bool
}

// term is one operand of an AND or OR. from and to are token indexes.
type term struct {
	from, to int
	// operator and afterOperator are the token indexes around the operator of its first comparison.
	operator, afterOperator, comparisons int
	ties                                 []tie
	// bars says that it contains ||, which is OR on MySQL.
	bars bool
}

var (
	comparisons = set(`= == <> != ^= < > <= >= <=> ~ ~* !~ !~* ~~ ~~* !~~ !~~* @> <@ @@`)
	operators   = set(
		`+ - * / % || & | ^ # << >> -> ->> #> #>> #- ?| ?& @? <-> <#> -|- <<= >>= &< &> ^@ && := => DIV MOD OVERLAPS ESCAPE`,
	)
	matchers  = set(`LIKE ILIKE RLIKE REGEXP GLOB MATCH`)
	constants = set(
		`TRUE FALSE DEFAULT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER LOCALTIME LOCALTIMESTAMP SYSDATE SYSTIMESTAMP ROWNUM`,
	)
	units = set(
		`YEAR YEARS QUARTER MONTH MONTHS WEEK WEEKS DAY DAYS HOUR HOURS MINUTE MINUTES SECOND SECONDS MICROSECOND YEAR_MONTH DAY_HOUR
		DAY_MINUTE DAY_SECOND HOUR_MINUTE HOUR_SECOND MINUTE_SECOND`,
	)
)

func (p *parser) expression() { p.terms() }

// terms reads an expression. hasOr says that its terms are not all joined by AND.
func (p *parser) terms() (all []term, hasOr bool) {
	defer p.nest()()
	for {
		t := p.term()
		// On MySQL || means OR. Between two comparisons it must mean that in any dialect.
		all = append(all, t)
		hasOr = hasOr || t.bars && (p.scanner.dialect == MySQL || t.comparisons > 1)
		if p.takeAny("OR", "XOR") {
			hasOr = true
		} else if !p.take("AND") {
			return all, hasOr
		}
	}
}

func (p *parser) term() term {
	t, seen := term{from: p.i}, p.seen
	ties := len(seen.ties)
	left := len(seen.qualifiers)
	t.bars = p.sum()
	for {
		at, right := p.i, len(seen.qualifiers)
		operands := p.comparison()
		if operands < 0 {
			break
		}
		t.comparisons++
		if t.comparisons == 1 {
			t.operator, t.afterOperator = at, p.i
		}
		for i := range operands {
			if i > 0 {
				p.need("AND")
			}
			t.bars = p.sum() || t.bars
		}
		if left < right && right < len(seen.qualifiers) {
			seen.ties = append(
				seen.ties,
				tie{left: seen.qualifiers[left], right: seen.qualifiers[right], equal: strings.Trim(p.tokens[at].text, "=") == ""},
			)
		}
	}
	// A term with columns of two tables ties them even if both are on one side, as in a.id - b.id = 0.
	named := slices.DeleteFunc(slices.Clone(seen.qualifiers[left:]), func(q string) bool { return q == "" })
	for _, other := range slices.Compact(named) {
		if other != named[0] {
			seen.ties = append(seen.ties, tie{left: named[0], right: other})
		}
	}
	t.to, t.ties = p.i, seen.ties[ties:]
	return t
}

// comparison consumes a comparison operator, and returns how many operands follow it. It returns -1 if no such operator
// is next.
func (p *parser) comparison() int {
	if next := p.peek(1).text; p.at("NOT") && (matchers[next] || next == "IN" || next == "BETWEEN" || next == "SIMILAR") {
		p.need("NOT")
	}
	switch t := p.peek(0); {
	case comparisons[t.text], matchers[t.text], t.text == "IN":
		p.need(t.text)
	case p.take("SIMILAR", "TO"), p.take("SOUNDS", "LIKE"), p.take("MEMBER", "OF"):
	case p.take("BETWEEN"):
		p.take("SYMMETRIC")
		return 2
	case p.takeAny("ISNULL", "NOTNULL"), p.take("NOT", "NULL"):
		return 0
	case p.take("IS"):
		p.take("NOT")
		if p.takeAny("NULL", "TRUE", "FALSE", "UNKNOWN") {
			return 0
		}
		p.take("DISTINCT", "FROM")
	default:
		return -1
	}
	return 1
}

// sum parses operands and the non-logical operators between them. It ignores precedence, since no tree is built. bars
// says that one operator was ||.
func (p *parser) sum() (bars bool) {
	for p.operand(); ; p.operand() {
		switch t := p.peek(0); {
		case operators[t.text]:
			bars = bars || t.text == "||"
			p.hasHash = p.hasHash || t.text == "#"
			p.need(t.text)
		case t.kind == parameter && p.source(t) == "?" && (p.peek(1).kind == literal || p.peek(1).kind == parameter): // PostgreSQL's JSON operator ?, not a placeholder
			p.tokens[p.i].kind = mark
			p.i++
		case p.take("AT", "TIME", "ZONE"):
		case p.take("OPERATOR", "("):
			p.i--
			p.skim()
		default:
			return bars
		}
	}
}

func (p *parser) operand() {
	p.takeAll("NOT", "-", "+", "~", "!", "@", "EXISTS")
	if next := p.peek(1); p.at("PRIOR", "BINARY", "CONNECT_BY_ROOT") &&
		(next.kind == word && !reserved[next.text] || next.kind == quoted || next.kind == parameter) {
		p.need(p.peek(0).text)
	}
	p.primary()
	for {
		switch {
		case p.take("::"):
			p.typeName()
		case p.at("["):
			p.skim()
		case p.take("."):
			if !p.take("*") {
				p.name()
			}
			if p.at("(") {
				p.skim()
			}
		case p.take("COLLATE"):
			p.name()
		case p.take("(+)"):
			if n := len(p.seen.qualifiers); n > 0 {
				p.seen.optional = append(p.seen.optional, p.seen.qualifiers[n-1])
			}
		case p.take("OVER"):
			p.step()
		case p.take("WITHIN", "GROUP"), p.peek(1).text == "(" && p.takeAny("FILTER", "KEEP", "AGAINST"):
			p.skim()
		case p.take("IGNORE", "NULLS"), p.take("RESPECT", "NULLS"):
		default:
			return
		}
	}
}

func (p *parser) primary() {
	t, next := p.peek(0), p.peek(1)
	switch {
	case t.kind == literal:
		for p.peek(0).kind == literal {
			p.i++
		}
	case t.kind == number, t.kind == parameter, t.kind == hole:
		p.i++
	case p.at("("):
		p.parentheses()
	case p.take("CASE"):
		p.caseExpression()
	case p.take("NULL"), constants[t.text] && next.text != "(" && p.take(t.text):
	case t.text == "INTERVAL" && (next.kind != mark && next.kind != end && !reserved[next.text] || next.text == "(" || next.text == "-"):
		defer p.nest()()
		p.need("INTERVAL")
		for p.sum(); units[p.peek(0).text] || p.at("TO"); {
			p.need(p.peek(0).text)
			if p.at("(") {
				p.skim()
			}
		}
	case next.text == "(" && p.takeAny("ALL", "VALUES", "INSERT", "LIKE"), next.text == "[" && p.take("ARRAY"):
		p.skim()
	case p.take("NEXT", "VALUE", "FOR"):
		p.tableName()
	case p.at("TIMESTAMP", "TIME") && (next.text == "WITH" || next.text == "WITHOUT") && p.peek(4).kind == literal:
		p.typeName()
		p.i++
	case t.kind == word && next.kind == literal && (typedLiterals[t.text] || t.text[0] == '_'): // the latter is a character set of MySQL
		p.need(t.text)
		p.i++
	case p.atName():
		p.column()
		if p.at("(") {
			p.skim()
		}
	default:
		p.fail("an expression")
	}
}

var typedLiterals = set(`DATE TIME TIMESTAMP TIMESTAMPTZ DATETIME JSON JSONB UUID TEXT NUMERIC DECIMAL BINARY`)

// column parses a qualified name, and records it as a column reference unless it names a function.
func (p *parser) column() {
	qualifier, last := "", p.name()
	for p.at(".") && (p.peek(1).kind == word || p.peek(1).kind == quoted) {
		p.i++
		qualifier = strings.TrimPrefix(qualifier+"."+last, ".")
		last = p.name()
	}
	upper, name := strings.ToUpper(last), p.tokens[p.i-1]
	switch {
	case qualifier == "sqlc" && p.at("("): // its argument names a parameter, or a table to embed
		seen, uses := p.seen, len(p.Uses)
		p.seen = &sightings{}
		p.skim()
		p.seen = seen
		if last == "embed" && len(p.Uses) == uses+1 {
			p.Uses[uses].Qualifier, p.Uses[uses].Name = p.Uses[uses].Name, "*"
		} else {
			p.Uses = p.Uses[:uses]
		}
		return
	case p.at("(") || (constants[upper] && name.kind == word):
		return
	case p.at(".") && p.peek(1).text == "*":
		p.noteColumn(p.peek(1), last, Reads, false)
	case !p.at("."):
		p.noteColumn(name, qualifier, Reads, qualifier == "" && (p.skimming > 0 || units[upper]))
	}
	if qualifier != "" || !units[upper] {
		p.seen.qualifiers = append(p.seen.qualifiers, qualifier)
	}
}

func (p *parser) parentheses() {
	if p.opensQuery() {
		p.need("(")
		p.inner("subquery")
	} else {
		p.need("(")
		if !p.at(")") {
			p.list(p.expression)
		}
	}
	p.need(")")
}

// atQuery reports whether a query is next, in any number of parentheses.
func (p *parser) atQuery() bool {
	i := 0
	for p.peek(i).text == "(" && i < 1000 {
		i++
	}
	verb := p.peek(i).text
	return verb == "SELECT" || verb == "WITH" || verb == "TABLE" && p.peek(i+1).text != "(" ||
		verb == "VALUES" && (p.peek(i+1).text == "(" || p.peek(i+1).text == "ROW")
}

// opensQuery reports whether the next parenthesis holds a query and nothing else, unlike ((SELECT 1) + 2).
func (p *parser) opensQuery() bool {
	if !p.atQuery() || p.peek(1).text != "(" {
		return p.atQuery()
	}
	i := 2
	for depth := 1; depth > 0 && p.peek(i).kind != end; i++ {
		depth += depthChange(p.peek(i))
	}
	if !slices.Contains([]string{")", "UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT"}, p.peek(i).text) {
		return false
	}
	defer p.nest()()
	p.i++
	defer func() { p.i-- }()
	return p.opensQuery()
}

func (p *parser) caseExpression() {
	if !p.at("WHEN") {
		p.expression()
	}
	for p.need("WHEN"); ; {
		p.expression()
		p.need("THEN")
		p.expression()
		if !p.take("WHEN") {
			break
		}
	}
	if p.take("ELSE") {
		p.expression()
	}
	p.need("END")
}

func (p *parser) typeName() {
	p.name()
	for {
		switch {
		case p.take("."):
			p.name()
		case p.at("(", "["):
			p.skim()
		case p.takeAny("PRECISION", "VARYING"), p.take("WITH", "TIME", "ZONE"), p.take("WITHOUT", "TIME", "ZONE"):
		default:
			return
		}
	}
}
