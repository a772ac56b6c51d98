package hub

// How a job comes in: it is checked, stored with its inputs, and then given to the broker.

import (
	"cmp"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

func (h *Hub) submit(c *call) (portal.Job, error) {
	j := &store.FullJob{Job: store.Job{User: c.login.Name}}
	form, err := readSubmission(c, &j.Submission)
	if err != nil {
		return portal.Job{}, err
	}
	tasks, err := complete(&j.Submission)
	if err != nil {
		return portal.Job{}, err
	}
	h.addSharesNamed(&j.Submission)
	if j.Name, j.Array = cmp.Or(j.Submission.Name, nameOf(j.Submission.Command)), j.Submission.Array; form != nil {
		if err := h.receiveInputs(c, form, j); err != nil {
			return portal.Job{}, err
		}
	}
	stored, err := h.addSubmission(c.login, j, tasks)
	if stored != j {
		h.files.RemoveInputs(j)
	}
	if err != nil {
		return portal.Job{}, err
	}
	if stored != j {
		return h.summary(stored, stored.Span)
	}
	return h.jobView(store.Tally{Job: j.Job, Waiting: tasks, Example: store.Task{ID: j.First, State: portal.Waiting}}), nil
}

// readSubmission returns the rest of the form, or nil for a job without inputs.
func readSubmission(c *call, s *portal.Submission) (*multipart.Reader, error) {
	form, err := c.MultipartReader()
	if err != nil {
		return nil, readJSON(c.Body, s)
	}
	part, err := nextPart(form, "job")
	if err != nil {
		return nil, err
	}
	return form, readJSON(part, s)
}

func nextPart(form *multipart.Reader, name string) (io.Reader, error) {
	part, err := form.NextPart()
	if err != nil || part.FormName() != name {
		return nil, refuse(http.StatusBadRequest, "the form's parts must be job, inputs and sha256, in that order")
	}
	return part, nil
}

func (h *Hub) receiveInputs(c *call, form *multipart.Reader, j *store.FullJob) error {
	if c.ContentLength > work.MostBytes {
		return store.ErrTooLarge
	}
	archive, err := nextPart(form, "inputs")
	if err != nil {
		return err
	}
	draft, err := h.files.Receive(archive)
	if err != nil {
		return err
	}
	defer draft.Discard()
	part, err := nextPart(form, "sha256")
	if err != nil {
		return err
	}
	if stated, _ := io.ReadAll(io.LimitReader(part, 100)); strings.TrimSpace(string(stated)) != draft.Checksum {
		return errBadChecksum
	}
	return h.files.KeepInputs(draft, j)
}

// addSubmission returns the job that is stored: an earlier one, if the submission is a repeat.
func (h *Hub) addSubmission(by *login, j *store.FullJob, tasks int) (*store.FullJob, error) {
	h.changing.Lock()
	defer h.changing.Unlock()
	if earlier, err := h.store.JobWithKey(j.User, j.Submission.Key); !errors.Is(err, store.ErrNoJob) {
		return earlier, err
	}
	h.mu.Lock()
	own, all := by.member.open, len(h.tasks)
	h.mu.Unlock()
	switch {
	case by.ctx.Err() != nil:
		return nil, errUnknownSecret
	case own+tasks > MostTasksOfUser:
		return nil, refuse(http.StatusConflict, "a user can have at most %d tasks waiting or running, and you have %d", MostTasksOfUser, own)
	case all+tasks > mostTasks:
		return nil, refuse(http.StatusConflict, "the hub can have at most %d tasks waiting or running, and has %d", mostTasks, all)
	}
	j.Submitted = h.clock.Now()
	if err := h.store.AddJob(j, tasks); err != nil {
		return nil, err
	}
	h.mu.Lock()
	open, added := h.addJob(j), make([]*task, tasks)
	for i := range added {
		added[i] = h.addTask(open, store.FullTask{Task: store.Task{ID: j.First + market.JobID(i), State: portal.Waiting}})
	}
	h.mu.Unlock()
	for _, t := range added {
		h.broker.Tell(&t.Job)
	}
	return j, nil
}
