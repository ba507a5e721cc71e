package syntax

import "strings"

// Flow's annotations become the TypeScript nodes that are nearest in meaning. Variance, exactness, whether a type
// admits null, and what a component renders are dropped.

// declaresFlow reports whether one of the comments read so far, which are those before the code, marks a Flow file.
func (p *parser) declaresFlow() bool {
	for _, c := range p.tree.Comments {
		if text := p.src[c.Start:c.End]; strings.Contains(text, "@flow") || strings.Contains(text, "@noflow") {
			return true
		}
	}
	return false
}

// atFlowWord reports whether the current token is a word that only Flow treats as a keyword.
func (p *parser) atFlowWord(text string) bool {
	return p.flow && p.tok == word && p.src[p.start:p.end] == text
}

func (p *parser) eatFlowWord(text string) bool {
	if !p.atFlowWord(text) {
		return false
	}
	p.keyword(p.leaf(Ident))
	return true
}

func (p *parser) skipVariance() {
	if p.flow && (p.tok == plus || p.tok == minus) {
		p.next()
	}
}

// flowType reads a type that begins in a way of Flow's own, and returns nil for any other.
func (p *parser) flowType() *Node {
	start := p.start
	switch {
	case p.tok == question || p.tok == Coalesce:
		p.next()
		return p.typeOperand()
	case !p.failed && p.byteAt(start) == '*':
		return p.anyType()
	case p.atFlowWord("renders") && p.peek().tok.startsType():
		return p.renders()
	case p.atFlowWord("hook") && p.parenthesisFollows():
		p.eatFlowWord("hook")
		return p.functionType(start)
	case p.atFlowWord("component") && p.parenthesisFollows():
		p.eatFlowWord("component")
		n := p.node(CallSignature, start)
		p.componentSignature(n)
		return p.finish(n)
	case p.tok == KwInterface && p.peek().tok == openBrace:
		p.next()
		return p.flowObjectType()
	}
	return nil
}

func (p *parser) parenthesisFollows() bool {
	return p.look(func() bool {
		start := p.start
		p.next()
		p.typeParameters()
		p.spend(p.start - start)
		return p.tok == openParen
	})
}

// flowParentheses reads a type in parentheses, or a function type whose first parameter has no name.
func (p *parser) flowParentheses() *Node {
	start := p.start
	p.next()
	noArrow := p.noArrow
	p.noArrow = false
	inner := p.typ()
	var others *Node
	listed := p.eat(Comma)
	if listed {
		others = p.separated(closeParen, (*parser).typeOnlyParameter)
	} else {
		p.expect(closeParen)
	}
	p.noArrow = noArrow
	if !listed && (p.tok != fatArrow || noArrow) {
		return inner
	}
	return p.flowArrow(start, join(p.unnamedParameter(inner), others))
}

// flowArrow reads a function type from its arrow on.
func (p *parser) flowArrow(start int, parameters *Node) *Node {
	n := p.node(CallSignature, start)
	n.List = parameters
	p.expect(fatArrow)
	n.Type = p.resultType()
	return p.finish(n)
}

// namedParameterFollows reports whether a parameter in a type begins with its name.
func (p *parser) namedParameterFollows() bool {
	if !p.tok.isWord() {
		return false
	}
	p.next()
	p.eat(question)
	return p.tok == colon
}

// typeOnlyParameter reads a parameter in a type, where Flow and JSDoc may leave out the name.
func (p *parser) typeOnlyParameter() *Node {
	n := p.node(Binding, p.start)
	n.Flags = p.flag(ellipsis, Rest)
	switch {
	case !p.look(p.namedParameterFollows):
		n.Name = p.node(Missing, p.start)
	case p.tok == KwThis:
		n.Name = p.leaf(This)
	default:
		n.Name = p.leaf(Ident)
	}
	if n.Name.Kind != Missing {
		n.Flags |= p.flag(question, Optional)
		p.expect(colon)
	}
	n.Type = p.typ()
	return p.finish(n)
}

func (p *parser) unnamedParameter(typ *Node) *Node {
	n := p.like(Binding, typ)
	n.Name = p.node(Missing, int(typ.Start))
	n.Type = typ
	return n
}

// atExactEnd reports whether the current token begins the "|}" that closes an exact object type.
func (p *parser) atExactEnd() bool {
	return p.flow && (p.tok == pipe || p.tok == Or) && p.byteAt(p.end) == '}'
}

// flowObjectType reads an object type. One that spreads other types is their intersection with the rest of it.
func (p *parser) flowObjectType() *Node {
	n := p.node(ObjectType, p.start)
	var parts nodeList
	noArrow := p.noArrow
	p.noArrow = false
	n.List = p.braced(func(p *parser) *Node {
		switch {
		case p.eat(pipe) || p.eat(Or):
		case p.eat(ellipsis):
			if p.tok.startsType() {
				parts.add(p.typ())
			}
			p.eat(Comma)
		default:
			return p.member()
		}
		return nil
	})
	p.noArrow = noArrow
	p.finish(n)
	if parts.first == nil {
		return n
	}
	parts.add(n)
	n = p.like(Intersection, n)
	n.List = parts.first
	return n
}

