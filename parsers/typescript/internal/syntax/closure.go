package syntax

// JSDoc types are TypeScript's, with some forms of the Closure Compiler added. Each becomes the ordinary node that is
// nearest in meaning. Whether a type admits null is dropped.

// closureType reads a type that begins with "?", "!", "*" or "function", and returns nil for any other.
func (p *parser) closureType() *Node {
	switch c := p.byteAt(p.start); {
	case p.failed:
	case c == '*':
		return p.anyType()
	case c == '?' || c == '!':
		p.end = p.start + 1
		if c == '?' && !p.peek().tok.startsType() {
			return p.anyType()
		}
		p.next()
		return p.typeOperand()
	case p.tok == KwFunction && p.peek().tok == openParen:
		return p.closureFunction()
	}
	return nil
}

// anyType reads one character that stands for any type, though the scanner may have joined it to the next.
func (p *parser) anyType() *Node {
	p.end = p.start + 1
	n := p.leaf(KeywordType)
	n.Op = KwAny
	return n
}

func (t Token) startsType() bool {
	switch t {
	case stringToken, numberToken, backtick, openParen, openBracket, openBrace, less, minus, asterisk, question, Not:
		return true
	}
	return t.isWord()
}

// closureSuffix reads a "!" or "?" after a type. The latter makes an element of a tuple optional.
func (p *parser) closureSuffix(n *Node) {
	if p.tok == question && !p.peek().tok.startsType() {
		n.Flags |= p.flag(question, Optional)
	}
	p.eat(Not)
}

// closureFunction reads a type such as "function(this:A, B=, ...C): D".
func (p *parser) closureFunction() *Node {
	n := p.node(CallSignature, p.start)
	p.next()
	p.next()
	n.List = p.separated(closeParen, func(p *parser) *Node {
		if p.eat(KwNew) {
			p.expect(colon)
			n.Flags = Construct
			n.Type = p.typ()
			return nil
		}
		parameter := p.typeOnlyParameter()
		parameter.Flags |= p.flag(Equals, Optional)
		if parameter.Has(Rest) && parameter.Name.Kind == Missing {
			parameter.Type = p.arrayOf(parameter.Type)
		}
		return parameter
	})
	if p.eat(colon) {
		n.Type = p.resultType()
	}
	return p.finish(n)
}

func (p *parser) arrayOf(element *Node) *Node {
	n := p.like(ArrayType, element)
	n.Type = element
	return n
}

// closureKeywords are the names that mean a built-in type in JSDoc, whatever is in scope.
var closureKeywords = map[string]Token{
	"String": KwString, "Number": KwNumber, "Boolean": KwBoolean, "BigInt": KwBigint, "Void": KwVoid,
	"Undefined": KwUndefined, "Null": KwNull, "Object": KwAny, "object": KwObject, "function": KwAny,
}

// closureName replaces a reference to one of closureKeywords. Object<K, V> is a dictionary.
func (p *parser) closureName(n *Node) *Node {
	name := p.src[n.Expr.Start:n.Expr.End]
	op, ok := closureKeywords[name]
	arguments := n.Head
	switch {
	case !ok || p.failed:
		return n
	case arguments == nil:
		p.keyword(n.Expr)
		n = p.like(KeywordType, n)
		n.Op = op
	case (name == "Object" || name == "object") && arguments.Next != nil && arguments.Next.Next == nil:
		p.keyword(n.Expr)
		n = p.like(ObjectType, n)
		n.List = p.like(IndexSignature, n)
		n.List.Type = arguments.Next
		arguments.Next = nil
		n.List.List = p.unnamedParameter(arguments)
	}
	return n
}
