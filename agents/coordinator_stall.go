package agents

// What the coordinator knows of the resources on offer.

import (
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// stall is one resource as the coordinator sees it, which may be out of date.
type stall struct {
	number  int
	seller  *protocols.Agent
	auction protocols.ConversationID
	line    *line
	books   market.Books[*request]

	advert protocols.State
	// promised is awarded but not yet in the advert; held is what open tenders may take.
	promised market.Share
	held     market.Capacity
	reserved *request
	// lastReserve is the conversation that a Release belongs to.
	lastReserve protocols.ConversationID
	// lot is the advert less what is promised.
	lot market.Lot

	silent, opened, changed bool
}

func (s *stall) beats(other *stall, job *market.Job) bool {
	return s.lot.Offer(job).Beats(other.lot.Offer(job))
}

func (s *stall) listing() protocols.Listing {
	return protocols.Listing{Number: s.number, Seller: s.seller, Lot: s.lot, Silent: s.silent, Closed: s.advert.Closed}
}

// stallOf returns a seller's resource, or nil if its advert has not come.
func (c *Coordinator) stallOf(seller *protocols.Agent, resource int) *stall {
	stalls := c.sellers[seller]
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
		s = &stall{number: len(c.stalls), seller: msg.Sender, auction: msg.Conversation, line: c.line(msg.Lot.Resource.Type)}
		s.advert.Resource, s.books = msg.Resource, market.Books[*request]{&c.lines[0].book}
		if s.line != c.lines[0] {
			s.books = append(s.books, &s.line.book)
		}
		c.stalls, c.sellers[s.seller] = append(c.stalls, s), append(c.sellers[s.seller], s)
		c.reservable++
		c.unpark()
	}
	c.hear(s, &msg.State)
}

// hear takes in a seller's word on a resource, whichever message brought it.
func (c *Coordinator) hear(s *stall, state *protocols.State) {
	if s == nil {
		return
	}
	if state.Sequence > s.advert.Sequence {
		closing := state.Closed && !s.advert.Closed
		s.advert = *state
		c.matchReservation(s)
		if closing {
			c.doubtWaiting(s)
		}
	}
	c.hearFrom(s)
	c.reopen(s)
}

// doubtWaiting has the jobs that a closing resource could serve looked up again: it may have been the last.
func (c *Coordinator) doubtWaiting(s *stall) {
	for _, book := range s.books {
		for _, e := range book.Entries() {
			if s.advert.Lot.Serves(&e.Claim) {
				e.Owner.amended = true
				c.fresh.Push(e.Owner)
			}
		}
	}
}

// silence keeps a resource whose seller missed a deadline out of the market until it is heard from.
func (c *Coordinator) silence(s *stall) {
	s.silent = true
	if s.reserved != nil {
		c.release(s.reserved)
	}
	c.restate(s)
}

func (c *Coordinator) hearFrom(s *stall) {
	if s != nil && s.silent {
		s.silent = false
		c.reservable++
		c.reopen(s)
	}
}

// hearLate notes that the sender of a late answer is alive.
func (c *Coordinator) hearLate(seller *protocols.Agent) {
	for _, s := range c.sellers[seller] {
		c.hearFrom(s)
	}
}

// reopen is restate for a change that may have made room.
func (c *Coordinator) reopen(s *stall) {
	c.restate(s)
	if !s.opened && s.lot.Free.Cores > 0 {
		s.opened, c.opened = true, append(c.opened, s)
	}
}

// restate works out the stall's lot again, and the supply with it.
func (c *Coordinator) restate(s *stall) {
	before := max(s.lot.Free.Cores, 0)
	s.lot = s.advert.Lot
	if s.reserved == nil {
		s.lot.Reservation = market.Reservation{}
	}
	s.lot.Take(s.promised)
	if s.silent || s.advert.Closed {
		s.lot.Free = market.Capacity{}
	}
	gain := max(s.lot.Free.Cores, 0) - before
	if c.lines[0].supply += gain; s.line != c.lines[0] {
		s.line.supply += gain
	}
	if !s.changed {
		s.changed, c.changed = true, append(c.changed, s)
	}
}
