package sqltext

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Edit is a change to the WHERE clause of one block.
type Edit struct {
	// Block is the number of the block, counted from 1. Zero means the statement's main block.
	Block int
	// Replace drops every changeable condition. Remove drops some of them, by their positions among the changeable
	// ones, counted from 1.
	Replace bool
	Remove  []int
	Add     []Filter
}

// Rebuilt is a statement after an Edit.
type Rebuilt struct {
	*Statement
	// Block is the block that changed. Added, Kept and Removed hold the text of its conditions.
	Block                *Block
	Added, Kept, Removed []string
}

// Changeable returns the conditions that filter rows, as opposed to those that join tables.
func (b *Block) Changeable() []Condition {
	return slices.DeleteFunc(slices.Clone(b.Conditions), func(c Condition) bool { return c.Joins })
}

// MainBlock returns the number of the statement's outermost block, counted from 1. It is zero if there is none, or
// several, as in a UNION.
func (s *Statement) MainBlock() (number int) {
	for i, b := range s.Blocks {
		if b.Role == "main" && number > 0 {
			return 0
		} else if b.Role == "main" {
			number = i + 1
		}
	}
	return number
}

// Rebuild applies an edit. Only that one WHERE clause is rewritten; every other byte of the statement stays.
func (s *Statement) Rebuild(edit Edit) (*Rebuilt, error) {
	number := cmp.Or(edit.Block, s.MainBlock())
	switch {
	case s.Problem != "":
		return nil, errors.New("the statement was not understood: " + s.Complaint())
	case len(s.Blocks) == 0 || !slices.Contains([]string{"select", "insert", "update", "delete", "merge"}, s.Kind):
		return nil, fmt.Errorf("this %s statement has no WHERE clause to change", s.Kind)
	case s.mayGoOn:
		return nil, errors.New(
			"it has no semicolon, and what follows is not understood and may be part of it; end it with one",
		)
	case strings.ContainsRune(s.SQL(), utf8.RuneError):
		return nil, errors.New("it has text that is not UTF-8, which a copy would spoil; save its file as UTF-8")
	case strings.Contains(s.text[s.Code.Start:s.End], "/*!"):
		return nil, errors.New("it has a /*! comment, whose text MySQL runs; write that as plain SQL")
	case number == 0 && len(s.Blocks) == 1:
		return nil, errors.New("its only WHERE that can be changed is that of a subquery; to mean that one, give block 1")
	case number < 1 || number > len(s.Blocks):
		return nil, fmt.Errorf("say which of the statement's blocks to change, from 1 to %d", len(s.Blocks))
	case s.hasHash && s.Dialect == "":
		return nil, errors.New("its # is a comment to MySQL and an operator to PostgreSQL, so give the dialect")
	case s.Blocks[number-1].cursor:
		return nil, errors.New("WHERE CURRENT OF takes no other condition")
	}
	b, r := s.Blocks[number-1], &Rebuilt{}
	parts, err := r.keep(s, b, edit)
	if err != nil {
		return nil, err
	}
	if r.Added, err = renderFilters(edit.Add, b, s.Dialect); err != nil {
		return nil, err
	}
	parts = append(parts, r.Added...)
	switch {
	case r.Added == nil && r.Removed == nil:
		return nil, errors.New("that would change nothing; give conditions to add, or some to remove")
	case parts == nil && b.writes:
		return nil, errors.New("without a condition the statement would change every row, so its last one is not removed")
	case parts == nil && upsert().MatchString(s.text[b.where.End:s.Code.End]): // SQLite would take the ON for a join's
		parts = []string{"TRUE"}
	}
	script := Read(s.splice(b, parts), s.Dialect)
	// Parsing the result again is a second guard against SQL injection through a value.
	if all := script.Statements; len(all) != 1 || all[0].Problem != "" || len(all[0].Blocks) < number ||
		len(all[0].Blocks[number-1].Conditions) != len(parts) || !slices.Equal(all[0].Blocks[number-1].Clauses, b.Clauses) {
		return nil, errors.New(
			"the changed statement does not read back as it should; if its strings have backslashes, give its dialect",
		)
	}
	r.Statement = script.Statements[0]
	r.Block = script.Statements[0].Blocks[number-1]
	return r, nil
}

// keep returns the conditions that stay, as they are written.
func (r *Rebuilt) keep(s *Statement, b *Block, edit Edit) (parts []string, err error) {
	changeable := 0
	for _, c := range b.Conditions {
		if !c.Joins {
			changeable++
			if edit.Replace || slices.Contains(edit.Remove, changeable) {
				r.Removed = append(r.Removed, c.Text)
				continue
			}
		}
		written := s.text[c.at.Start:c.at.End]
		if c.loose {
			written = "(" + written + ")"
		}
		parts = append(parts, written)
		r.Kept = append(r.Kept, c.Text)
	}
	for _, n := range edit.Remove {
		if n < 1 || n > changeable {
			return nil, fmt.Errorf("there is no condition %d to remove; the block has %d that are changeable", n, changeable)
		}
	}
	return parts, nil
}

func (s *Statement) splice(b *Block, parts []string) string {
	before := s.text[s.Code.Start:b.where.Start]
	after := s.text[b.where.End:s.Code.End]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	gap, and := " ", " AND "
	if strings.Contains(s.SQL(), "\n") {
		gap = "\n" + line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		and = gap + "  AND "
	}
	if parts == nil {
		return before + after
	}
	if b.where.Start == b.where.End {
		before += gap
	}
	if after != "" && after[0] > ' ' && after[0] != ')' {
		after = " " + after
	}
	return before + "WHERE " + strings.Join(parts, and) + after
}

var upsert = text.Pattern(`(?i)^\s*ON\s+CONFLICT\b`)

var validName = text.Pattern(`^[\pL\pN_][\pL\pN_.-]{0,99}$`)

// File returns the text of a file with one statement under a header comment. Line breaks in the header's fields are
// removed, so none can escape the comment.
func File(h Header, sql string) (string, error) {
	if !validName().MatchString(h.Name) {
		return "", fmt.Errorf(
			"%q is no name for a query: use up to 100 letters, digits, '_', '-' and '.'",
			text.Clip(h.Name, 60),
		)
	}
	var out strings.Builder
	for _, field := range [][2]string{{"name", strings.TrimSpace(h.Name + " " + h.Returns)}, {"dialect", string(h.Dialect)}, {"derives-from", h.Parent}, {"question", h.Question}} {
		if value := strings.Join(strings.FieldsFunc(field[1], isBreak), " "); value != "" {
			fmt.Fprintf(&out, "-- %s: %s\n", field[0], value)
		}
	}
	return out.String() + sql + ";\n", nil
}
