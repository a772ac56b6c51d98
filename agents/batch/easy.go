package batch

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
)

// EASY starts jobs in the given order. Where the first job of a type does not fit, it gets a
// reservation, and later jobs may start ahead of it if they do not delay it.
func EASY(order market.Order) Discipline {
	return func(pools *Pools) Queue { return &easy{lines: newLines(pools, order)} }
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
			q.pools.rested = false // so that the next dispatch looks again
			return market.Never
		}
		if !q.reserveAheadOf(next.Rank, now) {
			pool, _ := q.pools.Best(&next.Claim, now)
			q.Remove(next)
			next.Owner.StartOn(pool)
		}
	}
	q.pools.rested = !q.pools.some("", (*outline).hasReservation, func(p *Pool) bool { return p.stale && p.lot.Reservation.Held })
	return market.Never
}

// stillAtRest spares a search of the whole queue when all that has happened is that jobs came which do not fit.
func (q *easy) stillAtRest(now market.Time) bool {
	return q.pools.rested && !slices.ContainsFunc(q.arrived, func(w *Waiting) bool {
		return w.Waiting() && q.pools.some(w.Job.Type,
			func(o *outline) bool { return o.mostFree.Holds(w.Job.Needs()) },
			func(p *Pool) bool { return p.lot.Free.Cores >= w.Job.Cores && p.Admits(&w.Claim, now) })
	})
}

func (q *easy) firstThatFits(now market.Time) (first *Waiting) {
	before := market.LastRank()
	narrowest := q.books.NarrowestBefore(before, 0)
	for p := range q.pools.where("", func(o *outline) bool {
		return o.mostFree.Cores >= narrowest && o.mostFree.Cores >= q.books.NarrowestBefore(before, o.lowestAsk)
	}) {
		// Working out a reservation is costly, and needless where nothing better could start anyway.
		if p.lot.Free.Cores < narrowest {
			continue
		}
		lot := p.unheld(now)
		if w := q.forPool[p.Index].First(&lot, now); w != nil && w.Rank.Before(before) {
			if first, before = w, w.Rank; len(q.pools.All) > 1 {
				narrowest = q.books.NarrowestBefore(before, 0)
			}
		}
	}
	return first
}
