package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/specs"
)

// MatrixFormats lists the forms in which WriteMatrix writes.
var MatrixFormats = []string{"markdown", "csv", "json"}

// WriteMatrix writes every rule with its links.
func WriteMatrix(to io.Writer, m specs.Matrix, format string) error {
	switch format {
	case "json":
		encoder := json.NewEncoder(to)
		encoder.SetIndent("", "  ")
		return encoder.Encode(m)
	case "csv":
		return matrixAsCSV(to, m)
	}
	_, err := io.WriteString(to, matrixAsMarkdown(m))
	return err
}

// rowsOf returns the rules of a spec, after a row for the spec itself if anything leads to that.
func rowsOf(spec specs.MatrixSpec) []specs.MatrixRule {
	if len(spec.Implementations)+len(spec.Tests)+len(spec.Related) == 0 {
		return spec.Rules
	}
	return append([]specs.MatrixRule{{EntityRef: spec.EntityRef, Links: spec.Links}}, spec.Rules...)
}

// linkCells returns the code, the tests and the mentions of a rule.
func linkCells(rule specs.MatrixRule) (cells [3][]string) {
	cells[0] = append(cells[0], rule.CoveredBy...)
	for i, links := range rule.ByRole() {
		for _, link := range links {
			cell := fmt.Sprintf("%s:%d", link.File, link.Line)
			if _, name, ok := strings.Cut(link.EntityKey, "#"); ok {
				cell += " " + name
			}
			if link.RevalidationRequired {
				cell += " (revalidation required)"
			}
			cells[i] = append(cells[i], cell)
		}
	}
	return cells
}

func matrixAsCSV(to io.Writer, m specs.Matrix) error {
	records := [][]string{{"spec", "rule", "status", "summary", "place", "code", "tests", "mentions"}}
	for _, spec := range m.Specs {
		for _, rule := range rowsOf(spec) {
			record := []string{
				render.Name(spec.Key),
				rule.ID,
				rule.Status,
				rule.Summary,
				fmt.Sprintf("%s:%d", rule.File, rule.Line),
			}
			for _, cell := range linkCells(rule) {
				record = append(record, strings.Join(cell, "; "))
			}
			for i := range record {
				record[i] = inert(record[i])
			}
			records = append(records, record)
		}
	}
	return csv.NewWriter(to).WriteAll(records)
}

// inert keeps a spreadsheet from taking a cell for a formula.
func inert(cell string) string {
	cell = text.Printable(strings.TrimSpace(cell))
	if cell != "" && strings.ContainsRune("=+-@", rune(cell[0])) {
		return "'" + cell
	}
	return cell
}

func matrixAsMarkdown(m specs.Matrix) string {
	var out strings.Builder
	fmt.Fprintf(
		&out,
		"# Coverage\n\nIn %s, %s.\n",
		render.Count(len(m.Specs), "spec"),
		specs.CountsInWords(m.TotalRules, m.Counts),
	)
	for _, spec := range m.Specs {
		fmt.Fprintf(&out, "\n## %s\n\n%s (%s). %s.\n\n", escaped(render.Name(spec.Key)),
			escaped(spec.Summary), escaped(spec.File), specs.CountsInWords(spec.TotalRules, spec.Counts))
		out.WriteString("| Rule | Status | Summary | Code | Tests | Mentions |\n|---|---|---|---|---|---|\n")
		for _, rule := range rowsOf(spec) {
			fmt.Fprintf(&out, "| %s | %s | %s |", escaped(rule.ID), render.Words(rule.Status), escaped(rule.Summary))
			for _, cell := range linkCells(rule) {
				for i := range cell {
					cell[i] = escaped(cell[i])
				}
				out.WriteString(" " + strings.Join(cell, "<br>") + " |")
			}
			out.WriteString("\n")
		}
	}
	return out.String()
}
