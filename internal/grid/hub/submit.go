package hub

import (
	"cmp"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// DefaultBid is what a job with no value bids, in credits per core-hour.
const DefaultBid market.Rate = 10

// Limits on what is submitted. Tasks count until they end.
const (
	MostTasksOfUser = 250_000
	mostTasks       = 1_000_000
	mostRetries     = 1000
	longestPath     = 4096
	longestName     = 200
	longestSeconds  = 366 * 24 * 3600
)

// marketJob is a task of the job as the agents see it.
func marketJob(j *store.FullJob) market.Job {
	s := &j.Submission
	job := market.Job{
		Submitted: j.Submitted, User: j.User, Cores: s.Cores, Memory: s.Memory, GPUs: s.GPUs, Estimate: market.Seconds(s.Seconds),
		Retries: *s.Retries, Value: market.MaxMoney, Bid: DefaultBid,
	}
	if s.Value > 0 {
		job.Value = market.Credits(s.Value)
		job.Bid = job.TruthfulBid()
	}
	return job
}

// complete checks a submission and fills in its defaults. It returns the number of tasks.
func complete(s *portal.Submission) (tasks int, err error) {
	bad := func(format string, args ...any) (int, error) {
		return 0, refuse(http.StatusBadRequest, format, args...)
	}
	if len(s.Command) == 0 || s.Command[0] == "" {
		return bad("the job has no command")
	}
	if s.Cores = cmp.Or(s.Cores, 1); s.Retries == nil {
		s.Retries = new(portal.DefaultRetries)
	}
	if path.IsAbs(s.Command[0]) {
		s.Paths = append(s.Paths, s.Command[0])
	}
	for i, p := range s.Paths {
		if s.Paths[i] = path.Clean(p); !path.IsAbs(p) {
			return bad("the shared path %q is not absolute", p)
		}
	}
	s.Paths = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(s.Paths))), func(p string) bool { return market.Within(p, jail.SystemPaths) })
	for _, variable := range s.Env {
		if name, _, ok := strings.Cut(variable, "="); !ok || name == "" {
			return bad("%q is not NAME=VALUE", variable)
		}
	}
	for _, output := range s.Outputs {
		if _, err := path.Match(output, ""); err != nil || !isLocal(output) {
			return bad("the output %q is not a path or pattern within the job's folder", output)
		}
	}
	switch a := cmp.Or(s.Array, &portal.Range{}); {
	case slices.ContainsFunc(slices.Concat(s.Command, s.Env, s.Paths, s.Outputs), func(text string) bool { return strings.ContainsRune(text, 0) }):
		return bad("a command, variable or path cannot hold a NUL character")
	case s.Cores < 1 || s.Cores > work.MostCores || s.GPUs < 0 || s.GPUs > work.MostCores || s.Memory < 0:
		return bad("a task needs from 1 to %d cores, and cannot have negative memory or GPUs", work.MostCores)
	case s.Seconds < 0 || s.Seconds > longestSeconds || s.Seconds > 0 && s.Seconds < 1e-3:
		return bad("a time limit must be between a millisecond and a year")
	case s.Value < 0 || market.Credits(s.Value) > MostFunds:
		return bad("a value must be between 0 and %v credits", MostFunds)
	case *s.Retries < 0 || *s.Retries > mostRetries:
		return bad("a job can have from 0 to %d retries", mostRetries)
	case len(s.Name) > longestName || len(s.Key) > longestName:
		return bad("a name or key can have at most %d bytes", longestName)
	case len(s.Paths) > work.MostPaths:
		return bad("a job can name at most %d shared paths, not %d; name a folder above them, or list them in an input file", work.MostPaths, len(s.Paths))
	case slices.ContainsFunc(slices.Concat(s.Command[:1], s.Paths, s.Outputs), func(p string) bool { return len(p) > longestPath }):
		return bad("a path can have at most %d bytes", longestPath)
	case a.First < 0 || a.Last < a.First:
		return bad("an array runs from a number that is not negative to one that is no lower, not from %d to %d", a.First, a.Last)
	case a.Last-a.First >= MostTasksOfUser:
		return 0, refuse(http.StatusRequestEntityTooLarge, "an array can have at most %d tasks", MostTasksOfUser)
	default:
		return a.Last - a.First + 1, nil
	}
}

func isLocal(name string) bool {
	name = path.Clean(name)
	return name != ".." && !path.IsAbs(name) && !strings.HasPrefix(name, "../")
}

// nameOf is how a job with no name is listed.
func nameOf(command []string) string {
	name := []rune(strings.Join(append([]string{path.Base(command[0])}, command[1:]...), " "))
	const longest = 60
	if len(name) > longest {
		return string(name[:longest-1]) + "…"
	}
	return string(name)
}

func (h *Hub) submit(c *call) (portal.Job, error) {
	j := &store.FullJob{Job: store.Job{User: c.login.Name}}
	form, err := c.MultipartReader()
	if err != nil { // so it has no inputs
		form, err = nil, readJSON(c.Body, &j.Submission)
	} else if part, missing := nextPart(form, "job"); missing != nil {
		err = missing
	} else {
		err = readJSON(part, &j.Submission)
	}
	if err != nil {
		return portal.Job{}, err
	}
	tasks, err := complete(&j.Submission)
	if err != nil {
		return portal.Job{}, err
	}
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
