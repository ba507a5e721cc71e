package syntax

func (p *parser) expression() *Node { return p.sequence(p.assignment()) }

// sequence reads the expressions that commas join to the first.
func (p *parser) sequence(first *Node) *Node {
	if p.tok != Comma {
		return first
	}
	n := p.node(Binary, int(first.Start))
	n.Op, n.List = Comma, first
	for last := first; p.eat(Comma); last = last.Next {
		last.Next = p.assignment()
	}
	return p.finish(n)
}

// enclosed reads an expression and the bracket that closes it.
func (p *parser) enclosed(closer Token) *Node {
	n := p.nested()
	p.expect(closer)
	return n
}

// nested reads an expression within brackets, where "in" is an operator again.
func (p *parser) nested() *Node {
	noIn := p.noIn
	p.noIn = false
	n := p.expression()
	p.noIn = noIn
	return n
}

func (p *parser) assignment() *Node { return p.assignmentBefore(false) }

// assignmentBefore reads an expression without commas. colonFollows says that
// a colon must come after it, so that one cannot be taken for an arrow's result type.
func (p *parser) assignmentBefore(colonFollows bool) *Node {
	p.enter()
	n := p.arrow(colonFollows)
	if n == nil {
		n = p.operation(colonFollows)
	}
	p.leave()
	return n
}

func (p *parser) operation(colonFollows bool) *Node {
	if p.tok == KwYield && p.operandFollows(true) {
		n := p.node(Yield, p.start)
		p.next()
		if !p.newline {
			n.Flags = p.flag(asterisk, Star)
			n.Expr = p.assignmentBefore(colonFollows)
		}
		return p.finish(n)
	}
	left := p.binary(0)
	switch p.tok {
	case fatArrow:
		if left.Kind == Ident {
			return p.arrowBody(p.simpleArrow(int(left.Start), left), colonFollows)
		}
	case question:
		n := p.wrap(Conditional, left)
		p.next()
		noIn := p.noIn
		p.noIn = false
		n.List = p.assignmentBefore(true)
		p.noIn = noIn
		p.expect(colon)
		n.List.Next = p.assignmentBefore(colonFollows)
		return p.finish(n)
	case Equals, compoundAssign, slashAssign, LogicalAssign:
		n := p.node(Assign, int(left.Start))
		n.Op, n.Name = p.tok, left
		p.next()
		n.Expr = p.assignmentBefore(colonFollows)
		return p.finish(n)
	}
	return left
}

// operandFollows tells the operators "await" and "yield" from variables of those names.
func (p *parser) operandFollows(yield bool) bool {
	after := p.peek()
	return after.tok.startsExpression() || yield && after.tok == asterisk
}

func (t Token) startsExpression() bool {
	switch t {
	case stringToken, numberToken, backtick, openParen, openBracket, openBrace, privateName,
		plus, minus, tilde, Not, increment, less, slash, slashAssign, at:
		return true
	}
	return t.isWord() && t != KwIn && t != KwInstanceof
}

// binary reads operators that bind tighter than the given precedence.
func (p *parser) binary(above uint8) *Node {
	left := p.unary()
	var last *Node // the last operand of left, while left is a run that may go on
	for links := 0; ; links++ {
		if p.tok == less || p.tok == greater {
			p.joinAngles()
		}
		op, level := p.tok, precedence[p.tok]
		cast := op == KwAs || op == KwSatisfies
		if level <= above || op == KwIn && p.noIn || cast && p.newline {
			return left
		}
		p.next()
		switch {
		case cast:
			left, last = p.wrap(As, left), nil
			if op == KwSatisfies {
				left.Kind = Satisfies
			}
			if !p.eat(KwConst) {
				left.Type = p.typ()
			}
			p.link(links)
		case op == KwInstanceof:
			left, last = p.wrap(InstanceOf, left), nil
			left.List = p.binary(level)
			p.link(links)
		default:
			if last == nil || precedence[left.Op] != level {
				last, left = left, p.node(Binary, int(left.Start))
				left.Op, left.List = op, last
			}
			last.Next = p.binary(level)
			last = last.Next
		}
		p.finish(left)
	}
}

func (p *parser) unary() *Node {
	kind := Unary
	switch p.tok {
	case Not, minus, plus, tilde, increment, KwTypeof, KwVoid, KwDelete:
	case KwAwait:
		if !p.operandFollows(false) {
			return p.postfix()
		}
		kind = Await
	case less:
		if p.JSX {
			return p.postfix()
		}
		kind = As
	default:
		return p.postfix()
	}
	n := p.node(kind, p.start)
	n.Op = p.tok
	p.next()
	p.enter()
	if kind == As {
		if !p.eat(KwConst) {
			n.Type = p.typ()
		}
		p.expect(greater)
	}
	n.Expr = p.unary()
	p.leave()
	return p.finish(n)
}

func (p *parser) postfix() *Node {
	n := p.suffixes(p.primary(), anywhere)
	if p.tok == increment && !p.newline {
		n = p.wrap(Unary, n)
		n.Op = increment
		p.next()
		p.finish(n)
	}
	return n
}

// place limits the suffixes that an expression may take.
type place uint8

const (
	anywhere    place = iota
	inNew             // the first arguments belong to "new"
	inDecorator       // a bracket begins the name of the decorated member
	inHeritage        // type arguments belong to the clause, unless a call follows
)

func (p *parser) suffixes(n *Node, where place) *Node {
	for links := 0; ; links++ {
		optional := p.eat(questionDot)
		switch {
		case p.tok == dot || optional && (p.tok.isWord() || p.tok == privateName):
			p.eat(dot)
			n = p.wrap(Member, n)
			n.Name = p.memberName()
		case p.tok == openParen && where != inNew:
			n = p.call(n)
			p.next()
			n.List = p.separated(closeParen, (*parser).element)
		case p.tok == openBracket && where != inDecorator:
			n = p.wrap(Index, n)
			p.next()
			n.List = p.enclosed(closeBracket)
		case p.tok == backtick:
			n = p.call(n)
			n.Flags, n.List = Tagged, p.template(Template, (*parser).nested)
		case p.tok == Not && !p.newline:
			p.next()
			continue
		case p.tok == less && (p.Types || p.flow):
			var arguments *Node
			if !p.try(func() bool { arguments = p.typeArguments(); return p.endsTypeArguments(where) }) {
				return n
			}
			n = p.wrap(Instantiation, n)
			n.Head = arguments
		default:
			if optional {
				p.expected("a name")
			}
			return n
		}
		p.finish(n)
		p.link(links)
	}
}

// call begins a call of callee, taking over its type arguments.
func (p *parser) call(callee *Node) *Node {
	if callee.Kind == Instantiation {
		callee.Kind = Call
		return callee
	}
	return p.wrap(Call, callee)
}

// endsTypeArguments reports whether the token after a ">" rules out a comparison.
func (p *parser) endsTypeArguments(where place) bool {
	switch p.tok {
	case openParen, backtick:
		return true
	case plus, minus, less, greater:
		return false
	case Equals, Same, fatArrow:
		return p.start > p.prevEnd
	}
	return where != inHeritage && (p.newline || precedence[p.tok] != 0 || !p.tok.startsExpression())
}

// element reads an argument, or an element of an array.
func (p *parser) element() *Node {
	switch p.tok {
	case Comma:
		return p.node(Hole, p.start)
	case ellipsis:
		n := p.node(Spread, p.start)
		p.next()
		n.Expr = p.assignment()
		return p.finish(n)
	}
	return p.assignment()
}
