package batch

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
)

// EASY starts jobs in the given order. Where the first job of a type does not fit, it gets a
// reservation, and later jobs may start ahead of it if they do not delay it.
func EASY(order market.Order) Discipline {
	return func(pools Pools) Queue { return &easy{lines: newLines(pools, order)} }
}

type easy struct {
	lines
	// arrived lists the jobs since the last dispatch.
	arrived []*Waiting
}

func (q *easy) Add(w *Waiting) {
	q.lines.Add(w)
	q.arrived = append(q.arrived, w)
}

func (q *easy) Dispatch(now market.Time) market.Time {
	atRest := q.stillAtRest(now)
	if q.arrived = q.arrived[:0]; atRest {
		return market.Never
	}
	for next := q.firstThatFits(now); next != nil; next = q.firstThatFits(now) {
		if q.aboutToFree(now) {
			q.pools[0].rested = false // so that the next dispatch looks again
			return market.Never
		}
		if !q.reserveAheadOf(next.Rank, now) {
			pool, _ := q.pools.Best(&next.Claim, now)
			q.Remove(next)
			next.Owner.StartOn(pool)
		}
	}
	for _, p := range q.pools {
		p.rested = p.Held.Cores == 0 && (!p.stale || !p.lot.Reservation.Held)
	}
	return market.Never
}

// stillAtRest spares a search of the whole queue when all that has happened is that jobs came which do not fit.
func (q *easy) stillAtRest(now market.Time) bool {
	if slices.ContainsFunc(q.pools, func(p *Pool) bool { return !p.rested }) {
		return false
	}
	return !slices.ContainsFunc(q.arrived, func(w *Waiting) bool {
		return w.Waiting() && slices.ContainsFunc(q.pools, func(p *Pool) bool { return p.lot.Free.Cores >= w.Job.Cores && p.Admits(&w.Claim, now) })
	})
}

func (q *easy) firstThatFits(now market.Time) (first *Waiting) {
	narrowest := q.books.NarrowestBefore(market.LastRank())
	for i, p := range q.pools {
		// Working out a reservation is costly, and needless where nothing better could start anyway.
		if p.lot.Free.Cores < narrowest {
			continue
		}
		lot := p.unheld(now)
		if w := q.forPool[i].First(&lot, now); w != nil && (first == nil || w.Rank.Before(first.Rank)) {
			if first = w; i+1 < len(q.pools) {
				narrowest = q.books.NarrowestBefore(w.Rank)
			}
		}
	}
	return first
}
