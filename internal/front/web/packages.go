package web

import (
	"fmt"
	"path"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/tools"
)

// dependencies are those between the packages of the workspace, by key.
type dependencies struct {
	all    []db.Entity
	uses   map[string][]string
	erased map[[2]string]bool
	// heights has the longest chain from each package. cycles are the uses that no chain follows, as they lead back.
	heights map[string]int
	cycles  [][2]string
}

// packages draws the workspace's own packages, each to the left of those that it depends on.
func packages(v *view) {
	const most = 150
	v.look(func(q *tools.View) error {
		all := ownEntities(q, "pkg")
		d := newDependencies(all[:min(len(all), most)], q.PackageUses())
		v.show("packages", "Packages", picturePage{Picture: d.draw(), Total: len(all), Cycles: d.cycles})
		return nil
	})
}

func newDependencies(all []db.Entity, uses []db.PackageUse) *dependencies {
	d := &dependencies{all: all, uses: map[string][]string{}, erased: map[[2]string]bool{}, heights: map[string]int{}}
	keys := map[int64]string{}
	for _, pkg := range all {
		keys[pkg.ID] = pkg.Key
	}
	for _, use := range uses {
		if user, used := keys[use.User], keys[use.Used]; user != "" && used != "" {
			d.uses[user] = append(d.uses[user], used)
			d.erased[[2]string{user, used}] = use.TypeOnly
		}
	}
	for _, pkg := range all {
		d.measure(pkg.Key)
	}
	return d
}

// measure returns the height of a package, or -1 while that is being worked out.
func (d *dependencies) measure(key string) int {
	if height, known := d.heights[key]; known {
		return height
	}
	d.heights[key] = -1
	height := 0
	d.uses[key] = slices.DeleteFunc(d.uses[key], func(used string) bool {
		below := d.measure(used)
		if below < 0 {
			d.cycles = append(d.cycles, [2]string{key, used})
		}
		height = max(height, below+1)
		return below < 0
	})
	d.heights[key] = height
	return height
}

// isImplied reports whether a chain of two leads where an arrow would, so that it would only crowd the picture.
func (d *dependencies) isImplied(user, used string) bool {
	return slices.ContainsFunc(d.uses[user], func(other string) bool { return slices.Contains(d.uses[other], used) })
}

func (d *dependencies) draw() *picture {
	columns := make([][]*box, len(d.all))
	add := func(height int, b *box) { columns[len(d.all)-1-height] = append(columns[len(d.all)-1-height], b) }
	for _, pkg := range d.all {
		add(d.heights[pkg.Key], newBox(pkg.Key, render.Name(pkg.Key), path.Dir(pkg.File)))
	}
	type step struct {
		from, to string
		erased   bool
	}
	var steps []step
	known := map[string]bool{}
	for _, pkg := range d.all {
		for _, used := range d.uses[pkg.Key] {
			if d.isImplied(pkg.Key, used) {
				continue
			}
			from, typeOnly := pkg.Key, d.erased[[2]string{pkg.Key, used}]
			for height := d.heights[pkg.Key] - 1; height > d.heights[used]; height-- {
				gap := fmt.Sprint(height, typeOnly, used)
				if !known[gap] {
					known[gap] = true
					add(height, &box{Key: gap, Class: "through"})
				}
				steps = append(steps, step{from: from, to: gap, erased: typeOnly})
				from = gap
			}
			steps = append(steps, step{from: from, to: used, erased: typeOnly})
		}
	}
	p, drawn := layOut(columns), map[step]bool{}
	for _, s := range steps {
		if !drawn[s] {
			drawn[s] = true
			p.connect(p.byKey[s.from], p.byKey[s.to], s.erased)
		}
	}
	return p
}
