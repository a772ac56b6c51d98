package store

import (
	"errors"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Job is what its tasks have in common.
type Job struct {
	ID         int64
	User, Name string
	Span
	Array     *portal.Range
	Submitted market.Time
}

// Span is a run of tasks, by the ids that the agents know them by.
type Span struct{ First, Last market.JobID }

// Len returns the number of tasks.
func (s Span) Len() int { return int(s.Last-s.First) + 1 }

// FullJob is a job with all that is needed to run it.
type FullJob struct {
	Job
	Submission portal.Submission
	// Inputs names the archive of its inputs, if it has any.
	Inputs, InputsSHA256 string
}

const jobColumns = "jobs.id, user, name, first, last, array, submitted"

func (j *Job) fields() []any {
	return []any{&j.ID, &j.User, &j.Name, &j.First, &j.Last, asJSON{&j.Array}, &j.Submitted}
}

func (h *Hub) fullJobs(where string, args ...any) ([]FullJob, error) {
	return collect(h.database, func(j *FullJob) []any {
		return append(j.fields(), asJSON{&j.Submission}, &j.Inputs, &j.InputsSHA256)
	}, "SELECT "+jobColumns+", submission, inputs, inputs_sha256 FROM jobs WHERE "+where, args...)
}

// ErrNoJob reports a job that is not in the store.
var ErrNoJob = errors.New("no such job")

func (h *Hub) oneJob(where string, args ...any) (*FullJob, error) {
	jobs, err := h.fullJobs(where, args...)
	if err == nil && len(jobs) == 0 {
		err = ErrNoJob
	}
	if err != nil {
		return nil, err
	}
	return &jobs[0], nil
}

// Job returns the job with that id.
func (h *Hub) Job(id int64) (*FullJob, error) { return h.oneJob("id = ?", id) }

// JobWithKey returns the job that the user submitted with that key.
func (h *Hub) JobWithKey(user, key string) (*FullJob, error) {
	return h.oneJob("user = ? AND key = ?", user, key)
}

// OpenJobs returns those that have not ended, oldest first.
func (h *Hub) OpenJobs() ([]FullJob, error) { return h.fullJobs("ended IS NULL ORDER BY id") }

// FirstTaskID makes the ids of tasks start there, unless some have been given out.
func (h *Hub) FirstTaskID(id market.JobID) error {
	return h.write(func(tx *transaction) { tx.exec("INSERT OR IGNORE INTO settings VALUES ('next task', ?)", id) })
}

// AddJob stores a job of so many waiting tasks, and fills in its ID and Span.
func (h *Hub) AddJob(j *FullJob, tasks int) error {
	return h.write(func(tx *transaction) {
		tx.scan(&j.Last, "UPDATE settings SET value = value + ? WHERE name = 'next task' RETURNING value - 1", tasks)
		j.First = j.Last - market.JobID(tasks-1)
		tx.scan(&j.ID, "INSERT INTO jobs VALUES (NULL, ?, nullif(?, ''), ?, ?, ?, ?, ?, NULL, ?, ?, ?) RETURNING id",
			j.User, j.Submission.Key, j.Name, j.First, j.Last, asJSON{j.Array}, j.Submitted, j.Inputs, j.InputsSHA256, asJSON{j.Submission})
		tx.exec("WITH RECURSIVE ids (id) AS (SELECT ?1 UNION ALL SELECT id + 1 FROM ids WHERE id < ?2) INSERT INTO tasks (id) SELECT id FROM ids", j.First, j.Last)
	})
}

// RemoveJob deletes a job and its tasks, but not their charges.
func (h *Hub) RemoveJob(j *Job) error {
	return h.write(func(tx *transaction) {
		tx.exec("DELETE FROM tasks WHERE id BETWEEN ? AND ?", j.First, j.Last)
		tx.exec("DELETE FROM jobs WHERE id = ?", j.ID)
	})
}

// Selection picks the jobs of one User, or of all if that is empty, that have not ended or did so after Since.
type Selection struct {
	User  string
	Since market.Time
}

const selected = "(jobs.ended IS NULL OR jobs.ended > ?2) AND ?1 IN (user, '')"

// Tally sums up some of a job's tasks.
type Tally struct {
	Job
	Waiting, Running, Done, Failed, Cancelled, Files int
	Price                                            market.Money
	// Example is the first running task or, if there is none, the first waiting, failed, cancelled or done.
	Example Task
}

func (h *Hub) tallies(span, where string, args ...any) ([]Tally, error) {
	// With a single min(), SQLite takes the plain columns from the row that has it.
	return collect(h.database, func(t *Tally) []any {
		return append(append(t.fields(), &t.Waiting, &t.Running, &t.Done, &t.Failed, &t.Cancelled, &t.Files, &t.Price, new(int)), t.Example.fields()...)
	}, "SELECT "+jobColumns+`, sum(state = 'waiting'), sum(state = 'running'), sum(state = 'done'), sum(state = 'failed'), sum(state = 'cancelled'),
		sum(files), sum(price), min(instr('running waiting failed cancelled done', state)), `+taskColumns+`
		FROM jobs CROSS JOIN tasks ON tasks.id BETWEEN `+span+" WHERE "+where+" GROUP BY jobs.id ORDER BY jobs.id", args...)
}

// Tallies sums up each of the last so many selected jobs, or of all if that is negative.
func (h *Hub) Tallies(s Selection, last int64) ([]Tally, error) {
	return h.tallies("first AND last", "jobs.id IN (SELECT id FROM jobs WHERE "+selected+" ORDER BY id DESC LIMIT ?3)", s.User, s.Since, last)
}

// Tally sums up some tasks of a job.
func (h *Hub) Tally(job int64, s Span) (Tally, error) {
	tallies, err := h.tallies("?2 AND ?3", "jobs.id = ?1", job, s.First, s.Last)
	if err != nil || len(tallies) == 0 {
		return Tally{}, errors.Join(err, ErrNoJob)
	}
	return tallies[0], nil
}

// Jobs returns the selected jobs.
func (h *Hub) Jobs(s Selection) ([]Job, error) {
	return collect(h.database, (*Job).fields, "SELECT "+jobColumns+" FROM jobs WHERE "+selected+" ORDER BY id", s.User, s.Since)
}
