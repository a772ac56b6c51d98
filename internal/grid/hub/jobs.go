package hub

// What users ask about their jobs, and do to them. Answers come from the store, so that nothing is
// shown that a crash could take back.

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// find returns the job and the tasks that a call names. Another user's job is not admitted to exist.
func (h *Hub) find(c *call) (*store.FullJob, store.Span, error) {
	ref := c.PathValue("ref")
	jobText, taskText, oneTask := strings.Cut(ref, ".")
	id, badJob := strconv.ParseInt(jobText, 10, 64)
	number, badTask := strconv.Atoi(taskText)
	if badJob != nil || oneTask && badTask != nil {
		return nil, store.Span{}, refuse(http.StatusBadRequest, "%q names no job; write its id, such as 12, or 12.3 for one task of an array", ref)
	}
	j, err := h.store.Job(id)
	if errors.Is(err, store.ErrNoJob) || err == nil && j.User != c.login.Name && c.login.Role != portal.Owner {
		err = refuse(http.StatusNotFound, "you have no job %d", id)
	}
	switch {
	case err != nil:
		return nil, store.Span{}, err
	case !oneTask:
		return j, j.Span, nil
	case number < numberOf(&j.Job, j.First) || number > numberOf(&j.Job, j.Last):
		return nil, store.Span{}, refuse(http.StatusNotFound, "job %d has no task %d", id, number)
	}
	task := j.First + market.JobID(number-numberOf(&j.Job, j.First))
	return j, store.Span{First: task, Last: task}, nil
}

// awaitEnd returns after a while, or as soon as the job has ended. It reports false if the call has.
func (h *Hub) awaitEnd(c *call, id int64, d time.Duration) bool {
	h.mu.Lock()
	j := h.jobs[id]
	h.mu.Unlock()
	if j != nil {
		select {
		case <-j.done:
		case <-c.Context().Done():
		case <-time.After(d):
		}
	}
	return c.Context().Err() == nil
}

const (
	longestWait = 30 * time.Second
	pollPeriod  = 100 * time.Millisecond
)

func (h *Hub) showJob(c *call) (portal.Job, error) {
	j, span, err := h.find(c)
	if err != nil {
		return portal.Job{}, err
	}
	if c.flag("wait") && span == j.Span {
		h.awaitEnd(c, j.ID, longestWait)
		return h.summary(j, span)
	}
	for until := time.Now().Add(longestWait); ; {
		view, err := h.summary(j, span)
		if err != nil || !c.flag("wait") || view.State.Final() || time.Now().After(until) || !h.awaitEnd(c, j.ID, pollPeriod) {
			return view, err
		}
	}
}

func (h *Hub) receipt(c *call) (r portal.Receipt, err error) {
	j, span, err := h.find(c)
	if err != nil {
		return r, err
	}
	tally, err := h.store.Tally(j.ID, span)
	if err != nil {
		return r, err
	}
	t, err := h.store.Task(tally.Example.ID)
	if err != nil {
		return r, err
	}
	r = portal.Receipt{Task: h.taskView(&j.Job, &t.Task), Submission: j.Submission, Bid: float64(marketJob(j).Bid), Deals: append([]portal.Deal{}, t.Deals...)}
	if t.Output != nil {
		r.Usage, r.Notes = t.Output.Usage, t.Output.Notes
	}
	return r, nil
}

func (h *Hub) cancel(c *call) (none, error) {
	_, span, err := h.find(c)
	if err != nil {
		return none{}, err
	}
	h.changing.Lock()
	defer h.changing.Unlock()
	return none{}, h.cancelSpans(span)
}

func (h *Hub) cancelSpans(spans ...store.Span) error {
	if err := h.store.Cancel(spans...); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	// Those that wait go first, or they would be started on the cores that the others give up.
	for _, running := range []bool{false, true} {
		for _, span := range spans {
			for id := span.First; id <= span.Last; id++ {
				if t := h.tasks[id]; t != nil && (t.at != nil) == running {
					t.Cancelled = true
					h.tell(h.broker, agents.Withdraw(id))
				}
			}
		}
	}
	return nil
}

func (h *Hub) removeJob(c *call) (none, error) {
	j, span, err := h.find(c)
	if err != nil {
		return none{}, err
	}
	h.changing.Lock()
	defer h.changing.Unlock()
	h.mu.Lock()
	open := h.jobs[j.ID] != nil
	h.mu.Unlock()
	switch {
	case span != j.Span:
		return none{}, refuse(http.StatusBadRequest, "only a whole job can be removed")
	case open:
		return none{}, refuse(http.StatusConflict, "job %d has not ended; cancel it first", j.ID)
	}
	// The files go first, which makes room on a full disk for the store's own change.
	if err := h.files.RemoveResults(j.ID); err != nil {
		return none{}, err
	}
	return none{}, h.store.RemoveJob(&j.Job)
}
