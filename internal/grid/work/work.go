// Package work holds what a hub and its workers tell each other beside the agents' messages.
package work

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Version changes when a hub and a worker of different releases could misunderstand each other.
const Version = 1

// Status is a worker's regular report.
type Status struct {
	Version int         `json:"version"`
	Node    portal.Node `json:"node"`
	// Life is drawn anew at each start, which tells apart two copies of one worker.
	Life string `json:"life,omitempty"`
	// Started marks the first since the worker started. Of its earlier attempts it then knows only those that it Holds.
	Started bool             `json:"started,omitempty"`
	Holds   []market.Attempt `json:"holds,omitempty"`
	// Queued are the attempts that Slurm has yet to start, or [MostQueued] of them.
	Queued []market.Attempt `json:"queued,omitempty"`
}

// MostQueued keeps a report within what the hub reads.
const MostQueued = 10_000

// ResourceOf returns what a worker offers, as the agents see it.
func ResourceOf(n *portal.Node) *market.Resource {
	r := &market.Resource{Cores: n.Cores, Memory: n.Memory, GPUs: n.GPUs, Cost: market.Rate(n.Price), Shares: n.Shares, Users: n.Users}
	if n.Slurm != nil {
		r.Cluster = n.Slurm.Limits
	}
	return r
}

// Terms answer a Status.
type Terms struct {
	// Now is the grid's time, which the worker follows in place of its own.
	Now         market.Time   `json:"now"`
	Timing      agents.Timing `json:"timing"`
	Coordinator string        `json:"coordinator"`
	// Cluster carries the messages, sealed with Key, unless it is nil and the hub does.
	Cluster *link.Cluster `json:"cluster,omitempty"`
	Key     link.Key      `json:"key,omitempty"`
}

// Route is how the member with that login exchanges messages with the hub.
func (t *Terms) Route(ctx context.Context, login portal.Login) link.Route {
	if t.Cluster == nil {
		return link.Through(ctx, login)
	}
	key := t.Key
	return t.Cluster.Route(func(string) link.Key { return key })
}

// SameAs reports whether a member that has one of the two can go on under the other.
func (t *Terms) SameAs(other *Terms) bool {
	return t.Timing == other.Timing && bytes.Equal(t.Key, other.Key) && reflect.DeepEqual(t.Cluster, other.Cluster)
}

// Beat is the time between two reports.
func Beat(t agents.Timing) time.Duration { return min(t.Lease/8, t.Timeout) }

// ManagerOf names a worker's agent.
func ManagerOf(worker string) string { return "manager@" + worker }

// Order says what the tasks of a job are to run. Only a worker that has been awarded one can read it.
type Order struct {
	Job        string            `json:"job"`
	Submission portal.Submission `json:"submission"`
	// First and Last are the ids by which the agents know the tasks.
	First     market.JobID `json:"first"`
	Last      market.JobID `json:"last"`
	HasInputs bool         `json:"has_inputs,omitempty"`
}

// Number returns a task's number within the job.
func (o *Order) Number(task market.JobID) int {
	if array := o.Submission.Array; array != nil {
		return array.First + int(task-o.First)
	}
	return 0
}

// Output is what a worker reports of an attempt, in the Result that its manager sends.
type Output struct {
	// ExitCode is nil if no process was started.
	ExitCode *int `json:"exit_code,omitempty"`
	// Fault says that it was lost because of something about this worker, so that another should get the next.
	Fault bool `json:"fault,omitempty"`
	// Withdrawn says that an attempt which is handed back never ran, so that it uses up no retry.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// Queued says that it went through Slurm's queue, and so had no cores until its process ran.
	Queued bool `json:"queued,omitempty"`
	// Problem is what went wrong, where the exit code does not say it.
	Problem string       `json:"problem,omitempty"`
	Usage   portal.Usage `json:"usage,omitzero"`
	// Parts holds those of Stdout, Stderr and Files that are not empty.
	Parts map[string]Part `json:"parts,omitempty"`
	Files int             `json:"files,omitempty"`
	Notes []string        `json:"notes,omitempty"`
}

// DecodeOutput reads a Result's Output.
func DecodeOutput(text []byte) (any, error) {
	output := &Output{}
	return output, json.Unmarshal(text, output)
}

// The names of an attempt's parts. Files is a tar archive.
const (
	Stdout = "stdout"
	Stderr = "stderr"
	Files  = "files"
)

// PartNames lists them.
var PartNames = []string{Stdout, Stderr, Files}

// Part travels in the Result if it is no larger than [Inline], and is otherwise uploaded first.
type Part struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	Data   []byte `json:"data,omitempty"`
}

// Limits on what a task brings and leaves.
const (
	Inline    = 16 << 10
	MostBytes = 100 << 30
	MostFiles = 1_000_000
)

// PathFor returns the PATH of a job. It starts with its program's folder, so that the programs of one
// conda environment find each other.
func PathFor(program string) string {
	const system = "/usr/local/bin:/usr/bin:/bin"
	if bin := filepath.Dir(program); filepath.IsAbs(bin) && !slices.Contains(filepath.SplitList(system), bin) {
		return bin + ":" + system
	}
	return system
}

// MostPaths is how many shared paths a job can need. They travel in its award.
const MostPaths = 32

// MostCores is more than any one machine has.
const MostCores = 1 << 16

// LogQuery asks a worker for some of a running attempt's output.
type LogQuery struct {
	Attempt market.Attempt `json:"attempt"`
	Stream  string         `json:"stream"`
	Offset  int64          `json:"offset"`
}

// LogChunk is the most that one answer holds.
const LogChunk = 256 << 10
