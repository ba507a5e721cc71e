// Package render writes replies as aligned text for people and agents. Whatever comes from the workspace
// is made printable first. It knows no tool.
package render

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Options say where the text goes, and what that can show.
type Options struct {
	// Out takes the answer, and Notes what is said about its limits.
	Out, Notes io.Writer
	// Root and Here are absolute. Paths are shown from Here, so that a terminal or a test runner finds them.
	Root, Here string
	Terminal   bool
	Colour     bool
	// Columns is the terminal's width, or 0.
	Columns int
	// Reword, if set, adapts a tool's remark to the reader, as by naming flags in place of parameters.
	Reword func(string) string
	// Dashes go before the name of a parameter, where the reader passes it as a flag.
	Dashes string
	// Compact writes for an agent, who pays by the byte: rows are grouped by file, and are not aligned.
	Compact bool
	// Namer, if set, gives a compact printer the shortest words that stand for a key.
	Namer func(key string) string
}

// Printer writes one reply. Rows are held back until their table ends.
type Printer struct {
	options Options
	out     *bufio.Writer
	rows    [][]string
	// entries are the rows of a compact printer.
	entries []Entry
	begun   bool
}

// New returns a printer, which must be flushed.
func New(options Options) *Printer {
	return &Printer{options: options, out: bufio.NewWriter(options.Out)}
}

func (p *Printer) write(s string) {
	p.begun = true
	_, _ = p.out.WriteString(s) // Flush reports the error
}

// IsCompact reports whether the reader is an agent that calls tools.
func (p *Printer) IsCompact() bool { return p.options.Compact }

// Either returns the first words for a reader in a shell, and the second for one who calls tools.
func (p *Printer) Either(inShell, withTools string) string {
	if p.options.Compact {
		return withTools
	}
	return inShell
}

// Name returns what to call an entity. An agent can pass that back as entityKey.
func (p *Printer) Name(key string) string {
	switch {
	case !p.options.Compact:
		return Name(key)
	case p.options.Namer == nil || key == "":
		return key
	}
	return p.options.Namer(key)
}

func (p *Printer) paint(code, s string) string {
	if !p.options.Colour || s == "" {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}

// Path returns a stored path as the reader needs it.
func (p *Printer) Path(file string) string {
	if p.options.Compact {
		return file
	}
	shown, err := filepath.Rel(p.options.Here, filepath.Join(p.options.Root, filepath.FromSlash(file)))
	if err != nil {
		return file
	}
	return filepath.ToSlash(shown)
}

// Place returns path:line, or as much of that as there is.
func (p *Printer) Place(file string, line int) string {
	switch {
	case file == "":
		return "-"
	case line == 0:
		return p.Path(file)
	}
	return p.Path(file) + ":" + strconv.Itoa(line)
}

// Line writes one line.
func (p *Printer) Line(format string, args ...any) {
	p.endTable()
	p.write(PrintableCode(fmt.Sprintf(format, args...)) + "\n")
}

// Lines writes each line of a text.
func (p *Printer) Lines(s string) {
	for line := range strings.Lines(s) {
		p.Line("%s", strings.TrimRight(line, "\r\n"))
	}
}

// Verbatim is Lines on a terminal. Elsewhere it keeps every byte, since the text may be saved.
func (p *Printer) Verbatim(s string) {
	p.endTable()
	if p.options.Terminal {
		p.Lines(s)
	} else {
		p.write(s)
	}
}

// Heading begins a part of the reply.
func (p *Printer) Heading(title string) {
	p.endTable()
	if p.begun || !p.options.Compact {
		p.write("\n")
	}
	p.write(p.paint("1", title) + "\n")
}

// Note tells of a limit of the answer, apart from the answer itself.
func (p *Printer) Note(format string, args ...any) {
	if p.options.Compact {
		p.Line(format, args...)
		return
	}
	_ = p.Flush() // the last flush reports the same error
	_, _ = fmt.Fprintln(p.options.Notes, text.Printable(fmt.Sprintf(format, args...)))
}

// Remark is Note for a sentence of a tool, which may be empty or name parameters.
func (p *Printer) Remark(sentence string) {
	if sentence != "" {
		p.Note("%s", p.Reword(sentence))
	}
}

// Reword adapts a sentence of a tool to the reader.
func (p *Printer) Reword(sentence string) string {
	if p.options.Reword == nil {
		return sentence
	}
	return p.options.Reword(sentence)
}

// Parameter returns the name of a parameter of one word, as the reader passes it.
func (p *Printer) Parameter(name string) string { return p.options.Dashes + name }

// More says how to get the rest of a list of some length, if it was cut.
func (p *Printer) More(nextOffset, total int) {
	if nextOffset > 0 {
		p.Note(
			"There are %d in all: pass %s %d, or a higher %s.",
			total,
			p.Parameter("offset"),
			nextOffset,
			p.Parameter("limit"),
		)
	}
}

// Onward is More for a tool that takes no limit, or a reply that has given its total.
func (p *Printer) Onward(nextOffset int) {
	if nextOffset > 0 {
		p.Note("There is more: pass %s %d.", p.Parameter("offset"), nextOffset)
	}
}

// MoreOf is More for one of several lists, which a parameter chooses.
func (p *Printer) MoreOf(parameter, list string, nextOffset int) {
	if nextOffset > 0 {
		p.Note("There is more: pass %s %s and %s %d.", p.Parameter(parameter), list, p.Parameter("offset"), nextOffset)
	}
}

// Rest says how to get the rest of a list that has no offset of its own, if it was cut.
func (p *Printer) Rest(shown, total int, how string) {
	if total > shown {
		p.Note("%d more: %s.", total-shown, how)
	}
}

// Measure returns how many bytes a printer like this one would write.
func (p *Printer) Measure(write func(*Printer)) int {
	var out strings.Builder
	options := p.options
	options.Out, options.Notes = &out, &out
	trial := New(options)
	write(trial)
	_ = trial.Flush() // a builder takes everything
	return out.Len()
}

// Flush ends the last table, and returns the first error of writing.
func (p *Printer) Flush() error {
	p.endTable()
	return p.out.Flush()
}

// PrintableCode is text.Printable for a line of code, which keeps its tabs.
func PrintableCode(line string) string {
	parts := strings.Split(line, "\t")
	for i := range parts {
		parts[i] = text.Printable(parts[i])
	}
	return strings.Join(parts, "\t")
}
