package marketsim

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

func TestMain(m *testing.M) {
	// Under the race detector each of some hundred commands would otherwise wait a second before it exits.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0 "+os.Getenv("GORACE"))
	testscript.Main(m, programs)
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"refused": refused, "fits": fits},
	})
}

// refused runs market-sim, which must exit 2, print no result, and give a message that holds the first argument.
func refused(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec("market-sim", args[1:]...)
	message := ts.ReadFile("stderr")
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 || ts.ReadFile("stdout") != "" || !strings.Contains(message, args[0]) {
		ts.Fatalf("got %v with message %q", err, message)
	}
}

// fits checks that no line of the last output is wider than its argument.
func fits(ts *testscript.TestScript, _ bool, args []string) {
	width, err := strconv.Atoi(args[0])
	ts.Check(err)
	for line := range strings.SplitSeq(ts.ReadFile("stdout"), "\n") {
		if utf8.RuneCountInString(line) > width {
			ts.Fatalf("too wide: %s", line)
		}
	}
}
