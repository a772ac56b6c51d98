package bundle

// How a staged bundle joins what its destination already holds.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
)

// merge moves nothing unless all can be moved.
func (u *unpacking) merge() error {
	moves, err := u.plan()
	if err != nil {
		return err
	}
	if err := u.checkLinks(); err != nil {
		return err
	}
	for _, name := range moves {
		// Comparing may have taken long, and a rename would replace what has appeared since.
		if _, err := u.destination.lstat(name); err == nil {
			return u.conflict(name)
		}
		if err := u.destination.top.Rename(path.Join(u.stagingName, name), name); err != nil {
			return err
		}
	}
	return nil
}

// plan returns the entries to be moved. A new folder moves with all that it holds.
func (u *unpacking) plan() (moves []string, err error) {
	existing := map[string]bool{".": true}
	for _, e := range u.entries {
		if !existing[path.Dir(e.name)] {
			continue
		}
		info, err := u.destination.lstat(e.name)
		if errors.Is(err, fs.ErrNotExist) {
			moves = append(moves, e.name)
			continue
		}
		if err != nil {
			return nil, err
		}
		if same, err := u.same(e, info); err != nil {
			return nil, fmt.Errorf("comparing %q: %w", e.name, err)
		} else if !same {
			return nil, u.conflict(e.name)
		}
		existing[e.name] = true
	}
	return moves, nil
}

func (u *unpacking) conflict(name string) error {
	return fmt.Errorf("%q: %w, and differs; move it away or choose another folder", filepath.Join(u.destination.top.Name(), name), fs.ErrExist)
}

func (u *unpacking) same(e entry, existing fs.FileInfo) (bool, error) {
	switch {
	case existing.Mode().Type() != e.mode.Type():
		return false, nil
	case e.mode.IsDir():
		return true, nil
	case e.isLink():
		target, err := u.destination.top.Readlink(e.name)
		return target == e.target, err
	case existing.Size() != e.size:
		return false, nil
	}
	theirs, err := u.destination.top.OpenFile(e.name, readFlags, 0)
	if err != nil {
		return false, err
	}
	defer theirs.Close()
	ours, err := u.staging.top.Open(e.name)
	if err != nil {
		return false, err
	}
	defer ours.Close()
	return sameContent(ours, theirs, e.size)
}

func sameContent(a, b io.Reader, size int64) (bool, error) {
	buffer := chunks.Get().(*chunk)
	defer chunks.Put(buffer)
	for size > 0 {
		n := min(size, int64(len(buffer)/2))
		_, errA := io.ReadFull(a, buffer[:n])
		_, errB := io.ReadFull(b, buffer[n:2*n])
		if err := errors.Join(errA, errB); err != nil || !bytes.Equal(buffer[:n], buffer[n:2*n]) {
			return false, err
		}
		size -= n
	}
	return true, nil
}

// checkLinks refuses a link that would lead out by way of one that the destination already holds.
func (u *unpacking) checkLinks() error {
	targets := map[string]string{}
	for _, e := range u.entries {
		targets[e.name] = e.target
	}
	r := resolver{readlink: func(name string) string {
		target, known := targets[name]
		if !known {
			target, _ = u.destination.top.Readlink(name) // an error means that it is no link
		}
		return target
	}}
	for _, e := range u.entries {
		if !e.isLink() {
			continue
		}
		if _, inside := r.resolve(e.name); !inside {
			return fmt.Errorf("the link %q to %q could leave the folder", e.name, e.target)
		}
	}
	return nil
}
