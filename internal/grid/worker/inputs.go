package worker

// A job's inputs come from the hub, and are unpacked into an attempt's folder.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
)

var errUnfetched = errors.New("its inputs could not be fetched")

// stage unpacks a single task's inputs as they arrive. An array's are kept for its other tasks.
func (r *run) stage(o *order) (staged bundle.Listing, err error) {
	unpack := func(archive io.Reader) (err error) {
		staged, err = bundle.Unpack(archive, r.berth.work, bundle.Options{MaxBytes: work.MostBytes, MaxFiles: work.MostFiles})
		return err
	}
	switch {
	case !o.HasInputs:
	case o.First == o.Last:
		err = r.hub.Persist(r.staging, func() error { return r.streamInputs(unpack) })
	default:
		if err = r.keepInputs(o); err == nil {
			err = withFile(o.inputs, unpack)
		}
	}
	return staged, err
}

func (r *run) downloadInputs(w io.Writer) error {
	return unfetched(wire.Download(r.staging, r.hub, r.endpoint("inputs"), w))
}

func (r *run) streamInputs(unpack func(io.Reader) error) error {
	return wire.Pipe(r.downloadInputs, func(archive io.Reader) error {
		err := unpack(archive)
		if err != nil && !isDiskTrouble(err) {
			_, _ = io.Copy(io.Discard, archive) // the checksum tells damage from what the user sent
		}
		return err
	})
}

// keepInputs fills in the order's inputs, unless another task has.
func (r *run) keepInputs(o *order) error {
	select {
	case o.fetching <- struct{}{}:
		defer func() { <-o.fetching }()
	case <-r.staging.Done():
		return unfetched(context.Cause(r.staging))
	}
	if o.inputs != "" {
		return nil
	}
	path := r.pathOf(r.attempt, "inputs")
	err := r.hub.Persist(r.staging, func() error {
		file, err := os.Create(path)
		if err != nil {
			return unfetched(err)
		}
		return errors.Join(r.downloadInputs(file), unfetched(file.Close()))
	})
	if err != nil {
		os.Remove(path)
		return err
	}
	o.inputs = path
	return nil
}

func unfetched(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", errUnfetched, cause)
}

func withFile(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}

func isDiskTrouble(err error) bool {
	errno, ok := errors.AsType[syscall.Errno](err)
	return ok && errno != syscall.ENAMETOOLONG
}
