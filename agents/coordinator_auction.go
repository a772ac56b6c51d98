package agents

// The auction, in which buyers compete for one seller's free cores, and its plain cousin, the dispatch.

import (
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// auction sells the stall's lot to the standing bids, of which `first` is the best that fits.
func (c *Coordinator) auction(first *request, s *stall) {
	books := s.books
	if c.Policy.Overtaking == NoOvertaking {
		books = market.Books[*request]{&first.line.book}
	}
	c.sales = market.Auction(c.sales[:0], s.lot, books, c.Rules.Pricing, c.now, func(e *market.Entry[*request]) bool {
		r := e.Owner
		if c.Policy.Overtaking == NoOvertaking {
			return r == r.line.head()
		}
		return r == first || (!r.isFresh() || r.noEasierToPlace(first)) && c.unprotectedAheadOf(r) == nil
	})
	for _, sale := range c.sales {
		c.propose(sale.Entry.Owner, s, terms{market.ByAuction, sale.Price, sale.Rival <= sale.Entry.Bid})
	}
	clear(c.sales)
}

// noEasierToPlace reports whether the best place for the other request is also the best for r.
func (r *request) noEasierToPlace(other *request) bool {
	return r.line == other.line && r.Job.Needs().Holds(other.Job.Needs()) && !r.Job.HasData() && !other.Job.HasData()
}

// dispatch sends a job to the stall at its ask.
func (c *Coordinator) dispatch(r *request, s *stall) {
	c.propose(r, s, terms{market.ByDispatch, s.lot.AskFor(r.Job), s.books.HighestBid(&s.lot, c.now) <= r.Bid})
}

func (c *Coordinator) propose(r *request, s *stall, t terms) {
	msg := c.Spares.bids.Get()
	msg.Address(c.Self, s.seller, protocols.SealedAuction, s.auction)
	c.award(r, s, msg, &msg.Award, t)
}
