package agents

// A migrating manager's plan of its own queue. Peers ask for it every period, and it seldom changes
// in between, so it is kept until a job comes, starts or ends.

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// queuePlan is when each queued job would end if none moved.
type queuePlan struct {
	tasks    []*task
	finishes []market.Time
	// outlooks have all the tasks added. Messages share them, so they never change.
	outlooks []market.Outlook
	// holdsUntil is the first planned start. Up to then, planning again would give the same.
	holdsUntil market.Time
	// dismissed has each peer's latest outlooks that would tempt none of the tasks while the plan holds.
	dismissed map[*protocols.Agent][]market.Outlook
}

func (m *Manager) plan() *queuePlan {
	if p := m.migration.plan; p != nil && m.now <= p.holdsUntil {
		return p
	}
	p := &queuePlan{tasks: m.queuedTasks(), holdsUntil: market.Never, dismissed: map[*protocols.Agent][]market.Outlook{}}
	own := m.outlooks()
	for _, t := range p.tasks {
		o, finish := soonest(own, t, m.now)
		if p.finishes = append(p.finishes, finish); o != nil {
			o.Add(&t.entry.Claim, m.now)
			p.holdsUntil = min(p.holdsUntil, finish-market.Time(o.Idle.Resource.Takes(t.entry.Job)))
		}
	}
	for _, o := range own {
		p.outlooks = append(p.outlooks, o.Outlook)
	}
	m.migration.plan = p
	return p
}

// mayTempt reports false only if no task would move to the peer, now or later while the plan holds.
func (p *queuePlan) mayTempt(offer peerOutlooks, now market.Time) bool {
	if seen := p.dismissed[offer.manager]; len(offer.outlooks) == 0 || len(seen) > 0 && &seen[0] == &offer.outlooks[0] {
		return false
	}
	for i, t := range p.tasks {
		for k := range offer.outlooks {
			// The gain that a move needs shrinks with time, so it is least at the plan's end.
			if worthMoving(offer.outlooks[k].Finish(&t.entry.Claim, now), p.finishes[i], p.holdsUntil) && !hasVisited(t.history, offer.manager) {
				return true
			}
		}
	}
	p.dismissed[offer.manager] = offer.outlooks
	return false
}

// editable copies the outlooks, so that jobs can be added to them.
func editable(offers []peerOutlooks) (copies []offeredOutlook) {
	for _, offer := range offers {
		for _, o := range offer.outlooks {
			o.Freed = slices.Clone(o.Freed)
			copies = append(copies, offeredOutlook{offer.manager, o})
		}
	}
	return copies
}
