package jail

import (
	"slices"
	"sync"
	"syscall"
)

// children records which children of this process are meant to be there.
var children = family{started: map[int]bool{}, spared: map[int]bool{}}

type family struct {
	// births is held for reading from a fork until the child is recorded. Whoever holds it for writing can
	// take an unrecorded child for a stray.
	births sync.RWMutex

	mu      sync.Mutex
	started map[int]bool // each has a goroutine that waits for it
	spared  map[int]bool // in their grace after SIGTERM
}

func (f *family) start(fork func() (int, error)) (int, error) {
	f.births.RLock()
	defer f.births.RUnlock()
	pid, err := fork()
	if err == nil {
		f.mu.Lock()
		f.started[pid] = true
		f.mu.Unlock()
	}
	return pid, err
}

func (f *family) release(pid int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.started, pid)
}

func (f *family) spare(pids []int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, pid := range pids {
		f.spared[pid] = true
	}
}

func (f *family) unspare(pids []int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, pid := range pids {
		delete(f.spared, pid)
	}
}

// freeze suspends the job with the given main process, and returns its processes.
func freeze(main int) []int {
	const rounds = 20 // a process may fork just before it stops
	stopped := map[int]bool{}
	var pids []int
	for range rounds {
		before := len(stopped)
		pids = members(main)
		for _, pid := range pids {
			if !stopped[pid] {
				stopped[pid] = true
				_ = syscall.Kill(pid, syscall.SIGSTOP)
			}
		}
		if len(stopped) == before {
			break
		}
	}
	return pids
}

func signalAll(pids []int, signal syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal)
	}
}

func anyAlive(pids []int) bool {
	return slices.ContainsFunc(pids, func(pid int) bool { return syscall.Kill(pid, 0) == nil })
}
