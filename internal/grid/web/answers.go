package web

// The answers to the calls that only the page makes.

import (
	"time"

	"github.com/gridmarket-go/gridmarket/portal"
)

// JobPage is some jobs, the newest first.
type JobPage struct {
	Jobs []portal.Job `json:"jobs"`
	// More says that there are older ones.
	More bool `json:"more"`
}

// TaskPage is some tasks of a job, in order.
type TaskPage struct {
	Tasks []portal.Task `json:"tasks"`
	// More says that there are later ones.
	More bool `json:"more"`
}

// Results lists what a task has left. Until it ends, that is nothing.
type Results struct {
	Attempt int `json:"attempt"`
	// Stdout, Stderr and Archive, which holds all its files, are sizes in bytes.
	Stdout  int64  `json:"stdout"`
	Stderr  int64  `json:"stderr"`
	Archive int64  `json:"archive"`
	Files   []File `json:"files"`
	// More says that the archive has further files.
	More bool `json:"more"`
}

// File is a regular file among a task's results.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// Sample is the state of the market at one instant.
type Sample struct {
	At time.Time `json:"at"`
	// Supply is the free cores of the workers that take jobs, Demand the cores that waiting tasks want,
	// and Used those that running tasks have.
	Supply int `json:"supply"`
	Demand int `json:"demand"`
	Used   int `json:"used"`
	// Waiting and Running count tasks.
	Waiting int `json:"waiting"`
	Running int `json:"running"`
	// Price is the mean that the used cores cost, and Ask the lowest of the workers that take jobs.
	// They are in credits per core-hour, and nil where there are none of those.
	Price *float64 `json:"price"`
	Ask   *float64 `json:"ask"`
}
