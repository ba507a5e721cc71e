package syntax

func (p *parser) annotation() *Node {
	if p.eat(colon) {
		return p.typ()
	}
	return nil
}

// typ reads any type.
func (p *parser) typ() *Node { return p.typeWith(false) }

func (p *parser) typeWith(noConditional bool) *Node {
	outer := p.noConditional
	p.noConditional = noConditional
	inType := p.inType
	p.inType = p.flow
	p.enter()
	n := p.typeList(UnionType, pipe)
	if p.tok == KwExtends && !noConditional && !p.newline {
		parts := nodeList{first: n, last: n}
		n = p.node(ConditionalType, int(n.Start))
		p.next()
		parts.add(p.typeWith(true))
		p.expect(question)
		parts.add(p.typ())
		p.expect(colon)
		parts.add(p.typ())
		n.List = parts.first
		p.finish(n)
	}
	p.leave()
	p.noConditional = outer
	p.inType = inType
	return n
}

// resultType reads a type, or a predicate such as "x is T" or "asserts x".
func (p *parser) resultType() *Node {
	if !p.tok.isName() && p.tok != KwThis {
		return p.typ()
	}
	if p.atFlowWord("implies") && p.peek().tok.isName() {
		p.eatFlowWord("implies")
	}
	after := p.peek()
	asserts := p.tok == KwAsserts && (after.tok.isName() || after.tok == KwThis)
	if after.newline || !asserts && after.tok != KwIs {
		return p.typ()
	}
	n := p.node(Predicate, p.start)
	if after.tok != KwIs {
		n.Flags = Asserts
		p.next()
	}
	n.Name = p.leaf(Ident)
	if n.Name.Op == KwThis {
		p.keyword(n.Name)
	}
	if !p.newline && p.eat(KwIs) {
		n.Type = p.typ()
	}
	return p.finish(n)
}

// typeList reads a union or an intersection, or the single type that stands in its place.
func (p *parser) typeList(kind Kind, separator Token) *Node {
	start := p.start
	p.eat(separator)
	var parts nodeList
	for more := true; more; more = !p.atExactEnd() && p.eat(separator) {
		if kind == UnionType {
			parts.add(p.typeList(Intersection, ampersand))
		} else {
			parts.add(p.typeOperator())
		}
	}
	if parts.first == parts.last {
		return parts.first
	}
	n := p.node(kind, start)
	n.List = parts.first
	return p.finish(n)
}

// typeOperand reads the type after a prefix such as "keyof".
func (p *parser) typeOperand() *Node {
	p.enter()
	defer p.leave()
	return p.typeOperator()
}

// dialectType reads a type that begins in a way which only JSDoc or Flow has, and returns nil for any other.
func (p *parser) dialectType() *Node {
	switch {
	case p.doc:
		return p.closureType()
	case p.flow:
		return p.flowType()
	}
	return nil
}

func (p *parser) typeOperator() *Node {
	start := p.start
	switch op := p.tok; op {
	case KwKeyof, KwReadonly, KwUnique:
		if after := p.peek().tok; !after.startsExpression() || after == less {
			break
		}
		p.next()
		operand := p.typeOperand()
		if op != KwKeyof {
			return operand
		}
		n := p.node(KeyOf, start)
		n.Type = operand
		return p.finish(n)
	case KwInfer:
		if p.peek().tok.isName() {
			return p.inferType()
		}
	case KwAbstract:
		if p.peek().tok == KwNew {
			p.next()
			return p.functionType(start)
		}
	case less, KwNew:
		return p.functionType(start)
	case openParen:
		if p.look(p.parametersFollow) {
			return p.functionType(start)
		}
	}
	n := p.arrayType()
	if p.flow && p.tok == fatArrow && !p.noArrow {
		p.enter()
		defer p.leave()
		return p.flowArrow(start, p.unnamedParameter(n))
	}
	return n
}

