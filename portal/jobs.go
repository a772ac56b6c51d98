package portal

import (
	"time"
)

// Submission describes a job. Only Command is required.
type Submission struct {
	// Key makes it safe to send a submission again: a user's second one with the same key is the same job.
	Key string `json:"key,omitempty"`
	// Name is what it is listed as, by default the start of its command.
	Name string `json:"name,omitempty"`
	// Command is the program and its arguments, which no shell reads. The program is an absolute path,
	// one within the job's folder such as ./run.sh, or the name of one of the worker's system programs.
	Command []string `json:"command"`
	// Env holds NAME=VALUE pairs.
	Env []string `json:"env,omitempty"`
	// Paths are absolute paths that the worker must share.
	Paths []string `json:"paths,omitempty"`
	// Outputs are the paths or globs to keep. With none, every file that a task creates or changes is kept.
	Outputs []string `json:"outputs,omitempty"`
	// Array is nil for a job of one task, whose number is 0.
	Array *Range `json:"array,omitempty"`

	// The rest is for each task. Cores is 1 if zero, and Memory is in bytes.
	Cores  int   `json:"cores,omitempty"`
	Memory int64 `json:"memory,omitempty"`
	GPUs   int   `json:"gpus,omitempty"`
	// Seconds is the time limit. Zero means none.
	Seconds float64 `json:"seconds,omitempty"`
	// Value is what finishing is worth, in credits. Zero leaves the bid at its default.
	Value float64 `json:"value,omitempty"`
	// Retries is how often a task runs again after its worker is lost. Nil means [DefaultRetries].
	Retries *int `json:"retries,omitempty"`
}

// DefaultRetries suits desktops, which are switched off without warning.
const DefaultRetries = 5

// Range numbers an array's tasks, from First to Last inclusive.
type Range struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// State is the stage that a task has reached.
type State string

// The states of a task. The last three are final.
const (
	Waiting   State = "waiting"
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Final reports whether the state can no longer change.
func (s State) Final() bool { return s != Waiting && s != Running }

// Job sums up a job's tasks.
type Job struct {
	ID        string    `json:"id"`
	User      string    `json:"user"`
	Name      string    `json:"name"`
	Array     *Range    `json:"array,omitempty"`
	Submitted time.Time `json:"submitted"`
	// State is Running while any task runs, else Waiting while any waits, and Done only if all are.
	State State `json:"state"`
	// Counts says how many tasks are in each state.
	Counts map[State]int `json:"counts"`
	// Price is what it has been charged so far, in credits.
	Price float64 `json:"price"`
	// Files counts the files and folders that there are to fetch.
	Files int `json:"files"`
	// Example is the first task that is in the job's State.
	Example Task `json:"example"`
}

// Task is the one task of a job, or one of an array's.
type Task struct {
	// ID is the job's, and Number the task's within it.
	ID     string `json:"id"`
	Number int    `json:"task"`
	User   string `json:"user"`
	Name   string `json:"name"`
	State  State  `json:"state"`
	// Reason says why a task waits, unless it only waits its turn, or why it failed, unless its exit code does.
	// A running task has one only while it waits in Slurm's queue.
	Reason string `json:"reason,omitempty"`
	// ExitCode is nil unless the task's process has ended. It is 128 plus the number of a fatal signal.
	ExitCode *int `json:"exit_code"`
	// Attempts counts the workers that it was sent to, of which Node is the last.
	Attempts int    `json:"attempts"`
	Node     string `json:"node"`
	// Started and Ended are zero until then.
	Submitted time.Time `json:"submitted"`
	Started   time.Time `json:"started,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`
	// Price is what it was charged, in credits.
	Price float64 `json:"price"`
	// Files is the number of files and folders that there are to fetch.
	Files int `json:"files,omitempty"`
	// Unkept tells of files that were left out, and of outputs that matched none.
	Unkept string `json:"unkept,omitempty"`
}

// Receipt says how a task was placed and paid for.
type Receipt struct {
	Task       Task       `json:"task"`
	Submission Submission `json:"submission"`
	// Bid is the most that it pays per core-hour.
	Bid float64 `json:"bid"`
	// Deals has one for each attempt.
	Deals []Deal `json:"deals"`
	// Usage is that of the last, once it has ended.
	Usage Usage `json:"usage,omitzero"`
	// Notes tell of files that were not kept.
	Notes []string `json:"notes,omitempty"`
}

// Deal is the award of one attempt to a worker.
type Deal struct {
	// Attempt is the broker's number for it. Numbers rise, but may skip.
	Attempt int       `json:"attempt"`
	At      time.Time `json:"at"`
	Node    string    `json:"node"`
	// Mechanism is "tender" or "auction", chosen from the free cores, the cores wanted, and the sellers with room.
	Mechanism string `json:"mechanism"`
	Supply    int    `json:"supply"`
	Demand    int    `json:"demand"`
	Sellers   int    `json:"sellers"`
	// Ask, Bid and Price are in credits per core-hour.
	Ask   float64 `json:"ask"`
	Bid   float64 `json:"bid"`
	Price float64 `json:"price"`
	// Lost says why the attempt came to nothing, if it did.
	Lost string `json:"lost,omitempty"`
}

// Usage is what a task's processes used.
type Usage struct {
	// Seconds is the time for which they ran, and PeakMemory is in bytes.
	Seconds    float64 `json:"seconds"`
	CPUSeconds float64 `json:"cpu_seconds"`
	PeakMemory int64   `json:"peak_memory"`
}

// LogEntry is a piece of a task's output or, without Data, news of its state.
type LogEntry struct {
	LogPosition
	State  State  `json:"state,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Stream is "stdout" or "stderr".
	Stream string `json:"stream,omitempty"`
	Data   []byte `json:"data,omitempty"`
	// End marks the last entry, which has nothing else.
	End bool `json:"end,omitempty"`
}

// LogPosition is how far a job's output has been read: to these offsets in that attempt of that task.
type LogPosition struct {
	Task    int   `json:"task"`
	Attempt int   `json:"attempt"`
	Stdout  int64 `json:"stdout"`
	Stderr  int64 `json:"stderr"`
}
