package worker

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
	"github.com/gridmarket-go/gridmarket/market"
)

// berth is where one attempt at a time runs: a folder to work in and a temporary one. Their paths
// are short, as that of a Unix socket in the latter must be.
type berth struct {
	work, temp string
	// job is known by its first task, as those of two hubs may have one id.
	job market.JobID
}

// berths keeps those that an array's tasks left empty for its next tasks. Making and removing two
// folders costs a third of what starting a process does.
type berths struct {
	mu   sync.Mutex
	made int
	idle []*berth
}

func (all *berths) take(within string, job market.JobID) (*berth, error) {
	all.mu.Lock()
	if i := slices.IndexFunc(all.idle, func(b *berth) bool { return b.job == job }); i >= 0 {
		defer all.mu.Unlock()
		b := all.idle[i]
		all.idle = slices.Delete(all.idle, i, i+1)
		return b, nil
	}
	var stale *berth
	if len(all.idle) > 0 {
		stale, all.idle = all.idle[0], all.idle[1:]
	}
	all.made++
	name := filepath.Join(within, strconv.Itoa(all.made))
	all.mu.Unlock()
	if stale != nil {
		stale.remove()
	}
	return makeBerth(name, job)
}

func berthAt(path string, job market.JobID) *berth { return &berth{path, path + ".tmp", job} }

func makeBerth(path string, job market.JobID) (*berth, error) {
	b := berthAt(path, job)
	if err := errors.Join(os.Mkdir(b.work, 0o700), os.Mkdir(b.temp, 0o700)); err != nil {
		b.remove()
		return nil, err
	}
	return b, nil
}

// reuse keeps the berth for another task if it is as new.
func (all *berths) reuse(b *berth) bool {
	if !asNew(b.work) || !asNew(b.temp) {
		return false
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.idle = append(all.idle, b)
	return true
}

func asNew(path string) bool {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	folder := os.NewFile(uintptr(fd), path) // os.Open would try to poll it, in five more calls
	defer folder.Close()
	info, err := folder.Stat()
	_, end := folder.Readdirnames(1)
	return err == nil && info.Mode().Perm() == 0o700 && errors.Is(end, io.EOF)
}

func (b *berth) remove() {
	_, _ = bundle.Remove(b.work), bundle.Remove(b.temp) // the next life tries again
}
