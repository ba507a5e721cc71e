// Package report writes the findings of check for people and for CI, and keeps the baseline of those that are accepted.
package report

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools"
)

// Formats lists the formats that Write takes.
var Formats = []string{"text", "json", "sarif"}

// Check is the outcome of looking for some kinds of finding.
type Check struct {
	Root, Version string
	Kinds         []string
	Findings      []tools.Finding
	// Accepted counts those that a baseline has taken out.
	Accepted int
}

type object = map[string]any

// Write writes it in one of the Formats.
func (c Check) Write(w io.Writer, format string) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	switch format {
	case "sarif":
		return encoder.Encode(c.sarif())
	case "json":
		return encoder.Encode(object{
			"kinds":         c.Kinds,
			"findings":      append([]tools.Finding{}, c.Findings...),
			"totalFindings": len(c.Findings),
			"accepted":      c.Accepted,
		})
	}
	for _, f := range c.Findings {
		_, err := fmt.Fprintf(w, "%s:%d: %s [%s]\n", text.Printable(f.File), f.Line, text.Printable(f.Message), f.Kind)
		if err != nil {
			return err
		}
	}
	return nil
}
