package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"github.com/bunner-kb/bunner-kb/internal/answers"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// printer writes aligned text for people. Whatever comes from the workspace is made printable first.
type printer struct {
	out *bufio.Writer
	// root and here are absolute; paths are shown from here, so that a terminal or a runner finds them.
	root, here string
	colour     bool
	// columns is the terminal's width, or 0.
	columns int
	rows    [][]string
}

func newPrinter(root string) *printer {
	p := &printer{out: bufio.NewWriter(os.Stdout), root: root, here: root}
	if here, err := filepath.Abs("."); err == nil {
		here, _ = filepath.EvalSymlinks(here)
		if rest, err := filepath.Rel(root, here); err == nil && filepath.IsLocal(rest) {
			p.here = here
		}
	}
	if fd := int(os.Stdout.Fd()); term.IsTerminal(fd) {
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		p.columns, _, _ = term.GetSize(fd)
	}
	return p
}

func (p *printer) paint(code, s string) string {
	if !p.colour || s == "" {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}

func (p *printer) path(file string) string {
	shown, err := filepath.Rel(p.here, filepath.Join(p.root, filepath.FromSlash(file)))
	if err != nil {
		return file
	}
	return filepath.ToSlash(shown)
}

// place returns the path:line of something in a reply.
func (p *printer) place(o answers.Object) string {
	switch {
	case o.Text("file") == "":
		return "-"
	case o.Int("line") == 0:
		return p.path(o.Text("file"))
	}
	return p.path(o.Text("file")) + ":" + strconv.Itoa(o.Int("line"))
}

// row adds a row to the table that the next line or heading ends.
func (p *printer) row(cells ...string) {
	for i := range cells {
		cells[i] = text.Printable(cells[i])
	}
	p.rows = append(p.rows, cells)
}

// entities adds a row for each, with its place, its name and some of its fields.
func (p *printer) entities(list []answers.Object, fields ...string) {
	for _, o := range list {
		cells := []string{p.place(o), answers.Name(cmp.Or(o.Text("key"), o.Text("entityKey"), o.Text("src")))}
		for _, field := range fields {
			cells = append(cells, o.Text(field))
		}
		for _, flag := range []string{"possible", "stale", "revalidationRequired"} {
			if o.Is(flag) {
				cells[len(cells)-1] += " (" + flag + ")"
			}
		}
		p.row(cells...)
	}
}

func cellsOf(r rune) int {
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func widthOf(s string) (n int) {
	for _, r := range s {
		n += cellsOf(r)
	}
	return n
}

func (p *printer) endTable() {
	const widest = 60 // one long cell does not push all the others aside
	var widths []int
	for _, row := range p.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			if w := widthOf(cell); w <= widest {
				widths[i] = max(widths[i], w)
			}
		}
	}
	for _, row := range p.rows {
		line, used := "", 0
		for i, cell := range row {
			if room := max(p.columns-used-1, 20); p.columns > 0 && i == len(row)-1 && i > 1 && widthOf(cell) > room {
				cell = text.Clip(cell, room)
			}
			gap := strings.Repeat(" ", max(0, widths[i]-widthOf(cell))+2)
			if used += widthOf(cell) + len(gap); i == 0 {
				cell = p.paint("36", cell)
			}
			line += cell + gap
		}
		_, _ = p.out.WriteString(strings.TrimRight(line, " ") + "\n") // Flush reports the error
	}
	p.rows = nil
}

func (p *printer) line(format string, args ...any) {
	p.endTable()
	_, _ = p.out.WriteString(printableCode(fmt.Sprintf(format, args...)) + "\n")
}

func (p *printer) lines(s string) {
	for line := range strings.Lines(s) {
		p.line("%s", strings.TrimRight(line, "\r\n"))
	}
}

// verbatim is lines on a terminal. Elsewhere it keeps every byte, since the text may be saved.
func (p *printer) verbatim(s string) {
	if p.endTable(); term.IsTerminal(int(os.Stdout.Fd())) {
		p.lines(s)
	} else {
		_, _ = p.out.WriteString(s)
	}
}

func (p *printer) heading(title string) {
	p.endTable()
	_, _ = p.out.WriteString("\n" + p.paint("1", title) + "\n")
}

// section prints a heading and some entities, if there are any.
func (p *printer) section(title string, list []answers.Object, fields ...string) {
	if len(list) > 0 {
		p.heading(title)
		p.entities(list, fields...)
	}
}

// note tells of a limit of the answer on stderr, so that stdout holds the answer alone.
func (p *printer) note(format string, args ...any) {
	_ = p.flush() // the last flush reports the same error
	fmt.Fprintln(os.Stderr, text.Printable(fmt.Sprintf(format, args...)))
}

func (p *printer) flush() error {
	p.endTable()
	return p.out.Flush()
}

// printableCode is text.Printable for a line of code, which keeps its tabs.
func printableCode(line string) string {
	parts := strings.Split(line, "\t")
	for i := range parts {
		parts[i] = text.Printable(parts[i])
	}
	return strings.Join(parts, "\t")
}
