package jail

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestOutputAndExitCode(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.shell(`echo out; echo again >/dev/stdout; echo err >/dev/stderr; echo kept >file; exit 3`)
	exit := n.Start(spec).Wait()
	if exit.Code != 3 || exit.Problem != "" || exit.Fault || exit.Paused != 0 || exit.StdoutBytes != 10 || exit.StderrBytes != 4 {
		t.Errorf("exit = %+v", exit)
	}
	got := contents(spec.Stdout) + contents(spec.Stderr) + contents(filepath.Join(spec.Folder, "file"))
	if got != "out\nagain\nerr\nkept\n" {
		t.Errorf("it wrote %q", got)
	}
}

func TestArgumentsPassThroughNoShell(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	if got := n.succeeds(n.command("printf", "[%s]", "$HOME; *", "", "a b", "\xff")); got != "[$HOME; *][][a b][\xff]" {
		t.Errorf("it printed %q", got)
	}
}

func TestEnvironmentIsExactlyTheGivenOne(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	for want, env := range map[string][]string{"": nil, "B=x y\nA=2\n": {"A=1", "B=x y", "A=2"}} {
		spec := n.command("env")
		spec.Env = env
		if got := n.succeeds(spec); got != want {
			t.Errorf("with %q it saw %q", env, got)
		}
	}
}

func TestStdinIsEmptyAndNoDescriptorIsInherited(t *testing.T) {
	leaked, err := syscall.Open(os.DevNull, syscall.O_RDONLY, 0) // not closed on exec, like one from the owner's shell
	must(t, err)
	defer syscall.Close(leaked)
	n := newNode(t)
	if got := n.succeeds(n.shell(`cat; fd=3; while [ $fd -lt 100 ]; do [ -e /dev/fd/$fd ] && echo $fd; fd=$((fd+1)); done`)); got != "" {
		t.Errorf("it has %q", got)
	}
}

func TestDeathBySignal(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	exit := n.Start(n.shell(`kill -HUP $$`)).Wait()
	if exit.Code != 129 || !strings.Contains(exit.Problem, "SIGHUP") || exit.Fault {
		t.Errorf("exit = %+v", exit)
	}
}

func TestFailureToStartIsExplained(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	for _, c := range []struct {
		program, text string
		mode          os.FileMode
		code          int
		problem       string
	}{
		{"no-such-program", "", 0, 127, "not found in the job's PATH"},
		{"", "", 0, 127, "not found"},
		{"./absent", "", 0, 127, "no such file"},
		{"./script", "#!/bin/sh\r\n", 0o755, 127, "lacks its interpreter"},
		{"./script", "#!/bin/sh\n", 0o644, 126, "chmod +x"},
		{"./script", "echo\n", 0o755, 126, "#! line"},
		{"/usr", "", 0, 126, "a folder"},
		{"a\x00b", "", 0, 126, "NUL"},
	} {
		spec := n.command(c.program)
		if c.text != "" {
			write(t, filepath.Join(spec.Folder, c.program), c.text, c.mode)
		}
		if exit := n.Start(spec).Wait(); exit.Code != c.code || !strings.Contains(exit.Problem, c.problem) || exit.Fault {
			t.Errorf("%q with %q: %+v", c.program, c.text, exit)
		}
	}
}

func TestMissingFolderIsTheNodesFault(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.command("true")
	must(t, os.Remove(spec.Folder))
	if exit := n.Start(spec).Wait(); !exit.Fault || exit.Code == 0 {
		t.Errorf("exit = %+v", exit)
	}
}

func TestManyJobsAtOnceKeepTheirOwnResults(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	specs, processes := make([]Spec, 100), make([]*Process, 100)
	for i := range specs {
		specs[i] = n.shell(`sleep 60 & echo $1; exit $1`, fmt.Sprint(i))
		processes[i] = n.Start(specs[i])
	}
	for i, p := range processes {
		if exit := p.Wait(); exit.Code != i || contents(specs[i].Stdout) != fmt.Sprintln(i) {
			t.Errorf("job %d printed %q: %+v", i, contents(specs[i].Stdout), exit)
		}
	}
}

func TestBadSharesAreRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for path, problem := range map[string]string{filepath.Join(dir, "absent"): "no such file", dir: "closed to jobs"} {
		_, err := Open(Config{Shares: []Share{{Path: path}}, Private: []string{dir}, Unconfined: true})
		if err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("sharing %s: %v", path, err)
		}
	}
}

func TestOpenInsistsOnIsolationWhereCheckFails(t *testing.T) {
	t.Parallel()
	w, err := Open(Config{})
	if err == nil {
		defer w.Close()
	}
	if fmt.Sprint(err) != fmt.Sprint(Check()) {
		t.Errorf("Open says %v, and Check %v", err, Check())
	}
}
