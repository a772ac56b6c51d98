package store

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Task is how far one task has come.
type Task struct {
	ID    market.JobID
	State portal.State
	Price market.Money
	// Attempt is the number of the last that was awarded, and Runs how many were. Node got the last.
	Attempt, Runs  int
	Node           string
	Started, Ended market.Time
	ExitCode       *int
	Reason         string
	// Files counts those that it left, and Printed says whether it wrote to stdout or stderr.
	Files   int
	Printed bool
	// Unkept tells of the files that were left out.
	Unkept string
}

// FullTask adds what is needed to take a task up again, to explain it, and to hand out its results.
type FullTask struct {
	Task
	Cancelled bool
	Retries   int
	Deals     []portal.Deal
	Output    *work.Output
}

const taskColumns = "tasks.id, state, price, attempt, runs, node, started, tasks.ended, exit_code, reason, files, printed, unkept"

func (t *Task) fields() []any {
	return []any{&t.ID, &t.State, &t.Price, &t.Attempt, &t.Runs, &t.Node, &t.Started, &t.Ended, &t.ExitCode, &t.Reason, &t.Files, &t.Printed, &t.Unkept}
}

// Tasks returns the first so many of a span.
func (h *Hub) Tasks(s Span, most int) ([]Task, error) {
	return collect(h.database, (*Task).fields, "SELECT "+taskColumns+" FROM tasks WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?", s.First, s.Last, most)
}

func (h *Hub) fullTasks(from string, args ...any) ([]FullTask, error) {
	return collect(h.database, func(t *FullTask) []any {
		return append(t.fields(), &t.Cancelled, &t.Retries, asJSON{&t.Deals}, asJSON{&t.Output})
	}, "SELECT "+taskColumns+", cancelled, retries, deals, output FROM "+from, args...)
}

// Task returns one task.
func (h *Hub) Task(id market.JobID) (*FullTask, error) {
	tasks, err := h.fullTasks("tasks WHERE id = ?", id)
	if err == nil && len(tasks) == 0 {
		err = ErrNoJob
	}
	if err != nil {
		return nil, err
	}
	return &tasks[0], nil
}

// OpenTasks returns those that have not ended, in order.
func (h *Hub) OpenTasks() ([]FullTask, error) {
	return h.fullTasks(`jobs CROSS JOIN tasks ON tasks.id BETWEEN first AND last
		WHERE jobs.ended IS NULL AND state IN ('waiting', 'running') ORDER BY jobs.id, tasks.id`)
}

const insertCharge = "INSERT INTO charges VALUES (?, ?, ?, ?, ?)"

// Update is all that one event changes. It is stored whole or not at all.
type Update struct {
	// Task is stored as it is, but for whether it is cancelled.
	Task FullTask
	// Payer, unless empty, pays the task's Price to Payee. If that is a hub, it is for its worker Abroad.
	Payer, Payee, Abroad string
	// EndsJob is the id of the job whose last task this is, or zero.
	EndsJob int64
}

// Queue has an update stored soon, and then calls stored unless that is nil.
func (h *Hub) Queue(u Update, stored func()) {
	t := &u.Task
	t.Deals = slices.Clone(t.Deals)
	h.enqueue(func(tx *transaction) {
		tx.exec(`UPDATE tasks SET state = ?, price = ?, attempt = ?, runs = ?, node = ?, started = ?, ended = ?, exit_code = ?, reason = ?,
			files = ?, printed = ?, unkept = ?, retries = ?, deals = ?, output = ? WHERE id = ?`,
			string(t.State), int64(t.Price), t.Attempt, t.Runs, t.Node, int64(t.Started), int64(t.Ended), t.ExitCode, t.Reason,
			t.Files, t.Printed, t.Unkept, t.Retries, asJSON{t.Deals}, asJSON{t.Output}, int64(t.ID))
		if u.Payer != "" {
			tx.exec(insertCharge, int64(t.ID), int64(t.Ended), u.Payer, u.Payee, int64(t.Price))
		}
		if u.Abroad != "" {
			tx.exec("INSERT INTO clearings VALUES (NULL, ?, ?)", int64(t.ID), u.Abroad)
		}
		if u.EndsJob != 0 {
			tx.exec("UPDATE jobs SET ended = ? WHERE id = ?", int64(t.Ended), u.EndsJob)
		}
	}, stored, u.EndsJob != 0)
}

// Cancel marks the tasks that have not ended.
func (h *Hub) Cancel(spans ...Span) error {
	return h.write(func(tx *transaction) {
		for _, s := range spans {
			tx.exec("UPDATE tasks SET cancelled = 1 WHERE id BETWEEN ? AND ? AND state IN ('waiting', 'running')", s.First, s.Last)
		}
	})
}
