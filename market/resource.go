package market

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Capacity is an amount of everything that a job occupies.
type Capacity struct {
	Cores  int   `json:"cores"`
	Memory int64 `json:"memory,omitempty"`
	GPUs   int   `json:"gpus,omitempty"`
}

// Holds reports whether need fits within c.
func (c Capacity) Holds(need Capacity) bool {
	return need.Cores <= c.Cores && need.Memory <= c.Memory && need.GPUs <= c.GPUs
}

// Plus returns c with d added.
func (c Capacity) Plus(d Capacity) Capacity {
	return Capacity{c.Cores + d.Cores, c.Memory + d.Memory, c.GPUs + d.GPUs}
}

// Minus returns c with d taken away.
func (c Capacity) Minus(d Capacity) Capacity {
	return Capacity{c.Cores - d.Cores, c.Memory - d.Memory, c.GPUs - d.GPUs}
}

// Resource is a machine or a cluster: a pool of equal cores. Only Cores is required.
type Resource struct {
	// Name is needed only for a job to avoid it.
	Name string `json:"name,omitempty"`
	// Type is a label, such as an operating system, that a job can ask for.
	Type  string `json:"type,omitempty"`
	Cores int    `json:"cores"`
	// Memory is in bytes, for the whole resource. Zero means that memory is not counted.
	Memory int64 `json:"memory,omitempty"`
	GPUs   int   `json:"gpus,omitempty"`
	// Speed divides a job's run time. Zero means 1.
	Speed float64 `json:"speed,omitempty"`
	// Cost is what an hour of one of these cores costs their owner.
	Cost Rate `json:"cost"`
	// Shares are the paths that jobs may read here. Users, unless empty, are the only ones whose jobs it runs.
	Shares []string `json:"shares,omitempty"`
	Users  []string `json:"users,omitempty"`
	// Cluster is nil where one job can have all of the resource.
	Cluster *Cluster `json:"cluster,omitempty"`
	// Staging estimates how long a job holds its cores here just to move its data. Nil means no time.
	Staging func(*Job) time.Duration `json:"-"`
}

// uncountedMemory stands in where a resource states no memory. It leaves room to add and subtract.
const uncountedMemory = math.MaxInt64 / 2

// Capacity returns all that the resource has.
func (r *Resource) Capacity() Capacity {
	if r.Memory == 0 {
		return Capacity{r.Cores, uncountedMemory, r.GPUs}
	}
	return Capacity{r.Cores, r.Memory, r.GPUs}
}

// Pace is the Speed, with its default applied.
func (r *Resource) Pace() float64 {
	if r.Speed == 0 {
		return 1
	}
	return r.Speed
}

// UnitCost is the cost of the work that a core of speed 1 does in an hour: the truthful ask.
func (r *Resource) UnitCost() Rate { return r.Cost / Rate(r.Pace()) }

// Duration returns how long this resource takes over what takes d at speed 1.
func (r *Resource) Duration(d time.Duration) time.Duration {
	if r.Pace() == 1 || d == Forever {
		return d
	}
	return Seconds(d.Seconds() / r.Speed)
}

// longestStaging keeps sums of staging times from overflowing.
const longestStaging = 30 * 24 * time.Hour

// StagingOf returns how long the job's data would take to move over an idle network.
func (r *Resource) StagingOf(job *Job) time.Duration {
	if !job.HasData() || r.Staging == nil {
		return 0
	}
	return min(r.Staging(job), longestStaging)
}

// Takes returns how long the job is expected to hold its cores here.
func (r *Resource) Takes(job *Job) time.Duration {
	return time.Duration(Time(r.Duration(job.Length())).Add(r.StagingOf(job)))
}

func (r *Resource) overhead(job *Job, congestion time.Duration) Rate {
	if !job.HasData() {
		return 1
	}
	return r.stagingFactor(job, r.StagingOf(job), congestion)
}

func (r *Resource) stagingFactor(job *Job, staging, congestion time.Duration) Rate {
	if staging == 0 {
		return 1
	}
	return Rate(1 + CoreHours(job.Cores, staging+max(congestion, 0))*r.Pace()/job.CoreHours())
}

// OfType reports whether the resource serves jobs that ask for the given type.
func (r *Resource) OfType(jobType string) bool { return jobType == "" || jobType == r.Type }

// Suits reports whether the job could run here if the resource were idle.
func (r *Resource) Suits(job *Job) bool {
	return r.OfType(job.Type) && r.Capacity().Holds(job.Needs()) && r.grants(job.Access) && (r.Cluster == nil || r.Cluster.takes(job))
}

// WhyUnserved says why none of the lots, even when idle, would take the job at the given bid.
// It returns "" if one would.
func WhyUnserved(job *Job, bid Rate, lots []*Lot) string {
	if len(lots) == 0 {
		return "no resource is on offer"
	}
	// Each test narrows the lots further, so the one that leaves none is the cause.
	lots = slices.Clone(lots)
	noneLeft := func(passes func(*Lot) bool) bool {
		lots = slices.DeleteFunc(lots, func(l *Lot) bool { return !passes(l) })
		return len(lots) == 0
	}
	unshared, limit := "", ""
	switch {
	case noneLeft(func(l *Lot) bool { return l.Resource.OfType(job.Type) }):
		return "no resource is of type " + job.Type
	case noneLeft(func(l *Lot) bool { return l.Resource.Cores >= job.Cores }):
		return fmt.Sprintf("no suitable resource has %d cores", job.Cores)
	case noneLeft(func(l *Lot) bool { return l.Resource.GPUs >= job.GPUs }):
		return "no suitable resource has " + english.Plural(job.GPUs, "GPU", "")
	case noneLeft(func(l *Lot) bool { return l.Resource.Capacity().Memory >= job.Memory }):
		return "no suitable resource has " + humanize.Bytes(uint64(job.Memory)) + " of memory"
	case noneLeft(func(l *Lot) bool { return l.Resource.welcomes(job.Access) }):
		return "no suitable resource runs this user's jobs"
	case noneLeft(func(l *Lot) bool { unshared = l.Resource.unshared(job.Access); return unshared == "" }):
		return "no suitable resource shares " + unshared
	case noneLeft(func(l *Lot) bool { return l.Resource.grants(job.Access) }):
		return "every suitable resource has let it down"
	case noneLeft(func(l *Lot) bool { limit = l.Resource.Cluster.whyNot(job); return limit == "" }):
		return limit
	case noneLeft(func(l *Lot) bool { return l.LeastAskFor(job) <= bid }):
		return "the job is worth less than any suitable resource asks"
	}
	return ""
}
