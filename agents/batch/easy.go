package batch

import "github.com/gridmarket-go/gridmarket/market"

// EASY starts jobs in the given order. Where the first job of a type does not fit, it gets a
// reservation, and later jobs may start ahead of it if they do not delay it.
func EASY(order market.Order) Discipline {
	return func(pools Pools) Queue { return &easy{lines: newLines(pools, order)} }
}

type easy struct{ lines }

func (q *easy) Add(w *Waiting) {
	book := q.book(w)
	head := book.Head()
	if q.lines.Add(w); head != nil && head != book.Head() {
		q.release(head)
	}
}

func (q *easy) Remove(w *Waiting) {
	q.lines.Remove(w)
	q.release(w)
}

func (q *easy) release(w *Waiting) {
	for _, p := range q.pools {
		p.Release(w.Job.ID)
	}
}

func (q *easy) Dispatch(now market.Time) market.Time {
	for next := q.firstThatFits(now); next != nil && !q.aboutToFree(now); next = q.firstThatFits(now) {
		if q.reserveAheadOf(next, now) {
			continue
		}
		pool, _ := q.pools.Best(&next.Claim, now)
		q.Remove(next)
		next.Owner.StartOn(pool)
	}
	return market.Never
}

func (q *easy) firstThatFits(now market.Time) (first *Waiting) {
	for i, p := range q.pools {
		// Working out a reservation is costly, and needless where nothing could start anyway.
		books := q.forPool[i]
		if p.lot.Free.Cores == 0 || books[0].Len()+books[len(books)-1].Len() == 0 {
			continue
		}
		lot := p.Unheld(now)
		if w := books.First(&lot, now); w != nil && (first == nil || w.Rank.Before(first.Rank)) {
			first = w
		}
	}
	return first
}

// reserveAheadOf protects one head that w would overtake, and reports whether it found any to protect.
func (q *easy) reserveAheadOf(w *Waiting, now market.Time) bool {
	for _, book := range q.books {
		head := book.Head()
		if head == nil || !head.Rank.Before(w.Rank) || q.protected(head) {
			continue
		}
		if pool, _ := q.pools.Earliest(&head.Claim, now); pool != nil {
			pool.Reserve(&head.Claim)
			return true
		}
	}
	return false
}

func (q *easy) protected(w *Waiting) bool {
	for _, p := range q.pools {
		if p.ReservedFor(w.Job.ID) {
			return true
		}
	}
	return false
}
