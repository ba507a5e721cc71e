package syntax

import "strings"

// Recovery goes by indentation, because an error usually leaves brackets unbalanced:
// the broken item keeps what was read of it, and reading resumes at the next line
// that is indented no deeper than the item.

// braced reads the statements or members between braces.
func (p *parser) braced(item func(*parser) *Node) *Node {
	open := p.start
	if p.tok != openBrace {
		p.missing(openBrace)
		return nil
	}
	noIn, noConditional := p.noIn, p.noConditional
	p.noIn, p.noConditional = false, false
	p.next()
	first := p.items(open, item)
	p.noIn, p.noConditional = noIn, noConditional
	if p.tok == endOfFile && !p.failed {
		p.missing(closeBrace)
		return p.cutUnclosed(open, first)
	}
	p.expect(closeBrace)
	return first
}

// items reads up to the brace that closes the one at open, or to the end of the file when open is negative.
func (p *parser) items(open int, item func(*parser) *Node) *Node {
	var list nodeList
	for start := p.start; ; {
		if p.failed && !p.resume(open, start) {
			return list.first
		}
		if p.failed {
			start = p.start
			continue
		}
		if p.tok == endOfFile || p.tok == closeBrace && open >= 0 {
			return list.first
		}
		start = p.start
		list.add(item(p))
	}
}

// resume moves past the item that began at start and failed. It reports false
// when the enclosing list seems to have ended too, and must do the recovering.
func (p *parser) resume(open, start int) bool {
	if p.guesses > 0 || p.fatal != nil {
		return false
	}
	itemLine, depth := p.indentation(start)
	line, _ := p.indentation(p.failedAt)
	if line <= start || strings.TrimLeft(p.src[line:p.failedAt], " \t") != "" {
		line = p.lineEnd(max(start, p.failedAt)) + 1
	}
	for ; line < len(p.src); line = p.lineEnd(line) + 1 {
		_, indent := p.indentation(line)
		c := p.byteAt(line + indent)
		closer := c == '}' || c == ')' || c == ']'
		if c == '\n' || c == '*' || indent > depth && (open >= 0 || !p.exportAt(line+indent)) {
			continue
		}
		if open >= 0 {
			if _, outer := p.indentation(open); indent <= outer && (indent < depth || c == '}' || itemLine <= open) {
				if c == '}' && indent == outer {
					break
				}
				p.spend(line - p.failedAt)
				return false
			}
		}
		if !closer {
			break
		}
	}
	if p.fatal != nil {
		return false
	}
	p.failed = false
	p.end = min(line, len(p.src))
	p.forget(p.end)
	prevEnd := p.prevEnd
	p.next()
	p.prevEnd = min(prevEnd, p.start)
	p.newline = true
	return true
}

func (p *parser) exportAt(offset int) bool { return strings.HasPrefix(p.src[offset:], "export ") }

// indentation returns the start of the line that holds an offset, and how many blanks begin it.
func (p *parser) indentation(offset int) (line, blanks int) {
	line = strings.LastIndexByte(p.src[:offset], '\n') + 1
	for c := p.byteAt(line); c == ' ' || c == '\t'; c = p.byteAt(line + blanks) {
		blanks++
	}
	p.spend(offset - line + blanks)
	return line, blanks
}

// cutUnclosed handles a list that ran to the end of the file because a brace is missing. It ends the list where
// the indentation suggests, so that what follows is parsed again as part of the enclosing list.
func (p *parser) cutUnclosed(open int, first *Node) *Node {
	if p.guesses > 0 {
		return first
	}
	_, outer := p.indentation(open)
	p.prevEnd = open + 1
	for link := &first; *link != nil && p.fatal == nil; link = &(*link).Next {
		start := int((*link).Start)
		if line, indent := p.indentation(start); line > open && indent <= outer && start == line+indent {
			p.spend(len(p.src) - start)
			p.failedAt, *link = start, nil
			break
		}
		p.prevEnd = int((*link).End)
	}
	return first
}
