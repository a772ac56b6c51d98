package hub

// The grid's past, for a replay in the simulator.

import (
	"bufio"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// historian sends the runs, and on the way gathers what is to follow them.
type historian struct {
	*Hub
	out     *json.Encoder
	history portal.History
	hadRun  map[string]bool
}

func (h *Hub) sendHistory(c *call) error {
	var since market.Time
	if text := c.URL.Query().Get("since"); text != "" {
		date, err := time.Parse(time.RFC3339, text)
		if err != nil {
			return refuse(http.StatusBadRequest, "since must be a time such as 2026-03-01T00:00:00Z")
		}
		since = market.Time(date.Sub(time.Unix(0, 0))) // which saturates, unlike UnixNano
	}
	setType(c.response, "application/x-ndjson")
	buffer := bufio.NewWriterSize(c.response, 64<<10)
	r := &historian{Hub: h, out: json.NewEncoder(buffer), hadRun: map[string]bool{}}
	if err := r.sendAll(since); err != nil {
		h.Logger.Warn().Err(err).Msg("the history was not sent whole")
		panic(http.ErrAbortHandler) // half of it must not look whole
	}
	_ = buffer.Flush() // the caller has gone
	return nil
}

func (r *historian) sendAll(since market.Time) error {
	const jobsPerPage = 256
	for after := int64(0); ; {
		jobs, err := r.store.JobsAfter(after, since, jobsPerPage)
		if err != nil {
			return err
		}
		if len(jobs) == 0 {
			r.history.Policy, r.history.FairTurns, r.history.Nodes = r.PolicyName, r.Rules.FairTurns.Seconds(), r.workers()
			return r.out.Encode(portal.HistoryEntry{History: &r.history})
		}
		if err := r.sendJobs(jobs); err != nil {
			return err
		}
		after = jobs[len(jobs)-1].ID
	}
}

// sendJobs reads the tasks of neighbouring jobs together, as most jobs have only one.
func (r *historian) sendJobs(jobs []store.FullJob) error {
	for span := (store.Span{First: jobs[0].First, Last: jobs[len(jobs)-1].Last}); ; {
		tasks, err := r.store.Tasks(span, tasksPerPage)
		if err != nil || len(tasks) == 0 {
			return err
		}
		for i := range tasks {
			for jobs[0].Last < tasks[i].ID {
				jobs = jobs[1:]
			}
			if tasks[i].ID < jobs[0].First {
				continue
			}
			if err := r.sendTask(&jobs[0], &tasks[i]); err != nil {
				return err
			}
		}
		span.First = tasks[len(tasks)-1].ID + 1
	}
}

func (r *historian) sendTask(j *store.FullJob, t *store.Task) error {
	switch {
	case !t.State.Final():
		r.history.Unfinished++
		return nil
	case t.ExitCode == nil:
		r.history.Unrun++
		return nil
	case strings.Contains(t.Node, hubSeparator):
		r.history.Abroad++
		return nil
	}
	s := &j.Submission
	run := portal.Run{
		Job: idOf(&j.Job), User: j.User, Cores: s.Cores, Memory: s.Memory, GPUs: s.GPUs, Seconds: s.Seconds, Value: s.Value, Bid: float64(marketJob(j).Bid),
		State: t.State, Attempts: t.Runs, Submitted: dateOf(j.Submitted), Started: dateOf(t.Started), Ended: dateOf(t.Ended),
	}
	if r.hadRun[t.Node] = true; j.Array != nil {
		run.Task = new(numberOf(&j.Job, t.ID))
	}
	return r.out.Encode(portal.HistoryEntry{Run: &run})
}

func (r *historian) workers() []portal.Node {
	r.mu.Lock()
	defer r.mu.Unlock()
	nodes := []portal.Node{}
	for _, m := range r.members {
		if m.Role == portal.Worker && m.Node.Cores > 0 && (m.online || r.hadRun[m.Name]) {
			nodes = append(nodes, m.node(false))
		}
	}
	slices.SortFunc(nodes, func(a, b portal.Node) int { return strings.Compare(a.Name, b.Name) })
	return nodes
}
