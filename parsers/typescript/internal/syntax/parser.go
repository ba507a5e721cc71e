package syntax

import (
	"math"
	"slices"
	"strings"
)

const (
	// maxDepth is far above what people or generators write, and far below what would exhaust a stack.
	maxDepth = 2500
	// A chain such as a.b().c() is read by a loop but makes a deep tree, which later stages
	// walk by recursion. Links past the first freeLinks of a chain count against maxLinks.
	freeLinks = 64
	maxLinks  = 250_000
	// rereadFactor bounds backtracking and error recovery: they may scan the file again this many times.
	rereadFactor = 8
)

// Dialect says which syntax a file may hold.
type Dialect struct {
	// Types allows type arguments and casts in expressions, where plain JavaScript reads comparisons.
	// Annotations are accepted everywhere, since they are never ambiguous. Without Types, JSDoc and Flow are read.
	Types bool
	JSX   bool
}

// DialectOf returns the dialect that a file's extension stands for. ok is false for other languages.
func DialectOf(path string) (dialect Dialect, ok bool) {
	switch path[strings.LastIndexByte(path, '.')+1:] {
	case "ts", "mts", "cts":
		dialect = Dialect{Types: true}
	case "vue", "svelte", "astro": // unless their scripts say otherwise
	case "tsx":
		dialect = Dialect{Types: true, JSX: true}
	case "js", "jsx", "mjs", "cjs":
		dialect = Dialect{JSX: true}
	default:
		return dialect, false
	}
	return dialect, strings.Contains(path, ".")
}

type parser struct {
	cursor
	Dialect
	src  string
	tree *Tree
	free []Node

	failed   bool // an error is unwinding the stack, up to a call of try or a list that can recover
	failedAt int
	fatal    *Error
	guesses  int          // how many calls of try are under way
	wrong    map[int]bool // offsets at which a guess has already failed
	budget   int
	depth    int
	links    int

	noIn          bool // in the head of a for statement
	noConditional bool // in the pattern of a conditional type

	doc     bool // reading a type in a doc comment
	flow    bool // reading a file with Flow's annotations
	inType  bool // in a Flow type or ambient declaration, where parameters need no names
	noArrow bool // in the result type of an arrow function, where Flow's "A => B" is not a type
}

// Parse reads a file. It fails only when the file is beyond the parser's limits, with an *Error.
func Parse(source string, dialect Dialect) (*Tree, error) {
	if len(source) > math.MaxInt32/2 {
		return nil, &Error{Message: "the file is too large to parse"}
	}
	p := newParser(source, dialect)
	p.file()
	if p.fatal != nil {
		p.tree.Release()
		return nil, p.fatal
	}
	tree := p.tree
	if tree.Recovered != nil && !p.Types && !p.flow {
		tree = asFlow(tree, dialect)
	}
	if !dialect.Types {
		readDocs(tree)
	}
	slices.Sort(tree.Keywords)
	tree.Keywords = slices.Compact(tree.Keywords)
	return tree, nil
}

func newParser(source string, dialect Dialect) *parser {
	p := &parser{Dialect: dialect, src: source, tree: &Tree{Source: source, Code: source}}
	p.budget = int(min(rereadFactor*int64(len(source))+1<<20, math.MaxInt32))
	return p
}

func (p *parser) file() {
	if strings.HasPrefix(p.src, "#!") {
		p.end = p.lineEnd(0)
	}
	p.next()
	p.flow = p.flow || !p.Types && p.declaresFlow()
	p.tree.Statements = p.items(-1, (*parser).statement)
}

// asFlow parses JavaScript that has an error once more, as Flow, since a project may check files that do not say so.
// It returns the new tree only if that has no error.
func asFlow(broken *Tree, dialect Dialect) *Tree {
	p := newParser(broken.Source, dialect)
	p.flow = true
	p.file()
	if p.fatal != nil || p.tree.Recovered != nil {
		p.tree.Release()
		return broken
	}
	broken.Release()
	return p.tree
}

func (p *parser) node(kind Kind, start int) *Node {
	if len(p.free) == 0 {
		s := slabs.Get().(*slab)
		clear(s[:])
		p.tree.slabs = append(p.tree.slabs, s)
		p.free = s[:]
	}
	n := &p.free[0]
	p.free = p.free[1:]
	n.Kind = kind
	n.Start = int32(start)
	n.End = int32(start)
	return n
}

// finish ends a node at the last token read.
func (p *parser) finish(n *Node) *Node {
	n.End = max(n.Start, int32(p.prevEnd))
	return n
}

// leaf turns the current token into a node.
func (p *parser) leaf(kind Kind) *Node {
	n := p.node(kind, p.start)
	n.Op = p.tok
	n.End = int32(max(p.start, p.end))
	if (kind == Ident || kind == Missing) && !p.failed {
		p.tok = word // so that next does not note it as a keyword
	}
	p.next()
	return n
}

// keyword notes that a word which was read as a name has turned out to name nothing.
func (p *parser) keyword(n *Node) {
	if n.Is(Ident) {
		p.tree.Keywords = append(p.tree.Keywords, n.Start)
	}
}

// forget drops the keywords and JSX text noted from an offset on, which is about to be read again.
func (p *parser) forget(from int) {
	t := p.tree
	for len(t.Keywords) > 0 && int(t.Keywords[len(t.Keywords)-1]) >= from {
		t.Keywords = t.Keywords[:len(t.Keywords)-1]
	}
	for len(t.JSXText) > 0 && int(t.JSXText[len(t.JSXText)-1].Start) >= from {
		t.JSXText = t.JSXText[:len(t.JSXText)-1]
	}
}

