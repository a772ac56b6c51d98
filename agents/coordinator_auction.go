package agents

// The auction, in which buyers compete for one seller's free cores, and the plain ways to send a job to a seller.

import (
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// auction sells the stall's lot to the standing bids, of which `first` is the best that fits.
func (c *Coordinator) auction(first *request, s *stall) {
	if c.Rules.Auction != Sealed && !c.sealNext {
		if first.Rank.Overdue() {
			c.dispatch(first, s, market.ByAuction, c.counted)
		} else {
			c.openClock(s)
		}
		return
	}
	c.sealNext = false
	books := s.books
	if c.Policy.Overtaking == NoOvertaking {
		books = market.Books[*request]{&first.line.book}
	}
	c.sales = market.Auction(c.sales[:0], s.lot, books, c.Rules.Pricing, c.now, func(e *market.Entry[*request], held market.Reservation) bool {
		r := e.Owner
		// Under fair turns each sale changes the ranks, and at a cluster the next may be better off elsewhere.
		return r == first || c.turns == nil && !s.lot.Room.Shared && (!r.isFresh() || r.noEasierToPlace(first)) && c.mayGoNow(r, s, &held)
	})
	for _, sale := range c.sales {
		c.propose(sale.Entry.Owner, s, terms{market.ByAuction, sale.Price, !sale.Outbid, c.counted})
	}
	clear(c.sales)
}

// mayGoNow reports whether a request that fits can start without wronging one ranked ahead of it.
func (c *Coordinator) mayGoNow(r *request, s *stall, held *market.Reservation) bool {
	if c.Policy.Overtaking == NoOvertaking {
		return r == r.line.head()
	}
	return c.unprotectedAheadOf(r, s, held) == nil
}

// noEasierToPlace reports whether the best place for the other request is also the best for r.
func (r *request) noEasierToPlace(other *request) bool {
	return r.line == other.line && r.Job.Needs().Holds(other.Job.Needs()) && r.Job.Access == other.Job.Access && !r.Job.HasData() && !other.Job.HasData()
}

// dispatch sends a job to the stall at its ask.
func (c *Coordinator) dispatch(r *request, s *stall, mechanism market.Mechanism, counted market.Balance) {
	c.propose(r, s, terms{mechanism, s.lot.AskFor(r.Job), !s.books.Outbid(&s.lot, c.now, r.Bid), counted})
}

// assign pushes a job into the queue of the stall's site.
func (c *Coordinator) assign(r *request, s *stall) {
	msg := &protocols.Assign{Header: c.open(protocols.FIPARequest, s.seller)}
	c.award(r, s, msg, &msg.Award, terms{mechanism: market.ByQueue, price: r.Bid})
}

func (c *Coordinator) propose(r *request, s *stall, t terms) {
	msg := c.Spares.bids.Get()
	msg.Address(c.Self, s.seller, protocols.SealedAuction, s.auction)
	c.award(r, s, msg, &msg.Award, t)
}
