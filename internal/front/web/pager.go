package web

import (
	"strconv"

	"github.com/bunner-kb/bunner-kb/tools"
)

// pageSize is the number of rows on a page of a list. So few always fit a tool's reply, so pages have fixed numbers.
const pageSize = 50

// offset returns where the page begins that a parameter numbers.
func (v *view) offset(parameter string, size int) int {
	const lastPage = 1 << 20
	number, _ := strconv.Atoi(v.Param(parameter))
	return (min(max(number, 1), lastPage) - 1) * size
}

// paged adds to some arguments the page of a list that the address asks for.
func (v *view) paged(args tools.Args) tools.Args {
	args["limit"] = pageSize
	args["offset"] = v.offset("page", pageSize)
	return args
}

// pageOf returns the rows of the page that the address asks for.
func pageOf[T any](v *view, all []T) []T {
	all = all[min(v.offset("page", pageSize), len(all)):]
	return all[:min(pageSize, len(all))]
}

// pager is the place of one page in a list.
type pager struct {
	First, Last, Total int
	Previous, Next     string
	// Pages has the first, the last, and those near this one.
	Pages []pageLink
}

type pageLink struct {
	Number int
	// Link is empty for the present page.
	Link     string
	AfterGap bool
}

// Pager returns that of the page's main list.
func (v *view) Pager(total int) pager { return v.PagerOf("page", pageSize, total) }

// PagerOf takes the parameter that numbers the pages of a list, which is also its anchor.
func (v *view) PagerOf(parameter string, size, total int) pager {
	const near = 2
	offset := v.offset(parameter, size)
	present, last := offset/size+1, max(1, (total+size-1)/size)
	to := func(number int) string { return v.With(parameter, strconv.Itoa(number)) + "#" + parameter }
	p := pager{First: offset + 1, Last: min(offset+size, total), Total: total}
	if present > 1 {
		p.Previous = to(min(present-1, last))
	}
	if present < last {
		p.Next = to(present + 1)
	}
	step := max(1, last/5) // so that any page is a few clicks away
	for number, shown := 1, 0; number <= last; number++ {
		if number == 1 || number == last || number%step == 0 || number >= present-near && number <= present+near {
			link := pageLink{Number: number, AfterGap: number > shown+1}
			if number != present {
				link.Link = to(number)
			}
			p.Pages, shown = append(p.Pages, link), number
		}
	}
	return p
}
