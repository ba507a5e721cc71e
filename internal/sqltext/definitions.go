package sqltext

import (
	"slices"
	"strings"
)

var (
	// sessionVerbs begin the statements that touch no table.
	sessionVerbs = set(
		`USE SET BEGIN START COMMIT ROLLBACK END SAVEPOINT RELEASE PRAGMA DECLARE PRINT RESET UNLOCK ATTACH DETACH DEALLOCATE CONNECT EXIT QUIT`,
	)
	// otherVerbs begin the other statements that are accepted without checking their grammar.
	otherVerbs = set(
		`GRANT REVOKE DENY COMMENT CALL EXEC EXECUTE SHOW DESCRIBE DESC ANALYZE VACUUM REINDEX CLUSTER OPTIMIZE FLUSH LISTEN UNLISTEN NOTIFY
		LOCK LOAD RAISERROR THROW DBCC CHECKPOINT PREPARE FETCH CLOSE OPEN RENAME DISCARD`,
	)
	startsStatement = set(
		`SELECT INSERT UPDATE DELETE MERGE WITH CREATE ALTER DROP TRUNCATE USE SET DECLARE PRINT EXEC EXECUTE GRANT COMMIT ROLLBACK BEGIN IF`,
	)
	objects = set(
		`TABLE VIEW INDEX FUNCTION PROCEDURE PROC TRIGGER PACKAGE EVENT RULE POLICY TYPE SCHEMA DATABASE SEQUENCE EXTENSION DOMAIN ROLE USER LOGIN
		SYNONYM AGGREGATE OPERATOR CAST COLLATION TABLESPACE SERVER PUBLICATION SUBSCRIPTION STATISTICS LANGUAGE`,
	)
)

func (p *parser) statement() {
	verb := p.peek(0).text
	p.Kind = strings.ToLower(verb)
	switch {
	case p.atQuery() || p.at("INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE"):
		p.Kind = p.query()
	case isRoutine(p.tokens):
		p.routine()
	case p.take("EXPLAIN"):
		p.takeAll("ANALYZE", "VERBOSE", "QUERY", "PLAN", "FOR")
		if p.at("(") && !p.atQuery() {
			p.skim()
		}
		p.query()
	case p.take("ALTER", "SESSION"):
		p.Session = true
		p.take("SET")
		p.rest()
	case p.takeAny("CREATE", "ALTER", "DROP"):
		p.definition(verb)
	case p.take("TRUNCATE"), p.take("REFRESH", "MATERIALIZED", "VIEW"):
		p.takeAll("TABLE", "ONLY", "CONCURRENTLY")
		p.list(func() { p.table(Writes) })
		p.rest()
	case p.take("COPY"):
		if !p.at("(") {
			at, name := p.peek(0).Start, p.tableName()
			p.columnsOf(
				name,
				map[bool]Use{true: Writes, false: Reads}[slices.ContainsFunc(p.tokens, func(t token) bool { return t.text == "FROM" })],
			)
			p.use(name, map[bool]Use{true: Writes, false: Reads}[p.at("FROM")], at)
		}
		p.rest()
	case p.take("COMMENT", "ON", "TABLE"):
		p.table(Alters)
		p.rest()
	case p.take("RENAME", "TABLE"):
		p.list(func() {
			old := p.table(Alters)
			p.need("TO")
			p.Renames = append(p.Renames, [2]string{old, p.tableName()})
		})
	case p.take("LOAD", "DATA"):
		for !p.take("INTO", "TABLE") {
			p.step()
		}
		p.table(Writes)
		p.rest()
	case p.take("USE"), p.take("SET", "SEARCH_PATH", "TO"), p.take("SET", "SEARCH_PATH", "="):
		p.Schema, p.Session = p.name(), true
		p.rest()
	case sessionVerbs[verb], otherVerbs[verb]:
		p.need(verb)
		p.rest()
		p.Session = sessionVerbs[verb] && len(p.Tables) == 0
	default:
		p.fail("a statement")
	}
}

