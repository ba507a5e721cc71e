package typescript

import (
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/plain"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/markup"
)

type markupParser struct{}

// NewMarkup returns the parser of the imports and Angular's bindings in HTML and MDX.
// It runs last, and adds to the module or the document that another parser has made.
func NewMarkup() parsers.Parser { return markupParser{} }

func (markupParser) Name() string               { return "typescript-markup" }
func (markupParser) Priority() int              { return 5 }
func (markupParser) CanHandle(file string) bool { return page.IsMDX(file) || plain.IsMarkup(file) }

func (markupParser) Extract(file *parsers.File, out *parsers.Output) error {
	if out.Entities != nil {
		markup.File(file, out)
	}
	return nil
}
