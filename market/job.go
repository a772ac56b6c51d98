package market

import (
	"fmt"
	"math/bits"
	"time"
)

// JobID names a job. It is unique across the grid, and below 2^48.
type JobID uint64

// Job is a piece of work that runs within one resource. Once submitted it is never changed,
// so agents share it freely. Only Cores is required.
type Job struct {
	// ID and Submitted are set by the host.
	ID        JobID `json:"id"`
	Submitted Time  `json:"submitted"`

	// Type is the type of resource that the job needs. Empty means any.
	Type  string `json:"type,omitempty"`
	Cores int    `json:"cores"`
	// Memory is in bytes, for the whole job.
	Memory int64 `json:"memory,omitempty"`
	GPUs   int   `json:"gpus,omitempty"`
	// Estimate is the expected run time on cores of speed 1. Zero means unknown.
	Estimate time.Duration `json:"estimate,omitempty"`

	// Input is the bytes to be moved to the resource before the job runs, and Output those to be moved back.
	Input  int64 `json:"input,omitempty"`
	Output int64 `json:"output,omitempty"`

	// User is who the job is for.
	User string `json:"user,omitempty"`
	// Access is nil for a job that any resource of its size may run.
	Access *Access `json:"access,omitempty"`
	// Value is what finishing the job is worth, and the most that it is charged.
	Value Money `json:"value"`
	// Bid is the most that the job pays per core-hour. See [Job.TruthfulBid].
	Bid Rate `json:"bid"`

	// Patience is how long the job waits for a start before it gives up. Zero means for ever.
	Patience time.Duration `json:"patience,omitempty"`
	// Deadline is how long after its submission the job should have finished. Zero means that it has
	// none. A late job still runs.
	Deadline time.Duration `json:"deadline,omitempty"`
	// Retries is how often the job runs again after it fails or its resource is lost.
	Retries int `json:"retries,omitempty"`
	// Payload tells the back end what to run. The agents only carry it.
	Payload any `json:"payload,omitempty"`
}

// Needs returns the capacity that the job occupies while it runs.
func (j *Job) Needs() Capacity { return Capacity{Cores: j.Cores, Memory: j.Memory, GPUs: j.GPUs} }

// MemoryClass is the same for jobs whose memory is of one binary order of magnitude.
func (j *Job) MemoryClass() int { return bits.Len64(uint64(j.Memory)) }

// Length is the Estimate, or Forever where that is unknown.
func (j *Job) Length() time.Duration {
	if j.Estimate == 0 {
		return Forever
	}
	return j.Estimate
}

// CoreHours is the work that the job asks for. An unknown Estimate counts as one hour.
func (j *Job) CoreHours() float64 {
	if j.Estimate == 0 {
		return float64(j.Cores)
	}
	return CoreHours(j.Cores, j.Estimate)
}

// TruthfulBid spreads the job's Value over the work that it asks for.
func (j *Job) TruthfulBid() Rate { return Rate(j.Value.Credits() / j.CoreHours()) }

// StartBy is the last instant at which the job may start.
func (j *Job) StartBy() Time {
	if j.Patience == 0 {
		return Never
	}
	return j.Submitted.Add(j.Patience)
}

// DueBy is the instant by which the job should have finished.
func (j *Job) DueBy() Time {
	if j.Deadline == 0 {
		return Never
	}
	return j.Submitted.Add(j.Deadline)
}

// HasData reports whether the job has input or output to be moved.
func (j *Job) HasData() bool { return j.Input|j.Output != 0 }

// CoreHours returns the size of the given cores over d.
func CoreHours(cores int, d time.Duration) float64 {
	return float64(cores) * float64(d) / float64(time.Hour)
}

// Attempt names one try at running a job. Only the job's broker numbers them, from 1.
type Attempt struct {
	Job    JobID `json:"job"`
	Number int   `json:"attempt"`
}

// Of returns the job, also for any message that embeds the attempt.
func (a Attempt) Of() JobID { return a.Job }

func (a Attempt) String() string {
	if a.Number > 1 {
		return fmt.Sprintf("job %d (attempt %d)", a.Job, a.Number)
	}
	return fmt.Sprintf("job %d", a.Job)
}
