package jail

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

func init() {
	// A worker runs one job, and ends its lease on reading a line.
	roles["worker"] = func(args []string) {
		var spec Spec
		exitOn(json.Unmarshal([]byte(args[0]), &spec))
		w, err := Open(Config{Shares: []Share{{Path: args[1]}}, Unconfined: true})
		exitOn(err)
		p := w.Start(spec)
		_, _ = fmt.Scanln()
		p.Extend(300 * time.Millisecond)
		fmt.Println()
		p.Wait()
	}
}

// workerFor returns a worker in a process group of its own, not yet started.
func workerFor(t *testing.T, spec Spec) *exec.Cmd {
	encoded, err := json.Marshal(spec)
	must(t, err)
	self, _ := os.Executable()
	worker := exec.CommandContext(t.Context(), self, string(encoded), self)
	worker.Env = []string{roleVariable + "=worker"}
	worker.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return worker
}

func TestJobIsSuspendedUnderAFrozenWorkerAndEndsWithIt(t *testing.T) {
	t.Parallel()
	spec := (&node{t: t, dir: t.TempDir()}).sprawl("wait")
	worker := workerFor(t, spec)
	stdin, err := worker.StdinPipe()
	must(t, err)
	stdout, err := worker.StdoutPipe()
	must(t, err)
	must(t, worker.Start())
	pids := printedPIDs(t, spec, 3)

	fmt.Fprintln(stdin)
	_, err = stdout.Read(make([]byte, 1))
	must(t, err)
	// Should the worker be frozen before its order has left, it gets another moment.
	eventually(t, "the job is suspended", func() bool {
		must(t, worker.Process.Signal(syscall.SIGCONT))
		time.Sleep(10 * time.Millisecond)
		must(t, worker.Process.Signal(syscall.SIGSTOP))
		time.Sleep(500 * time.Millisecond)
		return allIn(process.Stop, pids)()
	})
	must(t, worker.Process.Kill())
	_ = worker.Wait()
	eventually(t, "the job is gone", allIn("gone", pids))
}

func TestExtendResumesAJobWhoseLeaseRanOut(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.sprawl("until [ -e go ]; do sleep 0.01; done")
	spec.Lease = time.Hour
	p := n.Start(spec)
	pids := printedPIDs(t, spec, 3)
	p.Extend(time.Millisecond)
	eventually(t, "the job is suspended", allIn(process.Stop, pids[1:]))
	write(t, filepath.Join(spec.Folder, "go"), "", 0o600)
	p.Extend(time.Hour)
	if exit := p.Wait(); exit.Code != 0 || exit.Paused == 0 {
		t.Errorf("exit = %+v", exit)
	}
}

func TestSuspendedTimeDoesNotCountTowardTheLimit(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.command("sleep", "600")
	spec.Lease, spec.Time = 100*time.Millisecond, time.Second
	p := n.Start(spec)
	time.Sleep(spec.Time + 2*reviewEvery)
	p.Stop()
	if exit := p.Wait(); exit.Exceeded != NoLimit || exit.Code != 137 {
		t.Errorf("exit = %+v", exit)
	}
}

func TestJobDoesNotStartWithoutALease(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	stopped, extended := n.command("echo"), n.command("echo")
	stopped.Lease, extended.Lease = -1, -1
	p, q := n.Start(stopped), n.Start(extended)
	n.succeeds(n.command("true"))
	p.Stop()
	q.Extend(time.Hour)
	if exit := p.Wait(); exit.Code != 137 || exit.StdoutBytes != 0 {
		t.Errorf("stopped: %+v", exit)
	}
	if exit := q.Wait(); exit.Code != 0 || exit.StdoutBytes != 1 {
		t.Errorf("extended: %+v", exit)
	}
}

func TestSleepOfTheMachineIsAPause(t *testing.T) {
	var clock stopwatch
	clock.start()
	clock.startedBoot -= time.Hour // sleep moves only this clock
	if paused, running := clock.paused(), clock.running(); paused < 59*time.Minute || running > time.Minute {
		t.Errorf("paused for %v and running for %v", paused, running)
	}
}
