package workload

import (
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Trace is the log of a real machine. sim.ReadTrace reads one from a file; one built in Go needs only Records.
type Trace struct {
	Name string
	// Format names the kind of file, such as "SWF".
	Format string
	// Records are in order of submission, and their ids are unique.
	Records []Record
	// Skipped counts the file's other records, by the reason why they are no job.
	Skipped map[string]int
	// Cores is the size of the machine, or zero if the file does not say.
	Cores int
	// Notes say what had to be assumed in reading it, each in a sentence.
	Notes []string
}

// Record is one job of a trace. Only Runtime and Cores are required.
type Record struct {
	ID string
	// Submit counts from the start of the simulation.
	Submit market.Time
	// Estimate is the time asked for, at which the job is killed. Zero means that nobody is told
	// how long the job takes, and that it has no limit.
	Runtime, Estimate time.Duration
	Cores             int
	// Memory is in bytes, for the whole job. It and GPUs are zero where the file gives none.
	Memory int64
	GPUs   int
	// Deadline is how long after Submit the job should have finished, or zero.
	Deadline time.Duration
	// Type is the type of resource that it needs, or empty.
	Type            string
	User, Partition string
	// Budget is what the job is worth. Failing that, Bid is what it pays at most for a core-hour,
	// however long it runs. Zero means that the file does not say.
	Budget market.Money
	Bid    market.Rate
	// Waited is how long the job really waited for its start, or nil.
	Waited *time.Duration
}

// Window is a stretch of a trace: from From, up to but not including To.
type Window struct{ From, To time.Duration }

// Split is a way to share a trace out between sites.
type Split string

// The ways to share a trace out.
const (
	// SplitByUser deals the users out to the sites in turn.
	SplitByUser Split = "user"
	// SplitByPartition sends a partition to the site of its name, and deals out the rest in turn.
	SplitByPartition Split = "partition"
	// SplitRandomly draws a site for each job.
	SplitRandomly Split = "random"
	// SplitCopy gives every site the whole trace.
	SplitCopy Split = "copy"
)