// arrayType reads a primary type and the brackets after it.
func (p *parser) arrayType() *Node {
	start := p.start
	n := p.dialectType()
	if n == nil {
		n = p.primaryType()
	}
	for links := 0; ; links++ {
		if p.doc {
			p.closureSuffix(n)
		} else if p.flow {
			p.eat(questionDot)
		}
		if p.tok != openBracket || p.newline {
			return n
		}
		element := n
		n = p.node(ArrayType, start)
		n.Type = element
		p.next()
		if p.tok != closeBracket {
			n.Kind, n.List = IndexedType, p.typ()
		}
		p.expect(closeBracket)
		p.finish(n)
		p.link(links)
	}
}

func (p *parser) inferType() *Node {
	n := p.node(Infer, p.start)
	p.next()
	n.Head = p.node(TypeParam, p.start)
	n.Head.Name = p.name()
	if p.tok == KwExtends {
		// Outside a pattern, "infer U extends X ?" begins a conditional type instead.
		var constraint *Node
		if p.try(func() bool { p.next(); constraint = p.typeWith(true); return p.noConditional || p.tok != question }) {
			n.Head.Type = constraint
		}
	}
	p.finish(n.Head)
	return p.finish(n)
}

// parametersFollow tells a function type from a type in parentheses.
func (p *parser) parametersFollow() bool {
	start := p.start
	p.next()
	switch {
	case p.tok == closeParen || p.tok == ellipsis:
		return true
	case p.flow:
		return p.namedParameterFollows()
	case p.tok.isName() || p.tok == KwThis:
		p.next()
	case p.tok == openBrace || p.tok == openBracket:
		p.pattern()
		p.spend(p.start - start)
	default:
		return false
	}
	if p.eat(closeParen) {
		return p.tok == fatArrow
	}
	return p.tok == colon || p.tok == Comma || p.tok == question || p.tok == Equals
}

func (p *parser) functionType(start int) *Node {
	n := p.node(CallSignature, start)
	n.Flags = p.flag(KwNew, Construct)
	p.parameters(n)
	p.expect(fatArrow)
	n.Type = p.resultType()
	return p.finish(n)
}

func (p *parser) primaryType() *Node {
	start := p.start
	switch p.tok {
	case KwAny, KwUnknown, KwNever, KwString, KwNumber, KwBoolean, KwBigint, KwSymbol, KwObject, KwUndefined:
		if p.byteAt(p.end) != '.' {
			return p.leaf(KeywordType)
		}
	case KwVoid, KwNull, KwTrue, KwFalse:
		return p.leaf(KeywordType)
	case KwThis:
		return p.leaf(This)
	case stringToken:
		return p.leaf(String)
	case minus, numberToken:
		p.eat(minus)
		if p.tok == numberToken {
			return p.leaf(Number)
		}
	case backtick:
		return p.template(TemplateType, (*parser).typ)
	case openParen:
		if p.flow {
			return p.flowParentheses()
		}
		p.next()
		n := p.typ()
		p.expect(closeParen)
		return n
	case openBracket:
		n := p.node(TupleType, start)
		p.next()
		n.List = p.separated(closeBracket, (*parser).tupleElement)
		return p.finish(n)
	case openBrace:
		if p.look(p.mappingFollows) {
			return p.mappedType()
		} else if p.flow {
			return p.flowObjectType()
		}
		n := p.node(ObjectType, start)
		n.List = p.braced((*parser).member)
		return p.finish(n)
	case KwImport:
		return p.importType(start, 0)
	case KwTypeof:
		p.next()
		if p.tok == KwImport {
			return p.importType(start, KwTypeof)
		}
		return p.namedType(TypeQuery, start)
	}
	if !p.tok.isName() && (p.tok != KwFunction || !p.doc) {
		return p.expected("a type")
	}
	n := p.namedType(TypeRef, start)
	if p.doc {
		return p.closureName(n)
	}
	return n
}

