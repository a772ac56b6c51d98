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
	// restedAs is how each pool stood when nothing more could start, and arrived lists the jobs since then.
	restedAs []market.Lot
	arrived  []*Waiting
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
	q.restedAs = q.restedAs[:0]
	for next := q.firstThatFits(now); next != nil; next = q.firstThatFits(now) {
		if q.aboutToFree(now) {
			return market.Never
		}
		if !q.reserveAheadOf(next.Rank, now) {
			pool, _ := q.pools.Best(&next.Claim, now)
			q.Remove(next)
			next.Owner.StartOn(pool)
		}
	}
	for _, p := range q.pools {
		if p.Held.Cores == 0 && (!p.stale || !p.lot.Reservation.Held) {
			q.restedAs = append(q.restedAs, p.lot)
		}
	}
	return market.Never
}

// stillAtRest spares a search of the whole queue when all that has happened is that jobs came which do not fit.
func (q *easy) stillAtRest(now market.Time) bool {
	if len(q.restedAs) < len(q.pools) {
		return false
	}
	for i, p := range q.pools {
		if p.lot != q.restedAs[i] || p.stale && p.lot.Reservation.Held {
			return false
		}
	}
	return !slices.ContainsFunc(q.arrived, func(w *Waiting) bool {
		return w.Waiting() && slices.ContainsFunc(q.pools, func(p *Pool) bool { return p.Admits(&w.Claim, now) })
	})
}

func (q *easy) firstThatFits(now market.Time) (first *Waiting) {
	for i, p := range q.pools {
		// Working out a reservation is costly, and needless where nothing could start anyway.
		books := q.forPool[i]
		if p.lot.Free.Cores == 0 || books[0].Len()+books[len(books)-1].Len() == 0 {
			continue
		}
		lot := p.unheld(now)
		if w := books.First(&lot, now); w != nil && (first == nil || w.Rank.Before(first.Rank)) {
			first = w
		}
	}
	return first
}
