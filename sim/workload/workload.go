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

	Trace *Trace
	// Split says how a trace is shared out between several sites.
	Split Split
	// Window cuts a trace. Its times count from the trace's first job, and it then starts at time 0.
	Window *Window

	// Jobs is the number generated at each site, Gap the time between them, and Runtime the time
	// that each takes on a core of speed 1.
	Jobs, Gap, Runtime Quantity
	// Estimate defaults to the run time. A job is killed when it reaches its estimate.
	Estimate Quantity
	// Cores defaults to 1.
	Cores Quantity

	// Types are the resource types of which each job needs one, picked at random. Empty means any.
	Types []string
	// Value is in credits per core-hour asked for. Budget, its alternative, is for the whole job.
	Value, Budget Quantity
	// Patience is how long a job waits for a start. It defaults to for ever.
	Patience Quantity
}

// Varies reports whether the workload's jobs depend on the seed.
func (w *Workload) Varies() bool {
	return Varies(w.Jobs, w.Gap, w.Runtime, w.Estimate, w.Cores, w.Value, w.Budget, w.Patience) ||
		len(w.Types) > 1 || w.Split == SplitRandomly
}

// Valued reports whether the workload says what its jobs are worth.
func (w *Workload) Valued() bool { return w.Value != nil || w.Budget != nil }

// Job is a job together with what only the simulation knows of it.
type Job struct {
	market.Job
	// Runtime is how long it would really take on cores of speed 1.
	Runtime time.Duration
}

// Used is how long the job holds cores of speed 1: it is killed at its estimate.
func (j *Job) Used() time.Duration { return min(j.Runtime, j.Estimate) }

// Stream is the jobs that one workload submits at one site, in order of submission.
type Stream struct {
	Name string
	Site int
	Jobs []Job
	// Records are the jobs' records, if they come from a trace.
	Records []*Record

	workload *Workload
	source   Source
	count    int
}

// Set is all the jobs of a run. Job number i has the id i+1, and each stream is a slice of Jobs.
type Set struct {
	Jobs    []Job
	Streams []Stream
}

// Site is a site that submits jobs.
type Site struct {
	Number int
	Name   string
}
