package agents

// What the coordinator knows of the resources on offer.

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// seller is a manager, and the sums over its stalls.
type seller struct {
	number      int
	stalls      []*stall
	cores, free int
	// lastAward is the count of the coordinator's awards at its last one.
	lastAward uint64
}

// stall is one resource as the coordinator sees it, which may be out of date.
type stall struct {
	number  int
	seller  *protocols.Agent
	owner   *seller
	auction protocols.ConversationID
	line    *line
	// books are those whose jobs may use it, and unreserved those of them whose jobs have no reservation.
	books, unreserved market.Books[*request]

	advert protocols.State
	// promised is awarded but not yet in the advert; held is what open tenders may take.
	promised market.Share
	held     market.Capacity
	reserved *request
	// lot is the advert less what is promised.
	lot market.Lot

	// unanswered lists the requests awarded to it, where messages can be lost.
	unanswered []*request
	// occupants are kept where users take turns, and occupied is their cores.
	occupants []occupant
	occupied  int

	heardAt market.Time
	// counted is the cores that it adds to those of its lines.
	counted                          int
	foreign, silent, opened, changed bool
}

func (s *stall) beats(other *stall, job *market.Job) bool {
	if delays := s.lot.Room.Delays(job); delays != other.lot.Room.Delays(job) {
		return !delays
	}
	return s.lot.Offer(job).Beats(other.lot.Offer(job))
}

// idle is the stall's lot as it would be with nothing running.
func (s *stall) idle() market.Lot {
	lot := &s.advert.Lot
	return market.Lot{Resource: lot.Resource, Ask: lot.Ask, Free: lot.Resource.Capacity()}
}

func (s *stall) listing(standing float64) protocols.Listing {
	return protocols.Listing{
		Number: s.number, Seller: s.seller, Resource: s.advert.Resource, Auction: s.auction, Lot: s.lot,
		Standing: standing, Silent: s.silent, Closed: s.advert.Closed,
	}
}

// stallOf returns a seller's resource, or nil if its advert has not come.
func (c *Coordinator) stallOf(seller *protocols.Agent, resource int) *stall {
	if c.sellers[seller] == nil {
		return nil
	}
	stalls := c.sellers[seller].stalls
	if resource >= 0 && resource < len(stalls) && stalls[resource].advert.Resource == resource {
		return stalls[resource]
	}
	for _, s := range stalls { // its first adverts came out of order
		if s.advert.Resource == resource {
			return s
		}
	}
	return nil
}

func (c *Coordinator) hearAdvert(msg *protocols.Advert) {
	s := c.stallOf(msg.Sender, msg.Resource)
	if s == nil {
		s = c.addStall(msg)
	} else if s.auction != msg.Conversation && msg.Sequence > s.advert.Sequence {
		c.closeStall(s) // its manager has restarted, perhaps with another resource
		s.auction = msg.Conversation
		for len(s.unanswered) > 0 {
			c.presumeStarted(s.unanswered[0])
		}
	}
	if msg.Learning {
		c.subscribe(msg.Sender)
	}
	if c.hear(s, &msg.State); c.turns != nil {
		c.vacate(s, msg.Ended)
	}
	if msg.Ended.Number > 0 {
		c.relief.fruitless = 0
		if c.stir(); c.matchmaker != nil {
			c.reuseClaim(s, msg.Ended)
		}
	}
}

func (c *Coordinator) addStall(msg *protocols.Advert) *stall {
	if c.sellers[msg.Sender] == nil {
		c.sellers[msg.Sender] = &seller{number: len(c.sellers)}
	}
	s := &stall{number: len(c.stalls), seller: msg.Sender, owner: c.sellers[msg.Sender], auction: msg.Conversation, line: c.line(msg.Lot.Resource.Type)}
	s.advert.Resource = msg.Resource
	for _, l := range slices.Compact([]*line{c.lines[0], s.line}) {
		s.books, s.unreserved = append(s.books, &l.book, &l.reserved), append(s.unreserved, &l.book)
	}
	c.stalls, s.owner.stalls = append(c.stalls, s), append(s.owner.stalls, s)
	s.owner.cores += msg.Lot.Resource.Cores
	return s
}

// hear takes in a seller's word on a resource, whichever message brought it.
func (c *Coordinator) hear(s *stall, state *protocols.State) {
	if s == nil || s.foreign {
		return
	}
	if state.Sequence > s.advert.Sequence {
		old := &s.advert
		if was := old.Lot.Resource; was != nil && !was.Cluster.Equal(state.Lot.Resource.Cluster) {
			c.closeStall(s) // it opens again as another resource
		}
		closing, cheaper := state.Closed && !old.Closed, old.Sequence == 0 || old.Closed || state.Lot.Ask < old.Lot.Ask
		s.heardAt, c.unpublished = c.now, c.unpublished || closing || cheaper
		if cheaper || old.Lot.Reservation.Held && old.ReservedBy != c.Self && old.Lot.Reservation.For != state.Lot.Reservation.For {
			c.reservable++
		}
		s.advert = *state
		c.matchReservation(s)
		if closing {
			c.doubtWaiting(s)
		} else if cheaper && !state.Closed {
			c.unpark(s)
		}
	}
	c.hearFrom(s)
	c.reopen(s)
}

