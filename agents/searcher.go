package agents

import (
	"cmp"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network/overlay"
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
	round    uint64
	// offers and reordered are byOffer's, kept for their memory.
	offers    []listedOffer
	reordered index

	reach        Reach
	member       overlay.Member
	tick         deadline
	upkeepTalk   protocols.ConversationID
	notesSent    int
	profiles     []profile
	owedProfiles []protocols.Header
	quests       map[protocols.ConversationID]*quest
	sighted      map[protocols.ConversationID]bool
	sightings    []sighting // oldest first
}

type listing struct {
	protocols.Listing
	// seen is the last round that picked a listing of this seller.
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
// Where there is one coordinator its reach is the zero value.
func NewSearcher(id Identity, limit int, reach Reach) *Searcher {
	return &Searcher{
		agent: newAgent(id), limit: limit, indexes: map[string]*index{}, sellers: map[*protocols.Agent]*uint64{},
		reach: reach, quests: map[protocols.ConversationID]*quest{}, sighted: map[protocols.ConversationID]bool{},
	}
}

// Receive implements actor.Actor.
func (s *Searcher) Receive(ctx actor.Context) {
	switch msg := s.begin(ctx).(type) {
	case *protocols.Search:
		s.answer(msg)
	case *protocols.Update:
		s.fileAll(msg.Changes)
	case *protocols.Seek:
		s.seek(msg)
	case *protocols.Query:
		s.hearQuery(msg)
	case *protocols.QueryAnswer:
		s.hearAnswer(msg)
	case *protocols.ProfileQuery:
		s.sendProfile(msg.Reply())
	case *protocols.Profile:
		s.hearProfile(msg)
	case *protocols.OverlayNote:
		s.hearNote(msg)
	case *actor.Started:
		s.join()
	case Leave:
		s.leave()
	case Alarm:
		s.wake(msg)
	default:
		s.unexpected(msg)
	}
}

func (s *Searcher) answer(msg *protocols.Search) {
	s.fileAll(msg.Changes)
	claim, x := &msg.Claim, s.index(msg.Claim.Job.Type)
	x.sort()
	found := s.Spares.findings.Get()
	*found = protocols.Found{Header: msg.Reply(), Listings: found.Listings[:0]}
	s.round++
	if claim.Job.HasData() {
		x = s.byOffer(x, claim, msg.Want)
	}
	limit := s.limit
	if msg.All {
		limit = EverySeller
	}
	switch msg.Want {
	case protocols.Room:
		found.Listings = s.pickRoom(found.Listings, x, limit, claim)
	case protocols.Reservation, protocols.Service:
		found.Listings = s.pick(found.Listings, x, limit, 0, func(l *listing) bool {
			return l.Lot.Serves(claim) && (msg.Want == protocols.Service || !l.Lot.Reservation.Binds(claim.Rank))
		})
	}
	if len(found.Listings) == 0 {
		found.Unserved, found.PricedOut = s.whyUnserved(s.index(claim.Job.Type), claim)
	} else if s.limit == EverySeller && msg.Want == protocols.Room && len(found.Listings) < len(s.sellers) {
		found.Others = s.pick(nil, s.index(claim.Job.Type), limit, 0, func(*listing) bool { return true })
	}
	s.send(found)
}

// byOffer orders the listings that may serve a job with data. How far away they are makes the order
// of their asks no guide.
func (s *Searcher) byOffer(x *index, claim *market.Claim, want protocols.Want) *index {
	s.offers = s.offers[:0]
	for i, l := range x.listings {
		if want != protocols.Room || x.free[i] >= claim.Job.Cores {
			offer := l.Lot.Offer(claim.Job)
			s.offers = append(s.offers, listedOffer{offer.Ask, offer.Takes, l.Number})
		}
	}
	slices.SortFunc(s.offers, listedOffer.compare)
	ordered := &s.reordered
	ordered.listings, ordered.free = ordered.listings[:0], ordered.free[:0]
	for _, q := range s.offers {
		l := s.listings[q.listing]
		ordered.listings, ordered.free = append(ordered.listings, l), append(ordered.free, max(l.Lot.Free.Cores, 0))
	}
	return ordered
}

type listedOffer struct {
	ask     market.Rate
	takes   time.Duration
	listing int
}

func (q listedOffer) compare(r listedOffer) int {
	if q.ask != r.ask {
		return cmp.Compare(q.ask, r.ask)
	}
	return cmp.Or(cmp.Compare(q.takes, r.takes), q.listing-r.listing)
}

// pickRoom turns to clusters' own queues only if nobody can start the job at once.
func (s *Searcher) pickRoom(picked []int, x *index, limit int, claim *market.Claim) []int {
	queues := false
	picked = s.pick(picked, x, limit, claim.Job.Cores, func(l *listing) bool {
		if l.Lot.Room.Delays(claim.Job) {
			queues = true
			return false
		}
		return l.Lot.Admits(claim, s.now)
	})
	if len(picked) > 0 || !queues {
		return picked
	}
	return s.pick(picked, x, limit, claim.Job.Cores, func(l *listing) bool { return l.Lot.Admits(claim, s.now) })
}

// pick appends the cheapest listing that passes the test of each seller not yet picked in this round.
func (s *Searcher) pick(picked []int, x *index, limit, cores int, passes func(*listing) bool) []int {
	for i, free := range x.free {
		if free < cores {
			continue
		}
		if l := x.listings[i]; *l.seen != s.round && !l.Silent && !l.Closed && passes(l) {
			*l.seen = s.round
			if picked = append(picked, l.Number); len(picked) == limit {
				break
			}
		}
	}
	return picked
}

func (s *Searcher) whyUnserved(x *index, claim *market.Claim) (reason string, pricedOut bool) {
	for _, l := range x.listings {
		if l.Closed || !l.Lot.Resource.Suits(claim.Job) {
			continue
		}
		if l.Lot.Serves(claim) {
			return "", false
		}
		pricedOut = pricedOut || l.Lot.WorthServing(claim.Job)
	}
	if pricedOut {
		return reasonPricedOut, true
	}
	var lots []*market.Lot
	for _, l := range s.listings {
		if !l.Closed {
			lots = append(lots, &l.Lot)
		}
	}
	return market.WhyUnserved(claim.Job, claim.Bid, lots), false
}

func (s *Searcher) fileAll(changes []protocols.Listing) {
	for i := range changes {
		s.file(&changes[i])
	}
	for len(s.owedProfiles) > 0 && len(s.listings) > 0 {
		s.sendProfile(s.owedProfiles[0])
		s.owedProfiles = s.owedProfiles[1:]
	}
}

func (s *Searcher) file(change *protocols.Listing) {
	if change.Number == len(s.listings) {
		s.add(change)
	}
	l := s.listings[change.Number]
	repriced := change.Lot.Ask != l.Lot.Ask
	l.Listing = *change
	for _, p := range l.places {
		if p.index.free[p.position] = max(change.Lot.Free.Cores, 0); repriced && !p.index.unsorted {
			p.index.move(p.position)
		}
	}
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
		x.renumber(0, len(x.listings)-1)
		x.unsorted = false
	}
}

// move puts a listing whose ask has changed in its new place.
func (x *index) move(from int) {
	l := x.listings[from]
	rest := slices.Delete(x.listings, from, from+1)
	to, _ := slices.BinarySearchFunc(rest, l, cheaper)
	x.listings = slices.Insert(rest, to, l)
	x.renumber(min(from, to), max(from, to))
}

func (x *index) renumber(first, last int) {
	for i := first; i <= last; i++ {
		l := x.listings[i]
		x.free[i] = max(l.Lot.Free.Cores, 0)
		for k := range l.places {
			if l.places[k].index == x {
				l.places[k].position = i
			}
		}
	}
}
