package workload

import (
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Workload describes jobs: those of a Trace if it has one, and otherwise generated ones.
type Workload struct {
	// Name is the jobs' workload_name in results. It defaults to the trace's name, or to "generated".
	Name string
	// At names the sites that submit the jobs. Empty means all.
	At []string
	// Start is added to every submit time.
	Start time.Duration
	// Retries is how often a job that a failure has lost is tried again. Nil means [MaxRetries].
	Retries *int

	Trace *Trace
	// Split says how a trace is shared out between several sites.
	Split Split
	// Window cuts a trace. Its times count from the trace's first job, and it then starts at time 0.
	Window *Window
	// ResampleWeeks fills each whole week of a trace with one of its weeks, drawn at random.
	ResampleWeeks bool

	// Jobs is the number of arrivals at each site, and Gap the time before each.
	Jobs, Gap Quantity
	// Users is the number of people at each site who share the arrivals. It defaults to 1.
	Users Quantity
	// Model, if set, gives the gaps, run times and cores that are not. MachineSize is the number of
	// cores that it makes jobs for, by default those of the site's largest resource.
	Model       Model
	MachineSize int

	// Bidding is the users' strategy, in place of their site's. Funds, if set, limit what each can spend.
	Bidding market.Strategy
	Funds   *Funds

	// Task describes each job.
	Task
	// Tasks makes each arrival a process: a sequence of jobs, each submitted when the one before
	// has completed. What one of them leaves unset comes from Task. TaskCount is the alternative
	// for tasks that are all drawn alike.
	Tasks     []Task
	TaskCount Quantity
}

// MaxRetries lets a run end even if a job is longer than any site stays up.
const MaxRetries = 1000

// Funds are one user's money, in credits: Initial at time 0, and Allowance after each Period.
type Funds struct {
	Initial, Allowance float64
	Period             time.Duration
}

// Task describes a job. In a trace, what is set here replaces what the records say.
type Task struct {
	// Runtime is on cores of speed 1. A job is killed at its Estimate, which defaults to the run time.
	Runtime, Estimate Quantity
	// Cores defaults to 1.
	Cores, Memory, GPUs Quantity
	// Types are the resource types of which the job needs one, picked at random. Empty means any.
	Types []string
	// Input is moved from the job's site before it runs elsewhere, and Output back afterwards.
	Input, Output Quantity
	// Value is in credits per core-hour asked for. Budget, its alternative, is for the whole job.
	Value, Budget Quantity
	// Patience is how long the job waits for a start. It defaults to for ever.
	Patience Quantity
	// Deadline is how long after its submission the job should have finished. Slack, its
	// alternative, is that time as a multiple of the estimate.
	Deadline, Slack Quantity
}

// Steps returns the description of each task of a process, or of the one kind of job.
func (w *Workload) Steps() []Task {
	if len(w.Tasks) == 0 {
		return []Task{w.Task}
	}
	steps := slices.Clone(w.Tasks)
	for i := range steps {
		steps[i].inherit(&w.Task)
	}
	return steps
}

func (t *Task) inherit(from *Task) {
	or := func(q, fallback Quantity) Quantity {
		if q == nil {
			return fallback
		}
		return q
	}
	t.Runtime, t.Estimate, t.Patience = or(t.Runtime, from.Runtime), or(t.Estimate, from.Estimate), or(t.Patience, from.Patience)
	t.Cores, t.Memory, t.GPUs = or(t.Cores, from.Cores), or(t.Memory, from.Memory), or(t.GPUs, from.GPUs)
	t.Input, t.Output = or(t.Input, from.Input), or(t.Output, from.Output)
	if t.Types == nil {
		t.Types = from.Types
	}
	if !t.valued() {
		t.Value, t.Budget = from.Value, from.Budget
	}
	if t.Deadline == nil && t.Slack == nil {
		t.Deadline, t.Slack = from.Deadline, from.Slack
	}
}

func (t *Task) valued() bool { return t.Value != nil || t.Budget != nil }

// Varies reports whether the workload's jobs depend on the seed.
func (w *Workload) Varies() bool {
	users := 1.0
	if w.Users != nil {
		_, users = w.Users.Bounds()
	}
	return Varies(w.Jobs, w.Gap, w.TaskCount) || w.Split == SplitRandomly || w.ResampleWeeks || w.Model != "" || users > 1 ||
		slices.ContainsFunc(w.Steps(), func(t Task) bool {
			return len(t.Types) > 1 ||
				Varies(t.Runtime, t.Estimate, t.Cores, t.Memory, t.GPUs, t.Input, t.Output, t.Value, t.Budget, t.Patience, t.Deadline, t.Slack)
		})
}

// Valued reports whether the workload says what all its jobs are worth.
func (w *Workload) Valued() bool {
	if t := w.Trace; t != nil && t.Budgets > 0 && t.Budgets == len(t.Records) {
		return true
	}
	return !slices.ContainsFunc(w.Steps(), func(t Task) bool { return !t.valued() })
}

// HasBareBids reports whether some of the workload's jobs have a bid and no value.
func (w *Workload) HasBareBids() bool { return w.Trace != nil && w.Trace.Bids > 0 && !w.valued() }

// HasProcesses reports whether the workload's arrivals are sequences of tasks.
func (w *Workload) HasProcesses() bool { return len(w.Tasks) > 0 || w.TaskCount != nil }

// Job is a job together with what only the simulation knows of it.
type Job struct {
	market.Job
	// Runtime is how long it would really take on cores of speed 1.
	Runtime time.Duration
	// Stream is the number of its stream.
	Stream int32
	// Step is its place in its process, from 1, or 0 if it stands alone. The tasks of a process
	// have ids in a row, and until they are submitted all have the submit time of the first.
	Step int32
}

// Uncapped is the Value of a job that has only a bid. It stops short of the amount that marks an overflow.
const Uncapped = market.MaxMoney - 1

// Used is how long the job computes on cores of speed 1: it is killed at its estimate, if it has one.
func (j *Job) Used() time.Duration { return min(j.Runtime, j.Length()) }

// Stream is the jobs that one workload submits at one site, in order of submission.
type Stream struct {
	Name string
	Site Site
	// First and Count place the stream's jobs within those of its Set.
	First, Count int
	// Records are the jobs' records, if they come from a trace.
	Records  []*Record
	Workload *Workload
	// Source is for whatever is random about this stream alone.
	Source Source

	// origin is the time in the trace that becomes 0.
	origin   market.Time
	arrivals int
}

// Set is all the jobs of a run. Job number i has the id i+1.
type Set struct {
	Jobs    []Job
	Streams []Stream
	// HasProcesses says that the submit times of some jobs are only known as the run goes on.
	HasProcesses bool
}

// Site is a site that submits jobs.
type Site struct {
	Number int
	Name   string
	// Widest is the number of cores of its largest resource.
	Widest int
}
