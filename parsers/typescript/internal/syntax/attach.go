package syntax

import (
	"slices"
	"strings"
)

// findHosts lists the doc comments by the offset of the code that follows them.
func (d *docReader) findHosts(tree *Tree, docs []*doc) {
	d.hosts = map[int32][]*doc{}
	comments := tree.Comments
	host := int32(0)
	for _, c := range docs {
		// Pass over blanks and further comments, unless that was done for the comment before.
		for host <= c.Start || len(comments) > 0 && comments[0].Start == host {
			after := tree.Source[comments[0].End:]
			host = int32(len(tree.Source) - len(strings.TrimLeft(after, " \t\r\n")))
			comments = comments[1:]
		}
		d.hosts[host] = append(d.hosts[host], c)
	}
}

// position is where a node stands in the tree.
type position struct {
	link      **Node // what points to it
	parent    *Node
	statement bool // it is in a list of statements
}

// visit gives the comments to the nodes of a list, and to those below. Of the nodes that begin at one offset the
// outermost that can have a comment gets it, but a comment further in is applied first, and so wins.
func (d *docReader) visit(link **Node, parent *Node, statements bool) {
	for *link != nil {
		n := *link
		next := n.Next
		at := position{link: link, parent: parent, statement: statements}
		var docs []*doc
		if d.isHost(n, at) {
			docs = d.hosts[n.Start]
			delete(d.hosts, n.Start)
		}
		if n.Kind == Block {
			d.blocks = append(d.blocks, n)
		} else if n.Kind == ForEach && n.Name.Is(Variables) { // the variable of such a loop takes no type
			delete(d.hosts, n.Name.Start)
			delete(d.hosts, n.Name.List.Start)
		}
		d.visit(&n.Name, n, false)
		d.visit(&n.Expr, n, false)
		d.visit(&n.List, n, n.Kind == Block || n.Kind == Switch)
		d.visit(&n.Type, n, false)
		if docs != nil {
			d.attach(docs, n, at)
		}
		for *link != next {
			link = &(*link).Next
		}
	}
}

func (d *docReader) isHost(n *Node, at position) bool {
	switch n.Kind {
	case Variables, Function, FunctionExpr, Arrow, Method, Class, ClassExpr, Return, ExportValue, Paren:
		return true
	case Property:
		return !at.parent.Is(Element)
	case Binding:
		return !at.parent.Is(ObjectBind) && !at.parent.Is(ArrayBind)
	case Assign:
		return d.text[n.Start] != '(' // the comment is a cast of what is in the parentheses
	case Member:
		return d.text[n.Start] != '(' && at.statement
	}
	return false
}

// attach applies the last of the comments before a node. The others can only hold overloads.
func (d *docReader) attach(docs []*doc, n *Node, at position) {
	c := docs[len(docs)-1]
	switch n.Kind {
	case Variables:
		d.describeDeclaration(c, n.List)
		if at.statement && n.List.Name.Is(Ident) {
			d.nameAlias(c, n, at)
		}
	case Binding:
		d.describeDeclaration(c, n)
	case Property:
		if at.parent.Is(Object) {
			d.describeValue(c, &n.Expr)
		} else {
			d.describeDeclaration(c, n)
		}
	case Paren:
		d.describeValue(c, at.link)
	case ExportValue:
		d.describeValue(c, &n.Expr)
	case Assign:
		for n.Expr.Is(Assign) {
			n = n.Expr
		}
		d.describeValue(c, &n.Expr)
	case Member:
		d.declareMember(c, at)
	case Return:
		d.describe(c, n.Expr)
	default:
		if n.Kind == Function && at.statement || n.Kind == Method && n.Name != nil && !at.parent.Is(Object) {
			d.addOverloads(docs, n, at)
		}
		d.describe(c, n)
	}
}

// describeDeclaration applies a comment to a variable, a parameter or a field.
func (d *docReader) describeDeclaration(c *doc, n *Node) {
	if t := c.own.single[typeTag]; t != nil && n.Type == nil {
		n.Flags |= t.flags & Optional
		n.Type = d.take(t)
	}
	d.cast(Satisfies, c.own.single[satisfiesTag], &n.Expr)
	d.describe(c, n.Expr)
}

// describeValue applies a comment to an expression that has no slot for a type, by wrapping it.
func (d *docReader) describeValue(c *doc, value **Node) {
	d.cast(Satisfies, c.own.single[satisfiesTag], value)
	d.cast(As, c.own.single[typeTag], value)
	d.describe(c, *value)
}

func (d *docReader) cast(kind Kind, t *tag, value **Node) {
	inner := *value
	if inner == nil || t == nil || t.typ == nil && (kind != As || t.flags != Const) {
		return
	}
	n := d.like(kind, inner)
	n.Expr = inner
	n.Type = d.take(t)
	n.Next = inner.Next
	inner.Next = nil
	*value = n
}

// declareMember turns a statement such as "this.a;" that has a type into an assignment of a Missing value.
func (d *docReader) declareMember(c *doc, at position) {
	if t := c.own.single[typeTag]; t == nil || t.typ == nil {
		return
	}
	member := *at.link
	n := d.like(Assign, member)
	n.Op = Equals
	n.Name = member
	n.Expr = d.node(Missing, int(member.End))
	n.Next = member.Next
	member.Next = nil
	*at.link = n
	d.describeValue(c, &n.Expr)
}

