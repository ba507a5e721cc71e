package syntax

// value parses what may stand on the right of an assignment.
func (p *parser) value() *Node {
	if !p.at("yield") {
		return p.tuple(p.element)
	}
	n := p.node(Yield)
	p.next()
	if p.accept("from") {
		n.Text = "from"
	}
	if p.atExpression() {
		n.X = p.tuple(p.element)
	}
	return p.finish(n)
}

// tuple parses one item, or several without brackets.
func (p *parser) tuple(item func() *Node) *Node {
	first := item()
	if !p.at(",") {
		return first
	}
	n := p.around(Tuple, first)
	n.List = []*Node{first}
	for p.accept(",") && p.atExpression() {
		n.List = append(n.List, item())
	}
	return p.finish(n)
}

func (p *parser) atExpression() bool {
	switch p.token.kind {
	case nameToken, numberToken, stringToken, formatToken:
		return true
	}
	switch p.token.text {
	case "(", "[", "{", "-", "+", "~", "*", "...", "`", "not", "lambda":
		return true
	}
	return false
}

// element parses an expression that may be starred or named.
func (p *parser) element() *Node {
	if p.at("*") || p.at("**") {
		n := p.node(Starred)
		p.next()
		n.X = p.expression()
		return p.finish(n)
	}
	first := p.expression()
	var n *Node
	switch {
	case p.accept(":="):
		n = p.around(Walrus, first)
		n.X, n.Y = first, p.expression()
	case p.pattern && p.accept("as"):
		n = p.around(As, first)
		n.X, n.Y = first, p.name()
	default:
		return first
	}
	return p.finish(n)
}

// target parses what a for clause assigns to, which ends before "in".
func (p *parser) target() *Node {
	if !p.at("*") {
		return p.binary(comparison + 1)
	}
	n := p.node(Starred)
	p.next()
	n.X = p.binary(comparison + 1)
	return p.finish(n)
}

func (p *parser) expression() (n *Node) {
	p.enter()
	if p.at("lambda") {
		n = p.node(Lambda)
		p.next()
		n.List = p.list(nil, ":", func() *Node { return p.parameter(false) })
		n.X = p.expression()
		p.finish(n)
	} else {
		n = p.binary(1)
		if !p.pattern && p.accept("if") {
			then, condition := n, p.binary(1)
			p.expect("else")
			n = p.around(Conditional, then)
			n.List = []*Node{then, condition, p.expression()}
			p.finish(n)
		}
	}
	p.depth--
	return n
}

const (
	comparison = 3
	power      = 10
)

func precedence(operator string) int {
	switch operator {
	case "or":
		return 1
	case "and":
		return 2
	case "<", ">", "==", ">=", "<=", "!=", "<>", "in", "not", "is":
		return comparison
	case "|":
		return 4
	case "^":
		return 5
	case "&":
		return 6
	case "<<", ">>":
		return 7
	case "+", "-":
		return 8
	case "*", "/", "//", "%", "@":
		return 9
	case "**":
		return power
	}
	return 0
}

// binary gathers a run of one precedence into one node, so that a long sum makes no tall tree.
func (p *parser) binary(least int) *Node {
	left := p.unary()
	for level := precedence(p.token.text); level >= least; level = precedence(p.token.text) {
		n := p.around(Binary, left)
		n.Text = p.token.text
		n.List = append(make([]*Node, 0, 2), left)
		for precedence(p.token.text) == level {
			operator := p.token.text
			p.next()
			switch operator {
			case "not":
				p.expect("in")
			case "is":
				p.accept("not")
			}
			n.List = append(n.List, p.binary(level+1))
		}
		left = p.finish(n)
	}
	return left
}

func (p *parser) unary() *Node {
	kind, operand := Unary, power
	switch p.token.text {
	case "not":
		operand = comparison
	case "-", "+", "~":
	case "await":
		if next := p.peek(); next.kind > formatToken && next.text != "(" && next.text != "[" && next.text != "{" ||
			next.kind == keywordToken {
			return p.postfix()
		}
		kind, operand = Await, power+1
	default:
		return p.postfix()
	}
	p.enter()
	n := p.node(kind)
	n.Text = p.token.text
	p.next()
	n.X = p.binary(operand)
	p.depth--
	return p.finish(n)
}

