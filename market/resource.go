package market

import (
	"math"
	"time"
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

// Max returns the greater of c and d in each respect.
func (c Capacity) Max(d Capacity) Capacity {
	return Capacity{max(c.Cores, d.Cores), max(c.Memory, d.Memory), max(c.GPUs, d.GPUs)}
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
