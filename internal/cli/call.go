package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools"
)

func (a *app) callCommand() *cobra.Command {
	var list strings.Builder
	var names []string
	for _, t := range tools.All() {
		var params []string
		names = append(names, t.Name)
		for _, p := range t.Params {
			if p.Required {
				params = append(params, p.Name)
			}
		}
		fmt.Fprintf(&list, "\n  %-18s %s", t.Name, strings.Join(params, ", "))
	}
	return &cobra.Command{
		Use:   "call TOOL [JSON]",
		Short: "Sync, run one tool, and print the JSON that an MCP client would get",
		Long: "Sync, run one tool, and print the JSON that an MCP client would get. JSON may be - to read it from stdin.\n\n" +
			"Tools, with their required parameters:" + list.String(),
		Example: `  bunner-kb call search '{"query":"Container"}'
  bunner-kb call relations '{"entityKey":"Container.get","direction":"incoming"}'`,
		Args:      cobra.RangeArgs(1, 2),
		ValidArgs: names,
		RunE:      a.runs(slog.LevelWarn, a.call),
	}
}

func (a *app) call(ctx context.Context, args []string) error {
	tool, err := tools.Find(args[0])
	if err != nil {
		return usageError{err}
	}
	arguments := []byte(strings.Join(args[1:], ""))
	if string(arguments) == "-" {
		if arguments, err = io.ReadAll(io.LimitReader(os.Stdin, tools.MaxRequestBytes+1)); err != nil {
			return fmt.Errorf("read the arguments: %w", err)
		}
	}
	return a.withEngine(nil, func(engine *sync.Engine) error {
		// A sync before the sync tool would leave it nothing to report, and would make a dry run write.
		if tool.Name != "sync" {
			if err := syncFirst(ctx, engine); err != nil {
				return err
			}
		}
		var asked struct{ Mode string }
		_ = json.Unmarshal(arguments, &asked) // the tool reports what is wrong with them
		if tool.Name == "search" || tool.Name == "context" {
			a.fillVectorsFor(ctx, engine, asked.Mode, nil)
		}
		reply := tool.Call(ctx, engine, arguments)
		_, err := fmt.Println(reply.JSON)
		switch {
		case reply.BadArguments:
			return usageError{errors.New(reply.Error)}
		case reply.Error != "":
			return errors.New(reply.Error)
		}
		return err
	})
}
