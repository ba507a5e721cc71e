package syntax

import "strings"

// statements adds to a block until its level of indentation ends.
func (p *parser) statements(block *Node) {
	for p.token.kind != endToken && p.token.kind != dedentToken {
		if p.token.kind == indentToken {
			p.tree.report(int(p.token.start), "unexpected indentation")
			p.next()
			p.statements(block)
			p.next()
		} else if n := p.compound(); n != nil {
			block.List = append(block.List, p.finish(n))
		} else {
			p.line(block)
		}
	}
}

// line adds the simple statements of one line to a block.
func (p *parser) line(block *Node) {
	for p.token.kind != newlineToken && !p.failed {
		n := p.simple()
		if p.token.kind != newlineToken && !p.accept(";") {
			p.fail("expected the end of the statement")
		}
		block.List = append(block.List, n)
	}
	p.skipLine()
}

func (p *parser) simple() *Node {
	var n *Node
	switch word := p.token.text; word {
	case "import":
		n = p.node(Import)
		p.next()
		p.aliases(n)
	case "from":
		n = p.fromImport()
	case "return":
		n = p.node(Return)
		p.next()
		if p.atExpression() {
			n.X = p.value()
		}
	case "raise", "break", "continue":
		n = p.operands(Jump)
	case "assert":
		n = p.operands(Assert)
	case "global", "nonlocal":
		n = p.operands(Scope)
	case "pass", "del":
		n = p.operands(Simple)
	case "print", "exec":
		if next := p.peek(); next.kind == nameToken || next.kind >= numberToken && next.kind <= formatToken ||
			next.text == "`" ||
			next.text == "{" {
			n = p.operands(Simple)
		}
	case "type":
		if p.peek().kind == nameToken {
			n = p.node(TypeAlias)
			p.next()
			n.X, n.List = p.name(), p.typeParameters().List
			p.expect("=")
			n.Y = p.expression()
		}
	}
	if n == nil {
		return p.assignment()
	}
	return p.finish(n)
}

// operands parses a keyword and the expressions after it.
func (p *parser) operands(kind Kind) *Node {
	n := p.node(kind)
	n.Text = p.token.text
	for p.next(); p.atExpression(); {
		n.List = append(n.List, p.element())
		if !p.accept(",") && !p.accept("from") {
			break
		}
	}
	return n
}

func (p *parser) assignment() *Node {
	start := p.token.start
	first := p.value()
	var n *Node
	switch operator := p.token.text; {
	case p.accept(":"):
		n = p.node(Assign)
		n.List, n.Y = []*Node{first}, p.expression()
		if p.accept("=") {
			n.X = p.value()
		}
	case operator == "=":
		n = p.node(Assign)
		for n.X = first; p.accept("="); n.X = p.value() {
			n.List = append(n.List, n.X)
		}
	case len(operator) > 1 && strings.HasSuffix(operator, "="):
		n = p.node(AugAssign)
		p.next()
		n.Text = operator
		n.X = first
		n.Y = p.value()
	default:
		return first
	}
	n.Start = start
	return p.finish(n)
}

func (p *parser) dottedName() string {
	name := p.name().Text
	if !p.at(".") {
		return name
	}
	parts := []string{name}
	for p.accept(".") {
		parts = append(parts, p.name().Text)
	}
	return strings.Join(parts, ".")
}

func (p *parser) aliases(n *Node) {
	for {
		alias := p.node(Alias)
		if n.Kind == From && p.accept("*") {
			alias.Text = "*"
		} else {
			alias.Text = p.dottedName()
			if p.accept("as") {
				alias.X = p.name()
			}
		}
		if p.failed {
			return
		}
		n.List = append(n.List, p.finish(alias))
		if !p.accept(",") || p.at(")") {
			return
		}
	}
}

func (p *parser) fromImport() *Node {
	n, dots := p.node(From), 0
	for p.next(); p.at(".") || p.at("..."); p.next() {
		dots += len(p.token.text)
	}
	n.Text = strings.Repeat(".", dots)
	if dots == 0 || !p.at("import") {
		n.X = p.node(Missing)
		n.Text += p.dottedName()
		p.finish(n.X)
	}
	p.expect("import")
	enclosed := p.accept("(")
	p.aliases(n)
	if enclosed {
		p.expect(")")
	}
	return n
}
