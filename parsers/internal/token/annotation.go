package token

import "slices"

// Annotation is one of Java, or an attribute of C# or Rust.
type Annotation struct {
	// Name is its last name.
	Name string
	// Arguments are the tokens between its parentheses.
	Arguments []Token
	// Constants holds the strings that its file has declared, by name.
	Constants map[string]string
}

// Annotations are those of one declaration.
type Annotations []Annotation

// Find returns the first that has one of some names, or nil.
func (all Annotations) Find(names ...string) *Annotation {
	for i := range all {
		if slices.Contains(names, all[i].Name) {
			return &all[i]
		}
	}
	return nil
}

// Has reports whether any has one of some names.
func (all Annotations) Has(names ...string) bool { return all.Find(names...) != nil }

// Values returns the text of the first argument with one of some keys, or the texts if that is a list.
// The key of an argument without one is "". normal rewrites each string; a name that is no known constant is put in braces.
func (a *Annotation) Values(normal func(string) string, keys ...string) (values []string) {
	if a == nil {
		return nil
	}
	for _, argument := range Split(a.Arguments) {
		key := ""
		if len(argument) > 2 && (argument[1].Text == "=" || argument[1].Text == ":") {
			key, argument = argument[0].Text, argument[2:]
		}
		if !slices.Contains(keys, key) {
			continue
		}
		if argument[0].Kind == Open {
			argument = argument[1:argument[0].Pair]
		}
		for _, value := range Split(argument) {
			values = append(values, Joined(value, a.Constants, normal))
		}
		return values
	}
	return nil
}

// Value is the first of Values, as it is written, or nothing.
func (a *Annotation) Value(keys ...string) string {
	if values := a.Values(AsWritten, keys...); values != nil {
		return values[0]
	}
	return ""
}

// AsWritten leaves a string as it is.
func AsWritten(s string) string { return s }

// Joined returns the text of strings that are joined by "+". What is computed is its last word, in braces.
func Joined(tokens []Token, constants map[string]string, normal func(string) string) (text string) {
	const mostParts = 20
	for _, part := range split(tokens, "+", mostParts) {
		last := ""
		for i := 0; i < len(part); i += int(part[i].Pair) + 1 {
			if part[i].Kind == Word || part[i].Kind == Keyword {
				last = part[i].Text
			}
		}
		constant, isKnown := constants[last]
		switch {
		case part[0].Kind == String && last == "":
			text += normal(part[0].Unquoted())
		case isKnown:
			text += normal(constant)
		default:
			text += "{" + last + "}"
		}
	}
	return text
}

// Split cuts tokens at the commas outside brackets. No part is empty.
func Split(tokens []Token) [][]Token { return split(tokens, ",", len(tokens)) }

func split(tokens []Token, separator string, most int) (parts [][]Token) {
	start := 0
	for i := 0; i <= len(tokens) && len(parts) < most; i++ {
		switch {
		case i < len(tokens) && tokens[i].Text != separator:
			i += int(tokens[i].Pair)
		case i > start:
			parts = append(parts, tokens[start:i])
			start = i + 1
		default:
			start = i + 1
		}
	}
	return parts
}
