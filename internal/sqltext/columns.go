package sqltext

import (
	"slices"
	"strings"
)

// Names holds the columns that a statement names, with the scopes in which they are looked up.
// It says nothing of which table has which column.
type Names struct {
	Scopes []Scope     `json:"scopes,omitempty"`
	Uses   []ColumnUse `json:"uses,omitempty"`
	// Result is the scope whose outputs the statement gives, or 0.
	Result int `json:"result,omitempty"`
}

// Scope is what one SELECT or one change of rows can see. Scope 0 has nothing.
type Scope struct {
	Outer   int      `json:"outer,omitempty"`
	Ranges  []Range  `json:"ranges,omitempty"`
	Outputs []Output `json:"outputs,omitempty"`
	// Open says that it may have more ranges, or variables.
	Open bool `json:"open,omitempty"`
}

// Range is a table or a query under the name that qualifies its columns. With neither, its columns are unknown.
type Range struct {
	Name  string `json:"name,omitempty"`
	Table string `json:"table,omitempty"`
	Query int    `json:"query,omitempty"`
	// Columns are the names that it gives to its first columns.
	Columns []string `json:"columns,omitempty"`
}

// Output is one element of a select list.
type Output struct {
	// Name is "*" for all the columns of Of, or of every range. It is empty for an expression without an alias.
	Name string `json:"name,omitempty"`
	Of   string `json:"of,omitempty"`
	// Same says that it is the column of that name, unchanged.
	Same bool `json:"same,omitempty"`
}

// ColumnUse is one mention of a column, or with the name "*" of all that a range has.
type ColumnUse struct {
	Scope     int    `json:"scope"`
	Qualifier string `json:"qualifier,omitempty"`
	Name      string `json:"name"`
	Use       Use    `json:"use"`
	At        int    `json:"at"`
	// Unsure says that the word may be no column, but a keyword of a function or a string of another dialect.
	Unsure bool `json:"unsure,omitempty"`
	// Output is the name of the element of the statement's own select list that it is part of.
	Output string `json:"output,omitempty"`
}

// enter begins a scope, and returns the function that ends it.
func (p *parser) enter() (leave func()) {
	if p.Scopes == nil {
		p.Scopes = []Scope{{}}
	}
	outer := p.scope
	p.Scopes = append(p.Scopes, Scope{Outer: outer, Open: p.inRoutine})
	p.scope = len(p.Scopes) - 1
	return func() { p.scope = outer }
}

func lastPart(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

func (p *parser) addRange(r Range) {
	if r.Name == "" {
		r.Name = lastPart(r.Table)
	}
	if p.scope > 0 {
		p.Scopes[p.scope].Ranges = append(p.Scopes[p.scope].Ranges, r)
	}
}

// noteColumn records the name at a token. One that code completes is not known.
func (p *parser) noteColumn(t token, qualifier string, use Use, unsure bool) {
	if p.scope == 0 || t.kind == hole || (t.kind != word && t.kind != quoted && t.text != "*") {
		return
	}
	at := t.Start
	if t.kind == quoted {
		at++
	}
	unsure = unsure || (t.kind == quoted && qualifier == "" && p.scanner.dialect != PostgreSQL && use == Reads)
	p.Uses = append(
		p.Uses,
		ColumnUse{Scope: p.scope, Qualifier: lastPart(qualifier), Name: p.plain(t), Use: use, At: at, Unsure: unsure},
	)
}

// columnsOf parses a list of the columns of a table, if one is next.
func (p *parser) columnsOf(table string, use Use) []string {
	defer p.enter()()
	p.addRange(Range{Table: table})
	start := p.i
	names := p.names()
	for i, depth := start, 0; i < p.i-1; i++ {
		depth += depthChange(p.tokens[i])
		if depth == 1 && (i == start || p.tokens[i].text == ",") {
			p.noteColumn(p.tokens[i+1], "", use, false)
		}
	}
	return names
}

// noteOutput records the element of a select list that begins at a token and at a use.
func (p *parser) noteOutput(start, firstUse int, alias string, expressionEnd int) {
	if p.scope == 0 {
		return
	}
	output := Output{Name: alias}
	uses := p.Uses[firstUse:]
	isPlain := !slices.ContainsFunc(p.tokens[start:expressionEnd], func(t token) bool {
		return t.kind != word && t.kind != quoted && t.text != "." && t.text != "*"
	})
	if len(uses) == 1 && isPlain && (alias == "" || alias == uses[0].Name) {
		output = Output{Name: uses[0].Name, Of: uses[0].Qualifier, Same: true}
	} else if alias == "" && p.tokens[start].kind == word { // PostgreSQL names it after its function or its column
		output.Name = p.plain(p.tokens[start])
	}
	for i := range uses {
		uses[i].Output = output.Name
	}
	scope := &p.Scopes[p.scope]
	scope.Outputs = append(scope.Outputs, output)
	if slices.ContainsFunc(p.tokens[start:p.i], func(t token) bool { return t.kind == hole }) {
		scope.Outputs = append(scope.Outputs, Output{Name: "*", Of: "?"})
	}
}

// Skim reads the tables and columns that are plain to see in SQL that has holes, or is only a part of a statement.
// All are in one open scope.
func Skim(source string) *Statement {
	s := &scanner{text: source, holes: true}
	p := &parser{Statement: &Statement{}, scanner: s, seen: &sightings{}, inRoutine: true, skimming: 1}
	for t := s.next(); t.kind != end && t.kind != unclosed; t = s.next() {
		if t.kind != comment {
			p.tokens = append(p.tokens, t)
		}
	}
	p.enter()
	var withs []string
	for p.i < len(p.tokens) {
		start := p.i
		if p.peek(1).text == "AS" && p.peek(2).text == "(" && p.atName() {
			withs = append(withs, p.name())
		}
		p.attempt(func() { p.skimOne(withs) })
		p.i = max(p.i, start+1)
	}
	return p.Statement
}

func (p *parser) skimOne(withs []string) {
	before := p.tokens[max(0, p.i-1)].text
	isTable := p.at("FROM", "JOIN", "INTO", "UPDATE") &&
		!slices.Contains([]string{"DISTINCT", "DO", "FOR", "KEY"}, before) &&
		(p.i < 2 || p.tokens[p.i-2].text != "(" || before == "SELECT" || before == "DELETE")
	switch {
	case isTable:
		use := Reads
		if p.at("INTO", "UPDATE") || before == "DELETE" {
			use = Writes
		}
		p.i++
		at, name := p.peek(0).Start, p.tableName()
		if slices.Contains(withs, name) || (p.at("(") && use == Reads) {
			name = ""
		}
		p.use(name, use, at)
		p.addRange(Range{Table: name, Name: p.alias()})
	case p.atName() && p.peek(1).text != "(" && before != "AS" && before != "::":
		p.column()
	case p.at("*") && before == "SELECT":
		p.noteColumn(p.peek(0), "", Reads, false)
	}
}
