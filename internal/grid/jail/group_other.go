//go:build !linux

package jail

import (
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// Without subreapers, a job is its main process's group, and a process that leaves the group is lost.

func adoptOrphans() error { return nil }

func members(main int) []int { return processesWith(unix.Getpgid, main) }

func processesWith(property func(pid int) (int, error), value int) (pids []int) {
	all, _ := process.Pids()
	for _, pid := range all {
		if got, err := property(int(pid)); pid > 0 && err == nil && got == value {
			pids = append(pids, int(pid))
		}
	}
	return pids
}

func killRemainsOf(main int) time.Duration {
	if main != 0 {
		repeatUntil(func() bool { return syscall.Kill(-main, syscall.SIGKILL) != nil })
	}
	return 0
}

func killStrays() time.Duration { return 0 }

// killJobsOf kills what is left in a dead warden's session.
func killJobsOf(warden int) {
	repeatUntil(func() bool {
		pids := processesWith(unix.Getsid, warden)
		signalAll(pids, syscall.SIGKILL)
		return len(pids) == 0
	})
}

func repeatUntil(done func() bool) {
	for deadline := time.Now().Add(grace); !done() && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}

// A memoryGauge measures one job's memory. Pages that its processes share count for each of them.
type memoryGauge struct{}

func (*memoryGauge) read(main int, _ int64) (total int64) {
	for _, pid := range members(main) {
		if memory, err := (&process.Process{Pid: int32(pid)}).MemoryInfo(); err == nil {
			total += int64(memory.RSS)
		}
	}
	return total
}
