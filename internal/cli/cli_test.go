package cli_test

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	_ "github.com/bunner-kb/bunner-kb/internal/cli" // so that a change to it outdates cached results
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func TestMain(m *testing.M) { kbtest.Main(m) }

// TestCommandLine runs the cases of testdata/cli; testdata/README.md describes them.
func TestCommandLine(t *testing.T) {
	binary := kbtest.Binary(t)
	exits := func(ts *testscript.TestScript, _ bool, args []string) {
		code := 0
		var exit *exec.ExitError
		if err := ts.Exec(binary, args[1:]...); errors.As(err, &exit) {
			code = exit.ExitCode()
		} else {
			ts.Check(err)
		}
		if strconv.Itoa(code) != args[0] {
			ts.Fatalf("exit code %d, want %s", code, args[0])
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:  kbtest.RepoPath("testdata/cli"),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
