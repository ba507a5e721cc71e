package syntax

func (p *parser) primary() *Node {
	start := p.start
	switch p.tok {
	case word, privateName:
		return p.leaf(Ident)
	case stringToken:
		return p.leaf(String)
	case numberToken:
		return p.leaf(Number)
	case KwThis:
		return p.leaf(This)
	case KwSuper:
		return p.leaf(Super)
	case KwNull:
		return p.leaf(Null)
	case KwTrue, KwFalse:
		return p.leaf(Boolean)
	case slash, slashAssign:
		p.scanRegex()
		return p.leaf(Regex)
	case backtick:
		return p.template(Template, (*parser).nested)
	case openParen:
		n := p.node(Paren, start)
		p.next()
		n.Expr = p.nested()
		if p.flow && p.tok == colon {
			n.Expr = p.flowCast(n.Expr)
		}
		p.expect(closeParen)
		return p.finish(n)
	case openBracket:
		n := p.node(Array, start)
		p.next()
		n.List = p.separated(closeBracket, (*parser).element)
		return p.finish(n)
	case openBrace:
		return p.object()
	case KwFunction:
		return p.function(FunctionExpr, start, 0)
	case KwAsync:
		if after := p.peek(); after.tok == KwFunction && !after.newline {
			p.next()
			return p.function(FunctionExpr, start, Async)
		}
	case at, KwClass:
		if decorators := p.decorators(); p.tok == KwClass {
			return p.class(ClassExpr, start, 0, decorators)
		}
	case KwNew:
		return p.newExpression()
	case KwImport:
		return p.importExpression()
	case less:
		if p.JSX {
			n := p.jsxElement()
			p.next()
			return n
		}
	}
	if !p.tok.isName() {
		return p.expected("an expression")
	}
	return p.leaf(Ident)
}

func (p *parser) newExpression() *Node {
	n := p.node(New, p.start)
	p.next()
	if p.eat(dot) {
		p.keyword(p.memberName())
		n.Kind = Meta
		return p.finish(n)
	}
	p.enter()
	n.Expr = p.suffixes(p.primary(), inNew)
	p.leave()
	if n.Expr.Kind == Instantiation {
		n.Head, n.Expr = n.Expr.Head, n.Expr.Expr
	}
	if p.eat(openParen) {
		n.List = p.separated(closeParen, (*parser).element)
	}
	return p.finish(n)
}

func (p *parser) importExpression() *Node {
	n := p.node(ImportCall, p.start)
	p.next()
	if p.eat(dot) {
		name := p.memberName()
		p.keyword(name)
		if name.Op != KwDefer {
			n.Kind = Meta
			return p.finish(n)
		}
	}
	p.expect(openParen)
	n.List = p.separated(closeParen, (*parser).element)
	return p.finish(n)
}

// template reads a template of expressions or of types. One without substitutions is a String.
func (p *parser) template(kind Kind, part func(*parser) *Node) *Node {
	n := p.node(String, p.start)
	var parts, texts nodeList
	for !p.failed && p.scanTemplateText() {
		if kind == TemplateType {
			texts.add(p.templateText("${"))
		}
		p.next()
		n.Kind = kind
		parts.add(part(p))
		if p.tok != closeBrace {
			p.missing(closeBrace)
		}
	}
	if n.Kind == TemplateType {
		texts.add(p.templateText("`"))
	}
	p.next()
	n.List, n.Expr = parts.first, texts.first
	return p.finish(n)
}

// templateText makes a node of the current piece of a template, which ends with closer.
func (p *parser) templateText(closer string) *Node {
	if p.failed {
		return p.node(TemplateText, p.prevEnd)
	}
	n := p.node(TemplateText, p.start+1)
	n.End = int32(p.end - len(closer))
	return n
}

func (p *parser) object() *Node {
	n := p.node(Object, p.start)
	p.expect(openBrace)
	n.List = p.separated(closeBrace, (*parser).objectMember)
	return p.finish(n)
}

func (p *parser) objectMember() *Node {
	if p.tok == ellipsis {
		return p.element()
	}
	n := p.node(Property, p.start)
	n.Flags = p.modifiers()
	n.Flags |= p.flag(asterisk, Generator)
	n.Name = p.propertyName()
	switch {
	case p.eat(colon):
		n.Expr = p.assignment()
	case p.tok == openParen || p.tok == less:
		n.Kind = Method
		p.signature(n)
		n.Expr = p.block()
	case n.Name.Op.isName():
		n.Kind, n.Expr = Shorthand, p.initializer()
	default:
		p.missing(colon)
	}
	return p.finish(n)
}

// arrow reads an arrow function that begins with "async", a parenthesis or
// type parameters, and returns nil when there is none.
func (p *parser) arrow(colonFollows bool) *Node {
	if p.tok != openParen && p.tok != less && p.tok != KwAsync || !p.look(p.arrowMayFollow) {
		return nil
	}
	var n *Node
	if !p.try(func() bool {
		start := p.start
		flags := p.flag(KwAsync, Async)
		if p.tok.isName() {
			n = p.simpleArrow(start, p.leaf(Ident))
		} else {
			n = p.node(Arrow, start)
			p.signature(n)
		}
		n.Flags = flags
		if p.tok != fatArrow {
			return false
		}
		if colonFollows && n.Type != nil {
			// In "a ? (b) : c => d" the colon may begin a result type or the else branch. Only what follows the body decides.
			p.arrowBody(n, true)
			return p.tok == colon
		}
		return true
	}) {
		return nil
	}
	if n.Expr != nil {
		return n
	}
	return p.arrowBody(n, colonFollows)
}

// arrowMayFollow rules out most parentheses and JSX tags by their first few tokens.
func (p *parser) arrowMayFollow() bool {
	if p.eat(KwAsync) {
		if p.newline {
			return false
		}
		if p.tok.isName() {
			return true
		}
	}
	if p.eat(less) {
		p.eat(KwConst)
		p.skipVariance()
		if !p.tok.isName() {
			return false
		}
		p.next()
		if p.flow && (p.tok == colon || p.tok == greater && p.byteAt(p.end) == '(') {
			return true
		}
		return !p.JSX || p.tok == Comma || p.tok == KwExtends || p.tok == Equals
	}
	if !p.eat(openParen) {
		return false
	}
	if !p.tok.isName() && p.tok != KwThis {
		return p.tok == closeParen || p.tok == ellipsis || p.tok == openBrace || p.tok == openBracket
	}
	p.next()
	if p.eat(closeParen) {
		return p.tok == fatArrow || p.tok == colon
	}
	return p.tok == colon || p.tok == Comma || p.tok == question || p.tok == Equals
}

func (p *parser) simpleArrow(start int, name *Node) *Node {
	n := p.node(Arrow, start)
	n.List = p.node(Binding, int(name.Start))
	n.List.Name, n.List.End = name, name.End
	return n
}

func (p *parser) arrowBody(n *Node, colonFollows bool) *Node {
	p.expect(fatArrow)
	if p.tok == openBrace {
		n.Expr = p.block()
	} else {
		n.Expr = p.assignmentBefore(colonFollows)
	}
	return p.finish(n)
}