func (p *parser) namedType(kind Kind, start int) *Node {
	n := p.node(kind, start)
	n.Expr = p.qualifiedName()
	if p.tok == less && !p.newline {
		n.Head = p.typeArguments()
	}
	return p.finish(n)
}

func (p *parser) qualifiedName() *Node {
	n := p.memberName()
	if n.Op == KwThis {
		p.keyword(n)
		n.Kind = This
	}
	for links := 0; p.eat(dot); links++ {
		if p.doc && p.tok == less { // as in Array.<T>
			break
		}
		n = p.wrap(Member, n)
		n.Name = p.memberName()
		p.finish(n)
		p.link(links)
	}
	return n
}

func (p *parser) importType(start int, op Token) *Node {
	n := p.node(ImportType, start)
	n.Op = op
	p.next()
	p.expect(openParen)
	n.List = p.separated(closeParen, (*parser).assignment)
	if p.eat(dot) {
		n.Expr = p.qualifiedName()
	}
	if p.tok == less && !p.newline {
		n.Head = p.typeArguments()
	}
	return p.finish(n)
}

// tupleElement drops an element's label, and flags its type Rest or Optional.
func (p *parser) tupleElement() *Node {
	flags := p.flag(ellipsis, Rest)
	if p.flow && flags == Rest && p.tok == closeBracket {
		return nil
	} else if p.flow && p.tok == plus {
		p.next()
	}
	if p.tok.isWord() && p.look(func() bool { p.next(); p.eat(question); return p.tok == colon }) {
		p.keyword(p.leaf(Ident))
		flags |= p.flag(question, Optional)
		p.next()
		flags |= p.flag(ellipsis, Rest)
	}
	n := p.typ()
	n.Flags |= flags | p.flag(question, Optional)
	return n
}

func (p *parser) mappingFollows() bool {
	p.next()
	if (p.eat(plus) || p.eat(minus)) && !p.flow {
		return true
	}
	p.eat(KwReadonly)
	if !p.eat(openBracket) || !p.tok.isName() {
		return false
	}
	p.next()
	return p.tok == KwIn
}

func (p *parser) mappedType() *Node {
	n := p.node(MappedType, p.start)
	p.next()
	p.mappingModifier(KwReadonly)
	p.expect(openBracket)
	n.Head = p.node(TypeParam, p.start)
	n.Head.Name = p.name()
	p.expect(KwIn)
	n.Head.Type = p.typ()
	p.finish(n.Head)
	if p.eat(KwAs) {
		n.Name = p.typ()
	}
	p.expect(closeBracket)
	if added, removed := p.mappingModifier(question); added {
		n.Flags = Optional
	} else if removed {
		n.Flags = Required
	}
	n.Type = p.annotation()
	if !p.eat(semicolon) {
		p.eat(Comma)
	}
	p.expect(closeBrace)
	return p.finish(n)
}

func (p *parser) mappingModifier(modifier Token) (added, removed bool) {
	if p.eat(minus) {
		return false, p.eat(modifier)
	}
	p.eat(plus)
	return p.eat(modifier), false
}

func (p *parser) typeArguments() *Node {
	if p.end > p.start+1 { // already joined into "<=" or "<<"
		p.missing(less)
	}
	p.next()
	return p.separated(greater, (*parser).typ)
}

func (p *parser) typeParameters() *Node {
	if !p.eat(less) {
		return nil
	}
	return p.separated(greater, func(p *parser) *Node {
		n := p.node(TypeParam, p.start)
		for p.tok == KwConst || p.tok == KwIn || p.tok == KwOut && p.peek().tok.isName() {
			p.next()
		}
		p.skipVariance()
		n.Name = p.name()
		if p.eat(KwExtends) || p.flow && p.eat(colon) {
			n.Type = p.typ()
		}
		if p.eat(Equals) {
			n.Expr = p.typ()
		}
		return p.finish(n)
	})
}