func (p *parser) postfix() *Node {
	left, depth := p.atom(), p.depth
	for {
		var n *Node
		switch {
		case p.accept("."):
			n = p.around(Attribute, left)
			n.Text = p.name().Text
		case p.accept("("):
			n = p.around(Call, left)
			n.List = p.list(nil, ")", p.argument)
		case p.accept("["):
			n = p.around(Subscript, left)
			n.List = p.list(nil, "]", p.subscript)
		default:
			p.depth = depth
			return left
		}
		p.enter()
		n.X, left = left, p.finish(n)
	}
}

func (p *parser) argument() *Node {
	if p.token.kind == nameToken && p.peek().text == "=" {
		n := p.node(Keyword)
		n.Text = p.token.text
		p.nextAsName()
		p.next()
		n.X = p.element()
		return p.finish(n)
	}
	first := p.element()
	if p.atGenerator() {
		return p.comprehension(p.around(Comprehension, first), "(", first)
	}
	return first
}

func (p *parser) subscript() *Node {
	var bounds []*Node
	start := p.token.start
	if !p.at(":") {
		first := p.element()
		if !p.at(":") {
			return first
		}
		bounds = append(bounds, first)
	}
	for p.accept(":") {
		if p.atExpression() {
			bounds = append(bounds, p.expression())
		}
	}
	n := p.node(Slice)
	n.Start, n.List = start, bounds
	return p.finish(n)
}

func (p *parser) atom() *Node {
	var n *Node
	switch text := p.token.text; {
	case text == "None" || text == "True" || text == "False" || text == "...":
		n = p.node(Constant)
		n.Text = text
		p.next()
	case p.token.kind == nameToken:
		return p.name()
	case p.token.kind == numberToken:
		n = p.node(Number)
		p.next()
	case p.token.kind == stringToken || p.token.kind == formatToken:
		return p.strings()
	case text == "(":
		return p.display(Tuple, ")", p.element)
	case text == "[":
		return p.display(List, "]", p.element)
	case text == "{":
		n = p.display(Set, "}", p.entry)
		if n.Kind == Set &&
			(n.List == nil || n.List[0].Kind == Pair || n.List[0].Kind == Starred && p.source[n.List[0].Start:min(int(n.List[0].Start)+2, len(p.source))] == "**") {
			n.Kind = Dict
		}
	case text == "`":
		n = p.node(Unary)
		p.next()
		for n.X = p.expression(); p.accept(",") && !p.at("`"); {
			n.List = append(n.List, p.expression())
		}
		p.expect("`")
	default:
		p.fail("expected an expression")
		return p.node(Missing)
	}
	return p.finish(n)
}

// display parses what stands in brackets. Parentheses around one expression leave no node.
func (p *parser) display(kind Kind, closer string, item func() *Node) *Node {
	n, opener := p.node(kind), p.token.text
	p.next()
	if p.accept(closer) {
		return p.finish(n)
	}
	var first *Node
	if p.at("yield") {
		first = p.value()
	} else {
		first = item()
	}
	switch {
	case p.atGenerator():
		p.comprehension(n, opener, first)
		p.expect(closer)
	case p.accept(","):
		n.List = p.list([]*Node{first}, closer, item)
	case kind == Tuple:
		p.expect(closer)
		return first
	default:
		n.List = []*Node{first}
		p.expect(closer)
	}
	return p.finish(n)
}

func (p *parser) entry() *Node {
	key := p.element()
	if !p.accept(":") {
		return key
	}
	n := p.around(Pair, key)
	n.X, n.Y = key, p.element()
	return p.finish(n)
}

func (p *parser) atGenerator() bool { return p.at("for") || p.at("async") && p.peek().text == "for" }

func (p *parser) comprehension(n *Node, opener string, element *Node) *Node {
	n.Kind = Comprehension
	n.Text = opener
	n.X = element
	for p.atGenerator() {
		clause := p.node(Generator)
		p.accept("async")
		p.next()
		clause.X = p.tuple(p.target)
		p.expect("in")
		clause.Y = p.binary(1)
		for p.accept("if") {
			clause.List = append(clause.List, p.binary(1))
		}
		n.List = append(n.List, p.finish(clause))
	}
	return p.finish(n)
}
