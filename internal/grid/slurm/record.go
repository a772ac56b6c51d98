package slurm

// What Slurm says of our own jobs.

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// Record is Slurm's account of a job. Its State is empty if Slurm has none: it refused the job, for
// that Reason, or has forgotten it.
type Record struct {
	ID, State, Node, Reason string
}

// The states that a caller can explain to a user.
const (
	TimedOut    = "TIMEOUT"
	OutOfMemory = "OUT_OF_MEMORY"
	pending     = "PENDING"
	running     = "RUNNING"
)

// ended takes a state that it does not know for a live one.
func (r Record) ended() bool {
	return slices.Contains([]string{"COMPLETED", "FAILED", "CANCELLED", TimedOut, OutOfMemory, "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE"}, r.State)
}

// lasting matches the reasons for waiting that no other job's end removes.
var lasting = regexp.MustCompile(`^(Partition(Config|TimeLimit|NodeLimit)|BadConstraints|Invalid|DependencyNever|QOSMin)|NotAllowed|Per(Job|Node)|requeued held`)

func (r Record) hopeless() bool { return r.State == pending && lasting.MatchString(r.Reason) }

// Refusal says in Slurm's words why a job never got a node.
func (r Record) Refusal() string {
	if r.State == "CANCELLED" { // which leaves the reason for which it waited
		return r.State
	}
	return r.Reason
}

// blocked reports whether the scheduler has looked at the job and left it waiting.
func (r Record) blocked() bool { return r.State == pending && r.Reason != "None" }

// readRecords returns, by name, this user's jobs whose names have the prefix, those that have ended too.
func (c *Client) readRecords(ctx context.Context, prefix string) (map[string][]Record, error) {
	rows, err := c.list(ctx, "squeue", []string{"JobID", "State", "NodeList", "Reason", "Name"}, "--me", "--all", "--states=all")
	records := map[string][]Record{}
	for _, row := range rows {
		if name, ours := strings.CutPrefix(row[4], prefix); ours {
			records[name] = append(records[name], Record{row[0], row[1], row[2], row[3]})
		}
	}
	return records, err
}

// liveliest picks among the jobs of one name, of which a controller that answers very late can make two.
func liveliest(records []Record) Record {
	for _, wanted := range []func(Record) bool{func(r Record) bool { return r.State == running }, func(r Record) bool { return !r.ended() }} {
		if i := slices.IndexFunc(records, wanted); i >= 0 {
			return records[i]
		}
	}
	return records[0]
}
