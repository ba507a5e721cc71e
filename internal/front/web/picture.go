package web

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/graph"
)

// The measures of a picture, in pixels.
const (
	boxHeight, rowStep, columnGap = 42, 52, 56
	// A box is as wide as the longest text of its column. These allow for the widest fonts.
	labelLetter, detailLetter, padding = 7.7, 6.2, 20
)

// picture is columns of boxes, in which each arrow goes from a user to what it uses.
type picture struct {
	Width, Height int
	Boxes         []*box
	Arrows        []arrow
	byKey         map[string]*box
}

type picturePage struct {
	Picture *picture
	// Total is the number of packages, and Cycles has the pairs of a user and what it uses that close one.
	Total  int
	Cycles [][2]string
}

type box struct {
	Key, Link, Label, Detail string
	// Class is "through" for a gap that long arrows pass, so that none runs behind a box.
	Class       string
	X, Y, Width int
}

type arrow struct {
	Path         string
	Erased, Ends bool
}

// tail keeps the end of a text that is too long, where a path has its name.
func tail(s string, most int) string {
	if runes := []rune(s); len(runes) > most {
		return "…" + string(runes[len(runes)-most+1:])
	}
	return s
}

func newBox(key, title, file string) *box {
	return &box{
		Key:    key,
		Link:   link("graph", key),
		Label:  text.Clip(title, 33),
		Detail: tail(cmp.Or(file, "external"), 32),
	}
}

func (v *view) titleOf(key string) string {
	title := render.Name(key)
	_ = v.engine.Read(v.request.Context(), "", func(r *db.Reader) error { // the page's own question reports an error
		title = titleOf(r, key)
		return nil
	})
	return title
}

func layOut(columns [][]*box) *picture {
	columns = slices.DeleteFunc(columns, func(column []*box) bool { return len(column) == 0 })
	p := &picture{byKey: map[string]*box{}}
	for _, column := range columns {
		p.Height = max(p.Height, len(column)*rowStep)
	}
	x := 2
	for _, column := range columns {
		width := widthOf(column)
		for y, b := range column {
			b.X, b.Width = x, width
			b.Y = (p.Height-len(column)*rowStep)/2 + y*rowStep + 4
			p.byKey[b.Key] = b
			if b.Class != "through" {
				p.Boxes = append(p.Boxes, b)
			}
		}
		p.Width = x + width + 2
		x += width + columnGap
	}
	return p
}

func widthOf(column []*box) int {
	widest := 0.0
	for _, b := range column {
		widest = max(
			widest,
			labelLetter*float64(utf8.RuneCountInString(b.Label)),
			detailLetter*float64(utf8.RuneCountInString(b.Detail)),
		)
	}
	return int(widest) + padding
}

func (p *picture) connect(from, to *box, erased bool) {
	x1 := from.X + from.Width
	y1 := from.Y + boxHeight/2
	x2 := to.X
	y2 := to.Y + boxHeight/2
	const bend = columnGap / 2
	a := arrow{
		Path:   fmt.Sprintf("M%d %d C%d %d %d %d %d %d", x1, y1, x1+bend, y1, x2-bend, y2, x2, y2),
		Erased: erased,
		Ends:   to.Class != "through",
	}
	if !a.Ends {
		a.Path += fmt.Sprintf(" h%d", to.Width)
	}
	p.Arrows = append(p.Arrows, a)
}

// neighbourhood draws an entity between its first users and what it uses. The entity's page lists the rest.
func neighbourhood(v *view) {
	const most = 12
	if !v.describe() {
		return
	}
	var sides [2][]*box
	var centre *box
	erased := map[*box]bool{}
	for side, way := range []struct{ direction, list string }{{direction: "downstream", list: "users"}, {direction: "upstream", list: "uses"}} {
		args := tools.Args{"entityKey": v.Param("key"), "direction": way.direction, "depth": 1, "limit": 100}
		reply, ok := need[graph.DependenciesReply](v, v.call("dependency_graph", args))
		if !ok {
			return
		}
		files := map[string]string{}
		centre = newBox(reply.Root.Key, v.titleOf(reply.Root.Key), reply.Root.File)
		centre.Link = link("entity", centre.Key)
		centre.Class = "centre"
		for _, node := range reply.Nodes {
			files[node.EntityKey] = node.File
		}
		drawn := 0
		for _, edge := range reply.Edges {
			key := edge.Src
			if way.direction == "upstream" {
				key = edge.Dst
			}
			i := slices.IndexFunc(sides[side], func(b *box) bool { return b.Key == key })
			if i < 0 && len(sides[side]) < most {
				i, sides[side] = len(sides[side]), append(sides[side], newBox(key, v.titleOf(key), files[key]))
				erased[sides[side][i]] = true
			}
			if i >= 0 {
				drawn++
				erased[sides[side][i]] = erased[sides[side][i]] && edge.Erased()
			}
		}
		if rest := reply.TotalEdges - drawn; rest > 0 {
			sides[side] = append(
				sides[side],
				&box{
					Link:   link(way.list, centre.Key),
					Label:  fmt.Sprintf("%d more relations", rest),
					Detail: "see the list",
					Class:  "more",
				},
			)
		}
	}
	p := layOut([][]*box{sides[0], {centre}, sides[1]})
	for _, user := range sides[0] {
		p.connect(user, centre, erased[user])
	}
	for _, used := range sides[1] {
		p.connect(centre, used, erased[used])
	}
	v.show("graph", v.titleOf(centre.Key), picturePage{Picture: p})
}
