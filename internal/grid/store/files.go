package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
)

// Files are what a hub keeps beside its database: jobs' inputs, and the parts of results that are too large for a message.
type Files struct{ inputs, results, drafts string }

// OpenFiles makes their folders in dir, if need be.
func OpenFiles(dir string) (Files, error) {
	f := Files{filepath.Join(dir, "inputs"), filepath.Join(dir, "results"), filepath.Join(dir, "drafts")}
	return f, errors.Join(os.MkdirAll(f.inputs, 0o700), os.MkdirAll(f.results, 0o700), os.MkdirAll(f.drafts, 0o700))
}

// Sweep removes what a crash left behind: the drafts, and the inputs of all but these jobs.
func (f Files) Sweep(open []FullJob) error {
	needed := map[string]bool{}
	for i := range open {
		needed[filepath.Join(f.inputs, open[i].Inputs)] = true
	}
	for _, folder := range []string{f.inputs, f.drafts} {
		files, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, file := range files {
			if path := filepath.Join(folder, file.Name()); !needed[path] {
				os.Remove(path)
			}
		}
	}
	return nil
}

// Draft is a file that has arrived, and is not yet kept.
type Draft struct {
	Checksum string
	file     *os.File
}

// Discard removes the draft, unless it has been kept.
func (d Draft) Discard() { home.Discard(d.file) }

// ErrTooLarge reports a file of more than [work.MostBytes].
var ErrTooLarge = errors.New("the file is too large")

// Receive returns a draft, which the caller must discard.
func (f Files) Receive(body io.Reader) (Draft, error) {
	file, err := os.CreateTemp(f.drafts, "")
	if err != nil {
		return Draft{}, err
	}
	size, checksum, err := wire.Copy(file, wire.From(io.LimitReader(body, work.MostBytes+1)))
	if err == nil && size > work.MostBytes {
		err = ErrTooLarge
	}
	if err != nil {
		home.Discard(file)
		return Draft{}, err
	}
	return Draft{checksum, file}, nil
}

// KeepInputs makes a draft the job's inputs, once it is on the disk.
func (f Files) KeepInputs(d Draft, j *FullJob) error {
	j.Inputs, j.InputsSHA256 = rand.Text(), d.Checksum
	return home.Keep(d.file, filepath.Join(f.inputs, j.Inputs))
}

// OpenInputs returns the archive of a job that has inputs.
func (f Files) OpenInputs(j *FullJob) (*os.File, error) {
	return os.Open(filepath.Join(f.inputs, j.Inputs))
}

// RemoveInputs leaves it to the next [Files.Sweep] if it fails.
func (f Files) RemoveInputs(j *FullJob) {
	if j.Inputs != "" {
		os.Remove(filepath.Join(f.inputs, j.Inputs))
	}
}

// Result names the parts that one attempt at a task of a job hands in.
type Result struct {
	Job     int64
	Attempt market.Attempt
}

func (f Files) resultsOf(job int64) string {
	return filepath.Join(f.results, strconv.FormatInt(job, 10))
}

func (f Files) pathOf(r Result, part string) string {
	return filepath.Join(f.resultsOf(r.Job), fmt.Sprintf("%d.%d.%s", r.Attempt.Job, r.Attempt.Number, part))
}

// KeepPart makes a draft a part of a result, once it is on the disk.
func (f Files) KeepPart(d Draft, r Result, part string) error {
	if err := errors.Join(os.MkdirAll(f.resultsOf(r.Job), 0o700), home.SyncFolder(f.results)); err != nil {
		return err
	}
	return home.Keep(d.file, f.pathOf(r, part))
}

// HasPart reports whether a part that a worker names is whole in its message, or has been kept.
func (f Files) HasPart(r Result, name string, part work.Part) bool {
	if !slices.Contains(work.PartNames, name) {
		return false
	}
	if part.Size <= work.Inline {
		return int64(len(part.Data)) == part.Size && wire.Checksum(part.Data) == part.SHA256
	}
	info, err := os.Stat(f.pathOf(r, name))
	return err == nil && info.Size() == part.Size && part.Data == nil
}

// OpenPart returns the content of a part, wherever that is.
func (f Files) OpenPart(r Result, name string, part work.Part) (io.ReadSeekCloser, error) {
	if part.Size <= work.Inline {
		return inlinePart{bytes.NewReader(part.Data)}, nil
	}
	return os.Open(f.pathOf(r, name))
}

type inlinePart struct{ *bytes.Reader }

func (inlinePart) Close() error { return nil }

// RemoveResult removes the parts of an attempt that came to nothing.
func (f Files) RemoveResult(r Result) {
	for _, part := range work.PartNames {
		os.Remove(f.pathOf(r, part))
	}
}

// RemoveResults removes all of a job's.
func (f Files) RemoveResults(job int64) error { return os.RemoveAll(f.resultsOf(job)) }
