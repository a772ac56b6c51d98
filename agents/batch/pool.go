package batch

import (
	"time"

	"github.com/tidwall/btree"

	"github.com/gridmarket-go/gridmarket/market"
)

// Pool accounts for the capacity of one resource, and keeps its one reservation up to date.
type Pool struct {
	// Index is the pool's place among those of its site.
	Index int

	site     *Pools
	held     market.Capacity
	lot      market.Lot
	bookings *btree.BTreeG[Booking]
	booked   uint64
	// firstEnd is that of the first booking, or Never.
	firstEnd market.Time
	// reserved is what the reservation needs; stale says that its start must be worked out again.
	reserved market.Capacity
	stale    bool
	// outdated and rereserved say that it is on its site's lists of those, and leaf is its place in the site's index.
	outdated, rereserved bool
	leaf                 int
	// timeline is kept only for a queue that plans ahead.
	timeline *timeline
}

// Booking is the capacity that one running job occupies, and when it is expected back.
type Booking struct {
	start, end market.Time
	serial     uint64
	need       market.Capacity
}

func (b Booking) endsBefore(c Booking) bool {
	return b.end < c.end || b.end == c.end && b.serial < c.serial
}

func newPool(site *Pools, index int, r *market.Resource) *Pool {
	return &Pool{
		Index:    index,
		site:     site,
		firstEnd: market.Never,
		lot:      market.Lot{Resource: r, Ask: r.UnitCost(), Free: r.Capacity()},
		bookings: btree.NewBTreeGOptions(Booking.endsBefore, btree.Options{NoLocks: true}),
	}
}

func (p *Pool) changed() {
	p.site.rested = false
	p.site.outdate(p)
}

// Held returns what is set aside for proposals that await a verdict.
func (p *Pool) Held() market.Capacity { return p.held }

// SetHeld changes that.
func (p *Pool) SetHeld(held market.Capacity) { p.held, p.site.rested = held, false }

// Resource returns the resource that the pool accounts for.
func (p *Pool) Resource() *market.Resource { return p.lot.Resource }

// SetAsk changes the pool's ask.
func (p *Pool) SetAsk(ask market.Rate) {
	if ask != p.lot.Ask {
		p.lot.Ask = ask
		p.changed()
	}
}

// SetBacklog changes how long the site's link is expected to stay busy.
func (p *Pool) SetBacklog(d time.Duration) {
	p.lot.Backlog, p.site.rested = d, p.site.rested && d == p.lot.Backlog
}

// SetCluster changes the limits and room of a resource that is a cluster, and reports whether they differ.
func (p *Pool) SetCluster(limits *market.Cluster, room market.Room) (changed bool) {
	if changed = !limits.Equal(p.lot.Resource.Cluster); changed {
		p.lot.Resource = new(*p.lot.Resource) // adverts and contracts share the old one
		p.lot.Resource.Cluster = limits
	}
	changed, p.lot.Room = changed || room != p.lot.Room, room
	p.site.rested = p.site.rested && !changed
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
	lot.Take(market.Share{Now: p.held, AtReservation: p.held})
	return lot
}

// Admits reports whether the claim may start now.
func (p *Pool) Admits(c *market.Claim, now market.Time) bool {
	return p.Lot(now).AdmitsBeside(p.held, c, now)
}

// Occupy books capacity for a job that starts now, and ends the job's reservation if it has one.
func (p *Pool) Occupy(job *market.Job, now market.Time) Booking {
	p.Release(job.ID)
	p.booked++
	b := Booking{now, now.Add(p.lot.Resource.Takes(job)), p.booked, job.Needs()}
	p.bookings.Set(b)
	p.firstEnd = min(p.firstEnd, b.end)
	p.lot.Free, p.stale = p.lot.Free.Minus(b.need), true
	p.changed()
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
	p.lot.Free, p.stale = p.lot.Free.Plus(b.need), true
	p.changed()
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

// Blocked returns the age of the oldest job that must end before the pool holds need, if the newest
// of unknown length end first.
func (p *Pool) Blocked(need market.Capacity, now market.Time) (age time.Duration) {
	taken := market.Capacity{}
	p.bookings.Scan(func(b Booking) bool {
		if b.end != market.Never {
			return true
		}
		taken, age = taken.Plus(b.need), now.Sub(b.start)
		return p.lot.Resource.Capacity().Minus(taken).Holds(need)
	})
	return age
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
	p.setReservation(market.Reservation{Held: true, For: c.Rank})
	p.reserved, p.stale = c.Job.Needs(), true
}

func (p *Pool) setReservation(r market.Reservation) {
	p.lot.Reservation = r
	if p.changed(); !p.rereserved {
		p.rereserved, p.site.rereserved = true, append(p.site.rereserved, p)
	}
}

// reservedFor reports whether the pool's reservation is this job's.
func (p *Pool) reservedFor(job market.JobID) bool {
	return p.lot.Reservation.Held && p.lot.Reservation.For.Job == job
}

// Release ends the reservation if it is this job's.
func (p *Pool) Release(job market.JobID) {
	if p.reservedFor(job) {
		p.setReservation(market.Reservation{})
	}
}
