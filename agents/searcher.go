package agents

import (
	"cmp"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Searcher finds, for one coordinator, the managers that could serve a request. It keeps a directory
// of adverts in order of their asks. It must share a process with its coordinator, whose searches
// have no deadline.
type Searcher struct {
	agent
	limit    int
	listings []*listing
	indexes  map[string]*index // by type; "" lists every resource
	sellers  map[*protocols.Agent]*uint64
	pass     uint64
}

type listing struct {
	protocols.Listing
	// seen is the last pass that picked a listing of this seller.
	seen   *uint64
	places []place
}

type place struct {
	index    *index
	position int
}

// index holds the free cores beside the listings, so that a search skips full resources quickly.
type index struct {
	listings []*listing
	free     []int
	unsorted bool
}

// NewSearcher returns a searcher that finds at most limit sellers, or [EverySeller].
func NewSearcher(id Identity, limit int) *Searcher {
	return &Searcher{agent: newAgent(id), limit: limit, indexes: map[string]*index{}, sellers: map[*protocols.Agent]*uint64{}}
}

// Receive implements actor.Actor.
func (s *Searcher) Receive(ctx actor.Context) {
	switch msg := s.begin(ctx).(type) {
	case *protocols.Search:
		s.answer(msg)
	default:
		s.unexpected(msg)
	}
}

func (s *Searcher) answer(msg *protocols.Search) {
	for i := range msg.Changes {
		s.file(&msg.Changes[i])
	}
	claim, x := &msg.Claim, s.index(msg.Claim.Job.Type)
	x.sort()
	found := s.Spares.findings.Get()
	*found = protocols.Found{Header: msg.Reply(), Listings: found.Listings[:0]}
	s.pass++
	if claim.Job.HasData() {
		x = s.byOffer(x, claim, msg.Later)
	}
	if msg.Later {
		found.Listings = s.pick(found.Listings, x, 0, func(l *listing) bool {
			return l.Lot.Serves(claim) && !l.Lot.Reservation.Binds(claim.Rank)
		})
	} else {
		found.Listings = s.pick(found.Listings, x, claim.Job.Cores, func(l *listing) bool { return l.Lot.Admits(claim, s.now) })
	}
	if len(found.Listings) == 0 {
		found.Unserved = s.whyUnserved(s.index(claim.Job.Type), claim)
	} else if s.limit == EverySeller && !msg.Later && len(found.Listings) < len(s.sellers) {
		found.Others = s.pick(nil, s.index(claim.Job.Type), 0, func(*listing) bool { return true })
	}
	s.send(found)
}

// byOffer orders the listings that may serve a job with data. How far away they are makes the order
// of their asks no guide.
func (s *Searcher) byOffer(x *index, claim *market.Claim, later bool) *index {
	type quoted struct {
		*listing
		offer market.Offer
	}
	var quotes []quoted
	for i, l := range x.listings {
		if later || x.free[i] >= claim.Job.Cores {
			quotes = append(quotes, quoted{l, l.Lot.Offer(claim.Job)})
		}
	}
	slices.SortFunc(quotes, func(a, b quoted) int {
		return cmp.Or(cmp.Compare(a.offer.Ask, b.offer.Ask), cmp.Compare(a.offer.Takes, b.offer.Takes), a.Number-b.Number)
	})
	ordered := &index{}
	for _, q := range quotes {
		ordered.listings, ordered.free = append(ordered.listings, q.listing), append(ordered.free, max(q.Lot.Free.Cores, 0))
	}
	return ordered
}

// pick appends the cheapest listing that passes the test of each seller not yet picked in this pass.
func (s *Searcher) pick(picked []int, x *index, cores int, passes func(*listing) bool) []int {
	for i, free := range x.free {
		if free < cores {
			continue
		}
		if l := x.listings[i]; *l.seen != s.pass && !l.Silent && !l.Closed && passes(l) {
			*l.seen = s.pass
			if picked = append(picked, l.Number); len(picked) == s.limit {
				break
			}
		}
	}
	return picked
}

func (s *Searcher) whyUnserved(x *index, claim *market.Claim) string {
	if slices.ContainsFunc(x.listings, func(l *listing) bool { return !l.Closed && l.Lot.Serves(claim) }) {
		return ""
	}
	var lots []*market.Lot
	for _, l := range s.listings {
		if !l.Closed {
			lots = append(lots, &l.Lot)
		}
	}
	return market.WhyUnserved(claim.Job, claim.Bid, lots)
}

func (s *Searcher) file(change *protocols.Listing) {
	if change.Number == len(s.listings) {
		s.add(change)
	}
	l := s.listings[change.Number]
	for _, p := range l.places {
		p.index.free[p.position] = max(change.Lot.Free.Cores, 0)
		p.index.unsorted = p.index.unsorted || change.Lot.Ask != l.Lot.Ask
	}
	l.Listing = *change
}

func (s *Searcher) add(first *protocols.Listing) {
	if s.sellers[first.Seller] == nil {
		s.sellers[first.Seller] = new(uint64)
	}
	l := &listing{seen: s.sellers[first.Seller]}
	s.listings = append(s.listings, l)
	for _, resourceType := range slices.Compact([]string{"", first.Lot.Resource.Type}) {
		x := s.index(resourceType)
		l.places = append(l.places, place{x, len(x.listings)})
		x.listings, x.free, x.unsorted = append(x.listings, l), append(x.free, 0), true
	}
}

func (s *Searcher) index(resourceType string) *index {
	x := s.indexes[resourceType]
	if x == nil {
		x = &index{}
		s.indexes[resourceType] = x
	}
	return x
}

func (x *index) sort() {
	if !x.unsorted {
		return
	}
	slices.SortFunc(x.listings, func(a, b *listing) int {
		return cmp.Or(cmp.Compare(a.Lot.Ask, b.Lot.Ask), cmp.Compare(b.Lot.Resource.Pace(), a.Lot.Resource.Pace()), a.Number-b.Number)
	})
	for i, l := range x.listings {
		x.free[i] = max(l.Lot.Free.Cores, 0)
		for k := range l.places {
			if l.places[k].index == x {
				l.places[k].position = i
			}
		}
	}
	x.unsorted = false
}
