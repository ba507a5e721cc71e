package main

import (
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func TestATrueLineThatIsNotListedFailsTheRun(t *testing.T) {
	*schema = kbtest.RepoPath("schema.sql")
	tree := kbtest.NewTree(t, "a.py", "def send(): ...\nsend()\ndef other(send):\n    send()\n")
	const listed = "decl\tsymbol:a.py#send\ta.py\t1\nname\tsymbol:a.py#send\ta.py\t2\nopen\tsend\ta.py\t4\n"
	truth := kbtest.NewTree(t, "listed", listed, "missing", listed+"name\tsymbol:a.py#send\ta.py\t4\n")
	kbtest.Must(t, run(t.Context(), tree.Root, truth.Path("listed")))
	kbtest.Fails(t, run(t.Context(), tree.Root, truth.Path("missing")), "not listed")
}