// flowIndexer reads "[K]: V" or "[key: K]: V", and an internal slot such as "[[call]](): V".
func (p *parser) flowIndexer(n *Node) {
	p.next()
	if p.tok == openBracket && p.start == p.prevEnd && p.peek().tok == word {
		p.next()
		p.keyword(p.name())
		p.expect(closeBracket)
		p.expect(closeBracket)
		p.eat(question)
		if p.tok != colon {
			n.Kind = CallSignature
			p.signature(n)
			return
		}
	} else {
		n.List = p.separated(closeBracket, (*parser).typeOnlyParameter)
	}
	n.Kind = IndexSignature
	n.Type = p.annotation()
}

// skipChecks reads the "%checks" that marks a predicate function.
func (p *parser) skipChecks() {
	if !p.flow || p.tok != percent {
		return
	}
	p.next()
	p.keyword(p.name())
	if p.eat(openParen) {
		p.enclosed(closeParen)
	}
}

// flowCast reads the type after the value in "(value: T)".
func (p *parser) flowCast(value *Node) *Node {
	n := p.wrap(As, value)
	n.Type = p.annotation()
	return p.finish(n)
}

// flowDeclaration reads an opaque type, a component or a hook, and returns nil when none begins here.
func (p *parser) flowDeclaration(start int, flags Flags) *Node {
	if !p.atFlowWord("opaque") && !p.atFlowWord("component") && !p.atFlowWord("hook") {
		return nil
	}
	after := p.peek()
	switch {
	case after.newline || !after.tok.isName() || precedence[after.tok] != 0:
		return nil
	case p.atFlowWord("hook"):
		p.tok = KwFunction
		return p.function(Function, start, flags)
	case p.eatFlowWord("component"):
		n := p.node(Function, start)
		n.Flags = flags
		n.Name = p.name()
		p.componentSignature(n)
		if p.tok == openBrace {
			n.Expr = p.block()
		} else {
			p.endStatement()
		}
		return p.finish(n)
	}
	p.eatFlowWord("opaque")
	n := p.node(Alias, start)
	p.expect(KwType)
	n.Flags = flags
	n.Name = p.name()
	n.Head = p.typeParameters()
	n.Type = p.annotation()
	if p.eat(Equals) {
		n.Type = p.both(n.Type, p.typ())
	}
	p.endStatement()
	return p.finish(n)
}

// both returns the intersection of two types, of which the first may be nil.
func (p *parser) both(first, second *Node) *Node {
	if first == nil {
		return second
	}
	n := p.like(Intersection, first)
	n.Start = min(first.Start, second.Start)
	n.End = max(first.End, second.End)
	n.List = join(first, second)
	return n
}

// componentSignature reads the parameters of a component, which are its props, as one destructured parameter.
func (p *parser) componentSignature(n *Node) {
	n.Head = p.typeParameters()
	props := p.node(Binding, p.start)
	props.Name = p.node(ObjectBind, p.start)
	object := p.node(ObjectType, p.start)
	var members nodeList
	var spread *Node
	p.expect(openParen)
	props.Name.List = p.separated(closeParen, func(p *parser) *Node {
		if p.tok == ellipsis {
			rest := p.restOfProps()
			spread = p.both(spread, rest.Type)
			rest.Type = nil
			return rest
		}
		member := p.node(Property, p.start)
		element := p.node(Binding, p.start)
		member.Name = p.specifierName()
		element.Name = member.Name
		if p.eat(KwAs) {
			element.List = member.Name
			element.Name = p.pattern()
		}
		member.Flags = p.flag(question, Optional)
		member.Type = p.annotation()
		members.add(p.finish(member))
		element.Expr = p.initializer()
		return p.finish(element)
	})
	object.List = members.first
	props.Type = p.both(spread, p.finish(object))
	p.finish(props.Name)
	n.List = p.finish(props)
	if p.atFlowWord("renders") {
		n.Type = p.renders()
	}
}

// restOfProps reads "...props: T", "...{ a }: T" or "...T". Its result always has a type.
func (p *parser) restOfProps() *Node {
	after := p.peek().tok
	if p.inType && after != openBrace ||
		after.isWord() && p.look(func() bool { p.next(); p.next(); return p.tok == less }) {
		return p.typeOnlyParameter()
	}
	n := p.binding()
	if n.Type == nil {
		n.Type = p.node(Missing, p.prevEnd)
	}
	return n
}

// renders reads "renders T", "renders? T" or "renders* T".
func (p *parser) renders() *Node {
	p.eatFlowWord("renders")
	if !p.eat(question) {
		p.eat(asterisk)
	}
	return p.typeOperand()
}

// flowDeclared reads what follows "declare" in a Flow file, where parameters need no names.
func (p *parser) flowDeclared(start int, flags Flags) *Node {
	outer := p.inType
	p.inType = true
	defer func() { p.inType = outer }()
	switch {
	case p.tok == KwModule && p.peek().tok == dot: // declare module.exports: T
		p.next()
		p.next()
		p.keyword(p.name())
		p.expect(colon)
		return p.exportOfType(start, 0)
	case p.tok != KwExport:
		return p.requiredDeclaration(start, flags, nil)
	case p.peek().tok != KwDefault:
		return p.export(start, nil)
	}
	p.next()
	p.next()
	if n := p.declaration(start, flags|Exported|Default, nil); n != nil {
		return n
	}
	return p.exportOfType(start, Default)
}

// exportOfType reads a type, as the export of a Missing value that is cast to it.
func (p *parser) exportOfType(start int, flags Flags) *Node {
	n := p.node(ExportValue, start)
	n.Flags = flags
	n.Expr = p.wrap(As, p.node(Missing, p.start))
	n.Expr.Type = p.typ()
	p.finish(n.Expr)
	p.endStatement()
	return p.finish(n)
}
