package syntax

func (p *parser) importDeclaration(start int, flags Flags) *Node {
	n := p.node(Import, start)
	n.Flags = flags
	p.next()
	if p.tok == stringToken {
		n.Flags |= Bare
		return p.moduleSpecifier(n)
	}
	if (p.marksType(p.tok) || p.tok == KwDefer) && p.look(p.importClauseFollows) {
		if p.tok != KwDefer {
			n.Flags |= TypeOnly
		}
		p.next()
	}
	var list nodeList
	if p.tok.isName() {
		name := p.leaf(Ident)
		if p.eat(Equals) {
			return p.importEquals(n, name)
		}
		s := p.node(Specifier, int(name.Start))
		s.Flags, s.Name = Default, name
		list.add(p.finish(s))
		p.eat(Comma)
	}
	list.add(p.specifiers())
	n.List = list.first
	p.expect(KwFrom)
	return p.moduleSpecifier(n)
}

// marksType reports whether a word can make an import type-only.
func (p *parser) marksType(tok Token) bool { return tok == KwType || tok == KwTypeof && p.flow }

// importClauseFollows tells the modifier in `import type from from "x"` from the name in `import type from "x"`.
func (p *parser) importClauseFollows() bool {
	p.next()
	if p.tok == KwFrom {
		p.next()
		return p.tok != stringToken
	}
	return p.tok.isName() || p.tok == openBrace || p.tok == asterisk
}

func (p *parser) importEquals(n, name *Node) *Node {
	n.Kind, n.Name = ImportEquals, name
	if p.tok == KwRequire && p.peek().tok == openParen {
		p.next()
		p.next()
		n.Expr = p.stringLiteral()
		p.expect(closeParen)
	} else {
		n.Expr = p.qualifiedName()
	}
	p.endStatement()
	return p.finish(n)
}

func (p *parser) stringLiteral() *Node {
	if p.tok != stringToken {
		return p.expected("a string")
	}
	return p.leaf(String)
}

// moduleSpecifier reads the rest of an import or export, from the module's name on.
func (p *parser) moduleSpecifier(n *Node) *Node {
	n.Expr = p.stringLiteral()
	if p.tok == KwWith && p.peek().tok == openBrace || p.tok == KwAssert && !p.newline {
		p.next()
		for attribute := p.object().List; attribute != nil; attribute = attribute.Next {
			p.keyword(attribute.Name)
		}
	}
	p.endStatement()
	return p.finish(n)
}

// specifiers reads a star or a list in braces, if either is there.
func (p *parser) specifiers() *Node {
	if p.eat(openBrace) {
		return p.separated(closeBrace, (*parser).specifier)
	}
	if p.tok != asterisk {
		return nil
	}
	s := p.node(Specifier, p.start)
	s.Flags = Star
	p.next()
	if p.eat(KwAs) {
		s.Name = p.specifierName()
	}
	return p.finish(s)
}

// specifier reads one item of an import or export list. "type" and "as" are valid names too, so it counts the words:
// one is a name, three are a renaming, and an even number begins with the modifier "type".
func (p *parser) specifier() *Node {
	s := p.node(Specifier, p.start)
	var words [4]*Node
	count := 0
	for ; count == 0 || count < len(words) && (p.tok.isWord() || p.tok == stringToken); count++ {
		words[count] = p.specifierName()
	}
	if count%2 == 0 {
		s.Flags = TypeOnly
	}
	if count%2 == 0 && !p.marksType(words[0].Op) || count > 2 && words[count-2].Op != KwAs {
		p.missing(closeBrace)
	}
	if s.Has(TypeOnly) && !p.failed {
		p.keyword(words[0])
	}
	if count > 2 && !p.failed {
		p.keyword(words[count-2])
	}
	s.Expr = words[1-count%2]
	s.Name = words[count-1]
	return p.finish(s)
}

func (p *parser) specifierName() *Node {
	if p.tok == stringToken {
		return p.leaf(String)
	}
	return p.memberName()
}

func (p *parser) export(start int, decorators *Node) *Node {
	p.next()
	switch p.tok {
	case KwImport:
		return p.importDeclaration(start, Exported)
	case Equals:
		p.next()
		return p.exportValue(start, 0)
	case KwAs: // "export as namespace X" names a global, which nothing binds to.
		p.next()
		p.next()
		p.name()
		p.endStatement()
		return nil
	case KwDefault:
		p.next()
		if n := p.declaration(start, Exported|Default, join(decorators, p.decorators())); n != nil {
			return n
		}
		return p.exportValue(start, Default)
	case openBrace, asterisk:
		return p.exportList(start, 0)
	case KwType:
		if after := p.peek().tok; after == openBrace || after == asterisk {
			p.next()
			return p.exportList(start, TypeOnly)
		}
	}
	return p.requiredDeclaration(start, Exported, join(decorators, p.decorators()))
}

func (p *parser) exportValue(start int, flags Flags) *Node {
	n := p.node(ExportValue, start)
	n.Flags, n.Expr = flags, p.assignment()
	p.endStatement()
	return p.finish(n)
}

func (p *parser) exportList(start int, flags Flags) *Node {
	n := p.node(Export, start)
	n.Flags, n.List = flags, p.specifiers()
	if p.tok == KwFrom && (!p.newline || p.peek().tok == stringToken) {
		p.next()
		return p.moduleSpecifier(n)
	}
	p.endStatement()
	return p.finish(n)
}