// closeStall takes a resource off the market until its next advert.
func (c *Coordinator) closeStall(s *stall) {
	if !s.advert.Closed {
		s.advert.Closed, c.unpublished = true, true
		c.matchReservation(s)
		c.restate(s)
		c.doubtWaiting(s)
	}
}

func (c *Coordinator) closeStallsOf(manager *protocols.Agent) {
	if known := c.sellers[manager]; known != nil {
		for _, s := range known.stalls {
			c.closeStall(s)
		}
	}
}

// forgetAbsent closes the stalls whose adverts have stopped: their sites are down, or sell through a stand-in.
func (c *Coordinator) forgetAbsent() {
	for _, s := range c.stalls {
		if c.now.Sub(s.heardAt) <= c.Timing.Lease {
			continue
		}
		for c.closeStall(s); len(s.occupants) > 0; {
			c.vacate(s, s.occupants[0].attempt)
		}
	}
}

// doubtWaiting has the jobs looked up again for which a closing resource may have been the last.
func (c *Coordinator) doubtWaiting(s *stall) {
	other := s // the last one found to serve a job, which in an array serves the next too
	for _, book := range s.books {
		for _, e := range book.Entries() {
			serves := func(s *stall) bool {
				return !s.advert.Closed && s.advert.Lot.Resource != nil && s.advert.Lot.Serves(&e.Claim)
			}
			if e.Owner.isFresh() || serves(other) || !s.advert.Lot.Serves(&e.Claim) {
				continue
			}
			if i := slices.IndexFunc(c.stalls, serves); i >= 0 {
				other = c.stalls[i]
			} else {
				e.Owner.amended = true
				c.fresh.Push(e.Owner)
			}
		}
	}
	if c.searching != nil {
		c.searching.amended = true
	}
}

// silence keeps a resource whose seller missed a deadline out of the market until it is heard from.
func (c *Coordinator) silence(s *stall) {
	if s.foreign {
		return
	}
	s.silent, c.unpublished = true, true
	if s.reserved != nil {
		c.release(s.reserved)
	}
	c.restate(s)
}

func (c *Coordinator) hearFrom(s *stall) {
	if s != nil && s.silent {
		s.silent, c.unpublished = false, true
		c.reservable++
		c.reopen(s)
	}
}

// hearLate notes that the sender of a late answer is alive.
func (c *Coordinator) hearLate(seller *protocols.Agent) {
	if known := c.sellers[seller]; known != nil {
		for _, s := range known.stalls {
			c.hearFrom(s)
		}
	}
}

// reopen is restate for a change that may have made room.
func (c *Coordinator) reopen(s *stall) {
	c.restate(s)
	switch {
	case s.opened || s.lot.Free.Cores <= 0:
	case c.matchmaker != nil:
		c.awaitCycle()
	default:
		s.opened, c.opened = true, append(c.opened, s)
	}
}

// restate works out the stall's lot again, and the supply with it.
func (c *Coordinator) restate(s *stall) {
	if s.foreign {
		return
	}
	before, counted := s.lot.Supply(), s.advert.Lot.Resource.Cores
	s.lot = s.advert.Lot
	if s.reserved == nil && s.advert.ReservedBy == c.Self {
		s.lot.Reservation = market.Reservation{}
	}
	if s.lot.Take(s.promised); s.lot.Reservation.Spare.Cores > 0 && s.lot.Free.Cores > 0 && c.Policy.Payment == AtMarketPrice {
		// The next job in line is waiting for those cores too, and a lower bid must not sit on them.
		idle := s.idle()
		s.lot.Reservation.SpareBid = s.unreserved.HighestBid(&idle, c.now)
	}
	if s.silent || s.advert.Closed {
		s.lot.Free, counted = market.Capacity{}, 0
	}
	gain := s.lot.Supply() - before
	s.owner.free += gain
	c.lines[0].supply, c.lines[0].cores = c.lines[0].supply+gain, c.lines[0].cores+counted-s.counted
	if s.line != c.lines[0] {
		s.line.supply, s.line.cores = s.line.supply+gain, s.line.cores+counted-s.counted
	}
	s.counted = counted
	if !s.changed {
		s.changed, c.changed = true, append(c.changed, s)
	}
}
