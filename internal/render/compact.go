package render

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// longestLabel bounds the name of the test around a quoted line, so that a row costs little more than one of grep.
const longestLabel = 48

func joinCells(cells ...string) string {
	return strings.Join(slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }), "  ")
}

// endEntries writes the rows of each file under its path, and a single row beside it. Files keep their order.
func (p *Printer) endEntries() {
	var files []string
	byFile := map[string][]Entry{}
	for _, e := range p.entries {
		if byFile[e.File] == nil {
			files = append(files, e.File)
		}
		byFile[e.File] = append(byFile[e.File], e)
	}
	p.entries = nil
	for _, file := range files {
		p.writeFile(file, byFile[file])
	}
}

// Under adds a row to those of the file that was last named.
func (p *Printer) Under(e Entry) {
	p.Line(" %s", joinCells(append([]string{e.lines() + " " + p.Name(e.Key)}, e.Cells...)...)+e.marks())
}

func (p *Printer) writeFile(file string, entries []Entry) {
	lead := " "
	switch {
	case file == "":
		lead = ""
	case len(entries) > 1:
		p.write(text.Printable(file) + "\n")
	case entries[0].lines() == "":
		lead = file + " "
	default:
		lead = file + ":"
	}
	around := ""
	for _, e := range entries {
		name := ""
		switch {
		case e.Quote == "" && !e.isWholeFile():
			name = p.Name(e.Key)
		case e.Quote != "" && e.Key != around:
			name = p.label(e, around)
			around = e.Key
		}
		row := strings.TrimSpace(e.lines() + " " + name)
		row = strings.TrimSpace(joinCells(append([]string{row}, e.Cells...)...) + e.marks() + " " + e.Quote)
		p.write(PrintableCode(strings.TrimRight(lead+row, " ")) + "\n")
	}
}

// label is Label, and "[]" for a line outside any declaration that follows one inside.
func (p *Printer) label(e Entry, previous string) string {
	if e.Key == "" || e.isWholeFile() {
		if previous == "" || (Entry{Key: previous}).isWholeFile() {
			return ""
		}
		return "[]"
	}
	return p.Label(e.Key)
}

// Label returns the name of the entity around a quoted line. A test whose name is too long is known by its place alone.
func (p *Printer) Label(key string) string {
	name := p.Name(key)
	if len(name) > longestLabel && strings.HasPrefix(key, "test:") {
		return "[a test]"
	}
	return "[" + name + "]"
}

func (e Entry) isWholeFile() bool {
	return !strings.Contains(e.Key, "#") && (strings.HasPrefix(e.Key, "module:") || strings.HasPrefix(e.Key, "doc:"))
}

func (e Entry) lines() string {
	if len(e.Lines) == 0 && e.Line > 0 {
		return strconv.Itoa(e.Line)
	}
	numbers := make([]string, len(e.Lines))
	for i, line := range e.Lines {
		numbers[i] = strconv.Itoa(line)
	}
	return strings.Join(numbers, ",")
}

// Size estimates, rather too high, the bytes that a compact printer writes for a row after another.
func (e Entry) Size(previous Entry) int {
	const spacing = 5
	size := spacing + len(e.lines()) + len(joinCells(slices.Clone(e.Cells)...)) + len(e.marks()) + len(e.Quote)
	if e.File != previous.File {
		size += len(e.File) + 1
	}
	name := len(path.Base(e.File)) + len(Name(e.Key)) + 1
	switch {
	case e.isWholeFile():
		return size
	case e.Quote == "":
		return size + name
	case e.Key == previous.Key:
		return size
	case strings.HasPrefix(e.Key, "test:"):
		return size + min(name, longestLabel) + spacing
	}
	return size + name + spacing
}
