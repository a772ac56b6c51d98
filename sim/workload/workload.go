package workload

import (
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

// Model is a published description of real machines' jobs.
type Model string

// Lublin models the widths, run times and daily cycle of jobs on parallel supercomputers.
const Lublin Model = "lublin-feitelson"

// Horizon bounds submit times, run times and estimates, so that sums of them fit the clock.
const Horizon = 100 * 365 * 24 * time.Hour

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
