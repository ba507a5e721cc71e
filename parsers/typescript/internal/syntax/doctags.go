package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// tagKind says what a JSDoc tag does. Tags that hold neither a type nor a name have no kind, and are passed over.
type tagKind uint8

const (
	typeTag tagKind = iota + 1
	satisfiesTag
	paramTag
	propertyTag
	returnsTag
	thisTag
	throwsTag
	templateTag
	extendsTag
	implementsTag
	enumTag
	typedefTag
	callbackTag
	overloadTag
	importTag
	seeTag
)

var tagKinds = map[string]tagKind{
	"type": typeTag, "satisfies": satisfiesTag, "param": paramTag, "arg": paramTag, "argument": paramTag,
	"property": propertyTag, "prop": propertyTag, "returns": returnsTag, "return": returnsTag, "this": thisTag,
	"throws": throwsTag, "exception": throwsTag, "template": templateTag, "extends": extendsTag,
	"augments": extendsTag, "implements": implementsTag, "enum": enumTag, "typedef": typedefTag,
	"callback": callbackTag, "overload": overloadTag, "import": importTag, "see": seeTag,
}

// tag is one JSDoc tag. Its span runs from the @ to the last thing read, and so leaves out the description.
type tag struct {
	Span
	kind    tagKind
	typ     *Node  // nil when it is absent, does not parse, or has been given its place in the tree
	flags   Flags  // Optional, Rest, or Const for "@type {const}"
	path    string // the whole name, such as "options.size"
	name    *Node  // the last part of the name
	nodes   *Node  // the parameters of a template tag, the statement of an import tag, or the name after @see
	members []*tag // the tags whose names continue this one's
}

// tags reads the tags between two offsets of a comment. A tag begins after a blank, outside `quoted code`.
func (d *docReader) tags(from, to int) (tags []*tag) {
	start := -1
	quoted := false
	for i := from; i <= to; i++ {
		switch {
		case i == to || d.text[i] == '@' && !quoted && (i == from || d.text[i-1] <= ' '):
			if start >= 0 {
				if t := d.tag(start, i); t != nil {
					tags = append(tags, t)
				}
			}
			start = i
		case d.text[i] == '`':
			quoted = !quoted
		case d.text[i] == '\n':
			quoted = false
		}
	}
	return tags
}

// tag reads the tag between two offsets, and returns nil for one that has no kind.
func (d *docReader) tag(start, end int) *tag {
	d.src = d.text[:end]
	d.at = d.wordEnd(start + 1)
	kind := tagKinds[d.src[start+1:d.at]]
	if kind == 0 {
		return nil
	}
	t := &tag{kind: kind}
	d.tree.Keywords = append(d.tree.Keywords, int32(start+1))
	switch kind {
	case typeTag, thisTag, enumTag, extendsTag, implementsTag:
		if !d.bracedType(t) {
			d.bareType(t)
		}
	case satisfiesTag, returnsTag, throwsTag:
		d.bracedType(t)
	case paramTag, propertyTag, typedefTag, callbackTag:
		typeFirst := d.bracedType(t)
		d.tagName(t)
		if !typeFirst {
			d.bracedType(t)
		}
	case templateTag:
		d.bracedType(t)
		d.templateParameters(t)
	case importTag:
		d.at = start + 1
		t.nodes = d.importStatement(start)
	case seeTag:
		d.skip('{')
		t.nodes = d.linkName()
	}
	t.Span = Span{Start: int32(start), End: int32(d.at)}
	return t
}

// afterBlanks returns the offset of the next thing in the current tag.
func (d *docReader) afterBlanks() int {
	return len(d.src) - len(strings.TrimLeft(d.src[d.at:], " \t\r\n"))
}

// skip moves past a character, if that is the next thing.
func (d *docReader) skip(c byte) bool {
	at := d.afterBlanks()
	if d.byteAt(at) != c {
		return false
	}
	d.at = at + 1
	return true
}

// skipPast moves past the bracket that closes one which has been read.
func (d *docReader) skipPast(opener, closer byte) {
	for depth := 1; depth > 0 && d.at < len(d.src); d.at++ {
		switch d.src[d.at] {
		case opener:
			depth++
		case closer:
			depth--
		}
	}
}

func (d *docReader) wordEnd(at int) int {
	for at < len(d.src) {
		r, size := utf8.DecodeRuneInString(d.src[at:])
		if !wordByte[d.src[at]] && !unicode.In(r, unicode.L, unicode.M, unicode.Nd) {
			break
		}
		at += size
	}
	return at
}

// identifier reads the name that begins at an offset, if one does. Prose may follow, so the scanner is of no use.
func (d *docReader) identifier(start int) *Node {
	end := d.wordEnd(start)
	if end == start || isDigit(d.src[start]) {
		return nil
	}
	n := d.node(Ident, start)
	n.Op = word
	n.End = int32(end)
	d.at = end
	return n
}

