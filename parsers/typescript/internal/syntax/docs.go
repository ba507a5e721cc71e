package syntax

import (
	"slices"
	"strings"
)

// In JavaScript, types are written in JSDoc comments. Once the code is parsed, a second pass reads the tags
// (doctags.go), gives their types to the nodes that they describe (attach.go), and adds statements for the rest.

// docReader reads doc comments, with a parser that has a tree of its own and never recovers from an error.
type docReader struct {
	*parser
	text   string // the source, without the asterisks that begin the lines of its doc comments
	at     int    // how far the current tag has been read
	hosts  map[int32][]*doc
	blocks []*Node
}

// doc is one doc comment.
type doc struct {
	Span
	tags      []*tag
	own       group    // the tags that are about the code after the comment
	groups    []*group // one for each @typedef, @callback and @overload
	templates []*Node
	generic   bool // some node has been given the templates
	links     *Node
}

// group is the tags that describe one thing.
type group struct {
	opener             *tag
	end                int32
	params, properties []*tag
	single             [seeTag + 1]*tag // the first tag of each other kind
}

func isDoc(comment string) bool { return len(comment) > len("/**/") && comment[:3] == "/**" }

// readDocs adds to a tree what its doc comments say.
func readDocs(tree *Tree) {
	var comments []Comment
	tagged := false
	for _, c := range tree.Comments {
		if text := tree.Source[c.Start:c.End]; isDoc(text) {
			comments = append(comments, c)
			tagged = tagged || strings.Contains(text, "@")
		}
	}
	if !tagged {
		return
	}
	code := withoutMargins(tree.Source, comments)
	d := &docReader{parser: newParser(tree.Source, Dialect{}), text: string(code)}
	d.doc = true
	d.guesses = 1
	docs := make([]*doc, len(comments))
	for i, c := range comments {
		docs[i] = d.read(c)
		blankProse(code, docs[i])
	}
	d.findHosts(tree, docs)
	d.visit(&tree.Statements, nil, true)
	d.addStatements(tree, docs)

	for _, s := range d.tree.slabs {
		for i := range s {
			s[i].Flags |= FromDoc
		}
	}
	tree.Code = string(code)
	tree.slabs = append(tree.slabs, d.tree.slabs...)
	tree.Keywords = append(tree.Keywords, d.tree.Keywords...)
}

// withoutMargins returns the source with a blank for the asterisk that begins a line of a doc comment.
func withoutMargins(source string, comments []Comment) []byte {
	text := []byte(source)
	for _, c := range comments {
		margin := false
		for i := c.Start; i < c.End-int32(len("*/")); i++ {
			if margin && text[i] == '*' {
				text[i] = ' '
			}
			margin = source[i] == '\n' || margin && source[i] <= ' '
		}
	}
	return text
}

// blankProse blanks the descriptions between the tags of a comment.
func blankProse(code []byte, c *doc) {
	for i := 1; i < len(c.tags); i++ {
		for at := c.tags[i-1].End; at < c.tags[i].Start; at++ {
			code[at] = ' '
		}
	}
}

// read parses a comment and sorts its tags into groups.
func (d *docReader) read(comment Comment) *doc {
	from := int(comment.Start) + len("/**")
	to := int(comment.End) - len("*/")
	c := &doc{Span: comment, tags: d.tags(from, to), links: d.links(from, to)}
	open := &c.own
	for _, t := range c.tags {
		switch t.kind {
		case templateTag:
			for n := t.nodes; n != nil; n = n.Next {
				c.templates = append(c.templates, n)
			}
		case typedefTag, callbackTag, overloadTag:
			open = &group{opener: t, end: t.End}
			c.groups = append(c.groups, open)
		default:
			if open.accepts(t) {
				open.add(t)
			} else {
				c.own.add(t)
			}
		}
	}
	return c
}

// accepts reports whether a tag belongs to the group before it. A signature ends with its result.
func (g *group) accepts(t *tag) bool {
	switch {
	case g.opener == nil:
		return true
	case g.opener.kind == typedefTag:
		return t.kind == propertyTag || t.kind == typeTag && g.opener.typ == nil
	}
	return g.single[returnsTag] == nil && (t.kind == paramTag || t.kind == thisTag || t.kind == returnsTag)
}

func (g *group) add(t *tag) {
	g.end = t.End
	switch {
	case t.kind == paramTag:
		g.params = append(g.params, t)
	case t.kind == propertyTag:
		g.properties = append(g.properties, t)
	case g.single[t.kind] == nil:
		g.single[t.kind] = t
	}
}

// nest hands each tag with a dotted name to the tag that it continues, and returns those with a plain name.
func nest(tags []*tag) (plain []*tag) {
	byPath := map[string]*tag{}
	for _, t := range tags {
		byPath[t.path] = t
		dot := strings.LastIndexByte(t.path, '.')
		if dot < 0 {
			plain = append(plain, t)
		} else if parent := byPath[t.path[:dot]]; parent != nil {
			parent.members = append(parent.members, t)
		}
	}
	return plain
}

// take removes the type from a tag, which may be nil, so that it has one place in the tree.
// The tag's members replace the "Object" that stands for them.
func (d *docReader) take(t *tag) *Node {
	if t == nil {
		return nil
	}
	typ := t.typ
	t.typ = nil
	if len(t.members) == 0 {
		return typ
	}
	slot := &typ
	if typ.Is(ArrayType) {
		slot = &typ.Type
	} else if typ.Is(TypeRef) && typ.Head != nil && d.textOf(typ.Expr) == "Array" {
		slot = &typ.Head
	}
	if n := *slot; n == nil || n.Kind == KeywordType && (n.Op == KwAny || n.Op == KwObject) {
		*slot = d.objectOf(t.members)
	}
	return typ
}

