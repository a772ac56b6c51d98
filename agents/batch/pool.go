package batch

import (
	"slices"
	"time"

	"github.com/tidwall/btree"

	"github.com/gridmarket-go/gridmarket/market"
)

// Pool accounts for the capacity of one resource, and keeps its one reservation up to date.
type Pool struct {
	// Index is the pool's place among those of its site.
	Index int
	// Held is set aside for proposals that await a verdict.
	Held market.Capacity

	lot      market.Lot
	bookings *btree.BTreeG[Booking]
	booked   uint64
	// firstEnd is that of the first booking, or Never.
	firstEnd market.Time
	// reserved is what the reservation needs; stale says that its start must be worked out again.
	reserved market.Capacity
	stale    bool
	// rested says that the lot has not changed since the queue found nothing more to start.
	rested bool
	// timeline is kept only for a queue that plans ahead.
	timeline *timeline
}

// Booking is the capacity that one running job occupies, and when it is expected back.
type Booking struct {
	end    market.Time
	serial uint64
	need   market.Capacity
}

func (b Booking) endsBefore(c Booking) bool {
	return b.end < c.end || b.end == c.end && b.serial < c.serial
}

// NewPool returns an idle pool that asks its resource's cost.
func NewPool(index int, r *market.Resource) *Pool {
	return &Pool{
		Index:    index,
		firstEnd: market.Never,
		lot:      market.Lot{Resource: r, Ask: r.UnitCost(), Free: r.Capacity()},
		bookings: btree.NewBTreeGOptions(Booking.endsBefore, btree.Options{NoLocks: true}),
	}
}

// Resource returns the resource that the pool accounts for.
func (p *Pool) Resource() *market.Resource { return p.lot.Resource }

// SetAsk changes the pool's ask.
func (p *Pool) SetAsk(ask market.Rate) { p.lot.Ask, p.rested = ask, p.rested && ask == p.lot.Ask }

// SetBacklog changes how long the site's link is expected to stay busy.
func (p *Pool) SetBacklog(d time.Duration) {
	p.lot.Backlog, p.rested = d, p.rested && d == p.lot.Backlog
}

// SetCluster changes the limits and room of a resource that is a cluster, and reports whether they differ.
func (p *Pool) SetCluster(limits *market.Cluster, room market.Room) (changed bool) {
	if changed = !limits.Equal(p.lot.Resource.Cluster); changed {
		p.lot.Resource = new(*p.lot.Resource) // adverts and contracts share the old one
		p.lot.Resource.Cluster = limits
	}
	changed, p.lot.Room = changed || room != p.lot.Room, room
	p.rested = p.rested && !changed
	return changed
}

// Busy returns the share of the pool's cores that are in use.
func (p *Pool) Busy() float64 { return 1 - float64(p.lot.Free.Cores)/float64(p.lot.Resource.Cores) }

// Reserved returns the rank of the job that holds the reservation, or the zero Rank.
func (p *Pool) Reserved() market.Rank { return p.lot.Reservation.For }

// Lot returns the pool's state, holds aside. The caller must not change or keep it.
func (p *Pool) Lot(now market.Time) *market.Lot {
	if r := &p.lot.Reservation; r.Held && p.stale {
		r.Start, r.Spare = p.forecast(p.reserved, now)
		p.stale = false
	}
	return &p.lot
}

// unheld returns the pool's state with the holds taken out.
func (p *Pool) unheld(now market.Time) market.Lot {
	lot := *p.Lot(now)
	lot.Take(market.Share{Now: p.Held, AtReservation: p.Held})
	return lot
}

// Admits reports whether the claim may start now.
func (p *Pool) Admits(c *market.Claim, now market.Time) bool {
	return p.Lot(now).AdmitsBeside(p.Held, c, now)
}

// Occupy books capacity for a job that starts now, and ends the job's reservation if it has one.
func (p *Pool) Occupy(job *market.Job, now market.Time) Booking {
	p.Release(job.ID)
	p.booked++
	b := Booking{now.Add(p.lot.Resource.Takes(job)), p.booked, job.Needs()}
	p.bookings.Set(b)
	p.firstEnd = min(p.firstEnd, b.end)
	p.lot.Free, p.stale, p.rested = p.lot.Free.Minus(b.need), true, false
	if p.timeline != nil {
		p.timeline.forget(now)
		p.timeline.take(now, b.end, b.need)
	}
	return b
}

