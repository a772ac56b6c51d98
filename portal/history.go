package portal

import (
	"context"
	"encoding/json"
	"net/url"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
)

// History is what a replay needs to know of a grid, beside its runs.
type History struct {
	// Policy is the one that the hub has now, and FairTurns the half-life of its users' use in seconds, or zero.
	Policy    string  `json:"policy"`
	FairTurns float64 `json:"fair_turns"`
	// Nodes are the workers that had one of the runs, or are connected now.
	Nodes []Node `json:"nodes"`
	// These count the tasks that are left out, as they have not ended, did so with no result, or ran at another hub.
	Unfinished int `json:"unfinished"`
	Unrun      int `json:"unrun"`
	Abroad     int `json:"abroad"`
}

// Run is a task that ran, and has ended.
type Run struct {
	// Job is the job's id, and Task the number within its array, if it has one.
	Job  string `json:"job"`
	Task *int   `json:"task,omitempty"`
	User string `json:"user"`
	// Cores, Memory, GPUs, Seconds and Value are as in its [Submission], and Bid as in its [Receipt].
	Cores   int     `json:"cores"`
	Memory  int64   `json:"memory,omitempty"`
	GPUs    int     `json:"gpus,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	Value   float64 `json:"value,omitempty"`
	Bid     float64 `json:"bid"`

	State    State `json:"state"`
	Attempts int   `json:"attempts"`
	// From Started to Ended its last attempt held its cores.
	Submitted time.Time `json:"submitted"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended"`
}

// HistoryEntry has a Run or, as the last entry, the History.
type HistoryEntry struct {
	Run     *Run     `json:"run,omitempty"`
	History *History `json:"history,omitempty"`
}

// History reads the runs of all users' jobs that were submitted since a time, in order of submission.
// Only the hub's owner may.
func (c *Client) History(ctx context.Context, since time.Time, read func(*Run) error) (*History, error) {
	response, err := wire.Get(ctx, c, "/history?since="+url.QueryEscape(since.Format(time.RFC3339Nano)))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	for entries := json.NewDecoder(response.Body); ; {
		var entry HistoryEntry
		if err := entries.Decode(&entry); err != nil {
			return nil, broken(ctx, err)
		}
		if entry.History != nil {
			return entry.History, nil
		}
		if entry.Run != nil {
			if err := read(entry.Run); err != nil {
				return nil, err
			}
		}
	}
}
