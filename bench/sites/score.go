package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

type score struct {
	view   *tools.View
	truth  *truth
	finder *references.Finder
	lists  []references.Counts
	// byClass counts the true lines of uses. Those that are elsewhere, or not found at all, are missing.
	byClass [references.Elsewhere + 1]int
	// claimed counts the certain lines that the truth can judge, and invented those that it lacks.
	claimed, invented int
	// undeclared counts the declarations that are no entities, and leftOut the true lines in files that are not searched.
	undeclared, leftOut int
	// noisiest holds for each name the list with the most possible lines.
	noisiest map[string]*references.Found
}

func newScore(q *tools.View, t *truth) *score {
	return &score{view: q, truth: t, finder: references.NewFinder(q), noisiest: map[string]*references.Found{}}
}

func (s *score) judge(key string, truth []trueSite) {
	declaredIn, fragment, _ := kb.SplitKey(key)
	if s.isLeftOut(declaredIn) {
		s.leftOut += len(truth)
		return
	}
	name := kb.LastName(fragment)
	subject := references.SubjectOfWord(name) // as the tool takes a key that it does not know
	if e, ok := s.view.Entity(key); ok {
		subject = references.SubjectOf(s.view, &e)
	} else {
		s.undeclared++
	}
	found := s.finder.Find(subject)
	counts := found.Counts()
	s.lists = append(s.lists, counts)
	if s.noisiest[name] == nil || counts.Possible > s.noisiest[name].Counts().Possible {
		s.noisiest[name] = found
	}
	s.judgeClaims(name, found, truth)
	for _, site := range truth {
		class, hasName := found.ClassOf(site.Place)
		if site.form == "decl" && class != references.Elsewhere {
			continue
		}
		if !hasName && s.isLeftOut(site.File) {
			s.leftOut++
			continue
		}
		s.byClass[class]++
		if class == references.Elsewhere {
			why := map[bool]string{true: "proven elsewhere", false: "under another name"}[hasName]
			fmt.Printf("missing\t%s\t%s\t%s:%d\t%s\n", site.form, key, site.File, site.Line, why)
		}
	}
}

// unnamed are the vias of lines that do not refer to a declaration as a compiler sees it.
var unnamed = []kb.Via{references.ViaDeclaration, kb.ViaOverrides, references.ViaOverridden}

func (s *score) judgeClaims(name string, found *references.Found, truth []trueSite) {
	isTrue := map[references.Place]bool{}
	for _, site := range truth {
		isTrue[site.Place] = true
	}
	for _, line := range found.Lines(references.Certain) {
		switch {
		case slices.Contains(unnamed, line.Via):
		case isTrue[line.Place]:
			s.claimed++
		case s.truth.files[line.File] && !s.truth.open[word{Place: line.Place, name: name}]:
			s.claimed++
			s.invented++
		}
	}
}

// isLeftOut reports whether a file is ignored or excluded.
func (s *score) isLeftOut(path string) bool {
	file, _ := s.view.File(path)
	return !file.IsPresent() || file.Cause == kb.Excluded || file.Cause == kb.Link
}

func (s *score) report() error {
	if len(s.lists) == 0 {
		return errors.New("the tree has none of the declarations")
	}
	s.printNoisiest()
	fmt.Printf(
		"%d declarations, of which %d are no entities; %d true lines are in files left out\n",
		len(s.lists),
		s.undeclared,
		s.leftOut,
	)
	fmt.Printf(
		"true lines: %d certain, %d possible, %d text, %d missing\n",
		s.byClass[references.Certain],
		s.byClass[references.Possible],
		s.byClass[references.Text],
		s.byClass[references.Elsewhere],
	)
	all := s.byClass[references.Certain] + s.byClass[references.Possible] + s.byClass[references.Text] + s.byClass[references.Elsewhere]
	fmt.Printf(
		"of %d true lines %.4f are certain, at a precision of %.4f\n",
		all, float64(s.byClass[references.Certain])/float64(all), 1-float64(s.invented)/float64(s.claimed),
	)
	fmt.Println("lines of a list\tmedian\t90th\tmean")
	s.printSpread("certain", func(c references.Counts) int { return c.Certain })
	s.printSpread("possible", func(c references.Counts) int { return c.Possible })
	s.printSpread("text", func(c references.Counts) int { return c.Text })
	s.printSpread("listed", func(c references.Counts) int { return c.Certain + c.Possible + c.Text })
	s.printSpread(
		"grep -w",
		func(c references.Counts) int { return c.Certain + c.Possible + c.Text + c.Elsewhere - c.WithoutName },
	)
	if s.byClass[references.Elsewhere] > 0 {
		return errors.New("some true lines are not listed")
	}
	return nil
}

func (s *score) printSpread(title string, of func(references.Counts) int) {
	var all []int
	sum := 0
	for _, counts := range s.lists {
		all = append(all, of(counts))
		sum += of(counts)
	}
	slices.Sort(all)
	fmt.Printf("%-15s\t%d\t%d\t%.1f\n", title, all[len(all)/2], all[len(all)*9/10], float64(sum)/float64(len(all)))
}

func (s *score) printNoisiest() {
	const examples = 3
	possible := map[string]int{}
	for name, found := range s.noisiest {
		possible[name] = found.Counts().Possible
	}
	names := slices.SortedFunc(
		maps.Keys(possible),
		func(a, b string) int { return cmp.Or(possible[b]-possible[a], cmp.Compare(a, b)) },
	)
	for _, name := range names[:min(*noisiest, len(names))] {
		lines := s.noisiest[name].Lines(references.Possible)
		fmt.Printf("possible\t%s\t%d", name, len(lines))
		for i := 0; i < len(lines); i += len(lines)/examples + 1 {
			fmt.Printf("\t%s:%d %s", lines[i].File, lines[i].Line, lines[i].Via)
		}
		fmt.Println()
	}
}
