package syntax

import "strings"

// literal is the string that is being scanned.
type literal struct {
	quote          string
	raw, formatted bool
}

// stringLiteral scans from the opening quote.
// One that is never closed ends with its line, or with the file if it is long.
func (s *scanner) stringLiteral(prefix string) {
	start := s.at
	l := literal{
		quote:     s.source[start : start+1],
		raw:       strings.Contains(prefix, "r"),
		formatted: strings.ContainsAny(prefix, "ft"),
	}
	if c := s.source[start]; s.byteAt(start+1) == c && s.byteAt(start+2) == c {
		l.quote = s.source[start : start+3]
	}
	index := len(s.tokens)
	span := len(s.tree.Strings)
	kind := stringToken
	if l.formatted {
		kind = formatToken
	}
	s.emit(kind, start-len(prefix), "")
	s.tree.Strings = append(s.tree.Strings, Span{Start: int32(start)})
	s.at += len(l.quote)
	s.content(l, false)
	if strings.HasPrefix(s.source[s.at:], l.quote) {
		s.at += len(l.quote)
	} else {
		s.tree.report(start, "the string is never closed")
	}
	s.tokens[index].end = int32(s.at)
	s.tree.Strings[span].End = int32(s.at)
}

// content scans up to the closing quote or, in a format specification, up to the closing brace.
func (s *scanner) content(l literal, specification bool) {
	for s.at < len(s.source) {
		switch c := s.source[s.at]; {
		case c == l.quote[0] && strings.HasPrefix(s.source[s.at:], l.quote),
			c == '\n' && len(l.quote) == 1,
			c == '}' && specification:
			return
		case c == '\\':
			s.at++
			if next := s.byteAt(s.at); l.formatted && !l.raw && next == 'N' && s.byteAt(s.at+1) == '{' {
				s.at += 2 // the braces of \N{NAME} are not a replacement field
			} else if s.at < len(s.source) && (!l.formatted || next != '{' && next != '}') {
				s.at++
			}
		case c == '{' && l.formatted && !specification && s.byteAt(s.at+1) == '{':
			s.at += 2
		case c == '{' && l.formatted:
			s.field(l)
		default:
			s.at++
		}
	}
}

// field scans a replacement field. Since 3.12 it may hold any expression, with quotes of any kind.
func (s *scanner) field(l literal) {
	start, resume := s.at, s.resume
	s.open()
	depth := len(s.brackets)
	s.at++
	s.emit(fieldToken, start, "")
	for s.at < len(s.source) {
		c := s.source[s.at]
		if len(s.brackets) == depth && (c == '}' || c == ':' || c == ')' || c == ']' || c == '!' && s.byteAt(s.at+1) != '=') {
			break
		}
		if c == l.quote[0] && len(l.quote) == 1 && !s.closesOnLine(c) {
			break
		}
		s.token()
		if s.at > 0 && s.source[s.at-1] == '\n' {
			s.indentation()
			if s.atStatement() {
				s.at = strings.LastIndexByte(s.source[:s.at], '\n')
				break
			}
		}
	}
	s.emit(fieldEndToken, s.at, "")
	if c := s.byteAt(s.at); c == ':' || c == '!' {
		s.content(l, true)
	}
	if s.byteAt(s.at) == '}' {
		s.at++
	} else {
		s.tree.report(start, "'{' was never closed")
	}
	s.brackets = s.brackets[:depth-1]
	s.resume = resume
}

// closesOnLine tells a nested string from the end of an f-string whose field was left open.
func (s *scanner) closesOnLine(quote byte) bool {
	for i := s.at + 1; i < len(s.source) && s.source[i] != '\n'; i++ {
		if s.source[i] == quote {
			return true
		}
	}
	return false
}

// strings parses adjacent literals as one.
func (p *parser) strings() *Node {
	n := p.node(String)
	var parts []string
	for p.token.kind == stringToken || p.token.kind == formatToken {
		end := p.token.end
		n.Formatted = n.Formatted || p.token.kind == formatToken
		if text := unquote(p.source[p.token.start:end]); n.Text == "" {
			n.Text = text
		} else {
			parts = append(parts, text)
		}
		for p.next(); p.token.kind == fieldToken; {
			p.end = p.token.end // the token of the string ends after its fields
			p.next()
			n.List = append(n.List, p.value())
			p.accept("=")
			if p.token.kind != fieldEndToken {
				p.fail("expected '}'")
			}
			p.next()
		}
		p.end = end
	}
	if parts != nil {
		n.Text += strings.Join(parts, "")
	}
	return p.finish(n)
}

func unquote(text string) string {
	text = text[strings.IndexAny(text, `"'`):]
	quote := text[:1]
	if len(text) >= 3 && text[1] == text[0] && text[2] == text[0] {
		quote = text[:3]
	}
	return strings.TrimSuffix(text[len(quote):], quote)
}
