package extract

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// mostBuilds bounds how often a file is read whose branches make no sense one after the other.
const mostBuilds = 12

func isDirective(t token.Token) bool { return t.Kind == token.Mark }

// allBranches returns the tokens of every branch, one after the other.
func allBranches(tokens []token.Token) []token.Token {
	if !slices.ContainsFunc(tokens, isDirective) {
		return tokens
	}
	return slices.DeleteFunc(slices.Clone(tokens), isDirective)
}

// branch is what follows one directive, up to the next of its group.
type branch struct {
	// condition is empty for #else. isDenied says that it was written with a "!" before it.
	condition string
	isDenied  bool
	// first and end are the indexes of its tokens.
	first, end int
	next       *branch
}

// builds chooses branches so that each build is one that a compiler could see, and all together leave none out.
type builds struct {
	tokens []token.Token
	// groups has the first branch of each #if, and ends the index of its #endif, by the index of the directive.
	groups map[int]*branch
	ends   map[int]int
	// isRead marks the tokens that some build has had.
	isRead []bool
	// unread counts the others before each index.
	unread []int
	// defined holds the conditions of the present build.
	defined map[string]bool
}

func newBuilds(tokens []token.Token) *builds {
	b := &builds{tokens: tokens, groups: map[int]*branch{}, ends: map[int]int{}, isRead: make([]bool, len(tokens))}
	type group struct {
		at   int
		last *branch
	}
	var open []group
	for i, t := range tokens {
		b.isRead[i] = isDirective(t)
		if !b.isRead[i] {
			continue
		}
		word, condition := splitDirective(t.Text)
		made := &branch{first: i + 1, end: len(tokens) - 1}
		made.condition, made.isDenied = normalCondition(condition)
		if word == "if" {
			b.groups[i], b.ends[i] = made, len(tokens)-2
			open = append(open, group{at: i, last: made})
			continue
		}
		if len(open) == 0 {
			continue
		}
		inner := &open[len(open)-1]
		inner.last.end = i
		if word == "endif" {
			b.ends[inner.at] = i
			open = open[:len(open)-1]
		} else {
			inner.last.next, inner.last = made, made
		}
	}
	return b
}

// normalCondition gives a condition and its denial the same text.
func normalCondition(condition string) (text string, isDenied bool) {
	text, isDenied = strings.CutPrefix(condition, "!")
	inner := strings.TrimSuffix(strings.TrimPrefix(text, "("), ")")
	switch {
	case len(inner) == len(text)-2 && !strings.ContainsAny(inner, "()"):
		return inner, isDenied
	case strings.ContainsAny(text, "|&="):
		return condition, false
	}
	return text, isDenied
}

// next returns the tokens of a build that has some which none had before, or nil.
func (b *builds) next() []token.Token {
	b.unread = append(b.unread[:0], 0)
	for i, isRead := range b.isRead {
		b.unread = append(b.unread, b.unread[i])
		if !isRead {
			b.unread[i+1]++
		}
	}
	if b.unread[len(b.tokens)] == 0 {
		return nil
	}
	b.defined = map[string]bool{"false": false}
	return b.take(nil, 0, len(b.tokens))
}

func (b *builds) take(chosen []token.Token, first, end int) []token.Token {
	for i := first; i < end; i++ {
		if group := b.groups[i]; group != nil {
			if taken := b.choose(group); taken != nil {
				chosen = b.take(chosen, taken.first, taken.end)
			}
			i = max(i, b.ends[i])
		} else if !isDirective(b.tokens[i]) {
			chosen = append(chosen, b.tokens[i])
			b.isRead[i] = true
		}
	}
	return chosen
}

// choose takes a branch that has not been read, unless the conditions of this build already say which holds.
func (b *builds) choose(group *branch) *branch {
	for c := group; c != nil; c = c.next {
		if c.condition == "" {
			return c
		}
		if _, isSettled := b.defined[c.condition]; !isSettled {
			if b.unread[c.end] == b.unread[c.first] && c.next == nil {
				return nil // it leaves the condition free for those that need it
			}
			b.defined[c.condition] = (b.unread[c.end] > b.unread[c.first]) != c.isDenied
		}
		if b.defined[c.condition] != c.isDenied {
			return c
		}
	}
	return nil
}
