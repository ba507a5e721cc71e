package syntax

import "sync"

// maxDepth bounds the height of the tree, and so the recursion of all that walk it.
const maxDepth = 3000

type parser struct {
	source string
	tree   *Tree
	tokens []token
	index  int
	// token is the next token.
	// After an error it is an endToken, which makes every rule return, until the statement recovers.
	token  token
	failed bool
	// end is where the last consumed token ends, not counting line ends and indentation.
	end     int32
	depth   int
	pattern bool
	nodes   []Node
}

var tokenBuffers = sync.Pool{New: func() any { return new([]token) }}

// Parse parses a file. The error is an *Error, for code that is nested too deeply; any other is in Tree.Recovered.
func Parse(source string) (*Tree, error) {
	return parse(source, 0, func(p *parser) *Node {
		n := p.node(Block)
		for p.token.kind != endToken {
			p.statements(n)
			p.next()
		}
		return n
	})
}

// ParseExpression parses a part of a file as one expression, such as a quoted annotation.
// It returns nil if that is none.
func ParseExpression(source string, start, end int) *Node {
	for start < end && (source[start] == ' ' || source[start] == '\n') {
		start++
	}
	tree, err := parse(source[:end], start, func(p *parser) *Node {
		n := p.expression()
		if p.token.kind != newlineToken {
			p.fail("expected the end of the expression")
		}
		return n
	})
	if err != nil || tree.Recovered != nil {
		return nil
	}
	return tree.Body
}

func parse(source string, start int, rule func(*parser) *Node) (tree *Tree, err error) {
	defer func() {
		if r := recover(); r != nil {
			failure, ok := r.(*Error)
			if !ok {
				panic(r)
			}
			tree, err = nil, failure
		}
	}()
	buffer, _ := tokenBuffers.Get().(*[]token)
	s := scanner{source: source, at: start, tree: &Tree{}, tokens: (*buffer)[:0]}
	s.scan()
	p := parser{source: source, tree: s.tree, tokens: s.tokens, token: s.tokens[0]}
	s.tree.Body = rule(&p)
	for _, t := range s.tokens {
		if t.kind == keywordToken || t.soft || t.kind == stringToken || t.kind == formatToken {
			s.tree.Keywords = append(s.tree.Keywords, t.start)
		}
	}
	clear(s.tokens)
	*buffer = s.tokens
	tokenBuffers.Put(buffer)
	return s.tree, nil
}

// next consumes a token. A name that is not consumed by the rule for names is a soft keyword.
func (p *parser) next() {
	if p.token.kind == endToken {
		return
	}
	if p.token.kind < newlineToken || p.token.kind == badToken {
		p.end = max(p.end, p.token.end)
	}
	p.tokens[p.index].soft = p.token.kind == nameToken
	p.index++
	p.token = p.tokens[p.index]
}

// nextAsName consumes a token that is no soft keyword.
func (p *parser) nextAsName() {
	consumed := &p.tokens[p.index]
	p.next()
	consumed.soft = false
}

func (p *parser) peek() token { return p.tokens[min(p.index+1, len(p.tokens)-1)] }

func (p *parser) at(text string) bool { return p.token.text == text }

func (p *parser) accept(text string) bool {
	if p.token.text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail("expected '" + text + "'")
	}
}

func (p *parser) fail(message string) {
	if !p.failed {
		p.tree.report(int(p.token.start), message)
		p.failed = true
		p.token = token{start: p.token.start}
	}
}

// skipLine recovers from an error by passing over the rest of the logical line.
func (p *parser) skipLine() {
	p.failed, p.token = false, p.tokens[p.index]
	for p.token.kind != newlineToken && p.token.kind != endToken && p.token.kind != dedentToken {
		p.nextAsName()
	}
	if p.token.kind == newlineToken {
		p.next()
	}
}

func (p *parser) enter() {
	p.depth++
	if p.depth > maxDepth {
		tooDeep(int(p.token.start))
	}
}

// node begins a node at the next token.
func (p *parser) node(kind Kind) *Node {
	if len(p.nodes) == 0 {
		p.nodes = make([]Node, min(256, len(p.tokens)-p.index))
	}
	n := &p.nodes[0]
	p.nodes = p.nodes[1:]
	n.Kind = kind
	n.Start = p.token.start
	n.End = p.token.start
	return n
}

// around begins a node at the start of its first child.
func (p *parser) around(kind Kind, first *Node) *Node {
	n := p.node(kind)
	n.Start = first.Start
	return n
}

func (p *parser) finish(n *Node) *Node {
	n.End = max(n.Start, p.end)
	return n
}

func (p *parser) name() *Node {
	if p.token.kind != nameToken {
		p.fail("expected a name")
		return p.node(Missing)
	}
	n := p.node(Name)
	n.Text = p.token.text
	p.nextAsName()
	return p.finish(n)
}

// list parses items between commas, and the closer after them.
func (p *parser) list(items []*Node, closer string, item func() *Node) []*Node {
	for !p.at(closer) && !p.failed {
		items = append(items, item())
		if !p.accept(",") {
			break
		}
	}
	p.expect(closer)
	return items
}

// attempt reports whether a rule matches here. If not, nothing was consumed or reported.
func (p *parser) attempt(rule func() bool) bool {
	saved, recovered := *p, p.tree.Recovered
	if rule() && !p.failed {
		return true
	}
	saved.nodes = p.nodes
	*p, p.tree.Recovered = saved, recovered
	return false
}
