package sqltext

import "slices"

// change parses an INSERT, UPDATE, DELETE or MERGE, and returns its kind. It returns "" if none is next.
func (p *parser) change() string {
	if !p.at("INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE") {
		return ""
	}
	defer p.enter()()
	own := p.scope
	defer func() { p.Result = own }()
	switch {
	case p.takeAny("INSERT", "REPLACE"):
		p.insert()
		return "insert"
	case p.take("UPDATE"):
		p.update()
		return "update"
	case p.take("DELETE"):
		p.delete()
		return "delete"
	}
	p.need("MERGE")
	p.merge()
	return "merge"
}

func (p *parser) modifiers() {
	if p.take("OR") {
		p.need(p.peek(0).text)
	}
	p.takeAll("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE")
	p.top()
}

func (p *parser) insert() {
	p.modifiers()
	if p.take("ALL") { // Oracle's, into several tables
		for p.take("INTO") {
			p.columnsOf(p.table(Writes), Writes)
			if p.take("VALUES") {
				p.skim()
			}
		}
		p.query()
		return
	}
	p.take("INTO")
	name := p.peek(0)
	target := Range{Table: p.table(Writes)}
	p.hints()
	if !p.at("VALUE") {
		target.Name = p.alias()
	}
	if p.columnsOf(target.Table, Writes) == nil && !p.at("DEFAULT", "SET") { // it fills them all, by their places
		p.Uses = append(p.Uses, ColumnUse{Scope: p.scope, Name: "*", Use: Writes, At: name.Start})
	}
	p.addRange(target)
	if p.take("OVERRIDING") {
		p.takeAll("SYSTEM", "USER", "VALUE")
	}
	p.returning("OUTPUT")
	switch {
	case p.take("DEFAULT", "VALUES"):
	case p.take("SET"):
		p.assignments()
	case p.peek(0).kind == hole:
		p.i++
	default:
		own := p.scope
		p.scope = p.Scopes[own].Outer
		p.query()
		p.scope = own
	}
	p.addRange(Range{Name: "excluded", Table: target.Table})
	if p.take("AS") {
		p.addRange(Range{Name: p.name(), Table: target.Table})
		p.names()
	}
	for p.take("ON") {
		if p.take("DUPLICATE", "KEY", "UPDATE") {
			p.assignments()
			continue
		}
		for p.need("CONFLICT"); !p.take("DO"); {
			p.step()
		}
		if !p.take("NOTHING") {
			p.need("UPDATE", "SET")
			p.assignments()
			p.where(&Block{})
		}
	}
	p.returning("RETURNING")
}

func (p *parser) assignments() (all []string) {
	p.list(func() {
		start, uses := p.i, len(p.Uses)
		p.operand()
		for i := range p.Uses[uses:] {
			p.Uses[uses+i].Use, p.Uses[uses+i].Unsure = Writes, false
		}
		if p.tokens[start].kind != hole || p.at("=") {
			if !p.takeAny("+=", "-=", ":=") {
				p.need("=")
			}
			p.expression()
		}
		all = append(all, p.normal(start, p.i))
	})
	return all
}

func (p *parser) returning(keyword string) {
	if p.take(keyword) {
		p.columns()
		p.into()
		p.names()
	}
}

func (p *parser) update() {
	p.modifiers()
	b, tables := p.newBlock(), len(p.Tables)
	p.from(b)
	p.need("SET")
	start, joined := p.i, len(b.Sources) > 1
	b.Columns = p.assignments()
	var targets []string
	for i := start; joined && i+3 < p.i; i++ { // MySQL sets columns of any of the joined tables
		if (i == start || p.tokens[i-1].text == ",") && p.tokens[i+1].text == "." && p.tokens[i+3].text == "=" {
			targets = append(targets, p.plain(p.tokens[i]))
		}
	}
	p.returning("OUTPUT")
	if p.take("FROM") {
		p.moreSources(b, tables)
	}
	p.finishChange(b, tables, targets)
}

func (p *parser) delete() {
	p.modifiers()
	b, tables := p.newBlock(), len(p.Tables)
	var targets []string
	if start := p.i; !p.take("FROM") {
		p.list(func() { targets = append(targets, p.tableName()); p.take(".", "*") })
		if !p.take("FROM") {
			p.i, targets = start, nil
		}
	}
	p.from(b)
	p.returning("OUTPUT")
	if p.takeAny("USING", "FROM") {
		p.moreSources(b, tables)
	}
	p.finishChange(b, tables, targets)
}

// moreSources parses the FROM of an UPDATE or the USING of a DELETE. On SQL Server and MySQL that clause repeats the
// target table; on PostgreSQL it lists only the tables that are joined to it.
func (p *parser) moreSources(b *Block, tables int) {
	target := b.Sources[0]
	first := len(b.Sources)
	p.from(b)
	again := slices.IndexFunc(b.Sources[first:], func(s Source) bool {
		return target.Alias == "" && target.Table != "" &&
			(s.Alias == target.Table || s.Alias == "" && s.Table == target.Table)
	})
	if again < 0 || first > 1 {
		b.Sources[first].Join = "inner"
		p.InnerJoins++
		return
	}
	b.Sources = b.Sources[1:]
	p.Scopes[p.scope].Ranges = p.Scopes[p.scope].Ranges[1:]
	if !target.With && tables < len(p.Tables) {
		p.Tables = slices.Delete(p.Tables, tables, tables+1)
	}
	p.written(b.Sources[again], tables)
	b.writes = true
}

func (p *parser) written(s Source, tables int) {
	if i := slices.IndexFunc(p.Tables[tables:], func(t TableUse) bool { return t.Name == s.Table }); i >= 0 && !s.With {
		p.Tables[tables+i].Use = Writes
	}
}

func (p *parser) finishChange(b *Block, tables int, targets []string) {
	for _, name := range targets {
		if i := slices.IndexFunc(b.Sources, func(s Source) bool { return s.Alias == name || s.Table == name }); i >= 0 {
			p.written(b.Sources[i], tables)
			b.writes = true
		}
	}
	if !b.writes {
		p.written(b.Sources[0], tables)
	}
	b.writes = true
	p.where(b)
	p.clauses(b)
	p.returning("RETURNING")
	p.clauses(b)
}

func (p *parser) merge() {
	p.top()
	p.take("INTO")
	target := Range{Table: p.table(Writes)}
	p.hints()
	target.Name = p.alias()
	p.addRange(target)
	p.need("USING")
	p.joins(&Block{}, "")
	p.need("ON")
	p.expression()
	if !p.at("WHEN") {
		p.fail("WHEN")
	}
	for p.peek(0).kind != end && !p.at(";", ")") {
		if p.atName() && p.peek(1).text != "(" {
			p.skimming++
			p.column()
			p.skimming--
		} else {
			p.step()
		}
	}
}
