package agents

// The searcher's directory, kept so that a search reads few listings however many there are.

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/gridmarket-go/gridmarket/internal/pqueue"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

type listing struct {
	protocols.Listing
	seller *listedSeller
	places []place

	// offer and Place serve one walk in order of offers.
	offer market.Offer
	pqueue.Place
}

type listedSeller struct {
	listings []*listing
	standing float64
	// picked is the last round that picked one of them.
	picked uint64
}

func (s *listedSeller) serves(claim *market.Claim) bool {
	return s != nil && slices.ContainsFunc(s.listings, func(l *listing) bool { return l.open() && l.Lot.Serves(claim) })
}

type place struct {
	index    *index
	position int
}

// index holds the listings of one type, cheapest first.
type index struct {
	listings []*listing
	// tree has its root at 1, the children of i at 2i and 2i+1, and the listings in its second half.
	tree     []prospect
	unsorted bool
	offers   pqueue.Queue[*listing]
}

// prospect is the most free capacity and the lowest standing among some listings, or what a search needs of one.
type prospect struct {
	free     market.Capacity
	standing float64
}

func (p prospect) meets(need prospect) bool {
	return p.free.Holds(need.free) && p.standing <= need.standing
}

func (p prospect) with(q prospect) prospect {
	if q.standing < p.standing {
		p.standing = q.standing
	}
	p.free = p.free.Max(q.free)
	return p
}

func (l *listing) open() bool { return !l.Silent && !l.Closed }

func (l *listing) prospect() prospect {
	if !l.open() {
		return noProspect
	}
	// An overdrawn lot counts as having nothing free, so that a search that needs no room still finds it.
	return prospect{l.Lot.Free, l.Standing}.with(prospect{standing: l.Standing})
}

// noProspect meets no need.
var noProspect = prospect{market.Capacity{Cores: -1}, math.Inf(1)}

func (x *index) add(l *listing) {
	l.places = append(l.places, place{x, len(x.listings)})
	x.listings, x.unsorted = append(x.listings, l), true
}

func cheaper(a, b *listing) int {
	if a.Lot.Ask != b.Lot.Ask {
		return cmp.Compare(a.Lot.Ask, b.Lot.Ask)
	}
	return cmp.Or(cmp.Compare(b.Lot.Resource.Pace(), a.Lot.Resource.Pace()), a.Number-b.Number)
}

// sort is put off until a search, as new listings come all at once.
func (x *index) sort() {
	if x.unsorted {
		slices.SortFunc(x.listings, cheaper)
		x.tree, x.unsorted = slices.Repeat([]prospect{noProspect}, 2<<bits.Len(uint(len(x.listings)))), false
		x.renumber(0, len(x.listings)-1)
	}
}

// update takes in a change to the listing at the given position.
func (x *index) update(at int, repriced bool) {
	switch l := x.listings[at]; {
	case x.unsorted:
	case repriced:
		rest := slices.Delete(x.listings, at, at+1)
		to, _ := slices.BinarySearchFunc(rest, l, cheaper)
		x.listings = slices.Insert(rest, to, l)
		x.renumber(min(at, to), max(at, to))
	default:
		for i, p := len(x.tree)/2+at, l.prospect(); i > 0 && x.tree[i] != p; i, p = i/2, p.with(x.tree[i^1]) {
			x.tree[i] = p
		}
	}
}

// restand is update for a change of standing alone, which all of a seller's listings have together.
func (x *index) restand(at int, standing float64) {
	if x.unsorted || x.tree[len(x.tree)/2+at] == noProspect {
		return
	}
	for i := len(x.tree)/2 + at; i > 0 && x.tree[i].standing != standing; i /= 2 {
		if x.tree[i].standing = standing; x.tree[i^1].standing < standing {
			standing = x.tree[i^1].standing
		}
	}
}

func (x *index) renumber(first, last int) {
	leaves := len(x.tree) / 2
	for i := first; i <= last; i++ {
		l := x.listings[i]
		x.tree[leaves+i] = l.prospect()
		for k := range l.places {
			if l.places[k].index == x {
				l.places[k].position = i
			}
		}
	}
	for first, last = (leaves+first)/2, (leaves+last)/2; first > 0; first, last = first/2, last/2 {
		for i := first; i <= last; i++ {
			x.tree[i] = x.tree[2*i].with(x.tree[2*i+1])
		}
	}
}

// next returns the first position, from the given one on, whose listing meets the need. Without one
// it returns the number of listings.
func (x *index) next(from int, need prospect) int {
	leaves := len(x.tree) / 2
	for i := leaves + from; from < len(x.listings); {
		switch {
		case x.tree[i].meets(need) && i >= leaves:
			return i - leaves
		case x.tree[i].meets(need):
			i *= 2
		case i&(i+1) == 0: // the last of its level
			return len(x.listings)
		default:
			i = (i + 1) >> bits.TrailingZeros(uint(i+1))
		}
	}
	return len(x.listings)
}

// walk visits the listings that meet the need and ask no more than the bid, the best for the job first,
// until visit returns false.
func (x *index) walk(job *market.Job, bid market.Rate, need prospect, visit func(*listing) bool) {
	end := len(x.listings)
	if end > 0 && x.listings[end-1].Lot.Ask > bid {
		end = sort.Search(end, func(i int) bool { return x.listings[i].Lot.Ask > bid })
	}
	if job.HasData() {
		x.walkByOffer(job, end, need, visit)
		return
	}
	for i := x.next(0, need); i < end && visit(x.listings[i]); i = x.next(i+1, need) {
	}
}

// walkByOffer is for a job with data, which makes a distant seller dearer than it asks. No offer is
// below its ask, so an offer is due once the asks have passed it.
func (x *index) walkByOffer(job *market.Job, end int, need prospect, visit func(*listing) bool) {
	defer x.offers.Clear()
	for i := x.next(0, need); i < end || x.offers.Len() > 0; {
		if i < end && (x.offers.Len() == 0 || x.listings[i].Lot.Ask <= x.offers.First().offer.Ask) {
			l := x.listings[i]
			l.offer, i = l.Lot.Offer(job), x.next(i+1, need)
			x.offers.Push(l)
			continue
		}
		best := x.offers.First()
		if x.offers.Remove(best); !visit(best) {
			return
		}
	}
}

func (l *listing) Before(m *listing) bool {
	switch {
	case l.offer.Ask != m.offer.Ask:
		return l.offer.Ask < m.offer.Ask
	case l.offer.Takes != m.offer.Takes:
		return l.offer.Takes < m.offer.Takes
	}
	return l.Number < m.Number
}

// lowest returns the lowest standing of a listing under the given node that has the capacity and passes
// the test, or the one in `best` if none is lower.
func (x *index) lowest(node int, best prospect, passes func(*listing) bool) float64 {
	switch leaves := len(x.tree) / 2; {
	case node >= len(x.tree) || !x.tree[node].meets(best) || x.tree[node].standing == best.standing:
	case node < leaves:
		first := 2 * node
		if x.tree[first+1].standing < x.tree[first].standing {
			first++
		}
		best.standing = x.lowest(first, best, passes)
		return x.lowest(first^1, best, passes)
	case passes(x.listings[node-leaves]):
		return x.tree[node].standing
	}
	return best.standing
}
