// Package component takes apart the single-file components of Vue, Svelte and Astro.
// It finds their scripts and the names in their templates, and never parses either.
package component

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Is reports whether a file is a component.
func Is(file string) bool {
	extension := path.Ext(file)
	return extension == ".vue" || extension == ".svelte" || extension == ".astro"
}

// Word is some text at a byte offset of the file.
type Word struct {
	Text string
	At   int
}

// Component is one file.
type Component struct {
	// Script is the file with all but its scripts blanked, so that every offset and line stays true.
	Script     string
	Types, JSX bool
	// Tags holds the names of elements that may be components, in PascalCase. Names holds the dotted names that the
	// template's expressions begin with, leaving out any that the template itself binds anywhere.
	Tags, Names []Word
	// Sources holds the src of each script, and Comments the template's comments.
	Sources, Comments []Word
	// Markup holds, in order, the ranges in which no word can be code: all but the scripts, the template's expressions,
	// the names of tags that may be components, and the names of their attributes and of directives.
	Markup []Range
}

// Range is a range of bytes of the file.
type Range struct{ Start, End int }

type reader struct {
	Component
	text   string
	script []byte
	vue    bool
	bound  map[string]bool
	code   []Range
}

// Read takes a file apart.
func Read(file, text string) *Component {
	r := &reader{text: text, script: []byte(text), vue: path.Ext(file) == ".vue", bound: map[string]bool{}}
	for i, c := range r.script {
		if c != '\n' {
			r.script[i] = ' '
		}
	}
	at := 0
	if path.Ext(file) == ".astro" {
		r.Types = true
		if strings.HasPrefix(strings.TrimLeft(text, " \n"), "---") {
			start := strings.Index(text, "---") + len("---")
			at = r.until(start, "\n---")
			r.keep(start, at)
		}
	}
	for at < len(text) {
		at = r.step(at)
	}
	names := r.Names[:0]
	for _, name := range r.Names {
		if root, _, _ := strings.Cut(name.Text, "."); !r.bound[root] {
			names = append(names, name)
		}
	}
	r.Names, r.Script = names, string(r.script)
	r.Markup = outside(r.code, len(text))
	return &r.Component
}

func (r *reader) noteCode(start, end int) { r.code = append(r.code, Range{Start: start, End: end}) }

// outside returns what some ranges, which may overlap, leave of a text.
func outside(ranges []Range, size int) (rest []Range) {
	slices.SortFunc(ranges, func(a, b Range) int { return a.Start - b.Start })
	at := 0
	for _, taken := range append(ranges, Range{Start: size, End: size}) {
		if start := min(taken.Start, size); at < start {
			rest = append(rest, Range{Start: at, End: start})
		}
		at = max(at, taken.Start, taken.End)
	}
	return rest
}

// until returns the offset of a mark, or the end of the text.
func (r *reader) until(from int, mark string) int {
	if i := strings.Index(r.text[from:], mark); i >= 0 {
		return from + i
	}
	return len(r.text)
}

// keep marks a range as a script, and ends its last statement so that it cannot run on into the next script.
func (r *reader) keep(start, end int) {
	r.noteCode(start, end)
	copy(r.script[start:], r.text[start:end])
	for ; end < len(r.script); end++ {
		if r.script[end] == ' ' {
			r.script[end] = ';'
			return
		}
	}
}

// step reads the piece of markup that begins at an offset, and returns the offset at which to go on.
func (r *reader) step(at int) int {
	switch rest := r.text[at:]; {
	case strings.HasPrefix(rest, "<!--"):
		end := r.until(at, "-->")
		r.Comments = append(r.Comments, Word{Text: r.text[at:end], At: at})
		return end
	case len(rest) > 1 && rest[0] == '<' && isLetter(rest[1]):
		return r.element(at + 1)
	case len(rest) > 2 && rest[:2] == "</" && rest[2] >= 'A' && rest[2] <= 'Z':
		end := r.token(at + 2)
		r.noteCode(at+2, end)
		return end
	case r.vue && strings.HasPrefix(rest, "{{"):
		end := r.until(at, "}}")
		r.expression(at+2, end)
		return end
	case !r.vue && rest[0] == '{':
		return r.braces(at)
	}
	return at + 1
}

func isLetter(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}
func isWord(c byte) bool { return isLetter(c) || c >= '0' && c <= '9' }

// token returns the end of a tag's or an attribute's name.
func (r *reader) token(at int) int {
	for at < len(r.text) && !strings.ContainsRune(" \t\n/>={\"'", rune(r.text[at])) {
		at++
	}
	return at
}

// Pascal turns my-button into MyButton.
func Pascal(name string) string {
	parts := strings.Split(name, "-")
	for i, part := range parts {
		if part != "" && part[0] < 0x80 {
			parts[i] = strings.ToUpper(part[:1]) + part[1:]
		}
	}
	return strings.Join(parts, "")
}

