package draw

import (
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Stream is the jobs that one workload submits at one site, in order of submission.
type Stream struct {
	Name string
	Site Site
	// First and Count place the stream's jobs within those of its Set.
	First, Count int
	// Records are the jobs' records, if they come from a trace.
	Records  []*workload.Record
	Workload *workload.Workload
	// Source is for whatever is random about this stream alone.
	Source Source

	// origin is the time in the trace that becomes 0.
	origin   market.Time
	arrivals int
}

// Set is all the jobs of a run. Job number i has the id i+1.
type Set struct {
	Jobs    []workload.Job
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
