// Package jsontree reads JSON into a tree that keeps the order and the position
// of keys, which package.json gives meaning to. It never rejects a value for its
// type: asking a value for what it is not gives nothing.
package jsontree

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/jsonc"
)

// Kind is the JSON type of a Value.
type Kind int

// The kinds. Missing is that of a nil Value.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Value is one JSON value. Every method accepts a nil receiver.
type Value struct {
	// Key is the value's name in its object.
	Key string
	// Start and End are byte offsets. A member of an object starts at its key.
	Start, End int

	kind     Kind
	text     string
	children []*Value
}

// Parse reads strict JSON. Its error names the line and the cause.
func Parse(text string) (*Value, error) {
	var raw json.RawMessage
	if err := json.Unmarshal([]byte(text), &raw); err != nil {
		offset := len(text)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = int(syntax.Offset)
		}
		line := 1 + strings.Count(text[:max(0, min(offset, len(text))-1)], "\n")
		return nil, fmt.Errorf("line %d: invalid JSON: %w", line, err)
	}
	return (&reader{text: text}).value(), nil
}

// ParseLoose reads JSON that may have comments and trailing commas.
func ParseLoose(text string) (*Value, error) { return Parse(string(jsonc.ToJSON([]byte(text)))) }

// Kind returns the value's type.
func (v *Value) Kind() Kind {
	if v == nil {
		return Missing
	}
	return v.kind
}

// Get returns a member of an object, or nil.
func (v *Value) Get(key string) *Value {
	for _, member := range v.Members() {
		if member.Key == key {
			return member
		}
	}
	return nil
}

// Members returns the members of an object in their order. A repeated key appears once, with its last value.
func (v *Value) Members() []*Value {
	if v.Kind() != Object {
		return nil
	}
	return v.children
}

// Items returns the elements of an array.
func (v *Value) Items() []*Value {
	if v.Kind() != Array {
		return nil
	}
	return v.children
}

// Text returns the content of a string.
func (v *Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	return v.text
}

// True reports whether the value is the literal true.
func (v *Value) True() bool { return v.Kind() == Bool && v.text == "true" }

// Texts returns the strings of an array, or a lone string as a list of one.
func (v *Value) Texts() []string {
	if v.Kind() == String {
		return []string{v.text}
	}
	var texts []string
	for _, item := range v.Items() {
		if item.kind == String {
			texts = append(texts, item.text)
		}
	}
	return texts
}

// Leaves returns the strings at any depth, in their order.
func (v *Value) Leaves() []*Value {
	if v == nil {
		return nil
	}
	if v.kind == String {
		return []*Value{v}
	}
	var leaves []*Value
	for _, child := range v.children {
		leaves = append(leaves, child.Leaves()...)
	}
	return leaves
}

// reader walks text that encoding/json has accepted, so it checks neither syntax nor depth.
type reader struct {
	text string
	at   int
}

func (r *reader) next() byte {
	for strings.IndexByte(" \t\r\n,:", r.text[r.at]) >= 0 {
		r.at++
	}
	return r.text[r.at]
}

func (r *reader) value() *Value {
	first := r.next()
	v := &Value{Start: r.at}
	switch first {
	case '{':
		v.kind, v.children = Object, r.members()
	case '[':
		v.kind = Array
		for r.at++; r.next() != ']'; {
			v.children = append(v.children, r.value())
		}
		r.at++
	case '"':
		v.kind, v.text = String, r.quoted()
	default:
		v.kind, v.text = r.literal()
	}
	v.End = r.at
	return v
}

func (r *reader) members() []*Value {
	var members []*Value
	places := map[string]int{}
	for r.at++; r.next() != '}'; {
		start := r.at
		key := r.quoted()
		member := r.value()
		member.Key, member.Start = key, start
		if i, repeated := places[key]; repeated {
			members[i] = member
		} else {
			places[key] = len(members)
			members = append(members, member)
		}
	}
	r.at++
	return members
}

func (r *reader) quoted() string {
	start, escaped := r.at, false
	for r.at++; r.text[r.at] != '"'; r.at++ {
		if r.text[r.at] == '\\' {
			escaped = true
			r.at++
		}
	}
	r.at++
	var text string
	if escaped && json.Unmarshal([]byte(r.text[start:r.at]), &text) == nil {
		return text
	}
	return r.text[start+1 : r.at-1]
}

func (r *reader) literal() (Kind, string) {
	text := r.text[r.at:]
	if end := strings.IndexAny(text, " \t\r\n,]}"); end >= 0 {
		text = text[:end]
	}
	r.at += len(text)
	switch text {
	case "null":
		return Null, text
	case "true", "false":
		return Bool, text
	}
	return Number, text
}
