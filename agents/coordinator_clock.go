package agents

// The open auctions, FIPA's English and Dutch, in which the coordinator calls prices round by round.
// One is open at a time.

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// clock is an open auction of one stall's lot.
type clock struct {
	header               protocols.Header
	stall                *stall
	price, step, reserve market.Rate
	round                int
	// bidders are those still in, best rank first. heldAt is the last price that they accepted.
	bidders []bidder
	heldAt  market.Rate
	brokers []*protocols.Agent
	// unheard holds, in each broker's seat, whether this round still waits for it.
	unheard []bool
	waiting int
	due     deadline
}

type bidder struct {
	attempt market.Attempt
	claim   market.Claim
	seat    int
	accepts bool
}

// rivals is how many jobs are invited beyond those that would fill the lot. Lower opening bids could
// affect neither the winners nor the price.
const rivals = 16

// dutchStart is the first price of a Dutch auction, as a multiple of the highest opening bid.
const dutchStart = 1.25

func (c *Coordinator) openClock(s *stall) {
	k := &clock{header: c.open(protocols.FIPAEnglishAuction, nil), stall: s, price: s.lot.Ask, reserve: s.lot.Ask}
	var invited []*market.Entry[*request]
	var highest market.Rate
	for cores, extra := 0, 0; extra < rivals; {
		e := s.books.First(&s.lot, c.now)
		if e == nil {
			break
		}
		e.Leave()
		if invited, highest, cores = append(invited, e), max(highest, e.Bid), cores+e.Job.Cores; cores > s.lot.Free.Cores {
			extra++
		}
	}
	for _, e := range invited {
		e.Rejoin()
		if !slices.Contains(k.brokers, e.Owner.broker) {
			k.brokers = append(k.brokers, e.Owner.broker)
		}
		k.bidders = append(k.bidders, bidder{attempt: e.Owner.attempt, claim: e.Claim, seat: slices.Index(k.brokers, e.Owner.broker)})
	}
	if k.step, k.unheard = highest*market.Rate(c.Rules.Step), make([]bool, len(k.brokers)); c.Rules.Auction == Dutch {
		k.header.Protocol, k.price = protocols.FIPADutchAuction, highest*dutchStart
	}
	c.clock = k
	c.announce(k, false)
	c.callPrice(k)
}

func (k *clock) to(seat int) protocols.Header {
	h := k.header
	h.Receiver = k.brokers[seat]
	return h
}

func (c *Coordinator) announce(k *clock, over bool) {
	for seat := range k.brokers {
		c.send(&protocols.AuctionNotice{Header: k.to(seat), Seller: k.stall.seller, Cores: k.stall.lot.Free.Cores, Over: over})
	}
}

func (c *Coordinator) callPrice(k *clock) {
	k.round++
	calls := make([]protocols.PriceCall, len(k.brokers))
	for i := range k.bidders {
		b := &k.bidders[i]
		// If its broker does not answer, its standing bid does.
		b.accepts, calls[b.seat].Attempts = b.claim.Bid >= k.price, append(calls[b.seat].Attempts, b.attempt)
	}
	replyBy := c.now.Add(c.timeout)
	for seat := range calls {
		if call := &calls[seat]; len(call.Attempts) > 0 {
			call.Header, call.Ticket, call.Round, call.Price = k.to(seat), protocols.Ticket{Seat: seat, Asked: c.now}, k.round, k.price
			call.ReplyBy, k.unheard[seat] = replyBy, true
			k.waiting++
			c.send(call)
		}
	}
	c.schedule(&k.due, replyBy, k)
}

func (c *Coordinator) hearPriceAnswer(msg *protocols.PriceAnswer) {
	k, seat := c.clock, msg.Ticket.Seat
	if c.answered(msg.Ticket); k == nil || k.header.Conversation != msg.Conversation || k.round != msg.Round ||
		seat < 0 || seat >= len(k.brokers) || k.brokers[seat] != msg.Sender || !k.unheard[seat] {
		return
	}
	for i := range k.bidders {
		if b := &k.bidders[i]; b.seat == seat {
			b.accepts = slices.Contains(msg.Attempts, b.attempt)
		}
	}
	if k.unheard[seat], k.waiting = false, k.waiting-1; k.waiting == 0 {
		c.endRound(k)
	}
}

func (c *Coordinator) endRound(k *clock) {
	accepting := slices.DeleteFunc(slices.Clone(k.bidders), func(b bidder) bool { return !b.accepts })
	// A broker that missed the deadline is not waited for again: the standing bids finish the auction.
	missed := k.waiting > 0
	for {
		winners, price, over := k.advance(accepting, c.Rules.Auction, c.now)
		switch {
		case over:
			c.closeClock(k, winners, price)
			return
		case !missed:
			c.callPrice(k)
			return
		}
		k.round++
		accepting = slices.DeleteFunc(slices.Clone(k.bidders), func(b bidder) bool { return b.claim.Bid < k.price })
	}
}

// advance moves the price on, or ends the auction with those who may buy, and at what price.
func (k *clock) advance(accepting []bidder, form AuctionForm, now market.Time) (winners []bidder, price market.Rate, over bool) {
	if form == Dutch {
		if len(accepting) > 0 || k.price <= k.reserve {
			return accepting, k.price, true
		}
		k.price = max(k.price-k.step, k.reserve)
		return nil, 0, false
	}
	switch {
	case len(accepting) == 0 && k.round > 1: // the last step was too much for all
		return k.bidders, k.heldAt, true
	case k.price+k.step == k.price || allFit(accepting, k.stall.lot, now):
		return accepting, k.price, true
	}
	k.bidders, k.heldAt, k.price = accepting, k.price, k.price+k.step
	return nil, 0, false
}

func allFit(bidders []bidder, lot market.Lot, now market.Time) bool {
	for i := range bidders {
		if !lot.Admits(&bidders[i].claim, now) {
			return false
		}
		lot.Take(lot.ShareOf(bidders[i].claim.Job, now))
	}
	return true
}

// closeClock sells to those who accepted the price, in order of rank, for as long as they fit.
func (c *Coordinator) closeClock(k *clock, accepting []bidder, price market.Rate) {
	c.unschedule(&k.due)
	c.clock = nil
	s := k.stall
	for _, b := range accepting {
		r := c.requests.get(keyOf(b.attempt))
		won := r != nil && r.state == waiting && r.Bid >= price && s.lot.Admits(&r.Claim, c.now) && c.mayGoNow(r, s, &s.lot.Reservation)
		c.send(&protocols.AuctionVerdict{Header: k.to(b.seat), Attempt: b.attempt, Won: won, Price: price})
		if won {
			c.propose(r, s, terms{market.ByAuction, max(price, s.lot.AskFor(r.Job)), !s.books.Outbid(&s.lot, c.now, r.Bid), c.counted})
		}
	}
	c.announce(k, true)
	// Jobs that came or rose during the rounds must not starve those in them, nor the rounds repeat
	// for ever: if nothing was sold, the next sale is sealed.
	c.sealNext = !slices.ContainsFunc(accepting, func(b bidder) bool {
		r := c.requests.get(keyOf(b.attempt))
		return r != nil && r.state == awarded
	})
}
