package syntax

import "strings"

// jsxElement reads an element or fragment and stops on its last ">", because
// what follows may be text that must not be scanned as code.
func (p *parser) jsxElement() *Node {
	p.enter()
	defer p.leave()
	n := p.node(Element, p.start)
	p.next()
	if p.tok != greater {
		n.Name = p.jsxTag()
		if p.tok == less {
			n.Head = p.typeArguments()
		}
		var attributes nodeList
		for p.tok != greater && p.tok != slash && p.tok != endOfFile {
			attributes.add(p.jsxAttribute())
		}
		n.List = attributes.first
	}
	if !p.eat(slash) && p.tok == greater {
		n.Expr, n.Type = p.jsxChildren()
	}
	if p.tok != greater {
		p.missing(greater)
		return p.finish(n)
	}
	n.End = int32(p.end)
	return n
}

// jsxName reads a name that may hold hyphens and a colon. Such a name is never a variable, and gives a Missing node.
func (p *parser) jsxName() *Node {
	if !p.tok.isWord() {
		return p.expected("a name")
	}
	kind := Ident
	if p.tok == KwThis {
		kind = This
	}
	for c := p.byteAt(p.end); c == '-' || c == ':'; c = p.byteAt(p.end) {
		kind = Missing
		p.scanWord(p.end + 1)
	}
	return p.leaf(kind)
}

func (p *parser) jsxTag() *Node {
	n := p.jsxName()
	for links := 0; p.eat(dot); links++ {
		n = p.wrap(Member, n)
		n.Name = p.memberName()
		p.finish(n)
		p.link(links)
	}
	return n
}

func (p *parser) jsxAttribute() *Node {
	if p.tok == openBrace {
		n := p.jsxBraces()
		p.next()
		return n
	}
	n := p.node(Property, p.start)
	n.Name = p.jsxName()
	if p.tok != Equals {
		return p.finish(n)
	}
	// The strings of attributes have no escapes and may span lines.
	value := p.afterComments()
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		length := strings.IndexByte(value[1:], value[0])
		if length < 0 {
			p.spend(len(value))
			p.fail("unterminated string")
			return p.finish(n)
		}
		p.start = len(p.src) - len(value)
		p.end = p.start + length + 2
		n.Expr = p.leaf(String)
		return p.finish(n)
	}
	p.next()
	switch p.tok {
	case openBrace:
		n.Expr = p.jsxBraces()
	case less:
		n.Expr = p.jsxElement()
	default:
		p.expected("an attribute's value")
	}
	p.next()
	return p.finish(n)
}

// afterComments returns the source from the next token on, without scanning that token.
func (p *parser) afterComments() string {
	rest := strings.TrimLeft(p.src[p.end:], " \t\r\n")
	for strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") {
		end := p.skipComment(len(p.src) - len(rest))
		rest = strings.TrimLeft(p.src[end:], " \t\r\n")
	}
	return rest
}

// jsxBraces reads an expression in braces, which may be absent, and stops on the closing one.
func (p *parser) jsxBraces() (n *Node) {
	p.next()
	if p.tok == ellipsis {
		n = p.element()
	} else if p.tok != closeBrace {
		n = p.nested()
	}
	if p.tok != closeBrace {
		p.missing(closeBrace)
	}
	return n
}

// jsxChildren reads from the ">" of an opening tag to the ">" of the closing one.
func (p *parser) jsxChildren() (first, closingTag *Node) {
	var children nodeList
	for !p.failed {
		text := strings.IndexAny(p.src[p.end:], "<{")
		if text < 0 {
			p.spend(len(p.src) - p.end)
			p.fail("unclosed JSX element")
			break
		}
		if strings.TrimSpace(p.src[p.end:p.end+text]) != "" {
			p.tree.JSXText = append(p.tree.JSXText, Span{Start: int32(p.end), End: int32(p.end + text)})
		}
		p.end += text
		p.next()
		if p.tok == openBrace {
			children.add(p.jsxBraces())
			continue
		}
		if p.byteAt(p.end) == '/' && p.byteAt(p.end+1) != '*' {
			p.end++
		} else if p.peek().tok == slash {
			p.next()
		} else {
			children.add(p.jsxElement())
			continue
		}
		p.next()
		if p.tok != greater {
			closingTag = p.jsxTag()
		}
		break
	}
	return children.first, closingTag
}
