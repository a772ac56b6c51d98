package hub

// Why a task waits. The agents say that it does, when they first find so; the hub knows more, such as
// which workers are paused, and knows it as of now.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// obstacle is what keeps all of a job's tasks from every worker, as of one state of the roster.
type obstacle struct {
	reason string
	roster int
}

// whyWaiting returns "" for a task that only waits its turn.
func (h *Hub) whyWaiting(id market.JobID) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.tasks[id]
	switch {
	case t == nil || t.State != portal.Waiting:
		return ""
	case t.abroad != nil:
		return "it has been passed to the hub " + t.abroad.Name
	case t.Reason == "" && t.outrunsFunds():
		return "its turn has not come, and its user's funds cover only a lower bid"
	case t.Reason == "":
		return ""
	}
	if o := &t.job.obstacle; o.roster != h.roster {
		o.reason, o.roster = h.obstacleTo(&t.job.model), h.roster
	}
	if len(t.letDownBy) > 0 {
		return cmp.Or(t.job.obstacle.reason, "it could not be run on "+strings.Join(t.letDownBy, " or ")+", and waits for another worker")
	}
	if strings.Contains(t.Reason, "funds") || t.outrunsFunds() {
		return cmp.Or(t.job.obstacle.reason, "its user's funds do not cover it, beside what their other jobs bid")
	}
	return t.job.obstacle.reason
}

func (t *task) outrunsFunds() bool {
	user := t.job.user
	return user.Granted-user.Spent < user.patron.Funding.Cover(&t.Job, t.Job.Bid)
}

// reasonQueued is given for a task that is running only in that a worker has it.
const reasonQueued = "it waits in Slurm's queue, and has not begun"

func (h *Hub) isQueued(stored *store.Task) bool {
	if stored.State != portal.Running {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.tasks[stored.ID]
	return t != nil && t.at != nil && t.at.queued[t.current()]
}

func (h *Hub) obstacleTo(job *market.Job) string {
	var lots []*market.Lot
	var absent []string
	for _, n := range h.nodeList() {
		lot := lotOf(&n)
		unheardOf := n.Cores == 0 && n.State == portal.Offline // it has joined, but not yet said what it offers
		if lots = append(lots, lot); !unheardOf && !lot.Serves(&market.Claim{Job: job, Bid: job.Bid}) {
			continue
		}
		if n.State == portal.Online {
			return ""
		}
		absent = append(absent, strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", n.Name, n.State, n.Reason), ": "))
	}
	const mostNamed = 3
	switch {
	case len(lots) == 0:
		return "no worker has joined"
	case len(absent) > mostNamed:
		absent = append(slices.Clip(absent[:mostNamed]), fmt.Sprintf("and %d more", len(absent)-mostNamed))
	case len(absent) == 0:
		return strings.Replace(market.WhyUnserved(job, job.Bid, slices.Values(lots)), "suitable resource", "suitable worker", 1)
	}
	return "no worker that could run it is taking jobs (" + strings.Join(absent, "; ") + ")"
}
