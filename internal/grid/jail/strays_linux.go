package jail

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// stuckAfter is how long a killed process is waited for. One that hangs in a driver must not hold up every job.
const stuckAfter = 5 * time.Second

// killedAt has the strays that are not yet reaped. It is guarded by children.births.
var killedAt = map[int]time.Time{}

// patrolDue is set by each job's end, and cleared by the search for strays that follows it.
var patrolDue atomic.Bool

var orphanList = sync.OnceValues(func() (*os.File, error) {
	return os.Open(fmt.Sprintf("/proc/self/task/%d/children", os.Getpid()))
})

func adoptOrphans() error {
	return os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

// killRemainsOf kills what the job with the given main process left behind, and returns the CPU time of that.
func killRemainsOf(int) time.Duration {
	if hasOrphans() {
		return killStrays()
	}
	schedulePatrol()
	return 0
}

// hasOrphans takes one system call, where a full search takes several for each of the warden's threads.
func hasOrphans() bool {
	list, err := orphanList()
	if err != nil {
		return true
	}
	var first [1]byte
	n, err := syscall.Pread(int(list.Fd()), first[:], 0)
	return n > 0 || err != nil
}

// schedulePatrol arranges a full search, for a process that a job made its own sibling with CLONE_PARENT.
func schedulePatrol() {
	if patrolDue.CompareAndSwap(false, true) {
		time.AfterFunc(reviewEvery, func() {
			patrolDue.Store(false)
			killStrays()
		})
	}
}

// killStrays kills the warden's children that it did not start, and returns their CPU time.
func killStrays() time.Duration {
	return sweep(func(int) bool { return true })
}

// killJobsOf kills the processes that fell to the worker when its warden died. The worker's own children are
// told apart by their session, which no job can join, or by being able to gain privileges, which no job can.
func killJobsOf(warden int) {
	own, _ := unix.Getsid(0)
	sweep(func(pid int) bool {
		session, err := unix.Getsid(pid)
		return err == nil && (session == warden || session != own && field(readProc(pid, "status"), "NoNewPrivs") == 1)
	})
}

func sweep(ofAJob func(pid int) bool) (cpu time.Duration) {
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 10*time.Millisecond) {
		used, again := sweepOnce(ofAJob)
		cpu += used
		if !again {
			return cpu
		}
		time.Sleep(pause)
	}
}

func sweepOnce(ofAJob func(pid int) bool) (cpu time.Duration, again bool) {
	children.births.Lock()
	defer children.births.Unlock()
	childrenOf := childLister()
	for _, pid := range childrenOf(os.Getpid()) {
		children.mu.Lock()
		started, spared := children.started[pid], children.spared[pid]
		children.mu.Unlock()
		if started || !ofAJob(pid) {
			continue
		}
		var usage syscall.Rusage
		reaped, err := syscall.Wait4(pid, nil, syscall.WNOHANG|syscall.WALL, &usage)
		switch {
		case err != nil: // a main process that was reaped since the listing
		case reaped == pid:
			cpu += cpuTime(&usage)
			delete(killedAt, pid)
			again = true // its children are ours now
		case !spared:
			if _, ok := killedAt[pid]; !ok {
				killedAt[pid] = time.Now()
			}
			walkTree(pid, childrenOf, func(pid, _ int) { _ = syscall.Kill(pid, syscall.SIGKILL) })
			again = again || time.Since(killedAt[pid]) < stuckAfter
		}
	}
	return cpu, again
}
