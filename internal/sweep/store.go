package sweep

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/outdir"
)

// partsName is the folder, within that of the results, that holds the plan and the journals.
const (
	partsName = "parts"
	planName  = partsName + "/sweep.json"
)

// Sweep is a shard's hold on the folder in which a plan is carried out.
type Sweep struct {
	plan     *Plan
	dir      string
	shard    Shard
	locks    []*flock.Flock
	journals *journals
}

// Open finds out which trials have finished in dir. It refuses a folder that holds another sweep, or
// in which another process is at the same trials. The caller must call Close.
func Open(dir string, plan *Plan, shard Shard) (*Sweep, error) {
	s := &Sweep{plan: plan, dir: dir, shard: shard, journals: newJournals(plan)}
	for _, step := range []func() error{s.claim, s.lock, s.openJournals} {
		if err := step(); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Close lets other processes in.
func (s *Sweep) Close() {
	s.journals.close()
	for _, lock := range s.locks {
		_ = lock.Close() // the lock ends with the process in any case
	}
}

func (s *Sweep) part(name string) string { return filepath.Join(s.dir, partsName, name) }

// claim writes the plan, or checks it against the one that is there.
func (s *Sweep) claim() error {
	if err := os.MkdirAll(s.part(""), 0o777); err != nil {
		return &input.Error{Where: "--out", Err: err}
	}
	turn := flock.New(s.part(".plan.lock")) // shards start together
	_ = turn.Lock()                         // without locks the rename still keeps the plan whole
	defer turn.Close()
	found, err := readPlan(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return s.writePlan()
	} else if err != nil {
		return err
	}
	if trait := s.plan.difference(found); trait != "" {
		return input.Errorf(s.dir, 0, "holds another sweep, which differs in its %s; choose another --out, or remove %s to start afresh", trait, s.part(""))
	}
	return nil
}

func (s *Sweep) writePlan() error {
	entries, err := os.ReadDir(s.part(""))
	if err != nil {
		return err
	}
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), ".") {
			return outdir.Foreign(s.part(e.Name()))
		}
	}
	text, err := json.MarshalIndent(s.plan, "", "  ")
	if err != nil {
		return err
	}
	draft, err := os.Create(s.part("." + s.shard.file() + ".plan"))
	if err != nil {
		return err
	}
	_, err = draft.Write(append(text, '\n'))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join(s.dir, planName))
}

// lock keeps out a second process on this shard, and keeps the shards and the whole apart. Some
// cluster file systems have no locks, which is no reason not to run there.
func (s *Sweep) lock() error {
	whole, own := flock.New(s.part(".sweep.lock")), flock.New(s.part("."+s.shard.file()+".lock"))
	s.locks = []*flock.Flock{whole, own}
	try := whole.TryRLock
	if s.shard == Whole {
		try = whole.TryLock
	}
	if free, err := try(); err == nil && !free {
		return input.Errorf(s.dir, 0, "another process is running this sweep; wait for it, or stop it")
	}
	if free, err := own.TryLock(); err == nil && !free {
		return input.Errorf(s.dir, 0, "another process is running shard %s; wait for it, or stop it", s.shard)
	}
	return nil
}

func (s *Sweep) openJournals() error {
	if err := s.journals.scan(s.dir); err != nil {
		return err
	}
	return s.journals.appendTo(s.part(s.shard.file() + journalSuffix))
}
