package agents

// Reservations keep wide jobs from starving. Each resource has at most one, made only when it is
// needed: just before a job would start there ahead of a better one.

import (
	"cmp"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// reserving is a reservation in the making: sellers are asked for a start, then the earliest to keep it.
type reserving struct {
	request      *request
	claim        market.Claim
	conversation protocols.ConversationID
	// asked holds nil in the seat of each seller that has answered.
	asked   []*stall
	unheard int
	chosen  *stall
	start   market.Time
	blocked time.Duration
	// confirming says that the chosen seller has been asked to reserve.
	confirming bool
	due        deadline
}

// unprotectedAheadOf returns the best request that r would overtake on the stall, if that one has no
// reservation and could take over the one that is held there.
func (c *Coordinator) unprotectedAheadOf(r *request, s *stall, held *market.Reservation) *request {
	if c.Policy.Overtaking == NoOvertaking || !slices.ContainsFunc(s.unreserved, func(b *market.Book[*request]) bool {
		return b.Len() > 0 && b.Head().Owner.Before(r)
	}) {
		return nil
	}
	idle := s.idle()
	ahead := ownerOf(s.unreserved.First(&idle, c.now))
	if ahead == nil || !ahead.Before(r) || held.Binds(ahead.Rank) || ahead.waivedAt == c.reservable {
		return nil
	}
	return ahead
}

// reserveFor makes a reservation for a request that is about to be overtaken on the stall. The first
// in its line gets the earliest start anywhere. Those behind it get this stall: asking around for them
// too takes up to five times the messages, for the same welfare.
func (c *Coordinator) reserveFor(r *request, s *stall) {
	if r.turn != nil {
		r.turn.kept = true
		c.rank(r)
	}
	c.reserving = &reserving{request: r, claim: r.Claim}
	if best := r.line.reserved.Head(); best != nil && best.Owner.Before(r) {
		c.reserving.chosen = s
		c.askToReserve(c.reserving)
		return
	}
	c.search(r, protocols.Reservation, protocols.Best)
}

func (c *Coordinator) askForStarts(v *reserving, listings []int) {
	if len(listings) == 1 && len(c.stalls[listings[0]].owner.stalls) == 1 {
		v.chosen, listings = c.stalls[listings[0]], nil // there is no choice to make
	}
	if len(listings) == 0 {
		c.askToReserve(v)
		return
	}
	header := c.askAbout(v, protocols.FIPAQuery)
	for seat, number := range listings {
		v.asked = append(v.asked, c.stalls[number])
		header.Receiver = c.stalls[number].seller
		c.send(&protocols.StartQuery{Header: header, Ticket: c.ticket(v, seat), Claim: &v.claim})
	}
	v.unheard = len(v.asked)
}

func (c *Coordinator) askAbout(v *reserving, p protocols.Protocol) protocols.Header {
	header := c.open(p, nil)
	v.conversation, header.ReplyBy = header.Conversation, c.now.Add(c.timeout)
	c.schedule(&v.due, header.ReplyBy, v)
	return header
}

func (c *Coordinator) ticket(v *reserving, seat int) protocols.Ticket {
	return protocols.Ticket{Job: v.claim.Job.ID, Seat: seat, Asked: c.now}
}

// awaited returns the reservation in the making if this is an answer that it waits for.
func (c *Coordinator) awaited(h *protocols.Header, ticket protocols.Ticket) *reserving {
	c.answered(ticket)
	if v := c.reserving; v != nil && v.conversation == h.Conversation {
		return v
	}
	c.hearLate(h.Sender)
	return nil
}

func (c *Coordinator) hearQuote(msg *protocols.StartQuote) {
	v, seat := c.awaited(&msg.Header, msg.Ticket), msg.Ticket.Seat
	if v == nil || seat < 0 || seat >= len(v.asked) || v.asked[seat] == nil {
		return
	}
	v.asked[seat] = nil
	if s := c.stallOf(msg.Sender, msg.Resource); msg.Able && s != nil && v.prefers(s, msg) {
		v.chosen, v.start, v.blocked = s, msg.Start, msg.Blocked
	}
	if v.unheard--; v.unheard == 0 {
		c.askToReserve(v)
	}
}

// prefers takes it, of jobs of unknown length, that those which have run longer will run on for longer.
func (v *reserving) prefers(s *stall, quote *protocols.StartQuote) bool {
	later := cmp.Or(cmp.Compare(quote.Start, v.start), cmp.Compare(quote.Blocked, v.blocked))
	return v.chosen == nil || later < 0 || later == 0 && s.beats(v.chosen, v.claim.Job)
}

// current reports whether the request still waits with the rank that the reservation is for.
func (v *reserving) current() bool {
	return v.request.state == waiting && v.request.Rank == v.claim.Rank
}

func (c *Coordinator) askToReserve(v *reserving) {
	if v.chosen == nil || !v.current() {
		c.endReserving(v)
		return
	}
	header := c.askAbout(v, protocols.FIPARequest)
	header.Receiver, v.asked, v.confirming = v.chosen.seller, []*stall{v.chosen}, true
	c.send(&protocols.Reserve{Header: header, Ticket: c.ticket(v, 0), Resource: v.chosen.advert.Resource, Claim: &v.claim})
}

func (c *Coordinator) hearReserved(msg *protocols.Reserved) {
	c.hear(c.stallOf(msg.Sender, msg.Resource), &msg.State)
	if v := c.awaited(&msg.Header, msg.Ticket); v != nil {
		c.endReserving(v)
	}
}

func (c *Coordinator) giveUpOnSilent(v *reserving) {
	for _, s := range v.asked {
		if s != nil {
			c.silence(s)
		}
	}
	if v.confirming {
		c.endReserving(v)
	} else {
		c.askToReserve(v)
	}
}

// endReserving lets trade go on, without a reservation if none could be had.
func (c *Coordinator) endReserving(v *reserving) {
	c.unschedule(&v.due)
	c.reserving = nil
	if v.current() && v.request.reservedAt == nil {
		v.request.waivedAt = c.reservable
	}
}

// matchReservation squares the coordinator's record with a new advert, which has the last word.
func (c *Coordinator) matchReservation(s *stall) {
	shown, ours := &s.advert.Lot.Reservation, s.advert.ReservedBy == c.Self
	if r := s.reserved; r != nil && (!ours || shown.For != r.Rank || s.advert.Closed) {
		c.dropReservation(r)
	}
	if !ours || s.reserved != nil {
		return
	}
	if v := c.reserving; v != nil && v.confirming && v.chosen == s && v.current() && shown.For == v.claim.Rank {
		r := v.request
		r.reservedAt, s.reserved = s, r
		r.shelve()
	} else {
		c.sendRelease(s, shown.For.Job)
	}
}

// release ends the request's reservation, if it has one.
func (c *Coordinator) release(r *request) {
	if s := r.reservedAt; s != nil {
		c.sendRelease(s, r.Job.ID)
		c.dropReservation(r)
	}
}

func (c *Coordinator) sendRelease(s *stall, job market.JobID) {
	c.send(&protocols.Release{Header: c.open(protocols.FIPARequest, s.seller), Resource: s.advert.Resource, Job: job})
}

func (c *Coordinator) dropReservation(r *request) {
	s := r.reservedAt
	if r.reservedAt, s.reserved = nil, nil; r.Waiting() && r.state == waiting {
		r.shelve()
	}
	c.reservable++
	c.reopen(s)
}