// atNext reports whether another statement begins here, though this one had no terminator.
func (p *parser) atNext() bool {
	t := p.peek(0)
	if t.kind == end {
		return true
	}
	if !t.first || !startsStatement[t.text] || leadsOn[p.tokens[p.i-1].text] && p.tokens[0].text != "SET" {
		return false
	}
	switch t.text {
	case "WITH":
		return p.peek(2).text == "AS" || p.peek(1).text == "RECURSIVE"
	case "ALTER", "DROP":
		return objects[p.peek(1).text] && !slices.Contains([]string{"INDEX", "EVENT"}, p.peek(1).text) ||
			p.tokens[0].text != "ALTER"
	case "SET", "IF", "BEGIN", "EXECUTE", "USE":
		return sessionVerbs[p.tokens[0].text] || t.text == "IF" && (p.peek(2).text == "(" || p.peek(3).text == "(")
	}
	return true
}

// rest skips the rest of a statement, but parses any queries in it.
func (p *parser) rest() {
	for !p.atNext() {
		if before := p.tokens[p.i-1].text; (before == "AS" || before == "FOR") && p.at("SELECT", "WITH") &&
			p.tokens[0].text != "CREATE" ||
			before == "AS" && p.at("INSERT", "UPDATE", "DELETE") {
			p.query()
		} else {
			p.step()
		}
	}
}

func (p *parser) definition(verb string) {
	temporary := false
	for start := p.i; !objects[p.peek(0).text]; p.take(p.peek(0).text) {
		if p.peek(0).kind == end || p.i > start+14 {
			p.i = start
			p.fail("what to " + strings.ToLower(verb))
		}
		temporary = temporary || p.at("TEMP", "TEMPORARY") && p.tokens[p.i-1].text != "GLOBAL"
	}
	object := p.peek(0).text
	p.need(object)
	p.Kind += " " + strings.ToLower(object)
	ifNew := p.take("IF", "NOT", "EXISTS")
	p.take("IF", "EXISTS")
	switch p.Kind {
	case "create table", "create view":
		name := p.tableName()
		p.Defines = &Table{
			Name:      name,
			View:      object == "VIEW",
			IfNew:     ifNew,
			Temporary: temporary || name == "" || name[0] == '#',
		}
		p.create()
	case "alter table", "alter view":
		p.take("ONLY")
		p.Alters = &Table{Name: p.table(Alters)}
		for p.alteration(); !p.atNext(); p.alteration() {
			if !p.take(",") {
				p.step()
			}
		}
	case "drop table", "drop view":
		p.list(func() { p.Drops = append(p.Drops, p.table(Alters)) })
		p.Cascades = p.at("CASCADE")
	case "drop type", "drop domain":
		p.list(func() { p.Drops = append(p.Drops, p.tableName()) })
		p.Cascades = p.at("CASCADE")
	case "alter type":
		if old := p.tableName(); p.take("RENAME", "TO") {
			p.Renames = [][2]string{{old, p.tableName()}}
		}
	case "create index", "create policy", "create rule":
		for !p.take("ON") {
			p.step()
		}
		p.take("ONLY")
		if object == "RULE" {
			p.step()
			p.need("TO")
		}
		table := p.table(Alters)
		defer p.enter()()
		p.addRange(Range{Table: table})
	}
	p.rest()
}

