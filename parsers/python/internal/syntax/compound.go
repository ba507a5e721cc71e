package syntax

// compound parses a statement that has a block, or returns nil if none begins here.
func (p *parser) compound() *Node {
	word := p.token.text
	if next := p.peek().text; word == "async" && (next == "def" || next == "for" || next == "with") {
		word = next
	}
	switch word {
	case "@", "def", "class":
		return p.definition()
	case "if":
		return p.clauses(If, "elif")
	case "try":
		return p.clauses(Try, "except")
	case "elif", "else", "except", "finally":
		p.tree.report(int(p.token.start), "unexpected '"+word+"'")
		return p.clauses(Try, "except")
	case "for", "while":
		return p.loop()
	case "with":
		return p.with()
	case "match":
		return p.match()
	}
	return nil
}

// block parses a colon and what it leads to. A header with an error keeps its block.
func (p *parser) block() *Node {
	p.expect(":")
	n := p.node(Block)
	if !p.failed && p.token.kind != newlineToken {
		p.line(n)
		return p.finish(n)
	}
	start := p.token.start
	p.skipLine()
	if p.token.kind != indentToken {
		p.tree.report(int(start), "expected an indented block")
		return n
	}
	p.next()
	p.statements(n)
	p.next()
	return p.finish(n)
}

func (p *parser) definition() *Node {
	n := p.node(Def)
	for p.accept("@") {
		n.List = append(n.List, p.element())
		if p.token.kind != newlineToken {
			p.fail("expected the end of the decorator")
		}
		p.skipLine()
	}
	header := p.node(Header)
	if p.accept("async") {
		header.Text = "async"
	}
	if p.accept("class") {
		n.Kind = Class
	} else if !p.accept("def") {
		p.tree.report(int(p.token.start), "expected a definition after the decorator")
		n.Kind = Simple
		return n
	}
	header.Start = p.token.start
	n.Text = p.name().Text
	if p.at("[") {
		header.Y = p.typeParameters()
	}
	if n.Kind == Def {
		p.expect("(")
		header.List = p.list(nil, ")", func() *Node { return p.parameter(true) })
		if p.accept("->") {
			header.X = p.expression()
		}
	} else if p.accept("(") {
		header.List = p.list(nil, ")", p.argument)
	}
	n.X = p.finish(header)
	n.Y = p.block()
	return n
}

func (p *parser) typeParameters() *Node {
	n := p.node(List)
	if p.accept("[") {
		n.List = p.list(nil, "]", func() *Node { return p.parameter(true) })
	}
	return p.finish(n)
}

// parameter gives a Param without a name for the markers * and /, and for a tuple of Python 2.
func (p *parser) parameter(annotated bool) *Node {
	n := p.node(Param)
	if p.at("*") || p.at("**") {
		n.Stars = uint8(len(p.token.text))
		p.next()
	}
	switch {
	case p.accept("/"), n.Stars == 1 && p.at(","):
	case p.at("("):
		p.atom()
	default:
		n.Text = p.name().Text
	}
	if annotated && p.accept(":") {
		n.X = p.element()
	}
	if p.accept("=") {
		n.Y = p.element()
	}
	return p.finish(n)
}

// clauses parses an if or a try statement, whose middle clauses begin with the given word.
func (p *parser) clauses(kind Kind, middle string) *Node {
	n := p.node(kind)
	for n.List == nil || p.at(middle) || p.at("else") || kind == Try && p.at("finally") {
		clause := p.node(Clause)
		clause.Text = p.token.text
		p.next()
		switch clause.Text {
		case "if", "elif":
			clause.X = p.element()
		case "except":
			p.accept("*")
			if !p.at(":") {
				clause.X = p.tuple(p.expression)
				if p.accept("as") {
					clause.List = []*Node{p.tuple(p.target)}
				}
			}
		}
		clause.Y = p.block()
		n.List = append(n.List, p.finish(clause))
	}
	return n
}

func (p *parser) loop() *Node {
	n := p.node(Loop)
	p.accept("async")
	if p.accept("for") {
		n.X = p.tuple(p.target)
		p.expect("in")
	} else {
		p.next()
	}
	n.Y = p.value()
	n.List = []*Node{p.block()}
	if p.accept("else") {
		n.List = append(n.List, p.block())
	}
	return n
}

func (p *parser) with() *Node {
	n := p.node(With)
	p.accept("async")
	p.next()
	item := func() *Node {
		item := p.node(As)
		item.X = p.element()
		if p.accept("as") {
			item.Y = p.target()
		}
		return p.finish(item)
	}
	enclosed := p.at("(") && p.attempt(func() bool {
		p.next()
		n.List = p.list(nil, ")", item)
		return p.at(":")
	})
	if !enclosed {
		for n.List = []*Node{item()}; p.accept(","); {
			n.List = append(n.List, item())
		}
	}
	n.Y = p.block()
	return n
}

// match returns nil where the word is only a name. Patterns are parsed as the expressions that they look like.
func (p *parser) match() *Node {
	n := p.node(Match)
	if !p.attempt(func() bool {
		p.next()
		n.X = p.value()
		return p.accept(":") && p.token.kind == newlineToken && p.peek().kind == indentToken
	}) {
		return nil
	}
	p.next()
	p.next()
	for p.at("case") {
		clause := p.node(Clause)
		p.next()
		p.pattern = true
		clause.Text, clause.X = "case", p.tuple(p.element)
		p.pattern = false
		if p.accept("if") {
			clause.List = []*Node{p.element()}
		}
		clause.Y = p.block()
		n.List = append(n.List, p.finish(clause))
	}
	if p.token.kind != dedentToken {
		p.tree.report(int(p.token.start), "expected 'case'")
		rest := p.node(Clause)
		rest.Y = p.node(Block)
		p.statements(rest.Y)
		n.List = append(n.List, rest)
	}
	p.next()
	return n
}
