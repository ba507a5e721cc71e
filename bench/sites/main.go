// Command sites asks references for every declaration of a tree, and compares the lists with a compiler's lines.
//
//	go run ./bench/sites [-db FILE] [-possible N] TREE TRUTH
//
// TRUTH has rows of FORM, KEY, FILE and LINE, separated by tabs. Those of the form "open" are not judged.
// It prints each line that is not listed, and exits with 1 if there is any.
// Then it gives the share of lines that are certain, their precision, and how long the lists are.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"log"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/config"
	"github.com/bunner-kb/bunner-kb/parsers/builtin"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools"
)

var (
	database = flag.String("db", "", "the database to keep; by default a temporary one")
	schema   = flag.String("schema", "schema.sql", "the path of the schema")
	noisiest = flag.Int("possible", 0, "print the `N` names with the most possible lines, with a few of those")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: sites [-db FILE] [-possible N] TREE TRUTH")
	}
	if err := run(context.Background(), flag.Arg(0), flag.Arg(1)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, tree, truthFile string) (err error) {
	truth, err := readTruth(truthFile)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "sites")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	workspace, err := open(tree, cmp.Or(*database, filepath.Join(scratch, "kb.sqlite")))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, workspace.Close()) }()
	if err := workspace.CatchUp(ctx, sync.Manual); err != nil {
		return err
	}
	return workspace.Look(ctx, func(q *tools.View) error {
		s := newScore(q, truth)
		for _, key := range slices.Sorted(maps.Keys(truth.sites)) {
			s.judge(key, truth.sites[key])
		}
		return s.report()
	})
}

func open(tree, database string) (*tools.Workspace, error) {
	root, rootErr := filepath.Abs(tree)
	database, databaseErr := filepath.Abs(database)
	text, schemaErr := os.ReadFile(*schema)
	if err := errors.Join(rootErr, databaseErr, schemaErr); err != nil {
		return nil, err
	}
	engine, err := sync.Open(sync.Options{
		Config:  config.Source{Root: root},
		DB:      db.Options{Path: database, Schema: string(text)},
		Parsers: builtin.Registry(),
		Log:     slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	return tools.NewWorkspace(engine, tools.Settings{}), nil
}
