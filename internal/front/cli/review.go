package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/review"
)

// onWord returns the asking of a tool with the command's words, if it has any, as a parameter.
func onWord(tool, parameter string) func(*asking) tools.Reply {
	return func(q *asking) tools.Reply { return q.call(tool, parameter, strings.Join(q.words, " ")) }
}

func (a *app) noteCommand() *cobra.Command {
	one := cobra.ExactArgs(1)
	quote := option{flag: "quote", parameter: "quote", usage: "the `WORDS` of the target that it is on", value: ""}
	return a.questionGroup(
		"note",
		"Leave review notes that stay attached to their text",
		question{
			use:     "add TARGET TEXT...",
			short:   "Add a note on a section, an entity or a quoted passage",
			example: "bunner-kb note add docs/cart.md#tax Say which rate applies\nbunner-kb note add docs/cart.md --quote 'rounded down' Why down?\nbunner-kb note add Cart.total It ignores discounts",
			args:    cobra.MinimumNArgs(2),
			options: []option{quote, {flag: "author", parameter: "author", usage: "your `NAME`", value: ""}},
			ask: func(q *asking) tools.Reply {
				q.given["body"] = strings.Join(q.words[1:], " ")
				return q.call("note_add", "target", q.target(q.words[0]))
			},
		},
		question{
			use:     "list [SCOPE]",
			short:   "List notes with the places that they have now",
			example: "bunner-kb note list docs --status all",
			args:    cobra.MaximumNArgs(1),
			options: paged(
				100,
				option{flag: "status", parameter: "status", usage: "open, resolved, all or deleted", value: "open"},
			),
			ask: func(q *asking) tools.Reply { return q.call("note_list", "scope", q.subject()) },
		},
		question{
			use:     "update ID",
			short:   "Resolve, reopen or reword a note, or attach it to a new target",
			example: "bunner-kb note update 4be1c09a --status resolved\nbunner-kb note update 4be1c09a --target docs/tax.md:12 --quote 'rounded up'",
			args:    one,
			options: []option{
				{
					flag:      "status",
					parameter: "status",
					usage:     "open or resolved",
					value:     "",
				},
				{flag: "revision", parameter: "revisionId", usage: "resolve it by the revision with this `ID`", value: ""},
				{
					flag:      "body",
					parameter: "body",
					usage:     "its new `TEXT`",
					value:     "",
				},
				{flag: "target", parameter: "target", usage: "its new `TARGET`", value: ""},
				quote,
			},
			ask: func(q *asking) tools.Reply {
				q.given["target"] = q.target(q.word("target"))
				return q.call("note_update", "id", q.words[0])
			},
		},
		question{
			use:     "delete ID",
			short:   "Move a note to the trash",
			example: "bunner-kb note delete 4be1c09a",
			args:    one,
			ask:     onWord("note_delete", "id"),
		},
		question{
			use:     "restore ID",
			short:   "Bring a note back from the trash",
			example: "bunner-kb note restore 4be1c09a",
			args:    one,
			ask:     onWord("note_restore", "id"),
		},
	)
}

func (a *app) reviewCommand() *cobra.Command {
	optional := cobra.MaximumNArgs(1)
	return a.questionGroup("review", "Take notes through a review: start, bundle, revision, close", question{
		use:     "start TITLE...",
		short:   "Start a cycle, keeping the documents as they are now as its base",
		example: "bunner-kb review start Checkout rules --scope docs",
		args:    cobra.MinimumNArgs(1),
		options: []option{
			{flag: "scope", parameter: "scope", usage: "a file or a `FOLDER`", value: ""},
			{flag: "note", parameter: "notes", usage: "only the notes with these `IDS` belong to it", value: []string{}},
		},
		ask: func(q *asking) tools.Reply {
			q.given["scope"] = q.target(q.word("scope"))
			return onWord("review_start", "title")(q)
		},
	}, question{
		use:     "bundle [CYCLE]",
		short:   "Write a cycle's open notes as a prompt for an agent, and print it",
		example: "bunner-kb review bundle > prompt.md",
		args:    optional,
		ask: func(q *asking) tools.Reply {
			return tools.CallWhole(q.ctx, q.workspace, "review_bundle", tools.Args{"cycleId": strings.Join(q.words, "")})
		},
	}, question{
		use:     "revision [CYCLE]",
		short:   "Record the edits since a cycle's base, and suggest which notes they answer",
		example: "bunner-kb review revision",
		args:    optional,
		ask: func(q *asking) tools.Reply {
			made := onWord("review_revision", "cycleId")(q)
			revision, ok := made.Answer.(review.RevisionReply)
			if !ok || revision.NextOffset == 0 {
				return made
			}
			return tools.CallWhole(q.ctx, q.workspace, "review_show", tools.Args{"revisionId": revision.RevisionID})
		},
	}, question{
		use:     "close [CYCLE]",
		short:   "Close a cycle",
		example: "bunner-kb review close --resolve 4be1c09a,77d0e3f1",
		args:    optional,
		options: []option{
			{
				flag:      "resolve",
				parameter: "resolve",
				usage:     "the `IDS` of the notes that its last revision answers",
				value:     []string{},
			},
			{flag: "keep-open", parameter: "keepOpen", usage: "leave the other notes open for a later cycle", value: false},
		},
		ask: onWord("review_close", "cycleId"),
	}, question{
		use:     "show [CYCLE]",
		short:   "List the cycles, or show one, or a revision",
		example: "bunner-kb review show\nbunner-kb review show --revision 9a41f7c2",
		args:    optional,
		options: paged(
			100,
			option{flag: "revision", parameter: "revisionId", usage: "the revision with this `ID`", value: ""},
		),
		ask: func(q *asking) tools.Reply {
			q.given["cycleId"] = strings.Join(q.words, "")
			if q.given["revisionId"] != "" {
				return tools.CallWhole(q.ctx, q.workspace, "review_show", q.given)
			}
			return q.call("review_show", "", nil)
		},
	})
}
