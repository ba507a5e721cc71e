package tools

import (
	"slices"
	"strings"
)

const (
	// replyBudget keeps a default reply under 8 KB, with room for a warning.
	replyBudget = 7400
	// largeBudget applies when the caller gives a limit. It stays under the smallest client's ceiling on a reply.
	largeBudget = 64 << 10
	// checkAllUpTo is the length of list up to which every element is compared with the disk, so that its total is exact.
	checkAllUpTo = 200
)

// paging holds the arguments that every list takes.
type paging struct{ Limit, Offset int }

// budget returns the bytes that a list may take in a reply that so far is the given value.
func (p paging) budget(reply any) int {
	if p.Limit > 0 {
		return largeBudget
	}
	return replyBudget - len(encode(reply))
}

// page renders elements of a list of n from the offset on, until the limit or the budget is reached. render may
// leave one out, as when its file is gone. It returns the list's total, and the offset to go on from, or 0 at the end.
func page[T any](p paging, budget, n int, render func(i int) (T, bool)) (items []T, total, next int) {
	left := 0
	if n <= checkAllUpTo {
		for i := range n {
			if _, ok := render(i); !ok {
				left++
			}
		}
	}
	items, total, next = pageUnchecked(p, budget, n, render)
	return items, total - left, next
}

// pageUnchecked is page where rendering is costly: it renders only what it returns, and the total is n.
//
// @implements PROMISE-3
func pageUnchecked[T any](p paging, budget, n int, render func(i int) (T, bool)) (items []T, total, next int) {
	items, total = []T{}, n
	for i := p.Offset; i < n; i++ {
		item, ok := render(i)
		if !ok {
			continue
		}
		// The first element goes out whatever its size, or paging could not get past it.
		if budget -= len(encode(item)) + 1; len(items) > 0 && (budget < 0 || len(items) == p.Limit) {
			return items, total, i
		}
		items = append(items, item)
	}
	return items, total, 0
}

// pageOf is page for elements that are ready.
func pageOf[T any](p paging, budget int, all []T) (items []T, total, next int) {
	return pageUnchecked(p, budget, len(all), func(i int) (T, bool) { return all[i], true })
}

// pageOfLines is pageOf for the lines of a text.
func pageOfLines(p paging, budget int, whole string) (part string, next int) {
	lines, _, next := pageOf(p, budget, slices.Collect(strings.Lines(whole)))
	return strings.Join(lines, ""), next
}

// first returns as many leading elements as fit a budget.
func first[T any](budget int, all []T) []T {
	items, _, _ := pageOf(paging{}, budget, all)
	return items
}
