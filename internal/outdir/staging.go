package outdir

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const stagingPrefix = ".incomplete-"

// staging is a hidden folder for files that are being written. Its process holds a lock in it, so
// that a later one can tell whether it has been abandoned.
type staging struct {
	path string
	lock *flock.Flock
}

func stagingAt(path string) *staging { return &staging{path, flock.New(filepath.Join(path, "lock"))} }

// files is made only once the lock is held.
func (s *staging) files() string { return filepath.Join(s.path, "files") }

func newStaging(within string) (*staging, error) {
	if err := os.MkdirAll(within, 0o777); err != nil {
		return nil, err
	}
	removeAbandoned(within)
	path, err := os.MkdirTemp(within, stagingPrefix)
	if err != nil {
		return nil, err
	}
	s := stagingAt(path)
	_ = s.lock.Lock() // on a file system without locks, nothing is ever taken for abandoned
	return s, os.Mkdir(s.files(), 0o777)
}

func removeAbandoned(within string) {
	entries, _ := os.ReadDir(within) // tidying up is no reason to fail
	for _, e := range entries {
		number, named := strings.CutPrefix(e.Name(), stagingPrefix)
		if _, err := strconv.ParseUint(number, 10, 64); !named || err != nil || !e.IsDir() {
			continue
		}
		if s := stagingAt(filepath.Join(within, e.Name())); s.abandoned() {
			s.remove()
		}
	}
}

func (s *staging) abandoned() bool {
	if _, err := os.Stat(s.files()); err != nil {
		if info, err := os.Stat(s.path); err != nil || time.Since(info.ModTime()) < time.Minute {
			return false // its process may be about to lock it
		}
	}
	locked, _ := s.lock.TryLock()
	return locked
}

// remove may fail, and leave the folder to the next run.
func (s *staging) remove() {
	_ = s.lock.Close() // Windows removes no open file
	_ = os.RemoveAll(s.path)
}
