package parsers

import "github.com/bunner-kb/bunner-kb/internal/kb"

// SignatureParser returns the parser of signatures for the language of a file, or nil if there is none.
// A Parser offers one by also implementing kb.SignatureParser, which lets design documents
// verify the signatures that they quote.
func (r *Registry) SignatureParser(path string) kb.SignatureParser {
	for _, p := range r.parsers {
		if signatures, ok := p.(kb.SignatureParser); ok && p.CanHandle(path) {
			return signatures
		}
	}
	return nil
}

// Commenter is a Parser that knows how its languages write a comment.
type Commenter interface {
	// Comment returns some words as a comment of one line.
	Comment(path, words string) string
}

// Comment returns some words as a comment in the language of a file, or nothing if that is not known.
func (r *Registry) Comment(path, words string) string {
	for _, p := range r.parsers {
		if commenter, ok := p.(Commenter); ok && p.CanHandle(path) {
			return commenter.Comment(path, words)
		}
	}
	return ""
}