// Vacate gives back a booking's capacity.
func (p *Pool) Vacate(b Booking, now market.Time) {
	if p.bookings.Delete(b); b.end == p.firstEnd {
		p.firstEnd = market.Never
		if first, ok := p.bookings.Min(); ok {
			p.firstEnd = first.end
		}
	}
	p.lot.Free, p.stale, p.rested = p.lot.Free.Plus(b.need), true, false
	if p.timeline != nil {
		p.timeline.give(now, b.end, b.need)
		p.timeline.gained = true
	}
}

// forecast returns when the pool can hold need if jobs end as estimated, and what is spare then.
// Jobs of unknown length are taken to end one by one in the order in which they started, so that
// those that start later can never push the time back.
func (p *Pool) forecast(need market.Capacity, now market.Time) (start market.Time, spare market.Capacity) {
	start, free := now, p.lot.Free
	p.bookings.Scan(func(b Booking) bool {
		if free.Holds(need) && (b.end > start || b.end == market.Never) {
			return false
		}
		start, free = max(start, b.end), free.Plus(b.need)
		return true
	})
	return start, free.Minus(need)
}

// Outlook returns when the pool's cores come free if its running jobs end as estimated.
func (p *Pool) Outlook(now market.Time) market.Outlook {
	o := market.Outlook{
		Idle:  market.Lot{Resource: p.lot.Resource, Ask: p.lot.Ask, Free: p.lot.Resource.Capacity()},
		Freed: []market.Freed{{At: now, Cores: p.lot.Free.Cores}},
	}
	p.bookings.Scan(func(b Booking) bool {
		o.Freed = append(o.Freed, market.Freed{At: max(b.end, now), Cores: b.need.Cores})
		return true
	})
	return o
}

// CanReserve reports whether the pool could serve the claim and holds no reservation ahead of it.
func (p *Pool) CanReserve(c *market.Claim) bool {
	return p.lot.Serves(c) && !p.lot.Reservation.Binds(c.Rank)
}

// Reserve replaces the pool's reservation with one for the claim.
func (p *Pool) Reserve(c *market.Claim) {
	p.lot.Reservation = market.Reservation{Held: true, For: c.Rank}
	p.reserved, p.stale, p.rested = c.Job.Needs(), true, false
}

// reservedFor reports whether the pool's reservation is this job's.
func (p *Pool) reservedFor(job market.JobID) bool {
	return p.lot.Reservation.Held && p.lot.Reservation.For.Job == job
}

// Release ends the reservation if it is this job's.
func (p *Pool) Release(job market.JobID) {
	if p.reservedFor(job) {
		p.lot.Reservation, p.rested = market.Reservation{}, false
	}
}

// Pools are the resources of one site.
type Pools []*Pool

// Best returns the pool with the best offer to start the claim now, or nil.
func (pools Pools) Best(c *market.Claim, now market.Time) (best *Pool, offer market.Offer) {
	for _, p := range pools {
		if p.lot.Free.Cores < c.Job.Cores || best != nil && p.lot.Ask > offer.Ask || !p.Admits(c, now) {
			continue
		}
		if o := p.lot.Offer(c.Job); best == nil || o.Beats(offer) {
			best, offer = p, o
		}
	}
	return best, offer
}

// Earliest returns the pool that can reserve the earliest start for the claim, or nil.
func (pools Pools) Earliest(c *market.Claim, now market.Time) (earliest *Pool, start market.Time) {
	for _, p := range pools {
		if !p.CanReserve(c) {
			continue
		}
		if t, _ := p.forecast(c.Job.Needs(), now); earliest == nil || t < start {
			earliest, start = p, t
		}
	}
	return earliest, start
}

// WhyUnserved says why no pool could ever serve the claim, or returns "" if one could.
func (pools Pools) WhyUnserved(c *market.Claim) string {
	if slices.ContainsFunc(pools, func(p *Pool) bool { return p.lot.Serves(c) }) {
		return ""
	}
	return market.WhyUnserved(c.Job, c.Bid, func(yield func(*market.Lot) bool) {
		for _, p := range pools {
			if !yield(&p.lot) {
				return
			}
		}
	})
}