func (p *parser) create() {
	t := p.Defines
	switch {
	case p.take("PARTITION", "OF"), p.take("LIKE"):
		t.Like = append(t.Like, p.table(References))
	case p.take("USING"): // SQLite's virtual table, which has hidden columns too
		t.Open = true
		p.name()
		fallthrough
	case t.View:
		for _, name := range p.names() {
			t.Columns = append(t.Columns, Column{Name: name, At: p.tokens[0].Start})
		}
	case p.at("(") && !p.atQuery():
		p.need("(")
		if !p.at(")") {
			p.list(func() { p.element(t) })
		}
		p.need(")")
	case !p.at("AS", "OF", "WITH", "SELECT", "(", "ON", "ENGINE"):
		p.fail("columns or AS")
	}
	for !p.atNext() || p.at("SELECT") && t.Columns == nil {
		switch {
		case p.take("INHERITS", "("):
			p.list(func() { t.Like = append(t.Like, p.table(References)) })
			p.need(")")
		case p.take("AS"), p.at("SELECT"):
			p.query()
			t.Selects = true
			return
		default:
			p.step()
		}
	}
}

// afterType holds the words that end the type of a column.
var afterType = set(
	`NOT NULL PRIMARY UNIQUE DEFAULT REFERENCES CHECK CONSTRAINT GENERATED AS COLLATE AUTO_INCREMENT AUTOINCREMENT IDENTITY COMMENT ON FOREIGN
	AFTER FIRST USING`,
)

func (p *parser) atElementEnd() bool {
	return p.at(",", ")") || p.peek(0).kind == end || p.Alters != nil && p.atNext()
}

// atConstraint tells MySQL's KEY name (columns) from a column that is called key.
func (p *parser) atConstraint() bool {
	if p.at("KEY", "INDEX", "FULLTEXT", "SPATIAL", "EXCLUDE") {
		return slices.Contains([]string{"(", "KEY", "INDEX", "USING"}, p.peek(1).text) || p.peek(2).text == "USING" ||
			p.peek(2).text == "(" && p.peek(3).kind != number && p.peek(3).text != "MAX"
	}
	return p.at("CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK") || p.at("DEFAULT") && p.Alters != nil
}

// element reads a column or a constraint of a table.
func (p *parser) element(t *Table) {
	start, column := p.i, Column{At: p.peek(0).Start}
	var own []string
	switch {
	case p.take("LIKE"):
		t.Like = append(t.Like, p.table(References))
	case p.at(")") && t.Columns != nil: // SQL Server allows a last comma
		return
	case !p.atConstraint():
		column.Name = p.name()
		for start = p.i; !p.atElementEnd() && !afterType[p.peek(0).text]; {
			p.step()
		}
		column.Type = p.typeText(start)
		own = []string{column.Name}
		start = p.i
	}
	keys, named := len(t.ForeignKeys), ""
	for !p.atElementEnd() {
		switch at := p.peek(0).Start; {
		case p.take("CONSTRAINT"):
			if p.atName() && !p.at("FOREIGN") {
				named = p.normal(p.i, p.i+1)
			}
		case p.take("FOREIGN", "KEY"):
			if p.atName() && !p.at("REFERENCES") {
				p.i++
			}
			if p.at("(") {
				own = p.columnsOf(t.Name, Alters)
			}
		case p.take("REFERENCES"):
			key := ForeignKey{Columns: own, Table: p.table(References), Name: named, At: at}
			key.To = p.columnsOf(key.Table, References)
			actions := p.i
			for p.take("ON", "DELETE") || p.take("ON", "UPDATE") {
				p.takeAny("SET", "NO")
				p.takeAny("NULL", "DEFAULT", "ACTION", "CASCADE", "RESTRICT")
			}
			key.Actions = p.normal(actions, p.i)
			t.ForeignKeys = append(t.ForeignKeys, key)
		case p.at("CREATE"):
			p.fail(")")
		default:
			p.step()
		}
	}
	if column.Name != "" {
		column.Rest = p.normal(start, p.i)
		t.Columns = append(t.Columns, column)
	} else if keys == len(t.ForeignKeys) {
		t.Constraints = append(t.Constraints, p.normal(start, p.i))
	}
}

