package hub

// The jobs that have not ended, which the hub keeps in memory as well as in its store.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

type backlog struct {
	jobs     map[int64]*job
	tasks    map[market.JobID]*task
	accesses map[string]*sharedAccess
	// openCores is what all the tasks need.
	openCores int
}

type job struct {
	*store.FullJob
	user *member
	// accesses are those that its tasks use.
	accesses []*sharedAccess
	// model is each task as the agents see it, but for its id.
	model    market.Job
	open     int
	obstacle obstacle
	// done is closed once the end of its last task is stored.
	done chan struct{}
}

type task struct {
	Job market.Job
	job *job
	store.FullTask
	// asking is the number of the broker's present attempt, and abroad the peer that it has been passed to.
	asking int
	abroad *member
	// at is the worker or peer that the last of its Deals is with, while that stands. sent says that the worker may know of it.
	at   *member
	sent bool
	// letDownBy lists the workers on which it was lost by their own fault.
	letDownBy []string
}

func (t *task) current() market.Attempt { return market.Attempt{Job: t.ID, Number: t.Attempt} }
func (t *task) deal() *portal.Deal      { return &t.Deals[len(t.Deals)-1] }

func (b *backlog) openJobs() []*job { return slices.Collect(maps.Values(b.jobs)) }

// addJob, addTask and dropTask are called under the lock.
func (h *Hub) addJob(stored *store.FullJob) *job {
	j := &job{FullJob: stored, user: h.member(stored.User), model: marketJob(stored), done: make(chan struct{})}
	j.model.Access, h.jobs[j.ID] = h.access(j, market.Access{User: stored.User, Paths: h.pathsToAskFor(stored.Submission.Paths)}), j
	return j
}

func (h *Hub) addTask(j *job, stored store.FullTask) *task {
	t := &task{Job: j.model, job: j, FullTask: stored, asking: stored.Attempt}
	t.Job.ID, h.tasks[t.ID] = t.ID, t
	j.open++
	j.user.open++
	h.openCores += t.Job.Cores
	return t
}

func (h *Hub) dropTask(t *task) {
	t.place(nil)
	delete(h.tasks, t.ID)
	t.job.open--
	t.job.user.open--
	h.openCores -= t.Job.Cores
}

// dropJob is called under the lock, once the job's end is stored.
func (h *Hub) dropJob(j *job) {
	delete(h.jobs, j.ID)
	h.releaseAccesses(j)
	close(j.done)
}

func (h *Hub) loadBacklog() error {
	h.backlog = backlog{map[int64]*job{}, map[market.JobID]*task{}, map[string]*sharedAccess{}, 0}
	jobs, err := h.store.OpenJobs()
	if err != nil {
		return err
	}
	tasks, err := h.store.OpenTasks()
	if err != nil {
		return err
	}
	for i := range jobs {
		if h.member(jobs[i].User) == nil {
			return &store.DamageError{Path: h.path("store.db"), Cause: fmt.Sprintf("job %d has no user", jobs[i].ID)}
		}
		for j := h.addJob(&jobs[i]); len(tasks) > 0 && tasks[0].ID <= j.Last; tasks = tasks[1:] {
			if t := h.addTask(j, tasks[0]); t.State == portal.Running {
				with, _, abroad := strings.Cut(t.Node, hubSeparator)
				t.place(h.member(with))
				if t.sent = true; abroad {
					t.abroad = t.at
				}
			}
		}
	}
	if len(h.tasks) > 0 {
		h.Logger.Info().Int("tasks", len(h.tasks)).Msg("taking up the jobs that had not ended")
	}
	return h.files.Sweep(jobs)
}

// place notes which worker has the task, or with nil that none has.
func (t *task) place(worker *member) {
	if t.at != nil {
		delete(t.at.awarded, t.ID)
	}
	if t.at, t.sent = worker, false; worker != nil {
		if worker.awarded == nil {
			worker.awarded = map[market.JobID]*task{}
		}
		worker.awarded[t.ID] = t
	}
}

// awardedTo returns the task if that attempt at it is the member's to run: for a peer, on that worker.
// The caller holds the lock.
func (h *Hub) awardedTo(m *member, worker string, attempt market.Attempt) *task {
	if t := m.awarded[attempt.Job]; t != nil && t.Attempt == attempt.Number && (m.Role != portal.Hub || t.Node == m.Name+hubSeparator+worker) {
		return t
	}
	return nil
}
