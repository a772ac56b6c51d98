package hub

// The store's rows as users see them.

import (
	"strconv"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

func dateOf(t market.Time) time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.Unix(0, int64(t)).UTC()
}

func idOf(j *store.Job) string { return strconv.FormatInt(j.ID, 10) }

func numberOf(j *store.Job, task market.JobID) int {
	if j.Array == nil {
		return 0
	}
	return j.Array.First + int(task-j.First)
}

// fromNumber leaves out of a span the tasks whose numbers are lower.
func fromNumber(j *store.Job, span store.Span, number int64) store.Span {
	span.First += market.JobID(max(number-int64(numberOf(j, span.First)), 0))
	return span
}

func (h *Hub) taskView(j *store.Job, t *store.Task) portal.Task {
	view := portal.Task{
		ID: idOf(j), Number: numberOf(j, t.ID), User: j.User, Name: j.Name, State: t.State, Reason: t.Reason, ExitCode: t.ExitCode,
		Attempts: t.Runs, Node: t.Node, Submitted: dateOf(j.Submitted), Started: dateOf(t.Started), Ended: dateOf(t.Ended),
		Price: t.Price.Credits(), Files: t.Files, Unkept: t.Unkept,
	}
	if t.State == portal.Waiting {
		view.Reason = h.whyWaiting(t.ID)
	} else if h.isQueued(t) {
		view.Reason, view.Started = reasonQueued, time.Time{}
	}
	return view
}

func (h *Hub) summary(j *store.FullJob, span store.Span) (portal.Job, error) {
	tally, err := h.store.Tally(j.ID, span)
	if err != nil {
		return portal.Job{}, err
	}
	return h.jobView(tally), nil
}

func (h *Hub) jobView(t store.Tally) portal.Job {
	return portal.Job{
		ID: idOf(&t.Job), User: t.User, Name: t.Name, Array: t.Array, Submitted: dateOf(t.Submitted), State: t.Example.State,
		Counts: map[portal.State]int{
			portal.Waiting: t.Waiting, portal.Running: t.Running, portal.Done: t.Done, portal.Failed: t.Failed, portal.Cancelled: t.Cancelled,
		},
		Price: t.Price.Credits(), Files: t.Files, Example: h.taskView(&t.Job, &t.Example),
	}
}
