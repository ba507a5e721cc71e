package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/internal/answers"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// onWord returns the asking of a tool with the command's words, if it has any, as a parameter.
func onWord(tool, parameter string) func(*asking) answers.Answer {
	return func(q *asking) answers.Answer { return q.call(tool, parameter, strings.Join(q.words, " ")) }
}

func (a *app) noteCommand() *cobra.Command {
	one, quote := cobra.ExactArgs(1), option{"quote", "quote", "the `WORDS` of the target that it is on", ""}
	return a.questionGroup("note", "Leave review notes that stay attached to their text", question{
		"add TARGET TEXT...", "Add a note on a section, an entity or a quoted passage",
		"bunner-kb note add docs/cart.md#tax Say which rate applies\nbunner-kb note add docs/cart.md --quote 'rounded down' Why down?\nbunner-kb note add Cart.total It ignores discounts",
		cobra.MinimumNArgs(2), []option{quote, {"author", "author", "your `NAME`", ""}},
		func(q *asking) answers.Answer {
			q.given["body"] = strings.Join(q.words[1:], " ")
			return q.call("note_add", "target", q.target(q.words[0]))
		}, showNote,
	}, question{
		"list [SCOPE]", "List notes with the places that they have now", "bunner-kb note list docs --status all", cobra.MaximumNArgs(1),
		paged(100, option{"status", "status", "open, resolved, all or deleted", "open"}),
		func(q *asking) answers.Answer { return q.call("note_list", "scope", q.subject()) }, showNotes,
	}, question{
		"update ID", "Resolve, reopen or reword a note, or attach it to a new target",
		"bunner-kb note update 4be1c09a --status resolved\nbunner-kb note update 4be1c09a --target docs/tax.md:12 --quote 'rounded up'", one,
		[]option{
			{"status", "status", "open or resolved", ""}, {"revision", "revisionId", "resolve it by the revision with this `ID`", ""},
			{"body", "body", "its new `TEXT`", ""}, {"target", "target", "its new `TARGET`", ""}, quote,
		},
		func(q *asking) answers.Answer {
			q.given["target"] = q.target(q.given.Text("target"))
			return q.call("note_update", "id", q.words[0])
		}, showNote,
	},
		question{"delete ID", "Move a note to the trash", "bunner-kb note delete 4be1c09a", one, nil, onWord("note_delete", "id"), showNote},
		question{"restore ID", "Bring a note back from the trash", "bunner-kb note restore 4be1c09a", one, nil, onWord("note_restore", "id"), showNote})
}

func (a *app) reviewCommand() *cobra.Command {
	optional := cobra.MaximumNArgs(1)
	return a.questionGroup("review", "Take notes through a review: start, bundle, revision, close", question{
		"start TITLE...", "Start a cycle, keeping the documents as they are now as its base", "bunner-kb review start Checkout rules --scope docs", cobra.MinimumNArgs(1),
		[]option{{"scope", "scope", "a file or a `FOLDER`", ""}, {"note", "notes", "only the notes with these `IDS` belong to it", []string{}}},
		func(q *asking) answers.Answer {
			q.given["scope"] = q.target(q.given.Text("scope"))
			return onWord("review_start", "title")(q)
		}, showReview,
	}, question{
		"bundle [CYCLE]", "Write a cycle's open notes as a prompt for an agent, and print it", "bunner-kb review bundle > prompt.md", optional, nil,
		func(q *asking) answers.Answer {
			return answers.AskWhole(q.ctx, q.engine, "review_bundle", answers.Object{"cycleId": strings.Join(q.words, "")}, "prompt")
		},
		func(p *printer, reply answers.Object) {
			p.verbatim(reply.Text("prompt"))
			p.note("%s, stored in %s", count(reply.Int("totalNotes"), "note"), p.path(reply.Texts("files")[0]))
		},
	}, question{
		"revision [CYCLE]", "Record the edits since a cycle's base, and suggest which notes they answer", "bunner-kb review revision", optional, nil,
		func(q *asking) answers.Answer {
			made := onWord("review_revision", "cycleId")(q)
			if made.Int("nextOffset") == 0 {
				return made
			}
			return answers.AskWhole(q.ctx, q.engine, "review_show", answers.Object{"revisionId": made.Text("revisionId")}, "patch")
		}, showReview,
	}, question{
		"close [CYCLE]", "Close a cycle", "bunner-kb review close --resolve 4be1c09a,77d0e3f1", optional,
		[]option{
			{"resolve", "resolve", "the `IDS` of the notes that its last revision answers", []string{}},
			{"keep-open", "keepOpen", "leave the other notes open for a later cycle", false},
		}, onWord("review_close", "cycleId"), showReview,
	}, question{
		"show [CYCLE]", "List the cycles, or show one, or a revision", "bunner-kb review show\nbunner-kb review show --revision 9a41f7c2", optional,
		paged(100, option{"revision", "revisionId", "the revision with this `ID`", ""}),
		func(q *asking) answers.Answer {
			if q.given["cycleId"] = strings.Join(q.words, ""); q.given["revisionId"] != "" {
				return answers.AskWhole(q.ctx, q.engine, "review_show", q.given, "patch")
			}
			return q.call("review_show", "", nil)
		}, showReview,
	})
}

