package token

import "strings"

func closerOf(opener string) string {
	switch opener {
	case "(":
		return ")"
	case "[":
		return "]"
	}
	return "}"
}

// Pair gives each opening bracket its closing one. If some do not match, it reports the first,
// and returns tokens that do: the indentation tells where a bracket was meant to close.
func Pair(tokens []Token, source string) ([]Token, Fault) {
	var open []int
	for i := range tokens {
		switch t := &tokens[i]; {
		case t.Kind == Open:
			open = append(open, i)
		case t.Kind == Close && len(open) > 0 && closerOf(tokens[open[len(open)-1]].Text) == t.Text:
			last := open[len(open)-1]
			tokens[last].Pair = int32(i - last)
			open = open[:len(open)-1]
		case t.Kind == Close, t.Kind == End && len(open) > 0:
			m := mender{source: source}
			return m.mend(tokens), m.fault
		}
	}
	return tokens, Fault{}
}

// mender rewrites tokens so that their brackets match.
type mender struct {
	source string
	out    []Token
	open   []opened
	fault  Fault
}

type opened struct{ index, indent int }

func (m *mender) mend(tokens []Token) []Token {
	indent, end := 0, 0
	for _, t := range tokens {
		gap := m.source[min(end, t.At):t.At]
		if lineStart := strings.LastIndexByte(gap, '\n') + 1; lineStart > 0 {
			indent = len(gap) - lineStart
			m.leave(&t, indent)
		}
		end = max(end, t.End())
		switch t.Kind {
		case Open:
			m.open = append(m.open, opened{index: len(m.out), indent: indent})
			m.out = append(m.out, t)
		case Close:
			m.close(t)
		case End:
			for len(m.open) > 0 {
				m.abandon()
			}
			m.out = append(m.out, t)
		default:
			m.out = append(m.out, t)
		}
	}
	return m.out
}

func (m *mender) innermost() *Token { return &m.out[m.open[len(m.open)-1].index] }

// leave closes the brackets in which a line is not indented, unless the line begins by closing them.
func (m *mender) leave(first *Token, indent int) {
	for len(m.open) > 0 {
		around := m.open[len(m.open)-1].indent
		closesIt := first.Text == closerOf(m.innermost().Text)
		if indent > around || closesIt && (indent == around || first.Text != "}" || len(m.open) == 1) {
			return
		}
		if closesIt && m.open[len(m.open)-2].indent < indent { // its line began inside something else
			return
		}
		m.abandon()
	}
}

func (m *mender) close(t Token) {
	for t.Text == "}" && len(m.open) > 0 && closerOf(m.innermost().Text) != "}" {
		m.abandon()
	}
	if len(m.open) == 0 || closerOf(m.innermost().Text) != t.Text {
		m.fault.Note(t.At, "unexpected "+t.Text)
		return
	}
	m.pop(t)
}

// abandon closes the innermost bracket where the last token is.
func (m *mender) abandon() {
	opener := m.innermost()
	m.fault.Note(opener.At, opener.Text+" is not closed")
	m.pop(Token{Text: closerOf(opener.Text), At: min(m.out[len(m.out)-1].End(), len(m.source)) - 1, Kind: Close})
}

func (m *mender) pop(closer Token) {
	m.innermost().Pair = int32(len(m.out) - m.open[len(m.open)-1].index)
	m.open = m.open[:len(m.open)-1]
	m.out = append(m.out, closer)
}