// describe applies a comment to the function or class that a value is, if it is one.
func (d *docReader) describe(c *doc, value *Node) {
	for value != nil {
		switch value.Kind {
		case Paren, As, Satisfies, Assign:
			value = value.Expr
		case Binary: // as in "a.f = a.f || function () {}"
			if value.Op != Or && value.Op != Coalesce {
				return
			}
			value = value.List.Next
		case Class, ClassExpr:
			d.describeClass(c, value)
			return
		case Function, FunctionExpr, Arrow, Method:
			d.describeFunction(c, value)
			return
		default:
			return
		}
	}
}

func (d *docReader) describeFunction(c *doc, n *Node) {
	own := &c.own
	if len(c.groups) == 0 || len(own.params) > 0 || own.single[returnsTag] != nil {
		n.Head = join(n.Head, d.typeParametersOf(c))
	}
	d.describeParameters(nest(own.params), n.List)
	if n.Type == nil {
		n.Type = d.take(own.single[returnsTag])
	}
	if n.Kind != Arrow && (n.List == nil || !n.List.Name.Is(This)) {
		n.List = join(d.thisParameter(own), n.List)
	}
	switch {
	case n.Has(Getter) && n.Type == nil:
		n.Type = d.take(own.single[typeTag])
	case n.Has(Setter) && n.List != nil && n.List.Type == nil:
		n.List.Type = d.take(own.single[typeTag])
	case !n.Has(Getter | Setter):
		if typ := d.take(own.single[typeTag]); typ != nil {
			whole := d.like(WholeType, typ)
			whole.Type = typ
			n.Head = join(n.Head, whole)
		}
	}
}

// describeParameters matches tags to parameters by name, and to patterns by position.
func (d *docReader) describeParameters(tags []*tag, parameters *Node) {
	byName := map[string]*tag{}
	for _, t := range slices.Backward(tags) {
		byName[t.path] = t
	}
	var patterns []*Node // nil for a parameter with a name
	for n := parameters; n != nil; n = n.Next {
		if !n.Name.Is(Ident) {
			patterns = append(patterns, n)
			continue
		}
		patterns = append(patterns, nil)
		if t := byName[d.textOf(n.Name)]; t != nil {
			delete(byName, t.path)
			d.keyword(t.name)
			d.typeParameter(n, t)
		}
	}
	for i, n := range patterns[:min(len(patterns), len(tags))] {
		if n != nil && byName[tags[i].path] != nil {
			d.keyword(tags[i].name)
			d.typeParameter(n, tags[i])
		}
	}
}

// typeParameter gives a parameter the type of its tag, unless it has one.
func (d *docReader) typeParameter(n *Node, t *tag) {
	if n.Type != nil {
		return
	}
	n.Flags |= t.flags & Optional
	n.Type = d.take(t)
	if n.Type != nil && n.Has(Rest) && t.flags&Rest != 0 {
		n.Type = d.arrayOf(n.Type)
	}
}

func (d *docReader) thisParameter(g *group) *Node {
	t := g.single[thisTag]
	if t == nil || t.typ == nil {
		return nil
	}
	n := d.spanning(Binding, t.Span)
	n.Name = d.spanning(This, Span{Start: t.Start + 1, End: t.Start + int32(len("@this"))})
	n.Type = d.take(t)
	return n
}

func (d *docReader) describeClass(c *doc, n *Node) {
	if len(c.groups) == 0 {
		n.Head = join(n.Head, d.typeParametersOf(c))
	}
	// The base class is what the code says. The tag adds its type arguments, and the name in it is only mentioned.
	if t := c.own.single[extendsTag]; t != nil && t.typ != nil && n.Type.Is(Extends) && n.Type.Head == nil {
		if t.typ.Kind == TypeRef || t.typ.Kind == ImportType {
			n.Type.Head = t.typ.Head
			t.typ.Head = nil
		}
	}
	var bases nodeList
	bases.add(n.Type)
	for _, t := range c.tags {
		if t.kind == implementsTag && t.typ.Is(TypeRef) {
			t.typ.Kind = Implements
			bases.add(d.take(t))
		}
	}
	n.Type = bases.first
}

// addOverloads puts a declaration without a body before a function or method, for each @overload.
func (d *docReader) addOverloads(docs []*doc, n *Node, at position) {
	for _, c := range docs {
		for _, g := range c.groups {
			if g.opener.kind != overloadTag {
				continue
			}
			overload := d.signatureOf(g)
			overload.Kind = n.Kind
			overload.Flags = n.Flags &^ (Async | Generator)
			overload.Name = n.Name
			overload.Head = d.typeParametersOf(c)
			at.link = addTwin(overload, at.link)
		}
	}
}

// nameAlias declares the type that an @enum, or a @typedef without a name, gives the name of a variable.
func (d *docReader) nameAlias(c *doc, variables *Node, at position) {
	var alias *Node
	if t := c.own.single[enumTag]; t != nil && t.typ != nil {
		alias = d.spanning(Alias, t.Span)
		alias.Type = d.take(t)
	} else if len(c.groups) == 1 && c.groups[0].opener.name == nil && c.groups[0].opener.kind != overloadTag {
		alias = d.aliasOf(c, c.groups[0])
	} else {
		return
	}
	alias.Flags = variables.Flags & Exported
	alias.Name = variables.List.Name
	addTwin(alias, at.link)
}

// addTwin puts a declaration before the one that link points to, with the same span. It returns the new link to that.
func addTwin(twin *Node, link **Node) **Node {
	original := *link
	twin.Flags |= Twin
	twin.Start, twin.End = original.Start, original.End
	twin.Next = original
	*link = twin
	return &twin.Next
}
