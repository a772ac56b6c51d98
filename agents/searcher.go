package agents

import (
	"math"
	"math/rand/v2"
	"slices"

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
	sellers  map[*protocols.Agent]*listedSeller
	// shuffled lists the sellers as the last draw left them. Draws have a stream apart from the overlay's.
	shuffled []*listedSeller
	draws    *rand.Rand
	round    uint64

	reach      Reach
	member     overlay.Member
	tick       deadline
	upkeepTalk protocols.ConversationID
	notesSent  int
	profiles   []profile
	profiled   profiled
	quests     map[protocols.ConversationID]*quest
	sighted    map[protocols.ConversationID]bool
	sightings  []sighting // oldest first
}

// NewSearcher returns a searcher that finds at most limit sellers, or [EverySeller].
// Where there is one coordinator its reach is the zero value.
func NewSearcher(id Identity, limit int, reach Reach) *Searcher {
	return &Searcher{
		agent: newAgent(id), limit: limit, indexes: map[string]*index{}, sellers: map[*protocols.Agent]*listedSeller{},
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
		s.hearProfileQuery(msg)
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
	for _, seller := range msg.Except {
		if known := s.sellers[seller]; known != nil {
			known.picked = s.round
		}
	}
	switch msg.Want {
	case protocols.Room:
		found.Listings = s.pickRoom(found.Listings, x, msg)
	case protocols.Reservation, protocols.Service:
		found.Listings = s.pick(found.Listings, x, msg, market.Capacity{}, func(l *listing) bool {
			return l.Lot.Serves(claim) && (msg.Want == protocols.Service || !l.Lot.Reservation.Binds(claim.Rank))
		})
	}
	if len(found.Listings) == 0 {
		found.Unserved, found.PricedOut = s.whyUnserved(x, claim)
		found.Excepted = slices.ContainsFunc(msg.Except, func(seller *protocols.Agent) bool { return s.sellers[seller].serves(claim) })
	} else if s.limit == EverySeller && msg.Want == protocols.Room && len(found.Listings) < len(s.sellers) {
		found.Others = s.others(x)
	}
	s.send(found)
}

// others returns the cheapest open listing of each seller that has not been picked in this round.
func (s *Searcher) others(x *index) (picked []int) {
	for _, l := range x.listings {
		if l.open() && l.seller.picked != s.round {
			l.seller.picked, picked = s.round, append(picked, l.Number)
		}
	}
	return picked
}

// pickRoom turns to clusters' own queues only if nobody can start the job at once.
func (s *Searcher) pickRoom(picked []int, x *index, msg *protocols.Search) []int {
	claim, queues := &msg.Claim, false
	picked = s.pick(picked, x, msg, claim.Job.Needs(), func(l *listing) bool {
		if l.Lot.Room.Delays(claim.Job) {
			queues = true
			return false
		}
		return l.Lot.Admits(claim, s.now)
	})
	if len(picked) > 0 || !queues {
		return picked
	}
	return s.pick(picked, x, msg, claim.Job.Needs(), func(l *listing) bool { return l.Lot.Admits(claim, s.now) })
}

// pick appends, for each seller in the search's scope that has not been picked in this round, the best
// of its listings that have so much free and pass the test.
func (s *Searcher) pick(picked []int, x *index, msg *protocols.Search, free market.Capacity, passes func(*listing) bool) []int {
	limit, need := s.limit, prospect{free, math.Inf(1)}
	eligible := func(l *listing) bool { return l.seller.picked != s.round && passes(l) }
	switch msg.Scope {
	case protocols.Best:
	case protocols.All:
		limit = EverySeller
	case protocols.Foremost:
		if limit, need.standing = 1, x.lowest(1, need, eligible); math.IsInf(need.standing, 1) {
			return picked
		}
	case protocols.Any:
		return s.draw(picked, msg.Claim.Job, func(l *listing) bool { return l.prospect().meets(need) && eligible(l) })
	}
	x.walk(msg.Claim.Job, msg.Claim.Bid, need, func(l *listing) bool {
		if eligible(l) {
			l.seller.picked, picked = s.round, append(picked, l.Number)
		}
		return len(picked) != limit && len(picked) < len(s.sellers)
	})
	return picked
}

// draw shuffles the sellers only as far as the first with a listing that passes, and appends its best.
func (s *Searcher) draw(picked []int, job *market.Job, passes func(*listing) bool) []int {
	if s.draws == nil {
		s.draws = s.Host.NewRandom()
	}
	for i := range s.shuffled {
		k := i + s.draws.IntN(len(s.shuffled)-i)
		s.shuffled[i], s.shuffled[k] = s.shuffled[k], s.shuffled[i]
		var best *listing
		for _, l := range s.shuffled[i].listings {
			if passes(l) && (best == nil || l.Lot.Offer(job).Beats(best.Lot.Offer(job))) {
				best = l
			}
		}
		if best != nil {
			return append(picked, best.Number)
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
	return market.WhyUnserved(claim.Job, claim.Bid, func(yield func(*market.Lot) bool) {
		for _, l := range s.listings {
			if !l.Closed && !yield(&l.Lot) {
				return
			}
		}
	}), false
}

func (s *Searcher) fileAll(changes []protocols.Listing) {
	for i := range changes {
		s.file(&changes[i])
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
		p.index.update(p.position, repriced)
	}
	if l.seller.standing == change.Standing {
		return
	}
	l.seller.standing = change.Standing
	for _, sibling := range l.seller.listings {
		sibling.Standing = change.Standing
		for _, p := range sibling.places {
			p.index.restand(p.position, change.Standing)
		}
	}
}

func (s *Searcher) add(first *protocols.Listing) {
	if s.sellers[first.Seller] == nil {
		s.sellers[first.Seller] = &listedSeller{}
		s.shuffled = append(s.shuffled, s.sellers[first.Seller])
	}
	l := &listing{seller: s.sellers[first.Seller]}
	s.listings, l.seller.listings = append(s.listings, l), append(l.seller.listings, l)
	for _, resourceType := range slices.Compact([]string{"", first.Lot.Resource.Type}) {
		s.index(resourceType).add(l)
	}
	s.outdateProfile()
}

func (s *Searcher) index(resourceType string) *index {
	x := s.indexes[resourceType]
	if x == nil {
		x = &index{}
		s.indexes[resourceType] = x
	}
	return x
}