// like makes a node with the span of another.
func (p *parser) like(kind Kind, other *Node) *Node {
	n := p.node(kind, int(other.Start))
	n.End = other.End
	return n
}

// wrap begins a node whose first part, already read, goes in Expr.
func (p *parser) wrap(kind Kind, first *Node) *Node {
	n := p.node(kind, int(first.Start))
	n.Expr = first
	return n
}

func (p *parser) eat(tok Token) bool {
	if p.tok != tok {
		return false
	}
	p.next()
	return true
}

// flag reads a token if it is there, and returns the flag that it stands for.
func (p *parser) flag(tok Token, flag Flags) Flags {
	if p.eat(tok) {
		return flag
	}
	return 0
}

var spellings = map[Token]string{
	openParen: "(", closeParen: ")", openBracket: "[", closeBracket: "]", openBrace: "{", closeBrace: "}",
	colon: ":", question: "?", semicolon: ";", less: "<", greater: ">", Equals: "=", fatArrow: "=>", slash: "/",
	ellipsis: "...", KwFrom: "from", KwWhile: "while", KwIn: "in",
}

func (p *parser) expect(tok Token) {
	if !p.eat(tok) {
		p.missing(tok)
	}
}

func (p *parser) missing(tok Token) {
	if p.guesses > 0 {
		p.fail("")
	} else {
		p.expected(`"` + spellings[tok] + `"`)
	}
}

// expected fails, and returns a node to stand for what was not there.
func (p *parser) expected(what string) *Node {
	switch {
	case p.failed || p.guesses > 0:
		p.fail("")
	case p.tok == endOfFile:
		p.fail("expected " + what + " but the file ends")
	default:
		found := strings.ToValidUTF8(p.src[p.start:min(p.end, p.start+30)], "")
		p.fail("expected " + what + ` but found "` + found + `"`)
	}
	return p.node(Missing, p.prevEnd)
}

func (p *parser) fail(message string) {
	if p.failed {
		return
	}
	if p.guesses == 0 && p.tree.Recovered == nil {
		p.tree.Recovered = &Error{Offset: p.start, Message: message}
	}
	p.failed = true
	p.failedAt = p.start
	p.tok = endOfFile
}

func (p *parser) abort(message string) {
	if p.fatal == nil {
		p.fatal = &Error{Offset: p.start, Message: message}
	}
	p.fail(message)
}

func (p *parser) enter() {
	p.depth++
	if p.depth > maxDepth {
		p.abort("the code is nested too deeply")
	}
}

func (p *parser) leave() { p.depth-- }

// link counts the nth link of a chain against maxLinks.
func (p *parser) link(n int) {
	if n > freeLinks {
		p.links++
		if p.links > maxLinks {
			p.abort("a chain of expressions is too long")
		}
	}
}

// spend counts bytes that will be scanned again against the limit on backtracking.
func (p *parser) spend(bytes int) {
	p.budget -= max(bytes, 0)
	if p.budget < 0 {
		p.abort("the code is too ambiguous or too broken to parse")
	}
}

// look runs test as a lookahead, and consumes nothing.
func (p *parser) look(test func() bool) bool {
	if p.failed {
		return false
	}
	saved := p.cursor
	comments := len(p.tree.Comments)
	p.guesses++
	found := test() && !p.failed
	p.guesses--
	p.rewind(saved, comments)
	return found
}

// peek returns the token after the current one.
func (p *parser) peek() (after cursor) {
	p.look(func() bool {
		p.next()
		after = p.cursor
		return true
	})
	return after
}

// try parses speculatively: it keeps what parse read if that succeeds, and otherwise backtracks.
// A failure is remembered by its offset, which keeps nested attempts from taking exponential time.
func (p *parser) try(parse func() bool) bool {
	if p.failed || p.wrong[p.start] {
		return false
	}
	saved := p.cursor
	comments := len(p.tree.Comments)
	p.guesses++
	ok := parse() && !p.failed
	p.guesses--
	if ok {
		return true
	}
	read := p.start - saved.start
	if read > 16 {
		if p.wrong == nil {
			p.wrong = map[int]bool{}
		}
		p.wrong[saved.start] = true
	}
	p.rewind(saved, comments)
	p.spend(read)
	return false
}

func (p *parser) rewind(to cursor, comments int) {
	if p.fatal == nil {
		p.cursor = to
		p.failed = false
		p.tree.Comments = p.tree.Comments[:comments]
		p.forget(to.start)
	}
}

// separated reads items with commas between them, up to and including a closing token.
func (p *parser) separated(closer Token, item func(*parser) *Node) *Node {
	noIn, noConditional := p.noIn, p.noConditional
	p.noIn, p.noConditional = false, false
	noArrow := p.noArrow
	p.noArrow = false
	var list nodeList
	for p.tok != closer && p.tok != endOfFile {
		list.add(item(p))
		if !p.eat(Comma) {
			break
		}
	}
	p.noIn, p.noConditional = noIn, noConditional
	p.noArrow = noArrow
	p.expect(closer)
	return list.first
}

func (p *parser) atStatementEnd() bool {
	return p.newline || p.tok == semicolon || p.tok == closeBrace || p.tok == endOfFile
}

func (p *parser) endStatement() {
	if !p.eat(semicolon) && !p.atStatementEnd() {
		p.missing(semicolon)
	}
}

func (p *parser) name() *Node {
	if !p.tok.isName() {
		return p.expected("a name")
	}
	return p.leaf(Ident)
}

func (p *parser) memberName() *Node {
	if !p.tok.isWord() && p.tok != privateName {
		return p.expected("a name")
	}
	return p.leaf(Ident)
}