func (r *reader) element(start int) int {
	at := r.token(start)
	name := r.text[start:at]
	attributes := map[string]Word{}
	tags := len(r.Tags)
	if name[0] <= 'Z' || strings.Contains(name, ".") {
		r.Tags = append(r.Tags, Word{Text: name, At: start})
	} else if r.vue && strings.Contains(name, "-") {
		r.Tags = append(r.Tags, Word{Text: Pascal(name), At: start})
	}
	isComponent := len(r.Tags) > tags
	if isComponent {
		r.noteCode(start, at)
	}
	for at < len(r.text) && r.text[at] != '>' {
		if end := r.token(at); isComponent || isDirective(r.text[at:end]) {
			r.noteCode(at, end)
		}
		at = r.attribute(at, attributes)
	}
	if at == len(r.text) || r.text[at-1] == '/' && name != "script" || name != "script" && name != "style" {
		return at
	}
	end := at + 1
	if r.text[at-1] != '/' {
		end = r.until(at, "</"+name)
	}
	kind, language := attributes["type"].Text, attributes["lang"].Text
	if name == "script" && (kind == "" || kind == "module" || strings.HasSuffix(kind, "script")) && language != "coffee" {
		r.Types = r.Types || strings.HasPrefix(language, "t")
		r.JSX = r.JSX || strings.HasSuffix(language, "sx")
		r.keep(at+1, end)
		if strings.HasPrefix(attributes["src"].Text, ".") {
			r.Sources = append(r.Sources, attributes["src"])
		}
	}
	return end
}

// isDirective reports whether an attribute's name is the framework's, as "@click" and "bind:value" are.
func isDirective(name string) bool {
	return strings.ContainsAny(name, ":@#") || strings.HasPrefix(name, "v-")
}

func (r *reader) attribute(at int, attributes map[string]Word) int {
	if r.text[at] == '{' && !r.vue {
		return r.braces(at)
	}
	end := r.token(at)
	if end == at {
		return at + 1
	}
	name := r.text[at:end]
	switch directive, subject, _ := strings.Cut(name, ":"); {
	case r.vue && strings.HasPrefix(name, "v-"):
		r.Names = append(r.Names, Word{Text: "v" + Pascal(strings.Split(directive, ".")[0][len("v-"):]), At: at})
	case directive == "let":
		r.bound[subject] = true
	case !r.vue && (directive == "use" || directive == "transition" || directive == "in" || directive == "out" || directive == "animate"):
		r.expression(end-len(subject), at+len(strings.Split(name, "|")[0]))
	}
	if end+1 >= len(r.text) || r.text[end] != '=' || r.text[end+1] != '"' && r.text[end+1] != '\'' {
		return end
	}
	start := end + 2
	end = r.until(start, r.text[start-1:start])
	attributes[name] = Word{Text: r.text[start:end], At: start}
	if r.vue && (isDirective(name) || name == "ref" || name == "generic") || !r.vue && name == "generics" {
		r.noteCode(start, end)
	}
	switch {
	case !r.vue:
		for i := start; i < end; i++ {
			if r.text[i] == '{' {
				i = r.braces(i) - 1
			}
		}
	case name == "v-for":
		if m := loop().FindStringIndex(r.text[start:end]); m != nil {
			r.bind(r.text[start : start+m[0]])
			r.expression(start+m[1], end)
		}
	case strings.HasPrefix(name, "#") || strings.HasPrefix(name, "v-slot"):
		r.bind(r.text[start:end])
	case strings.ContainsRune(":@", rune(name[0])) || strings.HasPrefix(name, "v-"):
		r.expression(start, end)
	}
	return min(end+1, len(r.text))
}

var (
	loop = text.Pattern(`\s(in|of)\s`)
	// binders matches what binds names in a block or an arrow function. Its groups are the patterns.
	binders = text.Pattern(
		`^[#:](?:each|await).*\s(?:as|then|catch)\s(.*)|^:(?:then|catch)\s(.*)|^@const\s([^=]*)|^#snippet\s(.*)|(\([^()]*\)|[\w$]+)\s*=>`,
	)
	identifier = text.Pattern(`[\pL_$][\pL\pN_$]*`)
)

func (r *reader) bind(pattern string) {
	for _, name := range identifier().FindAllString(pattern, -1) {
		r.bound[name] = true
	}
}

// braces reads an expression in braces. Markup inside it, as Astro has, ends it: the caller goes on there.
func (r *reader) braces(start int) int {
	at := start + 1
	for depth := 1; at < len(r.text); at++ {
		c := r.text[at]
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		}
		markup := c == '<' && at+1 < len(r.text) && isLetter(r.text[at+1]) && !isWord(r.text[at-1])
		if depth == 0 || markup {
			break
		}
	}
	r.expression(start+1, at)
	return at
}

func (r *reader) expression(start, end int) {
	r.noteCode(start, end)
	text := r.text[start:max(start, end)]
	for _, m := range binders().FindAllStringSubmatch(text, -1) {
		r.bind(strings.Join(m[1:], " "))
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' || c == '\'':
			i += strings.IndexByte(text[i+1:], c) + 1
		case isWord(c):
			from := i
			for i < len(text) && (isWord(text[i]) || text[i] == '.' && i+1 < len(text) && isLetter(text[i+1])) {
				i++
			}
			before := strings.TrimRight(text[:from], " \n")
			isMember := strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "...")
			isKey := strings.HasPrefix(text[i:], ":") && (strings.HasSuffix(before, "{") || strings.HasSuffix(before, ","))
			if isLetter(c) && !isMember && !isKey {
				r.Names = append(r.Names, Word{Text: text[from:i], At: start + from})
			}
			i--
		}
	}
}
