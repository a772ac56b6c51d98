package live

import (
	"context"
	"fmt"
	"math"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// DefaultBid is the bid of a job with neither a Value nor a Bid. Such jobs start in order of arrival.
const DefaultBid market.Rate = 100

// State is the stage that a job has reached.
type State string

// The states of a job. The last three are final.
const (
	Waiting   State = "waiting"
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Status describes a job at one moment.
type Status struct {
	State State
	// Reason says why no worker can take a waiting job. It is empty if the job only waits its turn.
	Reason string
	// Worker ran the latest of the job's Attempts.
	Worker   string
	Attempts int
	// Price is what the job was charged, once it has ended.
	Price market.Money
}

// Job follows a submitted job.
type Job struct {
	grid   *Grid
	id     market.JobID
	ctx    context.Context
	cancel context.CancelCauseFunc
	done   chan struct{}

	// These are guarded by the grid's lock.
	status Status
	result any
	err    error
}

// Submit puts a job on the market. It runs once, unless it fails and has Retries. A job that no
// worker can serve waits for one that can, and its [Status] says why.
//
// While the backlog is full, Submit blocks until there is room or ctx ends. The context has no
// bearing on the job once it is submitted.
func (g *Grid) Submit(ctx context.Context, job market.Job) (*Job, error) {
	if err := complete(&job); err != nil {
		return nil, err
	}
	if err := g.awaitRoom(ctx); err != nil {
		return nil, err
	}
	j := &Job{grid: g, done: make(chan struct{}), status: Status{State: Waiting}}
	err := g.whileOpen(func() error {
		g.lastJob++
		j.id, job.ID, job.Submitted = g.lastJob, g.lastJob, g.node.Now()
		j.ctx, j.cancel = context.WithCancelCause(g.ctx)
		g.jobs[j.id] = j
		g.broker.Tell(&job)
		return nil
	})
	if err != nil {
		<-g.room
		return nil, err
	}
	return j, nil
}

func validRate(r market.Rate) bool { return r >= 0 && !math.IsInf(float64(r), 0) }

// complete checks a job, and derives whichever of its value and bid is missing.
func complete(job *market.Job) error {
	switch {
	case job.Cores < 1:
		return fmt.Errorf("%w: a job needs at least one core", ErrInvalid)
	case min(job.Memory, job.Input, job.Output) < 0 || min(job.Estimate, job.Patience, job.Deadline) < 0 || min(job.GPUs, job.Retries) < 0 || job.Value < 0 || !validRate(job.Bid):
		return fmt.Errorf("%w: a job's sizes, durations, retries, value and bid must be finite and not negative", ErrInvalid)
	case job.Value == 0:
		if job.Value = market.MaxMoney; job.Bid == 0 {
			job.Bid = DefaultBid
		}
	case job.Bid == 0:
		job.Bid = job.TruthfulBid()
	}
	return nil
}

func (g *Grid) awaitRoom(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case g.room <- struct{}{}:
		return nil
	case <-g.ctx.Done():
		return context.Cause(g.ctx)
	case <-ctx.Done():
		return fmt.Errorf("%w at %d jobs: %w", ErrBacklogFull, cap(g.room), ctx.Err())
	}
}

// ID returns the number that the job's [Task] has.
func (j *Job) ID() market.JobID { return j.id }

// Done returns a channel that is closed when the job has ended.
func (j *Job) Done() <-chan struct{} { return j.done }

// Wait returns what the worker's function returned at the last attempt, or why there was none.
// If ctx ends first it returns that error, and the job goes on. It can be called any number of times.
func (j *Job) Wait(ctx context.Context) (any, error) {
	select {
	case <-j.done:
	case <-ctx.Done():
	}
	select {
	case <-j.done:
		return j.result, j.err
	default:
		return nil, ctx.Err()
	}
}

// Status returns the job's present state.
func (j *Job) Status() Status {
	j.grid.mu.Lock()
	defer j.grid.mu.Unlock()
	return j.status
}

// Cancel makes sure that a waiting job never starts, and ends the context of a running one. The job
// ends with [ErrCancelled] once its function has returned, unless that succeeds all the same.
func (j *Job) Cancel() {
	j.grid.tell(j.grid.broker, agents.Withdraw(j.id))
	j.cancel(ErrCancelled)
}

// SetBid changes what a waiting job offers per core-hour, and with that its place in line.
// It has no effect on a job that has ended.
func (j *Job) SetBid(bid market.Rate) error {
	if !validRate(bid) {
		return fmt.Errorf("%w: a bid must be finite and not negative", ErrInvalid)
	}
	j.grid.tell(j.grid.broker, agents.Rebid{Job: j.id, Bid: bid})
	return nil
}

// end is called under the grid's lock.
func (g *Grid) end(j *Job, state State, result any, err error) {
	j.status.State, j.status.Reason, j.result, j.err = state, "", result, err
	j.cancel(nil)
	delete(g.jobs, j.id)
	<-g.room
	close(j.done)
}

// client hears from the broker.
type client struct{ *Grid }

func (c client) Waiting(job *market.Job, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// The reason is withdrawn just before the job expires, but is wanted for its error.
	if s := &c.jobs[job.ID].status; s.State == Waiting && (reason != "" || c.node.Now() <= job.StartBy()) {
		s.Reason = reason
	}
}

// PatronOf lets every job bid what it states, with no limit on spending.
func (c client) PatronOf(*market.Job) *agents.Patron { return &c.patron }

// Placed has nothing to add: a worker here marks the job as running itself.
func (c client) Placed(*market.Job, *protocols.Agent) {}

func (c client) Ended(r agents.Receipt) {
	c.mu.Lock()
	defer c.mu.Unlock()
	j := c.jobs[r.Job.ID]
	j.status.Price = r.Price
	returned, _ := r.Output.(returns)
	switch r.Outcome {
	case market.Completed:
		c.end(j, Done, returned.result, nil)
	case market.Cancelled:
		j.cancel(ErrCancelled) // in case Cancel has not got that far
		c.end(j, Cancelled, returned.result, context.Cause(j.ctx))
	case market.Expired:
		err := ErrExpired
		if j.status.Reason != "" {
			err = fmt.Errorf("%w: %s", err, j.status.Reason)
		}
		c.end(j, Failed, nil, err)
	default:
		c.end(j, Failed, returned.result, returned.err)
	}
}
