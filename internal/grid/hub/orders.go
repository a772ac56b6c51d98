package hub

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
)

// The calls that a worker makes for an attempt that it has been awarded: its order, its inputs, and the parts of its result.

var errNotAwarded = refuse(http.StatusForbidden, "that attempt is not this worker's")

// awardedTask returns the job of the attempt that a worker's call names, if the attempt is its own.
func (h *Hub) awardedTask(c *call) (*job, market.Attempt, error) {
	number, _ := strconv.Atoi(c.PathValue("attempt"))
	attempt := market.Attempt{Job: c.task(), Number: number}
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
	archive, err := h.files.OpenInputs(j.FullJob)
	if err != nil {
		return err
	}
	defer archive.Close()
	c.sendArchive(archive, j.InputsSHA256)
	return nil
}

func (h *Hub) receivePart(c *call) (none, error) {
	j, attempt, err := h.awardedTask(c)
	part := c.PathValue("part")
	switch {
	case err != nil:
		return none{}, err
	case !slices.Contains(work.PartNames, part):
		return none{}, refuse(http.StatusNotFound, "a result has no part %q", part)
	case c.ContentLength > work.MostBytes:
		return none{}, store.ErrTooLarge
	}
	draft, err := h.files.Receive(c.Body)
	if err != nil {
		return none{}, err
	}
	defer draft.Discard()
	if draft.Checksum != c.Header.Get(wire.ChecksumHeader) {
		return none{}, errBadChecksum
	}
	if _, _, err := h.awardedTask(c); err != nil { // a result that has been accepted meanwhile must not change
		return none{}, err
	}
	return none{}, h.files.KeepPart(draft, store.Result{Job: j.ID, Attempt: attempt}, part)
}
