package syntax

// statement returns nil for a statement that holds nothing, and a bare expression for an expression statement.
func (p *parser) statement() *Node {
	p.enter()
	n := p.unguardedStatement()
	p.leave()
	return n
}

func (p *parser) unguardedStatement() *Node {
	start := p.start
	switch p.tok {
	case semicolon:
		p.next()
		return nil
	case KwDebugger:
		p.next()
		p.endStatement()
		return nil
	case openBrace:
		return p.block()
	case KwIf:
		return p.ifStatement()
	case KwFor:
		return p.forStatement()
	case KwWhile, KwWith:
		n := p.node(For, start)
		p.next()
		n.List = p.condition()
		n.Expr = p.statement()
		return p.finish(n)
	case KwDo:
		n := p.node(For, start)
		p.next()
		n.Expr = p.statement()
		p.expect(KwWhile)
		n.List = p.condition()
		p.eat(semicolon)
		return p.finish(n)
	case KwSwitch:
		n := p.node(Switch, start)
		p.next()
		n.Expr = p.condition()
		n.List = p.braced((*parser).switchItem)
		return p.finish(n)
	case KwTry:
		return p.tryStatement()
	case KwReturn, KwThrow, KwBreak, KwContinue:
		return p.jump()
	case KwExport:
		return p.export(start, nil)
	case KwImport:
		if after := p.peek().tok; after != openParen && after != dot {
			return p.importDeclaration(start, 0)
		}
	case at:
		decorators := p.decorators()
		if p.tok == KwExport {
			return p.export(start, decorators)
		}
		return p.requiredDeclaration(start, 0, decorators)
	default:
		if n := p.declaration(start, 0, nil); n != nil {
			return n
		}
	}
	n := p.expression()
	if n.Kind == Ident && p.eat(colon) {
		p.keyword(n)
		return p.statement()
	}
	p.endStatement()
	return n
}

func (p *parser) block() *Node {
	n := p.node(Block, p.start)
	n.List = p.braced((*parser).statement)
	return p.finish(n)
}

func (p *parser) condition() *Node {
	p.expect(openParen)
	n := p.expression()
	p.expect(closeParen)
	return n
}

// branch reads a statement and never returns nil, so that an empty branch keeps its place in a list.
func (p *parser) branch() *Node {
	if n := p.statement(); n != nil {
		return n
	}
	return p.node(Block, p.prevEnd)
}

func (p *parser) ifStatement() *Node {
	n := p.node(If, p.start)
	var parts nodeList
	for p.eat(KwIf) {
		parts.add(p.condition())
		parts.add(p.branch())
		if !p.eat(KwElse) {
			break
		}
		if p.tok != KwIf {
			parts.add(p.branch())
			break
		}
	}
	n.List = parts.first
	return p.finish(n)
}

func (p *parser) forStatement() *Node {
	n := p.node(For, p.start)
	p.next()
	n.Flags = p.flag(KwAwait, Async)
	p.expect(openParen)
	var first *Node
	p.noIn = true
	if p.atVariables() {
		first = p.variables(p.start, 0)
	} else if p.tok != semicolon {
		first = p.expression()
	}
	p.noIn = false
	if p.tok == KwOf || p.tok == KwIn {
		n.Kind = ForEach
		n.Op = p.tok
		n.Name = first
		p.next()
		n.List = p.expression()
	} else {
		var parts nodeList
		parts.add(first)
		for range 2 {
			p.expect(semicolon)
			if p.tok != semicolon && p.tok != closeParen {
				parts.add(p.expression())
			}
		}
		n.List = parts.first
	}
	p.expect(closeParen)
	n.Expr = p.statement()
	return p.finish(n)
}

func (p *parser) switchItem() *Node {
	if p.tok != KwCase && p.tok != KwDefault {
		return p.statement()
	}
	n := p.node(Case, p.start)
	if !p.eat(KwDefault) {
		p.next()
		n.Expr = p.sequence(p.assignmentBefore(true))
	}
	p.expect(colon)
	return p.finish(n)
}

