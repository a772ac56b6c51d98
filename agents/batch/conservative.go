package batch

import (
	"cmp"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Conservative gives every job, as it arrives, the earliest start that delays no other. After each
// finish it moves the jobs forward one at a time, in order of arrival. None ever moves back, unless
// a running job outstays its estimate.
func Conservative(pools *Pools) Queue {
	for _, p := range pools.All {
		p.timeline = &timeline{steps: []step{{free: p.lot.Free}}}
	}
	return &conservative{pools: pools.All}
}

type conservative struct {
	pools []*Pool
	plans []plan // in order of arrival; those without a pool are at the end
	// started counts the bookings that this queue has made.
	started uint64
}

type plan struct {
	*Waiting
	need   market.Capacity
	pool   *Pool
	start  market.Time
	length time.Duration
}

func (p *plan) take() { p.pool.timeline.take(p.start, p.start.Add(p.length), p.need) }
func (p *plan) give() { p.pool.timeline.give(p.start, p.start.Add(p.length), p.need) }

func (q *conservative) Add(w *Waiting) {
	w.Rank = market.Order(market.ByArrival).Rank(w.Job, w.Bid)
	q.plans = append(q.plans, plan{Waiting: w, need: w.Job.Needs(), start: market.Never})
}

func (q *conservative) Remove(w *Waiting) {
	i := slices.IndexFunc(q.plans, func(p plan) bool { return p.Waiting == w })
	if p := &q.plans[i]; p.pool != nil {
		p.give()
		p.pool.timeline.gained = true
	}
	q.plans = slices.Delete(q.plans, i, i+1)
}

func (q *conservative) Dispatch(now market.Time) market.Time {
	gained, booked := false, uint64(0)
	for _, p := range q.pools {
		p.timeline.forget(now)
		gained, p.timeline.gained, booked = gained || p.timeline.gained, false, booked+p.booked
	}
	// A job is overdue if a running one has outstayed its estimate. Jobs sold on the market also
	// take capacity that may have been planned for.
	if booked != q.started || slices.ContainsFunc(q.plans, func(p plan) bool { return p.start < now }) {
		q.started = booked
		q.replan()
	}
	for i := range q.plans {
		if p := &q.plans[i]; p.pool == nil || gained && p.start > now {
			q.advance(p)
		}
	}
	return q.startDue(now)
}

// Protect does nothing: a reservation would stand in the way of the plans themselves.
func (q *conservative) Protect(market.Time) {}

// advance moves a plan to the earliest start on any pool, if that is earlier than the one it has.
func (q *conservative) advance(p *plan) {
	best := *p
	for _, pool := range q.pools {
		if pool == p.pool || !pool.lot.Serves(&p.Claim) {
			continue
		}
		// Between two new places that are equally early, the better offer wins.
		limit, length := best.start, pool.Resource().Takes(p.Job)
		if best.pool == nil || best.pool != p.pool && pool.lot.Offer(p.Job).Beats(best.pool.lot.Offer(p.Job)) {
			limit = limit.Add(1)
		}
		if start := pool.timeline.earliest(p.need, length, limit, false); start < limit || best.pool == nil {
			best.pool, best.start, best.length = pool, start, length
		}
	}
	if p.pool != nil {
		if start := p.pool.timeline.earliest(p.need, p.length, p.start, true); start <= best.start {
			if start == p.start {
				return
			}
			best.pool, best.start, best.length = p.pool, start, p.length
		}
		p.give()
	}
	*p = best
	p.take()
}

// replan lifts every plan and lays them down again in the order in which they were to start.
func (q *conservative) replan() {
	var laid []*plan
	for i := range q.plans {
		if p := &q.plans[i]; p.pool != nil {
			p.give()
			laid = append(laid, p)
		}
	}
	slices.SortStableFunc(laid, func(a, b *plan) int { return cmp.Compare(a.start, b.start) })
	for _, p := range laid {
		p.pool, p.start = nil, market.Never
		q.advance(p)
	}
}

// startDue returns the next planned start, at which nothing else need happen.
func (q *conservative) startDue(now market.Time) market.Time {
	next := market.Never
	for i := 0; i < len(q.plans); i++ {
		switch p := &q.plans[i]; {
		case p.start > now:
			next = min(next, p.start)
		case p.pool.Admits(&p.Claim, now):
			due := *p
			q.plans = slices.Delete(q.plans, i, i+1)
			i--
			due.give()
			q.started++
			due.Owner.StartOn(due.pool)
		}
	}
	return next
}
