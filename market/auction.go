package market

// Sale is one winner of an auction.
type Sale[T any] struct {
	Entry *Entry[T]
	Share Share
	// Outbid says that a losing bid, higher than the winner's, would have fitted in its place.
	Outbid bool
	Price  Rate
}

// Auction sells a lot to the best-ranked entries of the books that fit it, and appends them to sales.
// The winners leave their books. One that is overdue pays the ask.
//
// The sale stops at the first winner that `settled` turns down, given the reservation as it then stands,
// because the caller must first find out more. That entry and those after it stay in their books, but they do not count as losing
// bids: they may yet get the rest of the lot.
func Auction[T any](sales []Sale[T], lot Lot, books Books[T], pricing Pricing, now Time, settled func(*Entry[T], Reservation) bool) []Sale[T] {
	first, firm := len(sales), -1
	for e := books.First(&lot, now); e != nil; e = books.First(&lot, now) {
		if firm < 0 && !settled(e, lot.Reservation) {
			if firm = len(sales); firm == first || pricing == nil {
				break
			}
		}
		e.Leave()
		share := lot.ShareOf(e.Job, now)
		lot.Take(share)
		if lot.Reservation.For.Job == e.Job.ID {
			lot.Reservation = Reservation{}
		}
		sales = append(sales, Sale[T]{Entry: e, Share: share})
	}
	if firm < 0 {
		firm = len(sales)
	}
	for i := first; i < firm; i++ {
		sales[i].setPrice(lot, books, pricing, now)
	}
	for _, unsettled := range sales[firm:] {
		unsettled.Entry.Rejoin()
	}
	return sales[:firm]
}

func (s *Sale[T]) setPrice(unsold Lot, losers Books[T], pricing Pricing, now Time) {
	unsold.Return(s.Share)
	ask, bid := unsold.AskFor(s.Entry.Job), s.Entry.Bid
	least := ask
	if pricing == nil || s.Entry.Rank.Overdue() {
		pricing, least = nil, bid
	}
	rival := losers.bidWithin(&unsold, now, least, bid)
	s.Price, s.Outbid = pricing.between(ask, bid, bid, rival), rival > bid
}
