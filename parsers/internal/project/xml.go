package project

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Element is one of a manifest in XML.
type Element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []*Element `xml:",any"`
}

// ParseXML returns the root of a document as far as it could be read, and the first error.
func ParseXML(text string) (root *Element, fault string) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	root = &Element{}
	err := decoder.Decode(root)
	if err == nil {
		return root, ""
	}
	line, _ := decoder.InputPos()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return root, fmt.Sprintf("line %d: %s", line, syntax.Msg)
	}
	return root, fmt.Sprintf("line %d: this is no XML document (%v)", line, err)
}

// All returns the elements that are reached by a path of names.
func (e *Element) All(names ...string) (found []*Element) {
	if len(names) == 0 {
		return []*Element{e}
	}
	for _, child := range e.Children {
		if child.XMLName.Local == names[0] {
			found = append(found, child.All(names[1:]...)...)
		}
	}
	return found
}

// Value returns the text of the first element at a path of names, or nothing.
func (e *Element) Value(names ...string) string {
	for _, found := range e.All(names...) {
		return strings.TrimSpace(found.Text)
	}
	return ""
}

// Attribute returns the value of one, or nothing.
func (e *Element) Attribute(name string) string {
	for _, a := range e.Attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// Places finds where a manifest has the values that were read from it, since its decoder does not tell.
type Places struct {
	Text string
	At   int
}

// Next returns the offset of a value after the last one found. If it is not there, that is the last offset again.
func (p *Places) Next(value string) int {
	const farthest = 1 << 16
	rest := p.Text[p.At:min(len(p.Text), p.At+farthest)]
	p.At += max(0, strings.Index(rest, value))
	return p.At
}
