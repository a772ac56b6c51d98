package agents

// The life of a request in the coordinator's books.

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/pqueue"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// line is the market for one type of resource.
type line struct {
	book           market.Book[*request]
	supply, demand int
	// reserved is the request that holds this line's reservation.
	reserved *request
	// waived is the rank of a head for which no reservation could be had, as of the given count of c.reservable.
	waived   market.Rank
	waivedAt uint64
}

func (l *line) head() *request { return ownerOf(l.book.Head()) }

type requestState uint8

const (
	waiting   requestState = iota // in the book
	parked                        // no resource can serve it at present
	tendering                     // sellers have been called
	awarded                       // the seller's answer is awaited
	closed
)

// request is an attempt that the coordinator has taken up and not yet answered.
type request struct {
	market.Entry[*request]
	// Place is in the queue of fresh requests: those that may fit a stall that is not opened.
	pqueue.Place
	attempt      market.Attempt
	line         *line
	broker       *protocols.Agent
	conversation protocols.ConversationID
	takenUp      market.Time
	due          deadline

	state requestState
	// amended says that the request or the grid changed in a way that voids a search under way.
	amended   bool
	cancelled bool

	tender     *tender
	reservedAt *stall
	inFlight   inFlight
}

func ownerOf(e *market.Entry[*request]) *request {
	if e == nil {
		return nil
	}
	return e.Owner
}

func (r *request) Before(other *request) bool { return r.Rank.Before(other.Rank) }
func (r *request) isFresh() bool              { return r.Queued() }

func (c *Coordinator) line(resourceType string) *line {
	if resourceType == "" && len(c.lines) > 0 {
		return c.lines[0]
	}
	l := c.byType[resourceType]
	if l == nil {
		l = &line{}
		c.byType[resourceType], c.lines = l, append(c.lines, l)
	}
	return l
}

func (c *Coordinator) takeUp(msg *protocols.Request) {
	if c.requests[keyOf(msg.Attempt())] != nil {
		return // a repeat
	}
	r := c.spareRequests.Get()
	*r = request{attempt: msg.Attempt(), line: c.line(msg.Job.Type), broker: msg.Sender, conversation: msg.Conversation, takenUp: c.now, state: closed}
	r.Job, r.Bid, r.Owner = msg.Job, msg.Bid, r
	c.requests[keyOf(r.attempt)] = r
	c.enter(r)
}

// become moves a request to a state, and keeps the book and the demand in step.
func (c *Coordinator) become(r *request, state requestState) {
	if r.state == waiting || r.state == tendering {
		r.line.demand -= r.Job.Cores
	}
	if r.Waiting() {
		r.line.book.Remove(&r.Entry)
	}
	c.fresh.Remove(r)
	if head := r.line.head(); c.Policy.Overtaking == NoOvertaking && r.state == waiting && head != nil && r.Before(head) {
		c.fresh.Push(head) // it may have been held back only by r
	}
	if r.state, r.amended = state, true; state == waiting || state == tendering {
		r.line.demand += r.Job.Cores
	}
}

// enter puts a request in the book as fresh, unless its time is up.
func (c *Coordinator) enter(r *request) {
	switch {
	case r.cancelled:
		c.decline(r, market.Cancelled, reasonCancelled)
		return
	case c.now > r.Job.StartBy():
		c.decline(r, market.Expired, reasonImpatient)
		return
	}
	c.become(r, waiting)
	rank, overdue := c.Policy.Order.Rank(r.Job, r.Bid), r.Job.Submitted.Add(c.Rules.MaxWait)
	if c.now >= overdue {
		rank, overdue = market.OverdueRank(r.Job), market.Never
	}
	if rank != r.Rank {
		c.release(r)
		r.Rank = rank
	}
	r.line.book.Add(&r.Entry)
	c.fresh.Push(r)
	c.schedule(&r.due, min(overdue, r.Job.StartBy().Add(1)), r)
}

// leaveWaiting notes that a request cannot start until an advert changes.
func (c *Coordinator) leaveWaiting(r *request) {
	c.fresh.Remove(r)
	if holder := r.line.reserved; holder != nil && r.Before(holder) {
		c.release(holder)
	}
}

// attendTo handles a request's deadline.
func (c *Coordinator) attendTo(r *request) {
	switch r.state {
	case waiting, parked:
		c.reconsider(r)
	case awarded:
		c.presumeStarted(r)
	case tendering, closed: // a tender that fails enters it again
	}
}

// setAside deals with a request that no resource could serve even if all were idle.
func (c *Coordinator) setAside(r *request, reason string) {
	if c.FixedGrid {
		c.decline(r, market.Rejected, reason)
		return
	}
	c.release(r)
	c.become(r, parked)
	if len(c.parked) == cap(c.parked) {
		c.parked = slices.DeleteFunc(c.parked, func(r *request) bool { return r.state == closed })
	}
	c.parked = append(c.parked, r)
	c.send(&protocols.Agree{Header: c.toBroker(r), Attempt: r.attempt, Reason: reason})
}

// reconsider enters a waiting or parked request afresh.
func (c *Coordinator) reconsider(r *request) {
	if r.state == parked {
		c.send(&protocols.Agree{Header: c.toBroker(r), Attempt: r.attempt})
	}
	c.enter(r)
}

// unpark reconsiders the parked requests, since what is on offer has changed.
func (c *Coordinator) unpark() {
	if c.searching != nil {
		c.searching.amended = true
	}
	for _, r := range c.parked {
		if r.state == parked {
			c.reconsider(r)
		}
	}
	c.parked = nil
}

func (c *Coordinator) rebid(r *request, bid market.Rate) {
	if r == nil || r.state == awarded {
		return
	}
	if r.state == tendering {
		c.abortTender(r.tender)
	}
	if r.Waiting() {
		r.line.book.Remove(&r.Entry)
	}
	r.Bid = bid
	c.reconsider(r)
}

func (c *Coordinator) withdraw(r *request) {
	if r == nil {
		return
	}
	// Once awarded, the job is either handed back by the seller or the broker's to stop.
	if r.cancelled = true; r.state == awarded {
		return
	}
	if r.state == tendering {
		c.abortTender(r.tender)
	}
	c.decline(r, market.Cancelled, reasonCancelled)
}

func (c *Coordinator) decline(r *request, outcome market.Outcome, reason string) {
	c.deliver(&protocols.Declined{
		Header: c.toBroker(r), Attempt: r.attempt, Outcome: outcome, Reason: reason,
		Handling: market.Handling{TakenUp: r.takenUp, Answered: c.now},
	})
	c.close(r)
}

func (c *Coordinator) close(r *request) {
	c.release(r)
	c.become(r, closed)
	c.unschedule(&r.due)
	delete(c.requests, keyOf(r.attempt))
	// A search or reservation that still points here will see that the request is amended or of another rank.
	r.Job, r.inFlight = nil, inFlight{}
	c.spareRequests.Put(r)
}

func (c *Coordinator) toBroker(r *request) protocols.Header {
	return c.resume(protocols.FIPARequest, r.conversation, r.broker)
}
