package hub

// The jobs that have not ended, which the hub keeps in memory as well as in its store.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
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

// addJob and addTask are called under the lock.
func (h *Hub) addJob(stored *store.FullJob) *job {
	j := &job{FullJob: stored, user: h.member(stored.User), model: marketJob(stored), done: make(chan struct{})}
	j.model.Access, h.jobs[j.ID] = h.access(j, market.Access{User: stored.User, Paths: h.sharesFor(stored.Submission.Paths)}), j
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
				with, _, abroad := strings.Cut(t.Node, at)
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

// journal is the broker's. Its facts are the tasks' rows, which change only when a deal is made or
// comes to nothing: a waiting task that no worker has heard of can be asked for afresh.
type journal struct{ *Hub }

func (j journal) Facts() []any {
	j.mu.Lock()
	defer j.mu.Unlock()
	facts := make([]any, 0, len(j.tasks))
	for _, id := range slices.Sorted(maps.Keys(j.tasks)) {
		t := j.tasks[id]
		fact := agents.JobFact{Job: &t.Job, Attempt: t.Attempt, Retries: t.Retries, Cancelled: t.Cancelled}
		if t.at != nil {
			fact.Asked, fact.Manager, fact.Escrow = &j.coordinator.Agent, t.at.agent, t.job.user.patron.Funding.Cover(&t.Job, market.Rate(t.deal().Price))
		}
		if t.at != nil && t.at.peer != nil {
			_, worker, _ := strings.Cut(t.Node, at)
			fact.Manager = j.agentAt(t.at.peer, work.ManagerOf(worker))
		}
		facts = append(facts, fact)
	}
	return facts
}

func (j journal) Record(key uint64, fact any) {
	f := fact.(agents.JobFact)
	j.mu.Lock()
	defer j.mu.Unlock()
	t := j.tasks[market.JobID(key)]
	if t.asking != f.Attempt || f.Asked == nil {
		t.abroad = nil
	}
	if t.asking, t.Retries = f.Attempt, f.Retries; f.Asked == nil {
		t.asking = 0
		j.undoDeal(t, t.sent)
	}
}

// Erase leaves it to Ended, which follows.
func (journal) Erase(uint64) {}
