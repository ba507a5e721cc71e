package syntax

// declaration reads a declaration if one begins here, and otherwise returns nil.
func (p *parser) declaration(start int, flags Flags, decorators *Node) *Node {
	switch p.tok {
	case KwFunction:
		return p.function(Function, start, flags)
	case KwClass:
		return p.class(Class, start, flags, decorators)
	case KwEnum:
		return p.enum(start, flags)
	case KwConst, KwVar, KwLet, KwUsing, KwAwait:
		if p.tok == KwConst && p.atConstEnum() {
			p.next()
			return p.enum(start, flags|Const)
		}
		if !p.atVariables() {
			return nil
		}
		n := p.variables(start, flags)
		p.endStatement()
		return p.finish(n)
	case KwAsync, KwAbstract, KwDeclare, KwInterface, KwType, KwNamespace, KwModule, KwGlobal:
		if after := p.peek(); !after.newline || p.tok == KwGlobal {
			return p.contextualDeclaration(start, flags, decorators, after.tok)
		}
	case word:
		if p.flow {
			return p.flowDeclaration(start, flags)
		}
	}
	return nil
}

// atConstEnum looks at one byte first, which spares nearly every "const" a second scan.
func (p *parser) atConstEnum() bool {
	c := p.byteAt(p.end + 1)
	return (c == 'e' || !wordByte[c] || p.byteAt(p.end) != ' ') && p.peek().tok == KwEnum
}

// contextualDeclaration handles the words that begin a declaration only before certain tokens.
func (p *parser) contextualDeclaration(start int, flags Flags, decorators *Node, after Token) *Node {
	switch tok := p.tok; {
	case tok == KwAsync && after == KwFunction:
		p.next()
		return p.function(Function, start, flags|Async)
	case tok == KwAbstract && after == KwClass:
		p.next()
		return p.class(Class, start, flags|Abstract, decorators)
	case tok == KwDeclare && flags&Declare == 0 && (after >= KwBreak || after == word && p.flow) && precedence[after] == 0:
		p.next()
		if p.flow {
			return p.flowDeclared(start, flags|Declare)
		}
		return p.requiredDeclaration(start, flags|Declare, decorators)
	case tok == KwInterface && after.isName():
		outer := p.inType
		p.inType = p.flow
		n := p.class(Interface, start, flags, nil)
		p.inType = outer
		return n
	case tok == KwType && after.isName() && (after != KwAs && after != KwSatisfies || flags != 0 || p.look(p.aliasFollows)):
		n := p.node(Alias, start)
		p.next()
		n.Flags, n.Name = flags, p.name()
		n.Head = p.typeParameters()
		p.expect(Equals)
		n.Type = p.typ()
		p.endStatement()
		return p.finish(n)
	case (tok == KwNamespace || tok == KwModule) && (after.isName() && precedence[after] == 0 || after == stringToken):
		p.next()
		return p.namespace(start, flags)
	case tok == KwGlobal && after == openBrace:
		return p.namespace(start, flags|Global)
	}
	return nil
}

// aliasFollows tells the declaration "type as = T" from a cast of the variable "type".
func (p *parser) aliasFollows() bool {
	start := p.start
	p.next()
	p.next()
	p.typeParameters()
	p.spend(p.start - start)
	return p.tok == Equals
}

func (p *parser) requiredDeclaration(start int, flags Flags, decorators *Node) *Node {
	if n := p.declaration(start, flags, decorators); n != nil {
		return n
	}
	return p.expected("a declaration")
}

func (p *parser) function(kind Kind, start int, flags Flags) *Node {
	n := p.node(kind, start)
	p.next()
	n.Flags = flags | p.flag(asterisk, Generator)
	if p.tok.isName() {
		n.Name = p.leaf(Ident)
	}
	p.signature(n)
	if p.tok == openBrace || kind == FunctionExpr {
		n.Expr = p.block()
	} else {
		p.endStatement()
	}
	return p.finish(n)
}

// signature reads type parameters, parameters and a result type into n.
func (p *parser) signature(n *Node) {
	p.parameters(n)
	if !p.eat(colon) {
		return
	}
	noArrow := p.noArrow
	p.noArrow = n.Kind == Arrow
	if p.tok != percent || !p.flow {
		n.Type = p.resultType()
	}
	p.noArrow = noArrow
	p.skipChecks()
}

func (p *parser) parameters(n *Node) {
	n.Head = join(n.Head, p.typeParameters())
	p.expect(openParen)
	if p.inType {
		n.List = p.separated(closeParen, (*parser).typeOnlyParameter)
	} else {
		n.List = p.separated(closeParen, (*parser).parameter)
	}
}

var modifierFlags = [256]Flags{
	KwPublic: Public, KwProtected: Protected, KwPrivate: Private, KwReadonly: Readonly, KwOverride: Override,
	KwStatic: Static, KwAbstract: Abstract, KwDeclare: Declare, KwAsync: Async, KwGet: Getter, KwSet: Setter,
}

// modifiers reads the modifiers of a member or parameter, leaving a word that is itself the name.
func (p *parser) modifiers() (flags Flags) {
	for modifierFlags[p.tok] != 0 || p.tok == KwAccessor {
		after := p.peek()
		switch after.tok {
		case stringToken, numberToken, privateName, openBracket, ellipsis, at:
		case asterisk:
			if p.tok == KwGet || p.tok == KwSet {
				return flags
			}
		case openBrace:
		case plus, minus:
			if !p.flow {
				return flags
			}
		default:
			if !after.tok.isWord() {
				return flags
			}
		}
		if after.newline && p.tok != KwStatic && p.tok != KwGet && p.tok != KwSet {
			return flags
		}
		flags |= modifierFlags[p.tok]
		p.next()
	}
	return flags
}

