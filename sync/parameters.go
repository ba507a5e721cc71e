package sync

import "github.com/bunner-kb/bunner-kb/internal/kb"

// SignatureParser returns the parser of signatures for the language of a file, or nil if there is none.
func (v *View) SignatureParser(path string) kb.SignatureParser {
	return v.setup.scanner.Parsers.SignatureParser(path)
}

// Comment returns some words as a comment in the language of a file, or nothing if that is not known.
func (v *View) Comment(path, words string) string {
	return v.setup.scanner.Parsers.Comment(path, words)
}
