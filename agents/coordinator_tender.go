package agents

// The tender: a FIPA contract net in which sellers compete for one job.

import (
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

type tender struct {
	id protocols.ConversationID
	// request is nil once the job is awarded or withdrawn; the tender stays open to free the last holds.
	request   *request
	claim     market.Claim
	mechanism market.Mechanism
	offers    market.Tender
	counted   market.Balance
	seats     []seat
	unheard   int
	// outbid says that a higher bid could have used the cheapest stall when the tender opened.
	outbid  bool
	verdict protocols.Rejection
	due     deadline
}

// seat is one seller's part in a tender.
type seat struct {
	stall *stall
	ask   market.Rate // advertised, then proposed
	state seatState
	// holding says that the job's capacity counts in stall.held.
	holding bool
}

type seatState uint8

const (
	called seatState = iota
	proposed
	dismissed
)

func (c *Coordinator) callForProposals(r *request, mechanism market.Mechanism, candidates []*stall, others []int) {
	c.become(r, tendering)
	t, replyBy := c.spareTenders.Get(), c.now.Add(c.timeout)
	*t = tender{
		id: c.open(protocols.FIPAContractNet, nil).Conversation, request: r, claim: r.Claim, mechanism: mechanism,
		offers: market.NewTender(r.Bid), seats: t.seats[:0], verdict: protocols.Outbid, counted: c.counted,
		outbid: candidates[0].books.Outbid(&candidates[0].lot, c.now, r.Bid),
	}
	for _, s := range candidates {
		// Calling a seller whose room is on hold for other tenders would only earn a refusal.
		if c.Rules.SearchLimit == EverySeller || s.lot.AdmitsBeside(s.held, &t.claim, c.now) {
			t.seats = append(t.seats, seat{stall: s, ask: s.lot.AskFor(r.Job)})
			t.hold(&t.seats[len(t.seats)-1])
		}
	}
	for _, number := range others {
		t.seats = append(t.seats, seat{stall: c.stalls[number], ask: r.Bid})
	}
	r.tender, c.tenders[t.id.Count()], t.unheard = t, t, len(t.seats)
	c.schedule(&t.due, replyBy, t)
	for i := range t.seats {
		call := c.Spares.calls.Get()
		call.Address(c.Self, t.seats[i].stall.seller, protocols.FIPAContractNet, t.id)
		call.ReplyBy, call.Ticket, call.Claim = replyBy, protocols.Ticket{Job: r.Job.ID, Seat: i, Asked: c.now}, t.claim
		c.send(call)
	}
}

func (t *tender) hold(s *seat) {
	s.stall.held, s.holding = s.stall.held.Plus(t.claim.Job.Needs()), true
}

func (c *Coordinator) unhold(t *tender, s *seat) {
	if s.holding {
		s.stall.held, s.holding, c.crowded = s.stall.held.Minus(t.claim.Job.Needs()), false, false
	}
}

// seatOf finds the seat that an answer belongs to. It returns no tender if that has closed.
func (c *Coordinator) seatOf(h *protocols.Header, ticket protocols.Ticket) (*tender, *seat) {
	c.answered(ticket)
	t := c.tenders[h.Conversation.Count()]
	if t == nil || t.id != h.Conversation || ticket.Seat < 0 || ticket.Seat >= len(t.seats) || t.seats[ticket.Seat].stall.seller != h.Sender {
		c.hearLate(h.Sender)
		return nil, nil
	}
	return t, &t.seats[ticket.Seat]
}

func (c *Coordinator) hearProposal(msg *protocols.Propose) {
	t, s := c.seatOf(&msg.Header, msg.Ticket)
	if t == nil {
		c.send(&protocols.RejectProposal{Header: msg.Reply(), Reason: protocols.Late})
		return
	}
	if s.state != called {
		return // a repeat
	}
	s.state, s.ask = proposed, msg.Offer.Ask
	offered := s.stall
	if msg.Resource != offered.advert.Resource {
		offered = c.stallOf(msg.Sender, msg.Resource)
	}
	if offered != nil {
		if offered != s.stall || !s.holding {
			c.unhold(t, s)
			s.stall = offered
			t.hold(s)
		}
		t.offers.Consider(msg.Ticket.Seat, msg.Offer)
	} else {
		c.silence(s.stall) // an advert was lost, and calling again at once would get the same offer
	}
	if t.request == nil {
		c.reject(t, s)
	} else if _, ok := t.offers.Winner(); ok && t.mechanism == market.ByFirstOffer {
		c.decide(t)
	}
	c.countAnswer(t)
}

func (c *Coordinator) hearRefusal(msg *protocols.Refuse) {
	for i := range msg.Adverts {
		c.hear(c.stallOf(msg.Sender, msg.Adverts[i].Resource), &msg.Adverts[i])
	}
	if t, s := c.seatOf(&msg.Header, msg.Ticket); t != nil && s.state == called {
		s.state = dismissed
		c.unhold(t, s)
		c.countAnswer(t)
	}
}

func (c *Coordinator) countAnswer(t *tender) {
	if t.unheard--; t.unheard == 0 {
		c.closeTender(t)
	}
}

// closeTender ends a tender when all have answered, or at its deadline.
func (c *Coordinator) closeTender(t *tender) {
	c.unschedule(&t.due)
	delete(c.tenders, t.id.Count())
	for i := 0; t.unheard > 0; i++ {
		if s := &t.seats[i]; s.state == called {
			s.state = dismissed
			t.unheard--
			c.unhold(t, s)
			c.silence(s.stall)
		}
	}
	if t.request != nil {
		c.decide(t)
	}
	c.spareTenders.Put(t)
}

// decide awards the job to the best offer so far, or returns it to the book, and rejects the rest.
func (c *Coordinator) decide(t *tender) {
	r := t.request
	t.request, r.tender = nil, nil
	winner, ok := t.offers.Winner()
	if !ok {
		c.rejectProposals(t)
		c.enter(r)
		return
	}
	won := &t.seats[winner]
	pricing, best := c.Rules.Pricing, !t.outbid
	if r.Rank.Overdue() {
		pricing = nil
	}
	for i := range t.seats {
		best = best && (t.seats[i].state == dismissed || t.seats[i].ask >= won.ask)
	}
	won.state = dismissed
	c.unhold(t, won)
	msg := c.Spares.accepts.Get()
	msg.Address(c.Self, won.stall.seller, protocols.FIPAContractNet, t.id)
	c.award(r, won.stall, msg, &msg.Award, terms{t.mechanism, t.offers.Price(pricing), best, t.counted})
	c.rejectProposals(t)
}

// abortTender frees at once the cores held for a request that has been withdrawn or changed.
func (c *Coordinator) abortTender(t *tender) {
	t.request.tender, t.request, t.verdict = nil, nil, protocols.Withdrawn
	c.rejectProposals(t)
}

func (c *Coordinator) rejectProposals(t *tender) {
	for i := range t.seats {
		if s := &t.seats[i]; s.state == proposed {
			c.reject(t, s)
		}
	}
}

func (c *Coordinator) reject(t *tender, s *seat) {
	s.state = dismissed
	c.unhold(t, s)
	msg := c.Spares.rejections.Get()
	msg.Address(c.Self, s.stall.seller, protocols.FIPAContractNet, t.id)
	msg.Reason = t.verdict
	c.send(msg)
}
