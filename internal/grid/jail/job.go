package jail

import (
	"fmt"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// grace is the time between SIGTERM and SIGKILL.
const grace = 2 * time.Second

// A verdict is the warden's reason for ending a job. The first one stands.
type verdict struct {
	problem  string
	exceeded Limit
	fault    bool
}

// A job is the warden's record of one running Spec.
type job struct {
	spec Spec
	over chan struct{} // closed when the main process has been reaped

	mu         sync.Mutex
	ordered    sync.Cond // signalled by each order, for a job that waits to start
	pid        int       // of the main process; 0 before it starts and once it has been reaped
	clock      stopwatch
	alarm      *time.Timer
	leaseEnd   time.Duration
	watched    bool // its memory and disk are being polled
	peakMemory int64
	verdict    verdict
	stopped    bool
	warned     []int     // the processes that were sent SIGTERM
	killAt     time.Time // when their grace ends
}

func newJob(spec Spec, leaseEnd time.Duration) *job {
	j := &job{spec: spec, leaseEnd: leaseEnd, over: make(chan struct{})}
	j.ordered.L = &j.mu
	return j
}

// run sees the job through from start to end.
func (j *job) run(spawner *spawner) Exit {
	if !j.awaitLease() {
		j.abort(verdict{problem: "stopped before it started"})
		return j.exit(syscall.WaitStatus(syscall.SIGKILL))
	}
	out, err := newOutput(j.spec, j.abort)
	if err != nil {
		return failedStart(j.spec, err)
	}
	pid, err := spawner.spawn(j.spec, out.stdout.writeEnd, out.stderr.writeEnd)
	if err != nil {
		out.finish()
		return failedStart(j.spec, err)
	}
	j.begin(pid)

	status, usage := await(pid, out)
	straysCPU := j.clearUp(pid, out)
	out.finish()
	j.checkDisk()

	exit := j.exit(status)
	exit.CPU = cpuTime(&usage) + straysCPU
	exit.PeakMemory = max(exit.PeakMemory, peakResident(&usage))
	exit.StdoutBytes, exit.StderrBytes = out.stdout.written, out.stderr.written
	return exit
}

// begin takes charge of the main process, and acts on the orders that came while it was starting.
func (j *job) begin(pid int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.pid = pid
	j.alarm = time.AfterFunc(j.untilReview(firstReview), j.onAlarm)
	switch {
	case j.verdict.problem != "":
		j.kill()
	case j.stopped:
		j.terminate()
	}
}

// clearUp ends what the main process left behind, and returns the CPU time of that.
func (j *job) clearUp(pid int, out *output) (cpu time.Duration) {
	j.mu.Lock()
	j.pid = 0
	j.alarm.Stop()
	close(j.over)
	warned := j.warned
	j.mu.Unlock()
	children.release(pid)

	// A wrapping shell dies of SIGTERM at once, while the program under it may be saving its work.
	for j.inGrace() && anyAlive(warned) {
		cpu += killRemainsOf(0)
		out.copyFor(10 * time.Millisecond)
	}
	children.unspare(warned)
	return cpu + killRemainsOf(pid)
}

func (j *job) inGrace() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return time.Now().Before(j.killAt) && sinceBoot() < j.leaseEnd
}

func (j *job) exit(status syscall.WaitStatus) Exit {
	j.mu.Lock()
	defer j.mu.Unlock()
	exit := Exit{
		Code:       status.ExitStatus(),
		Problem:    j.verdict.problem,
		Exceeded:   j.verdict.exceeded,
		Fault:      j.verdict.fault,
		Paused:     j.clock.paused(),
		PeakMemory: j.peakMemory,
	}
	if status.Signaled() {
		exit.Code = codeSignalled + int(status.Signal())
		if exit.Problem == "" {
			exit.Problem = "killed by " + describeSignal(status.Signal())
		}
	}
	if exit.Code == 0 && exit.Problem != "" {
		exit.Code = codeFailed
	}
	return exit
}

func describeSignal(signal syscall.Signal) string {
	if name := unix.SignalName(signal); name != "" {
		return fmt.Sprintf("signal %s (%v)", name, signal)
	}
	return signal.String()
}

func (j *job) stop() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stopped = true
	j.ordered.Signal()
	j.terminate()
	j.review()
}

// abort kills the job at once.
func (j *job) abort(v verdict) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.condemn(v)
	j.kill()
	j.ordered.Signal()
}

// The methods below need j.mu.

func (j *job) condemn(v verdict) {
	if j.verdict.problem == "" {
		j.verdict = v
	}
}

func (j *job) ending() bool { return !j.killAt.IsZero() }

func (j *job) terminate() {
	if j.pid == 0 || j.ending() {
		return
	}
	j.killAt = time.Now().Add(grace)
	// Frozen, the processes cannot fork or exit between being listed and being signalled.
	j.warned = freeze(j.pid)
	children.spare(j.warned)
	if sinceBoot() >= j.leaseEnd {
		j.kill()
		return
	}
	signalAll(j.warned, syscall.SIGTERM)
	signalAll(j.warned, syscall.SIGCONT)
}

// kill needs to end only the main process, since clearUp ends the rest.
func (j *job) kill() {
	j.killAt = time.Now()
	if j.pid != 0 {
		_ = syscall.Kill(j.pid, syscall.SIGKILL)
	}
}
