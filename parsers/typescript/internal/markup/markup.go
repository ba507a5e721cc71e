package markup

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

var (
	// linked matches the file of a script or a style sheet, unless it is on another host or is computed.
	linked       = text.Pattern(`<(?:script|link)\b[^>]*\s(?:src|href)\s*=\s*["'](/?[\w.@][\w./@-]*)["']`)
	moduleScript = text.Pattern(`(?s)<script\b[^>]*\btype\s*=\s*["']module["'][^>]*>(.*?)</script`)
	// mdxImports matches a fenced block, to pass over it, or a paragraph of imports.
	mdxImports = text.Pattern("(?ms)^```.*?^```|^~~~.*?^~~~|^(import\\s.*?)(?:\n\n|\\z)")
	// onlyAngular matches what no other template language writes.
	onlyAngular = text.Pattern(`\s[\[(*][\w.()-]+[\])]?\s*=|@(if|for|switch|let)\b`)
)

// File adds the references of an HTML or MDX file, which its first entity has.
func File(file *parsers.File, out *parsers.Output) {
	var refs term.References
	refs.AddUser(out.Entities[0].Key, false)
	scripts := mdxImports()
	if !page.IsMDX(file.Path) {
		scripts = moduleScript()
		readHTML(file, &refs, out)
	}
	for _, m := range scripts.FindAllStringSubmatchIndex(file.Text, -1) {
		if m[2] >= 0 {
			readImports(file, parsers.Span{Start: m[2], End: m[3]}, &refs)
		}
	}
	if len(refs.Imports)+len(refs.Uses) > 0 {
		out.SetReferences(ir.Language, new(term.Encoder).References(&refs))
	}
}

func readHTML(file *parsers.File, refs *term.References, out *parsers.Output) {
	for _, m := range linked().FindAllStringSubmatchIndex(file.Text, -1) {
		refs.Imports = append(refs.Imports, term.Use{
			Name: "./" + strings.TrimLeft(file.Text[m[2]:m[3]], "/"), Line: file.Line(m[2]), At: term.NoWord,
			Via: kb.ViaImport, Flags: term.SideEffect | term.Tentative,
		})
	}
	if strings.Contains(file.Text, "{%") {
		return
	}
	template := NewTemplate(file.Text, term.New(ir.Host))
	template.Read(parsers.Span{End: len(file.Text)})
	for _, use := range template.Uses {
		use.Line = file.Line(use.At)
		use.Flags |= ir.InTemplate
		refs.Uses = append(refs.Uses, use)
	}
	if onlyAngular().MatchString(file.Text) {
		out.Program = true
		out.Prose = Around(template.Code, parsers.Span{End: len(file.Text)})
	}
}

// Around returns what some spans leave of a greater one.
func Around(spans []parsers.Span, whole parsers.Span) (rest []parsers.Span) {
	slices.SortFunc(spans, func(a, b parsers.Span) int { return a.Start - b.Start })
	for _, s := range spans {
		rest = append(rest, parsers.Span{Start: whole.Start, End: s.Start})
		whole.Start = s.End
	}
	return append(rest, whole)
}

// readImports takes each name that a script imports to be used, since the markup around it is not read.
func readImports(file *parsers.File, script parsers.Span, refs *term.References) {
	tree, err := syntax.Parse(file.Text[script.Start:script.End], syntax.Dialect{JSX: true})
	if err != nil {
		return // prose may begin with the word too
	}
	defer tree.Release()
	for n := tree.Statements; n != nil; n = n.Next {
		specifier := tree.Value(n.Expr)
		if !n.Is(syntax.Import) || specifier == "" {
			continue
		}
		use := term.Use{
			Name: specifier,
			Line: file.Line(script.Start + int(n.Expr.Start)),
			At:   term.NoWord,
			Via:  kb.ViaImport,
		}
		refs.Imports = append(refs.Imports, use)
		for s := n.List; s != nil; s = s.Next {
			use.Term = &term.Term{Op: ir.Import, Text: specifier, Name: tree.Value(s.Expr)}
			if s.Has(syntax.Star) {
				use.Term.Name = ir.Whole
			} else if s.Has(syntax.Default) {
				use.Term.Name = "default"
			}
			use.Name, use.Via = tree.Value(s.Name), kb.ViaUse
			use.Line = file.Line(script.Start + int(s.Start))
			refs.Uses = append(refs.Uses, use)
		}
	}
}