func (d *docReader) textOf(n *Node) string { return d.text[n.Start:n.End] }

func (d *docReader) spanning(kind Kind, s Span) *Node {
	n := d.node(kind, int(s.Start))
	n.End = s.End
	return n
}

func (d *docReader) objectOf(members []*tag) *Node {
	n := d.spanning(ObjectType, members[0].Span)
	var list nodeList
	for _, t := range members {
		if t.name == nil {
			continue
		}
		member := d.spanning(Property, t.Span)
		member.Flags = t.flags & Optional
		member.Name = t.name
		member.Type = d.take(t)
		list.add(member)
		n.End = t.End
	}
	n.List = list.first
	return n
}

// typeParametersOf returns copies of a comment's templates, since they apply to everything that it declares.
func (d *docReader) typeParametersOf(c *doc) *Node {
	c.generic = true
	d.budget -= len(c.templates) * rereadFactor
	if d.budget < 0 {
		return nil
	}
	var list nodeList
	for _, template := range c.templates {
		list.add(d.copyOf(template))
	}
	return list.first
}

func (d *docReader) copyOf(original *Node) *Node {
	n := d.node(Missing, 0)
	*n = *original
	n.Next = nil
	return n
}

// signatureOf returns the function type that a @callback or an @overload describes, without its type parameters.
func (d *docReader) signatureOf(g *group) *Node {
	n := d.spanning(CallSignature, Span{Start: g.opener.Start, End: g.end})
	var list nodeList
	list.add(d.thisParameter(g))
	for _, t := range nest(g.params) {
		parameter := d.spanning(Binding, t.Span)
		parameter.Flags = t.flags & Rest
		parameter.Name = t.name
		if t.name == nil {
			parameter.Name = d.node(Missing, int(t.End))
		}
		d.typeParameter(parameter, t)
		list.add(parameter)
	}
	n.List = list.first
	n.Type = d.take(g.single[returnsTag])
	return n
}

// aliasOf returns the declaration that a @typedef or a @callback stands for, without its name.
func (d *docReader) aliasOf(c *doc, g *group) *Node {
	n := d.spanning(Alias, Span{Start: g.opener.Start, End: g.end})
	n.Head = d.typeParametersOf(c)
	if g.opener.kind == callbackTag {
		n.Type = d.signatureOf(g)
		return n
	}
	if g.opener.typ == nil {
		g.opener.typ = d.take(g.single[typeTag])
	}
	g.opener.members = nest(g.properties)
	n.Type = d.take(g.opener)
	return n
}

// statementsOf returns the aliases that a comment declares, and a Mention of whatever has found no other place.
func (d *docReader) statementsOf(c *doc) (statements []*Node) {
	for _, g := range c.groups {
		// A name such as a.B would add to a declaration elsewhere. Its type is only mentioned.
		if name := g.opener.name; name != nil && g.opener.path == d.textOf(name) {
			alias := d.aliasOf(c, g)
			alias.Name = name
			statements = append(statements, alias)
		}
	}
	var types, links nodeList
	links.add(c.links)
	for _, t := range c.tags {
		if t.typ.Is(Predicate) {
			t.typ = t.typ.Type
		}
		types.add(t.typ)
		if t.kind == seeTag {
			links.add(t.nodes)
		}
	}
	if types.first == nil && links.first == nil && (c.generic || c.templates == nil) {
		return statements
	}
	mention := d.spanning(Mention, c.Span)
	if types.first != nil || !c.generic {
		mention.Head = d.typeParametersOf(c)
	}
	mention.List = types.first
	mention.Expr = links.first
	return append(statements, mention)
}

// insertion is a place in a list of statements. It only moves forward.
type insertion struct {
	link  **Node
	block *Node // nil for the file
}

// add puts a statement before the one that holds or follows it. The last statement of a block stays last.
func (at *insertion) add(n *Node) {
	for s := *at.link; s != nil && s.End <= n.Start && (s.Next != nil || at.block == nil); s = *at.link {
		at.link = &s.Next
	}
	n.Next = *at.link
	*at.link = n
	at.link = &n.Next
}

// addStatements adds the imports of each comment to the file, and its other statements to the block around it.
func (d *docReader) addStatements(tree *Tree, docs []*doc) {
	blocks := d.blocks
	slices.SortFunc(blocks, func(a, b *Node) int { return int(a.Start - b.Start) })
	tree.aliasDocs = map[int32]Comment{}
	open := []insertion{{link: &tree.Statements}}
	for _, c := range docs {
		for ; len(blocks) > 0 && blocks[0].Start < c.Start; blocks = blocks[1:] {
			open = append(open, insertion{link: &blocks[0].List, block: blocks[0]})
		}
		for len(open) > 1 && open[len(open)-1].block.End <= c.Start {
			open = open[:len(open)-1]
		}
		for _, t := range c.tags {
			if t.kind == importTag && t.nodes != nil {
				open[0].add(t.nodes)
			}
		}
		for i, n := range d.statementsOf(c) {
			if n.Kind == Alias && len(open) == 1 {
				n.Flags |= Exported
			}
			if n.Kind == Alias && i == 0 {
				tree.aliasDocs[n.Start] = c.Span
			}
			open[len(open)-1].add(n)
		}
	}
}
