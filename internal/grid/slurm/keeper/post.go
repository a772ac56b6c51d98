// Package keeper runs a job on a compute node for a worker on another machine. The two share only a
// folder, so the job needs no network, and its result outlasts both the worker and Slurm's record.
package keeper

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
)

// Order is what a keeper is to run. It takes the lease from the post, not from the Spec.
type Order struct {
	Spec jail.Spec
	Jail jail.Config
	// Patience is how long the job stays suspended after its lease, before the keeper ends it.
	Patience time.Duration
	// Glance is the time between two looks at the lease.
	Glance time.Duration
}

// Report is how a job ended.
type Report struct {
	jail.Exit
	// Ran leaves out the time for which it was suspended.
	Ran time.Duration
	// Interrupted says that the keeper was told to end by a signal. Its sender knows why.
	Interrupted bool
}

// Post is the start of the paths of the files through which a worker and one keeper talk.
type Post string

const (
	orderFile = "order"
	// leaseFile's time of modification is the end of the lease, since that changes at one stroke. Any content means stop.
	leaseFile = "lease"
	// claimFile is made by the one keeper that runs the job, or by the worker so that none does.
	claimFile  = "claim"
	reportFile = "report"
	logFile    = "log"
)

func (p Post) path(file string) string { return string(p) + file }

// Log returns the path for the keeper's own output.
func (p Post) Log() string { return p.path(logFile) }

// Send leaves an order, whose lease has yet to be extended. The memo is the worker's own, for [Post.Recall].
func (p Post) Send(order Order, memo any) error {
	if err := os.WriteFile(p.path(leaseFile), nil, 0o600); err != nil {
		return err
	}
	return p.write(orderFile, order, memo)
}

// Recall reads what was sent.
func (p Post) Recall(order *Order, memo any) error { return p.read(orderFile, order, memo) }

// Extend lets the job run until then.
func (p Post) Extend(until time.Time) error { return os.Chtimes(p.path(leaseFile), until, until) }

// Stop has the keeper end the job, and report.
func (p Post) Stop() error { return os.Truncate(p.path(leaseFile), 1) }

// Claim succeeds once. It fails with [fs.ErrExist] for all who come later.
func (p Post) Claim() error {
	file, err := os.OpenFile(p.path(claimFile), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// Claimed reports whether the job has been.
func (p Post) Claimed() bool {
	p.refresh()
	_, err := os.Stat(p.path(claimFile))
	return err == nil
}

// Report returns false until there is a whole one.
func (p Post) Report() (r Report, ok bool) {
	err := p.read(reportFile, &r)
	return r, err == nil
}

// Clear removes the files. The lease goes first, as no keeper runs a job without one.
func (p Post) Clear() {
	for _, file := range []string{leaseFile, orderFile, claimFile, reportFile, logFile} {
		os.Remove(p.path(file))
	}
}

// lease opens the file, as only that makes an NFS client ask its server.
func (p Post) lease() (end time.Time, stop bool, err error) {
	file, err := os.Open(p.path(leaseFile))
	if err != nil {
		return end, errors.Is(err, fs.ErrNotExist), err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return end, false, err
	}
	return info.ModTime(), info.Size() > 0, nil
}

// refresh makes an NFS client forget which names it has found missing.
func (p Post) refresh() {
	if folder, err := os.Open(filepath.Dir(string(p))); err == nil {
		folder.Close()
	}
}

func (p Post) write(file string, values ...any) error {
	var content bytes.Buffer
	encoder := gob.NewEncoder(&content)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return os.WriteFile(p.path(file), content.Bytes(), 0o600)
}

// read fails on a file that is still being written.
func (p Post) read(file string, values ...any) error {
	p.refresh()
	content, err := os.ReadFile(p.path(file))
	decoder := gob.NewDecoder(bytes.NewReader(content))
	for i := 0; err == nil && i < len(values); i++ {
		err = decoder.Decode(values[i])
	}
	return err
}