// alteration reads one action of ALTER TABLE, if it is one that changes columns, keys or the name.
func (p *parser) alteration() {
	t, at := p.Alters, p.peek(0).Start
	_ = p.take("WITH", "CHECK") || p.take("WITH", "NOCHECK")
	column := func() { p.take("COLUMN"); _ = p.take("IF", "NOT", "EXISTS") || p.take("IF", "EXISTS") }
	switch {
	case p.atNext():
	case p.takeAny("ADD", "MODIFY"):
		column()
		if p.take("(") {
			p.list(func() { p.element(t) })
			p.need(")")
		} else if !p.at("PARTITION", "GENERATED") {
			// On SQL Server one ADD may be followed by a list of columns.
			for p.element(t); !alterations[p.peek(1).text] && p.peek(2).kind == word && p.take(","); {
				p.element(t)
			}
		}
	case p.take("CHANGE"):
		column()
		was, n := p.name(), len(t.Columns)
		p.element(t)
		if len(t.Columns) > n {
			t.Columns[n].Was = was
		}
	case p.take("RENAME", "TO"), p.take("RENAME", "AS"):
		p.Renames = [][2]string{{t.Name, p.tableName()}}
	case p.take("RENAME"):
		column()
		if p.peek(1).text == "TO" {
			was := p.name()
			p.need("TO")
			t.Columns = append(t.Columns, Column{Name: p.name(), Was: was, At: at})
		}
	case p.take("DROP", "CONSTRAINT"), p.take("DROP", "FOREIGN", "KEY"):
		column()
		p.name()
		t.Constraints = append(t.Constraints, dropsConstraint+p.normal(p.i-1, p.i))
	case p.take("DROP"):
		column()
		if !p.atConstraint() && !p.at("INDEX", "PARTITION", "DEFAULT", "NOT", "IDENTITY", "EXPRESSION", "(") &&
			(!p.at("KEY") || p.tokens[p.i-1].text == "COLUMN") {
			t.Columns = append(t.Columns, Column{Was: p.name(), At: at})
		}
	case p.take("ALTER"):
		column()
		p.amendment(Column{Name: p.name(), Amends: true, At: at})
	}
}

// alterations holds the words that begin an action of ALTER TABLE.
var alterations = set(
	`ADD MODIFY CHANGE RENAME DROP ALTER ENABLE DISABLE OWNER SET RESET CONVERT ORDER VALIDATE CHARACTER DEFAULT CLUSTER REPLICA FORCE NO`,
)

// amendment reads what follows ALTER COLUMN and a name.
func (p *parser) amendment(c Column) {
	switch start := p.i; {
	case p.take("SET", "DATA", "TYPE"), p.take("TYPE"):
		start = p.i
		p.typeName()
		c.Type = p.typeText(start)
	case p.take("SET", "NOT", "NULL"):
		c.Without, c.Rest = "NOT NULL", "NOT NULL"
	case p.take("DROP", "NOT", "NULL"):
		c.Without = "NOT NULL"
	case p.take("SET", "DEFAULT"):
		p.expression()
		c.Without, c.Rest = "DEFAULT", p.normal(start+1, p.i)
	case p.take("DROP", "DEFAULT"):
		c.Without = "DEFAULT"
	case p.atName() && !p.at("ADD", "DROP", "RESET", "RESTART", "VISIBLE", "INVISIBLE", "OPTIONS") && p.tokens[p.i-2].text == "COLUMN": // SQL Server's
		p.typeName()
		c.Type = p.typeText(start)
		c.Without = "NOT NULL"
		if p.take("NOT", "NULL") {
			c.Rest = "NOT NULL"
		}
	default:
		return
	}
	p.Alters.Columns = append(p.Alters.Columns, c)
}

// typeText returns the type that has just been read in lower case, apart from its strings.
func (p *parser) typeText(start int) string {
	parts := strings.Split(p.normal(start, p.i), "'")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ToLower(parts[i])
	}
	return strings.Join(parts, "'")
}
