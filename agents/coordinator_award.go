package agents

// An award, from the decision until the seller has answered.

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// terms are what a negotiation settled.
type terms struct {
	mechanism market.Mechanism
	price     market.Rate
	bestOffer bool
	counted   market.Balance
}

// inFlight is an award that the seller has not answered.
type inFlight struct {
	stall    *stall
	share    market.Share
	price    market.Rate
	leaseEnd market.Time
	// message is kept only while it may have to be repeated.
	message protocols.Message
}

// award fills in the award, which is part of msg, and sends it.
func (c *Coordinator) award(r *request, s *stall, msg protocols.Message, award *protocols.Award, t terms) {
	*award = protocols.Award{
		Contract: &market.Contract{
			Job: r.Job, Number: r.attempt.Number, Resource: s.lot.Resource, Price: t.price, Mechanism: t.mechanism,
			BestOffer: t.bestOffer, Handling: market.Handling{TakenUp: r.takenUp, Answered: c.now},
		},
		Resource: s.advert.Resource, Rank: r.Rank, Counted: t.counted, Ask: s.lot.AskFor(r.Job), Bid: r.Bid,
		Broker: r.broker, Request: r.conversation, History: r.history,
	}
	if r.client != nil {
		award.LeaseEnd = r.client.LeaseEnd
	}
	if r.reservedAt == s {
		c.dropReservation(r) // the manager ends it when the job starts
	}
	c.release(r)
	c.become(r, awarded)
	r.inFlight = inFlight{stall: s, price: t.price, leaseEnd: award.LeaseEnd}
	if t.mechanism != market.ByQueue {
		r.inFlight.share = s.lot.ShareOf(r.Job, c.now)
	}
	c.newsdesk.trades, c.newsdesk.priceSum = c.newsdesk.trades+1, c.newsdesk.priceSum+t.price
	if c.stir(); !s.foreign {
		c.awards++
		if s.owner.lastAward = c.awards; c.turns != nil {
			c.occupy(r, s)
		}
	}
	s.promised = s.promised.Plus(r.inFlight.share)
	c.restate(s)
	replyBy := market.Never
	if c.Timing.Lease > 0 {
		replyBy, r.inFlight.message = c.now.Add(c.Timing.Lease/2), msg
		s.unanswered = append(s.unanswered, r)
	}
	msg.Head().ReplyBy = replyBy
	if c.schedule(&r.due, replyBy, r); c.Clerk != nil {
		c.Clerk.Awarded(s.seller, award)
	}
	c.deliver(msg)
}

// landed takes in the seller's answer to an award. It returns the request if that still awaited one.
func (c *Coordinator) landed(seller *protocols.Agent, attempt market.Attempt, advert *protocols.State) *request {
	r := c.requests.get(keyOf(attempt))
	if r == nil || r.state != awarded || r.inFlight.stall.seller != seller {
		c.hear(c.stallOf(seller, advert.Resource), advert)
		return nil
	}
	c.hear(c.endFlight(r), advert)
	return r
}

func (c *Coordinator) endFlight(r *request) *stall {
	f := &r.inFlight
	f.stall.promised = f.stall.promised.Minus(f.share)
	if f.message != nil {
		c.abandon(f.message)
		f.stall.unanswered = slices.DeleteFunc(f.stall.unanswered, func(other *request) bool { return other == r })
	}
	return f.stall
}

func (c *Coordinator) confirmAward(msg *protocols.Started) {
	if r := c.landed(msg.Sender, msg.Attempt, &msg.Advert); r != nil {
		c.tellBroker(r)
	}
}

func (c *Coordinator) undoAward(msg *protocols.NotStarted) {
	r := c.landed(msg.Sender, msg.Attempt, &msg.Advert)
	if r == nil {
		return
	}
	if c.Clerk != nil {
		c.Clerk.Returned(msg.Attempt)
	}
	if c.turns != nil && !r.inFlight.stall.foreign {
		c.vacate(r.inFlight.stall, msg.Attempt)
	}
	if c.matchmaker != nil {
		c.endClaim(keyOf(r.attempt))
	}
	if msg.Full {
		c.turnedAway(r, r.inFlight.stall)
	} else {
		c.enter(r)
	}
}

// presumeStarted handles a seller that does not answer an award. The job may be running, so it must
// not be sold again: the broker finds out, from renewals or from the end of the lease.
func (c *Coordinator) presumeStarted(r *request) {
	c.silence(c.endFlight(r))
	c.tellBroker(r)
}

func (c *Coordinator) tellBroker(r *request) {
	f := &r.inFlight
	msg := c.Spares.awards.Get()
	msg.Header, msg.Attempt, msg.Manager, msg.Price, msg.LeaseEnd = c.toBroker(r), r.attempt, f.stall.seller, f.price, f.leaseEnd
	c.deliver(msg)
	c.close(r)
}