func (p *parser) tryStatement() *Node {
	n := p.node(Try, p.start)
	p.next()
	var parts nodeList
	parts.add(p.block())
	if p.tok == KwCatch {
		clause := p.node(Catch, p.start)
		p.next()
		if p.eat(openParen) {
			clause.Name = p.binding()
			p.expect(closeParen)
		}
		clause.Expr = p.block()
		parts.add(p.finish(clause))
	}
	if p.eat(KwFinally) {
		parts.add(p.block())
	}
	n.List = parts.first
	return p.finish(n)
}

func (p *parser) jump() *Node {
	n, tok := p.node(Jump, p.start), p.tok
	if tok == KwReturn {
		n.Kind = Return
	}
	p.next()
	if !p.atStatementEnd() {
		if tok == KwBreak || tok == KwContinue {
			p.keyword(p.name())
		} else {
			n.Expr = p.expression()
		}
	}
	p.endStatement()
	return p.finish(n)
}

func (p *parser) atVariables() bool {
	switch p.tok {
	case KwVar, KwConst:
		return true
	case KwLet:
		after := p.peek().tok
		return after.isName() || after == openBrace || after == openBracket
	case KwUsing:
		return p.look(func() bool { return p.usingFollows(false) })
	case KwAwait:
		return p.look(func() bool { p.next(); return p.tok == KwUsing && p.usingFollows(true) })
	}
	return false
}

// usingFollows tells a declaration from the variable "using", as in "using as T" and "for (using of list)".
func (p *parser) usingFollows(awaited bool) bool {
	p.next()
	if !p.tok.isName() || p.newline {
		return false
	}
	name := p.tok
	if name != KwOf && name != KwAs && name != KwSatisfies {
		return true
	}
	p.next()
	return p.tok == Equals || p.tok == colon || p.tok == KwOf && (awaited || name != KwOf)
}

func (p *parser) variables(start int, flags Flags) *Node {
	n := p.node(Variables, start)
	p.eat(KwAwait)
	switch p.tok {
	case KwVar:
		flags |= Var
		p.tree.HasVar = true
	case KwConst, KwUsing:
		flags |= Const
	}
	p.next()
	var list nodeList
	for more := true; more; more = p.eat(Comma) {
		list.add(p.binding())
	}
	n.Flags, n.List = flags, list.first
	return p.finish(n)
}

// binding reads a variable, a parameter after its modifiers, or an element of an array pattern.
func (p *parser) binding() *Node {
	n := p.node(Binding, p.start)
	n.Flags = p.flag(ellipsis, Rest)
	n.Name = p.pattern()
	n.Flags |= p.flag(question, Optional)
	if p.tok == Not && !p.newline {
		p.next()
	}
	n.Type = p.annotation()
	n.Expr = p.initializer()
	return p.finish(n)
}

func (p *parser) initializer() *Node {
	if p.eat(Equals) {
		return p.assignment()
	}
	return nil
}

func (p *parser) pattern() *Node {
	if p.tok == KwThis {
		return p.leaf(This)
	}
	if p.tok != openBrace && p.tok != openBracket {
		return p.name()
	}
	n := p.node(ObjectBind, p.start)
	p.enter()
	if p.eat(openBrace) {
		n.List = p.separated(closeBrace, (*parser).propertyBinding)
	} else {
		p.next()
		n.Kind, n.List = ArrayBind, p.separated(closeBracket, (*parser).elementBinding)
	}
	p.leave()
	return p.finish(n)
}

func (p *parser) elementBinding() *Node {
	if p.tok == Comma {
		return p.node(Hole, p.start)
	}
	return p.binding()
}

func (p *parser) propertyBinding() *Node {
	n := p.node(Binding, p.start)
	n.Flags = p.flag(ellipsis, Rest)
	n.Name = p.propertyName()
	if p.eat(colon) {
		n.List, n.Name = n.Name, p.pattern()
	} else if n.Name.Kind != Ident {
		p.missing(colon)
	}
	n.Expr = p.initializer()
	return p.finish(n)
}
