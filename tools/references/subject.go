package references

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// Subject is what lines are sought for: some declarations, or a name that has none.
type Subject struct {
	entities []db.Entity
	// names has first the one that a reply reports.
	names []name
}

// name is one way in which a subject is written.
type name struct {
	word.Name
	// keyword says that the name is the language's and not the author's, so outside of code it means something else.
	keyword bool
	// unproven says that a word which is explained is listed all the same: it may be the very thing that was meant.
	unproven bool
}

func nameOf(e *db.Entity) name {
	return name{Name: word.Name{Text: e.Name, AnyCase: e.Type == kb.Table || e.Type == kb.Column}}
}

// SubjectOf returns the subject that is one entity.
func SubjectOf(q *call.View, e *db.Entity) Subject {
	s := Subject{entities: []db.Entity{*e}}
	own := nameOf(e)
	switch {
	case isConstructor(e):
		own.keyword = true
		s.names = append(s.names, nameOf(q.EntityByID(e.ParentID)))
	case e.Type == kb.Module:
		if imported := q.Workspace.Conventions().ImportedAs(e.File); imported != "" && imported != "." {
			own.Text = imported
		}
	case e.Type == kb.Section:
		_, own.Text, _ = kb.SplitKey(e.Key)
	}
	s.names = append(s.names, own)
	if e.Type == kb.Table || e.Type == kb.Column {
		s.addModels(q, e)
	}
	return s
}

// addModels has the classes or the fields that stand for a table or a column be part of it.
func (s *Subject) addModels(q *call.View, e *db.Entity) {
	for _, r := range q.Incoming(e.ID) {
		model := q.EntityByID(r.Src)
		if r.Via != kb.ViaMaps {
			continue
		}
		s.entities = append(s.entities, *model)
		if !strings.EqualFold(model.Name, e.Name) && !s.hasName(model.Name) {
			s.names = append(s.names, nameOf(model))
		}
	}
}

// subjectOfAll returns the subject that is any of some entities.
func subjectOfAll(q *call.View, entities []db.Entity) Subject {
	if len(entities) == 1 {
		return SubjectOf(q, &entities[0])
	}
	s := Subject{entities: entities}
	for i := range entities {
		names := SubjectOf(q, &entities[i]).names
		own := names[len(names)-1]
		if !slices.Contains(s.names, own) {
			s.names = append(s.names, own)
		}
	}
	return s
}

func (s Subject) hasName(text string) bool {
	return slices.ContainsFunc(s.names, func(n name) bool { return n.Text == text })
}

// SubjectOfWord returns the subject that is whatever has a name, so that every line with it is listed.
func SubjectOfWord(text string) Subject {
	return Subject{names: []name{{Name: word.Name{Text: text}, unproven: true}}}
}

// interpret returns what a caller's words stand for, and fills in what the reply says about that.
func (r *Reply) interpret(q *call.View, given string) (Subject, error) {
	given = kb.NormalPath(strings.TrimSpace(given))
	if strings.Contains(given, "\n") {
		return Subject{}, call.Problemf(call.ReasonArguments, "a name is on one line, and entityKey has several")
	}
	t, err := q.Lookup(given)
	var problem *call.Problem
	switch {
	case t.Entity != nil: // also if its file has just been deleted
		ref := q.TargetRef(t)
		r.Entity = &ref
		s := SubjectOf(q, t.Entity)
		if t.Was != nil {
			s.entities = append(s.entities, *t.Was)
		}
		return r.orAnyWord(q, s, given), nil
	case !errors.As(err, &problem):
		return Subject{}, err
	case problem.Reason == call.ReasonAmbiguous:
		r.Declarations = call.First(call.ReplyBudget/8, problem.Candidates)
		r.TotalDeclarations = len(problem.Matches)
		r.Note = fmt.Sprintf(
			"%d declarations have this name, and the lines of all are listed; pass a key for those of one.",
			len(problem.Matches),
		)
		return r.orAnyWord(q, subjectOfAll(q, problem.Matches), given), nil
	}
	if file, line, _ := call.SplitPlace(given); line > 0 && isKnownFile(q, file) {
		return Subject{}, err
	}
	text := wordIn(q, given)
	r.NearMisses = problem.NearMisses
	r.Note = fmt.Sprintf("The index has no such declaration, so every line with the word %s is listed.", text)
	return SubjectOfWord(text), nil
}

// orAnyWord widens a subject that a bare name led to for want of anything better, such as the title of a test.
func (r *Reply) orAnyWord(q *call.View, s Subject, given string) Subject {
	isMeant := func(e db.Entity) bool { return e.Name != given || !q.IsIncidental(&e) }
	if slices.ContainsFunc(s.entities, isMeant) && q.OtherMeaning(given, s.entities) == "" {
		return s
	}
	s.names = SubjectOfWord(given).names
	r.Note = "Only tests, fixtures or headings declare this name, so every line with it is listed."
	return s
}

func isKnownFile(q *call.View, given string) bool {
	file, _ := q.Workspace.Relative(given)
	_, known := q.File(file)
	return known
}

// wordIn returns what to look for when a caller's words name no entity. Of Cart.total that is total,
// because a use need not spell the owner. Words that are no name, such as /api/users, are taken as they are.
func wordIn(q *call.View, given string) string {
	if file, fragment, ok := kb.SplitKey(given); ok && fragment == "" {
		return path.Base(file)
	} else if ok {
		return kb.LastName(fragment)
	}
	if prefix, rest, ok := strings.Cut(given, ":"); ok && slices.Contains(kb.KeyPrefixes, prefix) && rest != "" {
		if prefix == "rule" {
			return path.Base(rest)
		}
		return rest
	}
	file, _, member := call.SplitPlace(given)
	switch {
	case member != "" && isKnownFile(q, file):
		return kb.LastName(member)
	case isKnownFile(q, given) || q.HasFileNamed(given):
		return path.Base(given)
	case strings.ContainsAny(given, "/ ") || !startsName(kb.LastName(given)):
		return given
	}
	return kb.LastName(given)
}

// startsName tells the end of Cart.total from that of 1.2.3.
func startsName(s string) bool { return s != "" && (s[0] < '0' || s[0] > '9') }
