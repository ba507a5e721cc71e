package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/jsontree"
)

// object locates a JSON object or a list in a text: the offsets of its brackets, and its members.
type object struct {
	open, close int
	members     []*jsontree.Value
}

func objectOf(value *jsontree.Value) object {
	members := slices.Concat(value.WrittenMembers(), value.Items())
	return object{open: value.ValueStart, close: value.End - 1, members: members}
}

func (o object) find(key string) int {
	return slices.IndexFunc(o.members, func(m *jsontree.Value) bool { return m.Key == key })
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

func indentAt(text string, at int) string {
	line := text[lineStart(text, at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// insert adds a member at the start of an object, so that no other line needs a new comma.
// Each tab in the member is replaced by step, the file's unit of indentation.
func (o object) insert(text, step, written string) string {
	indent := indentAt(text, o.open) + step
	if len(o.members) > 0 && lineStart(text, o.members[0].Start) > o.open {
		indent = indentAt(text, o.members[0].Start)
	}
	written = "\n" + indent + strings.ReplaceAll(strings.ReplaceAll(written, "\t", step), "\n", "\n"+indent)
	at := o.open + 1
	rest, _, _ := strings.Cut(text[at:], "\n")
	if strings.HasPrefix(strings.TrimSpace(rest), "//") {
		at += len(rest) // a comment stays on the line of its brace
	}
	if len(o.members) > 0 {
		written += ","
	} else if !strings.Contains(text[o.open:o.close], "\n") {
		written += "\n" + indentAt(text, o.open)
	}
	return text[:at] + written + text[at:]
}

// commaIn returns the index of the comma in the gap after a member, or -1. Commas in comments do not count.
func commaIn(gap string) int {
	// The added value keeps Strict from blanking the comma as a trailing one.
	return strings.IndexByte(jsontree.Strict(gap+"0"), ',')
}

// without removes a member, with one comma and the white space before it.
func (o object) without(text string, i int) string {
	m := o.members[i]
	next := o.close
	if i+1 < len(o.members) {
		next = o.members[i+1].Start
	}
	head := strings.TrimRight(text[:m.Start], " \t")
	tail := text[m.End:]
	comma := commaIn(text[m.End:next])
	if comma >= 0 {
		tail = tail[:comma] + tail[comma+1:]
	} else if i > 0 {
		previousEnd := o.members[i-1].End
		comma = previousEnd + commaIn(text[previousEnd:m.Start])
		head = head[:comma] + head[comma+1:]
	}
	// The member's line goes too, unless that would pull what follows it into a comment on the line above.
	above, ok := strings.CutSuffix(head, "\n")
	if ok && (strings.HasPrefix(tail, "\n") || !strings.Contains(above[lineStart(above, len(above)):], "//")) {
		head = above
	}
	return head + tail
}

// slot is the place of our entry in a JSON file.
type slot struct {
	// path leads to the object that has it under our name, or to the list that has it.
	path   []string
	inList bool
	entry  string
	// version is a member that a new file must have.
	version string
	// renew returns the text of an entry that is there, brought up to date.
	renew func(entry *jsontree.Value, text string) string
}

func (s slot) isOurs(member *jsontree.Value) bool {
	if s.inList {
		return slices.ContainsFunc(
			member.Leaves(),
			func(v *jsontree.Value) bool { return hookCommand().MatchString(v.Text()) },
		)
	}
	return member.Key == serverName
}

// along parses a file, and returns its top and as many values of the path as it has.
func (s slot) along(text string) ([]*jsontree.Value, error) {
	tree, err := jsontree.ParseLoose(text)
	if syntax, ok := errors.AsType[*jsontree.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", syntax.Line, syntax.Cause)
	}
	if tree.Kind() != jsontree.Object {
		return nil, errors.New("it does not hold a JSON object")
	}
	values := []*jsontree.Value{tree}
	for i, key := range s.path {
		parent := objectOf(values[i])
		at := parent.find(key)
		if at < 0 {
			break
		}
		switch isList := s.inList && i == len(s.path)-1; {
		case isList && parent.members[at].Kind() != jsontree.Array:
			return nil, fmt.Errorf("%s is not a list", key)
		case !isList && parent.members[at].Kind() != jsontree.Object:
			return nil, fmt.Errorf("%s is not an object", key)
		}
		values = append(values, parent.members[at])
	}
	return values, nil
}

// edit is the editor of a slot.
func (s slot) edit(text string, remove bool) (string, error) {
	if jsontree.IsBlank(text) {
		if remove {
			return text, nil
		}
		text = appendBlock(text, "{}\n")
	}
	values, err := s.along(text)
	if err != nil {
		return "", err
	}
	last := objectOf(values[len(values)-1])
	at := slices.IndexFunc(last.members, s.isOurs)
	switch isThere := at >= 0 && len(values) > len(s.path); {
	case isThere && remove:
		ours := last.members[at]
		if group := ours.Get("hooks").
			Items(); len(group) > 1 &&
			slices.ContainsFunc(group, s.isOurs) { // the user's are in it too
			return objectOf(ours.Get("hooks")).without(text, slices.IndexFunc(group, s.isOurs)), nil
		}
		return s.without(text, values, ours), nil
	case isThere && s.renew != nil:
		return s.renew(last.members[at], text), nil
	case isThere || remove:
		return text, nil
	}
	return s.with(text, values), nil
}

func (s slot) with(text string, values []*jsontree.Value) string {
	root := objectOf(values[0])
	step := "  "
	if len(root.members) > 0 && indentAt(text, root.members[0].Start) != "" {
		step = indentAt(text, root.members[0].Start)
	}
	written, brackets := fmt.Sprintf("%q: %s", serverName, s.entry), "{}"
	if s.inList {
		written, brackets = s.entry, "[]"
	}
	for _, key := range slices.Backward(s.path[len(values)-1:]) {
		written = fmt.Sprintf("%q: %c\n\t%s\n%c", key, brackets[0], strings.ReplaceAll(written, "\n", "\n\t"), brackets[1])
		brackets = "{}"
	}
	if s.version != "" && len(root.members) == 0 {
		written = s.version + ",\n" + written
	}
	return objectOf(values[len(values)-1]).insert(text, step, written)
}

// without also removes what held the entry, and then the file, when nothing else is left in it, not even a comment.
func (s slot) without(text string, values []*jsontree.Value, ours *jsontree.Value) string {
	for i := len(values) - 1; ; i-- {
		holder := objectOf(values[i])
		hasMore := strings.TrimSpace(text[holder.open+1:ours.Start]+text[ours.End:holder.close]) != ""
		hasCommentAfterKey := strings.Contains(text[values[i].Start:holder.open], "/")
		if hasMore || hasCommentAfterKey || i == 0 {
			text = holder.without(
				text,
				slices.IndexFunc(holder.members, func(m *jsontree.Value) bool { return m.Start == ours.Start }),
			)
			break
		}
		ours = values[i]
	}
	left := strings.Join(strings.Fields(text), "")
	if left == "{}" || left == "{"+strings.ReplaceAll(s.version, " ", "")+"}" {
		return ""
	}
	return text
}
