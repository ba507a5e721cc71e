package call

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/render"
)

const (
	// ReplyBudget keeps a default reply under 8 KB, with room for a warning.
	ReplyBudget = 7400
	// LargeBudget applies when the caller gives a limit. It stays under the smallest client's ceiling on a reply.
	LargeBudget = 64 << 10
	// checkAllUpTo is the length of list up to which every element is compared with the disk, so that its total is exact.
	checkAllUpTo = 200
)

// Paging holds the arguments that every list takes.
type Paging struct {
	Limit, Offset int
	// asText says that the reader gets rows of text, which are smaller than JSON.
	asText bool
}

// Whole asks for all of a list.
var Whole = Paging{Limit: math.MaxInt}

type wholeLists struct{}

// WithWholeLists lifts the limit and the budget of the calls made in a context. No client's arguments can.
func WithWholeLists(ctx context.Context) context.Context {
	return context.WithValue(ctx, wholeLists{}, true)
}

func (p *Paging) paging() *Paging { return p }

// decode reads the arguments of a call, and fits their Paging to the reader.
func decode(ctx context.Context, workspace *Workspace, raw []byte, args any) error {
	err := json.Unmarshal(raw, args)
	if list, ok := args.(interface{ paging() *Paging }); ok {
		list.paging().asText = workspace.settings.TextReplies
		if ctx.Value(wholeLists{}) != nil {
			list.paging().Limit = Whole.Limit
		}
	}
	return err
}

// Brief returns the budget for a list whose start says the most. As text it takes a fraction, and still has more rows.
func (p Paging) Brief(budget int) int {
	if p.asText && p.Limit == 0 {
		return budget * 2 / 5
	}
	return budget
}

// Budget returns the bytes that a list may take in a reply that so far is the given value.
func (p Paging) Budget(reply any) int {
	if p.Limit == Whole.Limit {
		return math.MaxInt
	}
	if p.Limit > 0 {
		return LargeBudget
	}
	return ReplyBudget - len(Encode(reply))
}

// Page renders elements of a list of n from the offset on, until the limit or the budget is reached. element may
// leave one out, as when its file is gone. It returns the list's total, and the offset to go on from, or 0 at the end.
func Page[T any](p Paging, budget, n int, element func(i int) (T, bool)) (items []T, total, next int) {
	left := CountGone(n, func(i int) bool {
		_, ok := element(i)
		return !ok
	})
	items, total, next = PageUnchecked(p, budget, n, element)
	return items, total - left, next
}

// PageUnchecked is page where rendering is costly: it renders only what it returns, and the total is n.
//
// @implements PROMISE-3
func PageUnchecked[T any](p Paging, budget, n int, element func(i int) (T, bool)) (items []T, total, next int) {
	items, total = []T{}, n
	var previous render.Entry
	for i := p.Offset; i < n; i++ {
		item, ok := element(i)
		if !ok {
			continue
		}
		// The first element goes out whatever its size, or paging could not get past it.
		if row, hasRow := any(item).(render.Listed); hasRow && p.asText {
			budget -= row.Entry().Size(previous)
			previous = row.Entry()
		} else {
			budget -= len(Encode(item)) + 1
		}
		if len(items) > 0 && (budget < 0 || len(items) == p.Limit) {
			return items, total, i
		}
		items = append(items, item)
	}
	return items, total, 0
}

// PageOf is page for elements that are ready.
func PageOf[T any](p Paging, budget int, all []T) (items []T, total, next int) {
	return PageUnchecked(p, budget, len(all), func(i int) (T, bool) { return all[i], true })
}

// PageOfLines is pageOf for the lines of a text.
func PageOfLines(p Paging, budget int, whole string) (part string, next int) {
	lines, _, next := PageOf(p, budget, slices.Collect(strings.Lines(whole)))
	return strings.Join(lines, ""), next
}

// First returns as many leading elements as fit a budget.
func First[T any](budget int, all []T) []T {
	items, _, _ := PageOf(Paging{}, budget, all)
	return items
}

// Fitting is first, but returns nothing when even the first element is too large.
func Fitting[T any](budget int, all []T) []T {
	if some := First(budget, all); len(Encode(some)) <= budget+1 {
		return some
	}
	return []T{}
}

// Before orders those for which something holds first.
func Before(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// CountGone counts the elements of a short list whose files have been deleted. A long list is not checked.
func CountGone(n int, isGone func(i int) bool) (gone int) {
	if n > checkAllUpTo {
		return 0
	}
	for i := range n {
		if isGone(i) {
			gone++
		}
	}
	return gone
}
