package batch

// A site can have a resource for each of a cluster's nodes, so a search among them reads only a few.

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
)

// fewPools are read faster one by one. It is a variable for the tests.
var fewPools = 40

type index struct {
	// sorted has like pools together: by type, then the cheapest and fastest first.
	sorted []*Pool
	// types holds where each type begins and ends in sorted.
	types map[string][2]int
	// tree has its root at 1, the children of i at 2i and 2i+1, and the pools in its second half. It is nil for a few.
	tree []outline
	// outdated lists the pools that have changed since the tree was brought up to date.
	outdated []*Pool
}

// outline bounds what some pools have to offer.
type outline struct {
	mostFree market.Capacity
	// freeCounts has bit n set if one has n cores free, and its last bit for any more than that.
	freeCounts uint64
	leastFree  int
	lowestAsk  market.Rate
	topSpeed   float64
	firstEnd   market.Time
	firstIndex int
	reserved   bool
}

const lastBit = 63

var noPools = outline{mostFree: market.Capacity{Cores: -1}, leastFree: math.MaxInt, lowestAsk: market.Rate(math.Inf(1)), firstEnd: market.Never, firstIndex: math.MaxInt}

func (p *Pool) outline() outline {
	free := p.lot.Free
	return outline{free, 1 << min(max(free.Cores, 0), lastBit), free.Cores, p.lot.Ask, p.lot.Resource.Pace(), p.firstEnd, p.Index, p.lot.Reservation.Held}
}

func (o *outline) with(p *outline) outline {
	return outline{
		o.mostFree.Max(p.mostFree), o.freeCounts | p.freeCounts, min(o.leastFree, p.leastFree), min(o.lowestAsk, p.lowestAsk),
		max(o.topSpeed, p.topSpeed), min(o.firstEnd, p.firstEnd), min(o.firstIndex, p.firstIndex), o.reserved || p.reserved,
	}
}

func (o *outline) hasReservation() bool { return o.reserved }

// mayBeat is false only if none of the pools can better the holder's offer, or equal it from an earlier place.
func (o *outline) mayBeat(offer market.Offer, holder *Pool, job *market.Job) bool {
	switch {
	case o.lowestAsk != offer.Ask || job.HasData():
		return o.lowestAsk <= offer.Ask
	case o.topSpeed != offer.Speed:
		return o.topSpeed > offer.Speed
	}
	free := max(job.Cores, o.leastFree)
	if free < lastBit {
		free += bits.TrailingZeros64(o.freeCounts >> free)
	}
	return cmp.Or(free-job.Cores-offer.Leftover, o.firstIndex-holder.Index) < 0
}

func (o *outline) noRoomBefore(need market.Capacity, now market.Time) market.Time {
	if o.mostFree.Holds(need) {
		return now
	}
	return max(now, o.firstEnd)
}

func newIndex(pools []*Pool) index {
	if len(pools) <= fewPools {
		return index{sorted: pools}
	}
	x := index{sorted: slices.Clone(pools), types: map[string][2]int{"": {0, len(pools)}}}
	slices.SortStableFunc(x.sorted, func(p, q *Pool) int {
		a, b := p.lot.Resource, q.lot.Resource
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.UnitCost(), b.UnitCost()), cmp.Compare(b.Pace(), a.Pace()))
	})
	x.tree = slices.Repeat([]outline{noPools}, 2<<bits.Len(uint(len(pools)-1)))
	for i, p := range x.sorted {
		if name := p.lot.Resource.Type; name != "" {
			x.types[name] = [2]int{i - x.types[name][1] + x.types[name][0], i + 1}
		}
		p.leaf = len(x.tree)/2 + i
		x.outdate(p)
	}
	return x
}

func (x *index) outdate(p *Pool) {
	if x.tree != nil && !p.outdated {
		p.outdated, x.outdated = true, append(x.outdated, p)
	}
}

func (x *index) update() {
	for _, p := range x.outdated {
		p.outdated = false
		for i, o := p.leaf, p.outline(); i > 0 && x.tree[i] != o; i, o = i/2, o.with(&x.tree[i^1]) {
			x.tree[i] = o
		}
	}
	x.outdated = x.outdated[:0]
}

// where yields pools in no set order. It can leave out those of another type, where one is given, and
// those within an outline that may rejects. So the caller must still test each one.
func (x *index) where(resourceType string, may func(*outline) bool) iter.Seq[*Pool] {
	return func(yield func(*Pool) bool) {
		i, end := 0, len(x.sorted)
		if x.tree != nil {
			i, end = x.types[resourceType][0], x.types[resourceType][1]
		}
		for ; i < end; i++ {
			if x.tree != nil {
				i = x.next(i, end, may)
			}
			if i == end || !yield(x.sorted[i]) {
				return
			}
		}
	}
}

// next returns the first position from one to another that may leaves, or that end.
func (x *index) next(from, end int, may func(*outline) bool) int {
	x.update()
	leaves := len(x.tree) / 2
	node := leaves + from
	// The widest subtree that starts at a position is tried first.
	for height := bits.TrailingZeros(uint(node)); node-leaves < end; {
		switch {
		case !may(&x.tree[node>>height]):
			node += 1 << height
			height = bits.TrailingZeros(uint(node))
		case height == 0:
			return node - leaves
		default:
			height--
		}
	}
	return end
}

// some reports whether a pool passes a test that implies those of where.
func (x *index) some(resourceType string, may func(*outline) bool, passes func(*Pool) bool) bool {
	for p := range x.where(resourceType, may) {
		if passes(p) {
			return true
		}
	}
	return false
}
