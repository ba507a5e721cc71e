package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools"
)

// question is a command for people that is answered by a tool.
type question struct {
	use, short, example string
	args                cobra.PositionalArgs
	options             []option
	ask                 func(*asking) tools.Reply
	// export, if set, answers in place of the tool where the option format asks for anything but text.
	export func(q *asking, format string) error
}

// option is a flag that gives a tool's parameter. Its value is the default, and says its type.
type option struct {
	flag, parameter, usage string
	value                  any
}

// asking is one run of a question.
type asking struct {
	ctx       context.Context
	workspace *tools.Workspace
	printer   *render.Printer
	// here is the folder from which the paths among the words are taken.
	here  string
	words []string
	// given holds the options' values by their parameters.
	given tools.Args
}

func (q *asking) call(tool, parameter string, value any) tools.Reply {
	if parameter != "" {
		q.given[parameter] = value
	}
	return tools.Call(q.ctx, q.workspace, tool, q.given)
}

// word returns the value of an option that takes a text.
func (q *asking) word(parameter string) string {
	value, _ := q.given[parameter].(string)
	return value
}

// target returns a word as the tools take it. A path from the current folder becomes one from the root.
func (q *asking) target(word string) string {
	path := word[:strings.IndexAny(word+":", ":#")]
	_, err := os.Lstat(filepath.Join(q.here, path))
	if err == nil && q.here != q.workspace.Root() && !filepath.IsAbs(path) && strings.ContainsAny(path, "./") {
		if inRoot, inside := q.workspace.Relative(filepath.Join(q.here, path)); inside {
			return "./" + inRoot + word[len(path):]
		}
	}
	return word
}

// settleScope takes the option scope from the current folder.
func (q *asking) settleScope() {
	if scope := q.word("scope"); scope != "" && !filepath.IsAbs(scope) {
		q.given["scope"] = filepath.Join(q.here, scope)
	}
}

// orStdin returns the text on stdin for "-", and else the words.
func orStdin(words string) (string, error) {
	if words != "-" {
		return words, nil
	}
	return readText(os.Stdin, "stdin")
}

func readText(from io.Reader, name string) (string, error) {
	data, err := io.ReadAll(io.LimitReader(from, tools.MaxRequestBytes+1))
	if len(data) > tools.MaxRequestBytes {
		return "", fmt.Errorf("%s is longer than %d bytes", name, tools.MaxRequestBytes)
	}
	decoded, decodeErr := text.Decode(data)
	if err := cmp.Or(err, decodeErr); err != nil {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	return decoded.Text, nil
}

func (q *asking) subject() string { return q.target(strings.Join(q.words, " ")) }

func (a *app) questionCommand(q question) *cobra.Command {
	var asJSON bool
	values := map[string]func() any{}
	command := &cobra.Command{
		Use:     q.use,
		Short:   q.short,
		Example: "  " + strings.ReplaceAll(q.example, "\n", "\n  "),
		Args:    q.args,
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the JSON of the tool that answers")
	for _, o := range q.options {
		switch value := o.value.(type) {
		case int:
			p := command.Flags().Int(o.flag, value, o.usage)
			values[o.parameter] = func() any { return *p }
		case bool:
			p := command.Flags().Bool(o.flag, value, o.usage)
			values[o.parameter] = func() any { return *p }
		case string:
			p := command.Flags().String(o.flag, value, o.usage)
			values[o.parameter] = func() any { return *p }
		case []string:
			p := command.Flags().StringSlice(o.flag, nil, o.usage)
			values[o.parameter] = func() any {
				if !command.Flags().Changed(o.flag) {
					return "" // which is left out, unlike an empty list
				}
				return *p
			}
		}
	}
	command.RunE = a.runs(slog.LevelWarn, func(ctx context.Context, words []string) error {
		progress, clearProgress := progressLine()
		return a.withWorkspace(func(o *sync.Options) { o.Progress = progress }, func(workspace *tools.Workspace) error {
			output := printerOptions(workspace.Root())
			output.Reword = q.withFlags
			run := &asking{
				ctx:       ctx,
				workspace: workspace,
				printer:   render.New(output),
				here:      output.Here,
				words:     words,
				given:     tools.Args{},
			}
			for parameter, value := range values {
				run.given[parameter] = value()
			}
			err := syncFirst(ctx, workspace)
			if err == nil && (command.Name() == "search" || command.Name() == "context") {
				a.fillVectorsFor(ctx, workspace, run.word("mode"), progress)
			}
			clearProgress()
			if err != nil {
				return err
			}
			if format := run.word("format"); q.export != nil && format != "" && format != "text" {
				return q.export(run, format)
			}
			if asJSON {
				return printJSON(q.ask(run))
			}
			return printText(run.printer, q.ask(run))
		})
	})
	return command
}

func (a *app) questionGroup(use, short string, all ...question) *cobra.Command {
	command := group(use, short)
	for _, q := range all {
		command.AddCommand(a.questionCommand(q))
	}
	return command
}

// withFlags puts flags in place of the parameters that a tool's message names, where those cannot be plain words.
func (q question) withFlags(message string) string {
	for _, o := range q.options {
		if o.parameter != strings.ToLower(o.parameter) {
			message = strings.ReplaceAll(message, " "+o.parameter, " --"+o.flag)
		}
	}
	return message
}

func (q *asking) targets(words []string) (all []string) {
	for _, word := range words {
		all = append(all, q.target(word))
	}
	return all
}

func paged(limit int, more ...option) []option {
	return append(
		more,
		option{flag: "limit", parameter: "limit", usage: "the most to list", value: limit},
		option{flag: "offset", parameter: "offset", usage: "how many to pass over", value: 0},
	)
}
