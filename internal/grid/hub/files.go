package hub

// The files that the hub keeps beside its store: jobs' inputs, and the results too large for a message.

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

const (
	inputsFolder  = "inputs"
	resultsFolder = "results"
	draftsFolder  = "drafts"
)

var partNames = []string{work.Stdout, work.Stderr, work.Files}

func (h *Hub) resultsOf(job int64) string { return h.path(resultsFolder, strconv.FormatInt(job, 10)) }

func (h *Hub) partPath(job int64, attempt market.Attempt, part string) string {
	return filepath.Join(h.resultsOf(job), fmt.Sprintf("%d.%d.%s", attempt.Job, attempt.Number, part))
}

// sweepFiles removes what a crash left half done.
func (h *Hub) sweepFiles() error {
	needed := map[string]bool{}
	for _, j := range h.jobs {
		needed[h.path(inputsFolder, j.Inputs)] = true
	}
	for _, folder := range []string{inputsFolder, draftsFolder} {
		files, err := os.ReadDir(h.path(folder))
		if err != nil {
			return err
		}
		for _, file := range files {
			if path := h.path(folder, file.Name()); !needed[path] {
				os.Remove(path)
			}
		}
	}
	return nil
}

// receiveFile returns a draft, which the caller must discard, and its checksum.
func (h *Hub) receiveFile(body io.Reader) (draft *os.File, sum string, err error) {
	if draft, err = os.CreateTemp(h.path(draftsFolder), ""); err != nil {
		return nil, "", err
	}
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(draft, hash), io.LimitReader(body, work.MostBytes+1))
	if err == nil && size > work.MostBytes {
		err = errTooLarge
	}
	if err != nil {
		home.Discard(draft)
		return nil, "", err
	}
	return draft, hex.EncodeToString(hash.Sum(nil)), nil
}

var (
	errTooLarge    = refuse(http.StatusRequestEntityTooLarge, "files of more than 100 GiB cannot be staged; put them on a path that workers share")
	errBadChecksum = refuse(http.StatusBadRequest, "%v", portal.ErrChecksum)
	errNotAwarded  = refuse(http.StatusForbidden, "that attempt is not this worker's")
)

// awardedTask returns the job of the attempt that a worker's call names, if the attempt is its own.
func (h *Hub) awardedTask(c *call) (*job, market.Attempt, error) {
	id, _ := strconv.ParseUint(c.PathValue("task"), 10, 64)
	number, _ := strconv.Atoi(c.PathValue("attempt"))
	attempt := market.Attempt{Job: market.JobID(id), Number: number}
	h.mu.Lock()
	defer h.mu.Unlock()
	if t := h.awardedTo(c.login.member, c.Header.Get(workerHeader), attempt); t != nil {
		return t.job, attempt, nil
	}
	return nil, attempt, errNotAwarded
}

func (h *Hub) order(c *call) (work.Order, error) {
	j, _, err := h.awardedTask(c)
	if err != nil {
		return work.Order{}, err
	}
	return work.Order{Job: idOf(&j.Job), Submission: j.Submission, First: j.First, Last: j.Last, HasInputs: j.Inputs != ""}, nil
}

func (h *Hub) sendInputs(c *call) error {
	j, _, err := h.awardedTask(c)
	if err != nil {
		return err
	}
	if j.Inputs == "" {
		return refuse(http.StatusNotFound, "the job has no inputs")
	}
	file, err := os.Open(h.path(inputsFolder, j.Inputs))
	if err != nil {
		return err
	}
	defer file.Close()
	c.sendArchive(file, j.InputsSHA256)
	return nil
}

func (h *Hub) receivePart(c *call) (none, error) {
	j, attempt, err := h.awardedTask(c)
	switch part := c.PathValue("part"); {
	case err != nil:
		return none{}, err
	case !slices.Contains(partNames, part):
		return none{}, refuse(http.StatusNotFound, "a result has no part %q", part)
	case c.ContentLength > work.MostBytes:
		return none{}, errTooLarge
	}
	draft, sum, err := h.receiveFile(c.Body)
	if err != nil {
		return none{}, err
	}
	defer home.Discard(draft)
	if sum != c.Header.Get(wire.ChecksumHeader) {
		return none{}, errBadChecksum
	}
	if err := errors.Join(os.MkdirAll(h.resultsOf(j.ID), 0o700), home.SyncFolder(h.path(resultsFolder))); err != nil {
		return none{}, err
	}
	if _, _, err := h.awardedTask(c); err != nil { // a result that has been accepted meanwhile must not change
		return none{}, err
	}
	return none{}, home.Keep(draft, h.partPath(j.ID, attempt, c.PathValue("part")))
}

// discardUploads removes those of an attempt that came to nothing, once that is stored.
func (h *Hub) discardUploads(t *task) {
	attempt := t.current()
	h.store.Then(false, func() {
		for _, part := range partNames {
			os.Remove(h.partPath(t.job.ID, attempt, part))
		}
	})
}

// checkOutput makes a result that names a part which the hub does not have into the report of a loss.
func (h *Hub) checkOutput(worker *member, result *protocols.Result) {
	output, ok := result.Output.(*work.Output)
	if !ok || len(output.Parts) == 0 {
		return
	}
	h.mu.Lock()
	t := h.awardedTo(worker, workerName(result.Sender), result.Contract.Attempt())
	h.mu.Unlock()
	for name, part := range output.Parts {
		if t == nil || !slices.Contains(partNames, name) || !h.hasPart(t.job.ID, result.Contract.Attempt(), name, part) {
			result.Outcome, result.Output = market.Lost, &work.Output{Problem: "the worker's result was incomplete"}
		}
	}
}

func (h *Hub) hasPart(job int64, attempt market.Attempt, name string, part work.Part) bool {
	if part.Size <= work.Inline {
		sum := sha256.Sum256(part.Data)
		return int64(len(part.Data)) == part.Size && hex.EncodeToString(sum[:]) == part.SHA256
	}
	info, err := os.Stat(h.partPath(job, attempt, name))
	return err == nil && info.Size() == part.Size && part.Data == nil
}

// openPart returns a part of a task's accepted result.
func (h *Hub) openPart(job int64, id market.JobID, name string) (io.ReadSeekCloser, work.Part, error) {
	t, err := h.store.Task(id)
	if err != nil {
		return nil, work.Part{}, err
	}
	var part work.Part
	if t.Output != nil {
		part = t.Output.Parts[name]
	}
	if part.Size <= work.Inline {
		return inlinePart{bytes.NewReader(part.Data)}, part, nil
	}
	file, err := os.Open(h.partPath(job, market.Attempt{Job: id, Number: t.Attempt}, name))
	return file, part, err
}

type inlinePart struct{ *bytes.Reader }

func (inlinePart) Close() error { return nil }