// code runs the parser from the current offset, and reports whether it met no error.
func (d *docReader) code(parse func()) bool {
	d.cursor = cursor{end: d.at}
	d.failed = false
	d.fatal = nil
	d.next()
	parse()
	if d.failed {
		d.forget(d.at)
	}
	return !d.failed
}

// bracedType reads a type in braces, and reports whether there are any.
func (d *docReader) bracedType(t *tag) bool {
	if strings.HasPrefix(d.src[d.afterBlanks():], "{@") || !d.skip('{') {
		return false
	}
	var typ *Node
	var flags Flags
	parsed := d.code(func() {
		flags = d.flag(ellipsis, Rest)
		switch {
		case d.eat(KwConst):
			flags = Const
		case t.kind == returnsTag:
			typ = d.resultType()
		default:
			typ = d.typ()
		}
		flags |= d.flag(Equals, Optional)
		if d.tok != closeBrace {
			d.missing(closeBrace)
		}
	})
	if !parsed {
		d.skipPast('{', '}')
		return true
	}
	t.typ = typ
	t.flags |= flags
	d.at = d.end
	return true
}

// bareType reads a type without braces, which must begin on the line of its tag.
func (d *docReader) bareType(t *tag) {
	var typ *Node
	if !strings.Contains(d.src[d.at:d.afterBlanks()], "\n") && d.code(func() { typ = d.typ() }) {
		t.typ = typ
		d.at = d.prevEnd
	}
}

// tagName reads a name in any of the forms a, a.b, a[].b, a-b, `a`, [a] and [a=default].
func (d *docReader) tagName(t *tag) {
	optional := d.skip('[')
	quoted := d.skip('`')
	start := d.afterBlanks()
	for next := start; ; next = d.at + 1 {
		name := d.identifier(next)
		if name == nil {
			break
		}
		for d.byteAt(d.at) == '-' && wordByte[d.byteAt(d.at+1)] {
			d.at = d.wordEnd(d.at + 1)
		}
		name.End = int32(d.at)
		t.name = name
		if strings.HasPrefix(d.src[d.at:], "[]") {
			d.at += len("[]")
		}
		if c := d.byteAt(d.at); c != '.' && c != '~' && c != '#' {
			break
		}
	}
	if t.name != nil {
		t.path = strings.ReplaceAll(d.src[start:t.name.End], "[]", "")
	}
	if quoted {
		d.skip('`')
	}
	if optional {
		t.flags |= Optional
		d.skipPast('[', ']')
	}
}

// templateParameters reads names such as "T, const U, [V=string]". The tag's type constrains the first.
func (d *docReader) templateParameters(t *tag) {
	var list nodeList
	for more := true; more; more = d.skip(',') {
		bracketed := d.skip('[')
		name := d.identifier(d.afterBlanks())
		for name != nil && isVariance(d.src[name.Start:name.End]) {
			name = d.identifier(d.afterBlanks())
		}
		if name == nil {
			break
		}
		n := d.like(TypeParam, name)
		n.Name = name
		n.Type = d.take(t)
		list.add(n)
		if !bracketed {
			continue
		}
		var fallback *Node
		if d.skip('=') && d.code(func() { fallback = d.typ() }) {
			n.Expr = fallback
			d.at = d.prevEnd
		}
		d.skipPast('[', ']')
	}
	t.nodes = list.first
}

func isVariance(word string) bool { return word == "const" || word == "in" || word == "out" }

// importStatement reads from the word "import" on. Whatever follows the module's name is prose.
func (d *docReader) importStatement(start int) *Node {
	var n *Node
	d.code(func() { n = d.importDeclaration(start, TypeOnly) })
	if n.Kind != Import || n.Has(Bare) || !n.Expr.Is(String) {
		return nil
	}
	n.End = n.Expr.End
	d.at = int(n.End)
	return n
}

// links returns the names in the inline tags {@link}, {@linkcode} and {@linkplain} between two offsets.
func (d *docReader) links(from, to int) *Node {
	var list nodeList
	d.src = d.text[:to]
	for d.at = from; ; {
		i := strings.Index(d.src[d.at:], "{@link")
		if i < 0 {
			return list.first
		}
		d.at = d.wordEnd(d.at + i + len("{@"))
		list.add(d.linkName())
	}
}

// linkName reads a name such as a.b or A#b. It returns nil for anything else, such as a URL or a path.
func (d *docReader) linkName() *Node {
	n := d.identifier(d.afterBlanks())
	for links := 0; n != nil && links < freeLinks && (d.byteAt(d.at) == '.' || d.byteAt(d.at) == '#'); links++ {
		name := d.identifier(d.at + 1)
		if name == nil {
			break
		}
		n = d.wrap(Member, n)
		n.Name = name
		n.End = name.End
	}
	if c := d.byteAt(d.at); c == ':' || c == '/' || c == '-' {
		return nil
	}
	return n
}
