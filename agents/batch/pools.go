package batch

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
)

// Pools are the resources of one site.
type Pools struct {
	// All has a pool for each resource, in their order.
	All []*Pool
	index
	// rested says that no pool has changed since the queue found nothing more to start.
	rested     bool
	rereserved []*Pool
}

// NewPools returns idle pools that ask their resources' cost.
func NewPools(resources []*market.Resource) *Pools {
	pools := &Pools{}
	for i, r := range resources {
		pools.All = append(pools.All, newPool(pools, i, r))
	}
	pools.index = newIndex(pools.All)
	return pools
}

// Best returns the pool with the best offer to start the claim now, or nil. Of equal ones it takes the first.
func (pools *Pools) Best(c *market.Claim, now market.Time) (best *Pool, offer market.Offer) {
	for p := range pools.where(c.Job.Type, func(o *outline) bool {
		return o.mostFree.Holds(c.Job.Needs()) && o.lowestAsk <= c.Bid && (best == nil || o.mayBeat(offer, best, c.Job))
	}) {
		if p.lot.Free.Cores < c.Job.Cores || best != nil && p.lot.Ask > offer.Ask || !p.Admits(c, now) {
			continue
		}
		if o := p.lot.Offer(c.Job); best == nil || o.Beats(offer) || o == offer && p.Index < best.Index {
			best, offer = p, o
		}
	}
	return best, offer
}

// Earliest returns the first pool that can reserve the earliest start for the claim, or nil.
func (pools *Pools) Earliest(c *market.Claim, now market.Time) (earliest *Pool, start market.Time) {
	need := c.Job.Needs()
	sooner := func(t market.Time, index int) bool {
		return earliest == nil || t < start || t == start && index < earliest.Index
	}
	for p := range pools.where(c.Job.Type, func(o *outline) bool { return sooner(o.noRoomBefore(need, now), o.firstIndex) }) {
		if !p.CanReserve(c) {
			continue
		}
		if t, _ := p.forecast(need, now); sooner(t, p.Index) {
			earliest, start = p, t
		}
	}
	return earliest, start
}

// WhyUnserved says why no pool could ever serve the claim, or returns "" if one could.
func (pools *Pools) WhyUnserved(c *market.Claim) string {
	if pools.some(c.Job.Type, func(o *outline) bool { return o.lowestAsk <= c.Bid }, func(p *Pool) bool { return p.lot.Serves(c) }) {
		return ""
	}
	return market.WhyUnserved(c.Job, c.Bid, func(yield func(*market.Lot) bool) {
		for _, p := range pools.All {
			if !yield(&p.lot) {
				return
			}
		}
	})
}

// Rereserved returns, in order, the pools on which a reservation was made or ended since the last call.
// The caller must not keep the slice.
func (pools *Pools) Rereserved() []*Pool {
	changed := pools.rereserved
	for _, p := range changed {
		p.rereserved = false
	}
	slices.SortFunc(changed, func(p, q *Pool) int { return p.Index - q.Index })
	pools.rereserved = changed[:0]
	return changed
}
