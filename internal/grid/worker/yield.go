package worker

// A job that waits in Slurm's queue goes back to the market when a machine of the grid stands idle.

import (
	"context"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

const (
	// settlingPolls is how long Slurm gets to start a job before that counts as waiting.
	settlingPolls = 3
	// leastRoomSeen keeps a job from losing its place for the gap between two jobs elsewhere.
	leastRoomSeen = 2
)

func (c *cluster) yieldToIdleWorkers() {
	waiting := c.heldUp()
	if len(waiting) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(c.ctx, work.Beat(c.terms.Timing))
	defer cancel()
	nodes, _ := c.hub.Nodes(ctx) // without an answer there is no room
	var lots []*market.Lot
	for _, n := range nodes {
		if n.State == portal.Online && n.Slurm == nil {
			lots = append(lots, lotOf(n))
		}
	}
	for _, r := range waiting {
		job := r.contract.Job
		i := slices.IndexFunc(lots, func(l *market.Lot) bool { return l.Admits(&market.Claim{Job: job, Bid: job.Bid}, 0) })
		if i < 0 {
			r.slurm.roomSeen = 0
			continue
		}
		lots[i].Take(market.Share{Now: job.Needs()})
		if r.slurm.roomSeen++; r.slurm.roomSeen >= leastRoomSeen && len(r.slurm.yield) == 0 {
			r.slurm.yield <- struct{}{}
		}
	}
}

// heldUp returns the newest first, as they have the least to lose.
func (c *cluster) heldUp() (waiting []*run) {
	c.runs.mu.Lock()
	defer c.runs.mu.Unlock()
	for _, r := range c.runs.byAttempt {
		if time.Since(r.started) > settlingPolls*c.Slurm.Poll && r.slurm.HeldUp() {
			waiting = append(waiting, r)
		}
	}
	slices.SortFunc(waiting, func(a, b *run) int { return b.started.Compare(a.started) })
	return waiting
}

// lotOf errs on the side of too little, as a report does not say what memory and GPUs a node's jobs hold.
func lotOf(n portal.Node) *market.Lot {
	resource := work.ResourceOf(&n)
	lot := &market.Lot{Resource: resource, Ask: market.Rate(n.Price), Free: resource.Capacity()}
	if n.Jobs > 0 {
		lot.Free = market.Capacity{Cores: n.Cores - n.UsedCores}
	}
	return lot
}
