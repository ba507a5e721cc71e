package db

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func openEmpty(t *testing.T) *DB {
	schema, err := os.ReadFile("../schema.sql")
	if err != nil {
		t.Fatal(err)
	}
	d, err := Open(Options{Path: filepath.Join(t.TempDir(), "kb.sqlite"), Schema: string(schema)})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// A step is taken thousands of times in one question.
func TestNoStepOfAWalkReadsAWholeTable(t *testing.T) {
	scansTable := regexp.MustCompile(`^SCAN (e|r|u|user|module|inside|deleted|entity|relation)\b|AUTOMATIC`)
	d := openEmpty(t)
	err := d.Read(t.Context(), "", func(r *Reader) error {
		for i, steps := range []*Steps{Affected, WithinServer, SurelyRun, PossiblyRun, SurelyCalled, DependsOn, Uses, exercised} {
			for _, query := range []string{steps.sql.closure(), steps.sql.shallow(), steps.sql.next(), steps.sql.previous()} {
				r.c.each(`EXPLAIN QUERY PLAN `+query, func(s row) {
					if scansTable.MatchString(s.ColumnText(3)) {
						t.Errorf("walk %d: %s in %.60s", i, s.ColumnText(3), query)
					}
				})
			}
		}
		return nil
	})
	if err := errors.Join(err, d.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestTheWriterGivesBackItsMemoryEvenWhileAQuestionIsAnswered(t *testing.T) {
	d := openEmpty(t)
	written := d.Write(t.Context(), func(*Tx) error { return nil })
	read := d.Read(t.Context(), "", func(*Reader) error {
		d.Shrink()
		return nil
	})
	isKept := d.writer != nil
	if err := errors.Join(written, read, d.Close()); err != nil || isKept {
		t.Errorf("the writer is kept: %t, with the error %v", isKept, err)
	}
}