// shortID returns the random end of a UUIDv7, whose beginning is a time that many share.
func shortID(id string) string { return id[max(0, len(id)-8):] }

func (p *printer) notes(list []answers.Object) {
	for _, n := range list {
		place, status := p.place(n), n.Text("status")
		if state := n.Text("matchState"); state != "ok" {
			place = fmt.Sprintf("%s (%s)", p.path(n.Text("wasIn")), strings.ReplaceAll(state, "_", " "))
		}
		if n.Is("isDeleted") {
			status = "deleted"
		}
		p.row(shortID(n.Text("id")), status, place, text.Flatten(n.Text("body")))
		for _, candidate := range n.List("candidates") {
			p.row("", "", p.place(candidate), "may be meant")
		}
	}
}

// showOpenNotes prints those that come with the reply of another toolset.
func showOpenNotes(p *printer, reply answers.Object) {
	if total := reply.Int("totalNotes"); total > 0 {
		p.heading(fmt.Sprintf("Open notes (%d of %d)", len(reply.List("notes")), total))
		p.notes(reply.List("notes"))
	}
	if n := reply.Int("unreadableNotes"); n > 0 {
		p.note("%s cannot be read; note list says why.", count(n, "note"))
	}
}

func showNote(p *printer, reply answers.Object) { p.notes([]answers.Object{reply.Get("annotation")}) }

func showNotes(p *printer, reply answers.Object) {
	if p.notes(reply.List("notes")); reply["notes"] != nil && reply.Int("totalNotes") == 0 {
		p.note("No note.")
	}
	for _, problem := range reply.Texts("problems") {
		p.note("%s", problem)
	}
}

func showReview(p *printer, reply answers.Object) {
	cycles := reply.List("cycles")
	if c := reply.Get("cycle"); c != nil {
		cycles = append(cycles, c)
	} else if reply["cycles"] != nil && cycles == nil {
		p.note("No review cycle.")
	}
	for _, c := range cycles {
		p.row(shortID(c.Text("id")), c.Text("status"), p.path(c.Text("scope")), c.Text("title"))
		for _, id := range c.Texts("revisionIds") {
			p.row("", "", "", "revision "+shortID(id))
		}
	}
	if reply.Int("totalNotes") > 0 {
		p.heading("Notes")
	}
	if showNotes(p, reply); reply.Text("revisionId") == "" {
		return
	}
	p.lines(reply.Text("patch"))
	p.heading(fmt.Sprintf("Revision %s changes %s, and may answer %s", shortID(reply.Text("revisionId")), count(reply.Int("totalFiles"), "file"), count(reply.Int("totalSuggestions"), "note")))
	for _, s := range reply.List("suggestions") {
		p.row(shortID(s.Text("annotationId")), s.Text("confidence"), s.Text("reason"), cmp.Or(s.Text("body"), "-"))
	}
}