func (p *parser) parameter() *Node {
	start := p.start
	decorators := p.decorators()
	flags := p.modifiers()
	n := p.binding()
	n.Start = min(n.Start, int32(start))
	n.Head = decorators
	n.Flags |= flags
	return n
}

func (p *parser) decorators() *Node {
	var list nodeList
	for p.tok == at {
		n := p.node(Decorator, p.start)
		p.next()
		p.enter()
		n.Expr = p.suffixes(p.primary(), inDecorator)
		p.leave()
		list.add(p.finish(n))
	}
	return list.first
}

// class reads a class or an interface.
func (p *parser) class(kind Kind, start int, flags Flags, decorators *Node) *Node {
	n := p.node(kind, start)
	n.Flags = flags
	p.next()
	if p.tok.isName() && (p.tok != KwImplements || !p.peek().tok.isName()) {
		n.Name = p.leaf(Ident)
	}
	n.Head = join(decorators, p.typeParameters())
	var bases nodeList
	p.enter()
	for p.tok == KwExtends || p.tok == KwImplements || p.atFlowWord("mixins") {
		clause := Extends
		if p.tok != KwExtends {
			clause = Implements
		}
		for more := true; more; more = p.tok == Comma {
			p.next()
			base := p.wrap(clause, p.suffixes(p.primary(), inHeritage))
			if p.tok == less {
				base.Head = p.typeArguments()
			}
			bases.add(p.finish(base))
		}
	}
	n.Type = bases.first
	n.List = p.braced((*parser).member)
	p.leave()
	return p.finish(n)
}

// member reads a member of a class, an interface or an object type.
func (p *parser) member() *Node {
	if p.eat(semicolon) {
		return nil
	}
	n := p.node(Property, p.start)
	if !p.inType {
		n.Head = p.decorators()
	}
	n.Flags = p.modifiers()
	p.skipVariance()
	if p.inType && p.eat(at) { // a well-known symbol, as in @@iterator
		p.expect(at)
	} else if p.tok == at {
		n.Head = join(n.Head, p.decorators())
		n.Flags |= p.modifiers()
	}
	switch {
	case p.tok == openBrace && n.Has(Static):
		n.Kind, n.Expr = Method, p.block()
		return p.finish(n)
	case p.tok == openParen || p.tok == less:
		n.Kind = CallSignature
		p.signature(n)
	case p.tok == openBracket && p.inType:
		p.flowIndexer(n)
	case p.tok == openBracket && p.look(p.indexSignatureFollows):
		p.next()
		n.Kind, n.List = IndexSignature, p.separated(closeBracket, (*parser).parameter)
		n.Type = p.annotation()
	default:
		p.namedMember(n)
		if n.Kind == Method && n.Expr != nil {
			return p.finish(n)
		}
	}
	p.finish(n)
	if !p.eat(Comma) && !p.atExactEnd() {
		p.endStatement()
	}
	return n
}

func (p *parser) indexSignatureFollows() bool {
	p.next()
	if !p.tok.isName() {
		return false
	}
	p.next()
	return p.tok == colon
}

func (p *parser) namedMember(n *Node) {
	n.Flags |= p.flag(asterisk, Generator)
	n.Name = p.propertyName()
	n.Flags |= p.flag(question, Optional)
	if p.tok == Not && !p.newline {
		p.next()
	}
	if p.tok != openParen && p.tok != less {
		n.Type = p.annotation()
		n.Expr = p.initializer()
		return
	}
	n.Kind = Method
	p.signature(n)
	if p.tok == openBrace {
		n.Expr = p.block()
	} else if n.Name.Op == KwNew && !n.Has(Optional|Abstract|Static) {
		p.keyword(n.Name)
		n.Kind, n.Name = CallSignature, nil
		n.Flags |= Construct
	}
}

func (p *parser) propertyName() *Node {
	switch p.tok {
	case stringToken:
		return p.leaf(String)
	case numberToken:
		return p.leaf(Number)
	case openBracket:
		n := p.node(Computed, p.start)
		p.next()
		n.Expr = p.enclosed(closeBracket)
		return p.finish(n)
	}
	return p.memberName()
}

func (p *parser) enum(start int, flags Flags) *Node {
	n := p.node(Enum, start)
	p.next()
	n.Flags, n.Name = flags, p.name()
	if p.flow && p.eat(KwOf) {
		p.typ()
	}
	p.expect(openBrace)
	n.List = p.separated(closeBrace, func(p *parser) *Node {
		if p.flow && p.eat(ellipsis) {
			return nil
		}
		member := p.node(Property, p.start)
		member.Name = p.propertyName()
		member.Expr = p.initializer()
		return p.finish(member)
	})
	return p.finish(n)
}

// namespace reads from the name on. "a.b { }" is read as "a { export namespace b { } }".
func (p *parser) namespace(start int, flags Flags) *Node {
	n := p.node(Namespace, start)
	n.Flags = flags
	if p.tok == stringToken {
		n.Name = p.leaf(String)
	} else {
		n.Name = p.memberName()
	}
	p.enter()
	switch {
	case p.eat(dot):
		n.List = p.namespace(p.start, Exported|flags&Declare)
	case p.tok != openBrace && n.Name.Kind == String:
		n.Flags |= Bare
		p.endStatement()
	default:
		n.List = p.braced((*parser).statement)
	}
	p.leave()
	return p.finish(n)
}
