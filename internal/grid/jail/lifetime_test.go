package jail

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

func init() {
	// A daemon prints the id of a child in a session of its own, and leaves it an orphan.
	roles["daemon"] = func([]string) {
		cmd := exec.Command("sleep", "600")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: runtime.GOOS == "linux"}
		exitOn(cmd.Start())
		fmt.Println(cmd.Process.Pid)
	}
}

// sprawl prints three ids: its own, a background child's and a daemon's.
func (n *node) sprawl(then string) Spec {
	spec := n.role("daemon")
	spec.Program, spec.Args = "sh", []string{"-c", `echo $$; sleep 600 & echo $!; "$0"; ` + then, spec.Program}
	return spec
}

func stateOf(pid int) string {
	states, err := (&process.Process{Pid: int32(pid)}).Status()
	if err != nil || states[0] == process.Zombie {
		return "gone"
	}
	return states[0]
}

func allIn(state string, pids []int) func() bool {
	return func() bool { return !slices.ContainsFunc(pids, func(pid int) bool { return stateOf(pid) != state }) }
}

func wantGone(t *testing.T, pids []int) {
	t.Helper()
	if !allIn("gone", pids)() {
		t.Errorf("some of %v are left", pids)
	}
}

func TestEndOfAJobLeavesNoProcessAndTouchesNoOtherJob(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	other := n.sprawl("wait")
	n.Start(other)
	others := printedPIDs(t, other, 3)

	exits := n.sprawl("exit 0")
	n.succeeds(exits)
	wantGone(t, printedPIDs(t, exits, 3))

	stopped := n.sprawl("wait")
	p := n.Start(stopped)
	pids := printedPIDs(t, stopped, 3)
	p.Stop()
	if exit := p.Wait(); exit.Code != 143 || exit.Fault {
		t.Errorf("exit = %+v", exit)
	}
	wantGone(t, pids)
	eventually(t, "the other job is as it was", allIn(process.Sleep, others))
}

func TestStopKillsWhatIgnoresIt(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.shell(`trap '' TERM; sleep 600 & echo $!; wait`)
	p := n.Start(spec)
	pids := printedPIDs(t, spec, 1)
	p.Stop()
	if exit := p.Wait(); exit.Code != 137 {
		t.Errorf("exit = %+v", exit)
	}
	wantGone(t, pids)
}

func TestStopLetsAChildOutliveItsShellToSaveItsWork(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.shell(`sh -c "$1"; true`, `trap 'while kill -0 $PPID; do :; done 2>/dev/null; echo >saved; exit' TERM; echo $$; sleep 600 & wait`)
	p := n.Start(spec)
	printedPIDs(t, spec, 1)
	p.Stop()
	p.Wait()
	if !exists(filepath.Join(spec.Folder, "saved")) {
		t.Error("it was killed with its shell")
	}
}

func TestStopRightAfterStart(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	p := n.Start(n.command("sleep", "600"))
	p.Stop()
	if exit := p.Wait(); exit.Code != 143 {
		t.Errorf("exit = %+v", exit)
	}
	p.Stop()
	p.Extend(time.Second)
}

func TestCloseEndsEveryJob(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.sprawl("wait")
	p := n.Start(spec)
	pids := printedPIDs(t, spec, 3)
	must(t, n.Close())
	wantGone(t, pids)
	if running, late := p.Wait(), n.Start(n.command("true")).Wait(); !running.Fault || !late.Fault {
		t.Errorf("exits = %+v and %+v", running, late)
	}
	select {
	case <-n.Failed():
		t.Error("closing counts as failing")
	default:
	}
}

func TestDeathOfTheWardenEndsOnlyItsJobs(t *testing.T) {
	t.Parallel()
	bystander := newNode(t)
	own := exec.CommandContext(t.Context(), "sleep", "600")
	must(t, own.Start())
	t.Cleanup(func() { _ = own.Wait() })
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		n := newNode(t)
		spec := n.sprawl("wait")
		p := n.Start(spec)
		pids := printedPIDs(t, spec, 3)
		must(t, n.cmd.Process.Signal(signal))
		if exit := p.Wait(); !exit.Fault || exit.Code == 0 || exit.StdoutBytes == 0 {
			t.Errorf("%v: exit = %+v", signal, exit)
		}
		<-n.Failed()
		wantGone(t, pids)
	}
	bystander.succeeds(bystander.command("true"))
	if stateOf(own.Process.Pid) == "gone" {
		t.Error("the worker's own child was killed")
	}
}
