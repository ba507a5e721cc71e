package db

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestTheWriterGivesBackItsMemoryEvenWhileAQuestionIsAnswered(t *testing.T) {
	schema, err := os.ReadFile("../schema.sql")
	if err != nil {
		t.Fatal(err)
	}
	d, err := Open(Options{Path: filepath.Join(t.TempDir(), "kb.sqlite"), Schema: string(schema)})
	if err != nil {
		t.Fatal(err)
	}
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
