package market

// A cluster is a resource that is made of nodes and has a scheduler and users of its own.

import (
	"fmt"
	"slices"
	"time"
)

// Cluster limits what one job can have of a resource. Once advertised it is never changed.
type Cluster struct {
	// Nodes has each size of node once. A job runs within one.
	Nodes []Capacity `json:"nodes,omitempty"`
	// MaxTime is the longest estimate that it takes. Zero means any. A job with no estimate may try.
	MaxTime  time.Duration `json:"max_time,omitempty"`
	Refusals []Refusal     `json:"refusals,omitempty"`
}

// Refusal keeps away the jobs that ask for at least as much as one that the cluster did not start.
type Refusal struct {
	Needs  Capacity      `json:"needs"`
	Length time.Duration `json:"length"`
	Reason string        `json:"reason"`
}

// Equal reports whether both set the same limits. Either may be nil.
func (c *Cluster) Equal(d *Cluster) bool {
	return c == d || c != nil && d != nil && c.MaxTime == d.MaxTime && slices.Equal(c.Nodes, d.Nodes) && slices.Equal(c.Refusals, d.Refusals)
}

func (c *Cluster) takes(job *Job) bool {
	return c == nil || c.hasNodeFor(job) && c.hasTimeFor(job) && c.refusalOf(job) == nil
}

func (c *Cluster) hasNodeFor(job *Job) bool {
	return slices.ContainsFunc(c.Nodes, func(node Capacity) bool { return node.Holds(job.Needs()) })
}

func (c *Cluster) hasTimeFor(job *Job) bool { return c.MaxTime == 0 || job.Estimate <= c.MaxTime }

func (c *Cluster) refusalOf(job *Job) *Refusal {
	for i, r := range c.Refusals {
		if job.Needs().Holds(r.Needs) && job.Length() >= r.Length {
			return &c.Refusals[i]
		}
	}
	return nil
}

// whyNot is for a job that it does not take.
func (c *Cluster) whyNot(job *Job) string {
	switch {
	case !c.hasNodeFor(job):
		return "no suitable resource has a single node that can hold it"
	case !c.hasTimeFor(job):
		return fmt.Sprintf("its time is over the cluster's limit of %v", c.MaxTime)
	}
	return c.refusalOf(job).Reason
}

// Room is what other users leave of a cluster. The zero value stands for a resource with no other users.
type Room struct {
	Shared bool `json:"shared"`
	// Cores is how many could be put to work at once, and Widest the most of anything that one node has free.
	Cores  int      `json:"cores"`
	Widest Capacity `json:"widest"`
	// Queue says that one more job may wait in the cluster's own queue. Until the seller has
	// answered for that job it overdraws Cores, which keeps out a second.
	Queue bool `json:"queue,omitempty"`
}

// Delays reports whether the job would have to wait in the cluster's own queue.
func (r *Room) Delays(job *Job) bool {
	return r.Shared && (job.Cores > r.Cores || !r.Widest.Holds(job.Needs()))
}

func (r *Room) mayQueue() bool { return r.Queue && r.Cores >= 0 }

// Supply returns the cores that could be put to work at once.
func (l *Lot) Supply() int {
	if l.Room.Shared {
		return max(min(l.Free.Cores, l.Room.Cores), 0)
	}
	return max(l.Free.Cores, 0)
}

// widest returns the most cores that a job which the lot admits can have.
func (l *Lot) widest() int {
	if l.Room.Shared && !l.Room.mayQueue() {
		return min(l.Supply(), l.Room.Widest.Cores)
	}
	return l.Free.Cores
}

func (l *Lot) clusterAdmits(job *Job) bool {
	return l.Resource.Cluster.takes(job) && (l.Room.mayQueue() || !l.Room.Delays(job))
}
