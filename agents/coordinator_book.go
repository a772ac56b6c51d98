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
	// reserved holds the waiting requests that have a reservation, and book the others.
	book, reserved market.Book[*request]
	resourceType   string
	// cores is all that its stalls have.
	cores, supply, demand int
}

func (l *line) balance(sellers int) market.Balance {
	return market.Balance{Supply: l.supply, Demand: l.demand, Sellers: sellers}
}

func (l *line) books() market.Books[*request] { return market.Books[*request]{&l.book, &l.reserved} }

func (l *line) head() *request { return ownerOf(l.book.Head()) }

type requestState uint8

const (
	waiting   requestState = iota // in the book
	parked                        // no resource can serve it at present
	seeking                       // other coordinators' searchers are being asked
	pausing                       // between two rounds of asking sites to take it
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
	amended bool
	// fate is how it is to end if it comes back unstarted, or zero.
	fate market.Outcome
	// curious says that its broker wants to hear when no resource would take it.
	curious bool
	client  *client
	history *protocols.History
	abroad  abroad

	tender     *tender
	reservedAt *stall
	// waivedAt is the count of c.reservable at which no reservation could be had for it.
	waivedAt uint64
	inFlight inFlight
	// byUser is its entry in its user's book, under matchmaking.
	byUser *market.Entry[*request]
	// turn is set where users take turns.
	turn *turn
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
		l = &line{resourceType: resourceType}
		c.byType[resourceType], c.lines = l, append(c.lines, l)
	}
	return l
}

func (c *Coordinator) takeUp(msg *protocols.Request) {
	if c.requests.get(keyOf(msg.Attempt())) != nil {
		return // a repeat
	}
	var session *client
	if c.Timing.Lease > 0 {
		if session = c.extend(msg.Sender, msg.Session); session == nil {
			return
		}
		session.attempts.add(keyOf(msg.Attempt()))
	}
	r := c.spareRequests.Get()
	*r = request{attempt: msg.Attempt(), line: c.line(msg.Job.Type), broker: msg.Sender, conversation: msg.Conversation, takenUp: c.now, state: closed}
	r.Job, r.Bid, r.Owner, r.client, r.history = msg.Job, msg.Bid, r, session, msg.History
	if r.curious = msg.Short || c.Catalogue == nil; r.history != nil {
		r.takenUp = r.history.TakenUp
	}
	c.requests.put(keyOf(r.attempt), r)
	if msg.Learning {
		c.subscribe(msg.Sender)
	}
	c.stir()
	c.enter(r)
}

// become moves a request to a state, and keeps the book and the demand in step.
func (c *Coordinator) become(r *request, state requestState) {
	if r.state == waiting || r.state == tendering {
		r.line.demand -= r.Job.Cores
	}
	if r.Leave(); r.byUser != nil {
		r.byUser.Leave()
	}
	if c.fresh.Remove(r); r.turn != nil && state != waiting {
		c.turns.leave(r)
	}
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
	case r.fate == market.Cancelled:
		c.decline(r, r.fate, reasonCancelled)
		return
	case r.fate != 0 || r.client != nil && c.now >= r.client.LeaseEnd:
		c.decline(r, market.Lost, reasonLapsed)
		return
	case c.now > r.Job.StartBy():
		c.decline(r, market.Expired, reasonImpatient)
		return
	}
	if c.become(r, waiting); c.turns != nil {
		c.turns.join(r, c.Policy.Order.Rank(r.Job, r.Bid))
	}
	c.rank(r)
	if c.fresh.Push(r); c.matchmaker != nil {
		c.awaitMatch(r)
	}
}

// rank gives a waiting request its present place in the book.
func (c *Coordinator) rank(r *request) {
	var rank market.Rank
	waitsSince := r.Job.Submitted
	if r.turn != nil {
		rank, waitsSince = r.turn.rank(), r.turn.came
	} else {
		rank = c.Policy.Order.Rank(r.Job, r.Bid)
	}
	overdue := waitsSince.Add(c.Rules.MaxWait)
	if c.now >= overdue {
		rank, overdue = market.OverdueRank(r.Job), market.Never
	}
	if rank != r.Rank {
		c.release(r)
		r.Leave()
		fresh := r.isFresh()
		c.fresh.Remove(r)
		if r.Rank = rank; fresh {
			c.fresh.Push(r)
		}
	}
	if !r.Waiting() {
		r.shelve()
	}
	c.schedule(&r.due, min(overdue, r.Job.StartBy().Add(1)), r)
}

// shelve puts a waiting request in the right one of its line's books.
func (r *request) shelve() {
	if r.Leave(); r.reservedAt != nil {
		r.line.reserved.Add(&r.Entry)
	} else {
		r.line.book.Add(&r.Entry)
	}
}

// attendTo handles a request's deadline.
func (c *Coordinator) attendTo(r *request) {
	switch r.state {
	case waiting, parked, pausing:
		c.reconsider(r)
	case awarded:
		c.presumeStarted(r)
	case tendering, seeking, closed: // it is looked at again when they are over
	}
}

// setAside deals with a request that no resource would take even if all were idle.
func (c *Coordinator) setAside(r *request, reason string, pricedOut bool) {
	switch {
	case c.Catalogue == nil && r.history != nil && r.history.Visited[0] != c.Self:
		c.refer(r, r.history.Visited[0]) // where resources come and go, a job waits for one at home
	case c.hasPeers():
		c.seek(r, pricedOut)
	default:
		c.park(r, reason, pricedOut)
	}
}

func (c *Coordinator) park(r *request, reason string, pricedOut bool) {
	serves := func(l *market.Lot) bool { return l.WorthServing(r.Job) }
	if !pricedOut && c.Catalogue != nil && !slices.ContainsFunc(c.Catalogue, serves) {
		c.decline(r, market.Rejected, market.WhyUnserved(r.Job, r.Job.Bid, slices.Values(c.Catalogue)))
		return
	}
	if c.closing {
		c.decline(r, market.Rejected, reason)
		return
	}
	c.release(r)
	c.become(r, parked)
	c.parked.Add(&r.Entry)
	c.explain(r, reason)
	next := r.Job.StartBy().Add(1)
	if c.hasPeers() {
		c.schedule(&r.due, min(c.seekAgainAt(r), next), r)
	} else if !r.due.pending() {
		c.schedule(&r.due, next, r)
	}
}

func (c *Coordinator) explain(r *request, reason string) {
	if r.curious {
		c.send(&protocols.Agree{Header: c.toBroker(r), Attempt: r.attempt, Reason: reason})
	}
}

// reconsider enters a waiting or parked request afresh.
func (c *Coordinator) reconsider(r *request) {
	if r.state == parked {
		c.explain(r, "")
	}
	c.enter(r)
}

// unpark reconsiders the parked requests that a new or cheaper stall would take.
func (c *Coordinator) unpark(s *stall) {
	if c.searching != nil {
		c.searching.amended = true
	}
	idle := s.idle()
	books := market.Books[*request]{&c.parked}
	for e := books.First(&idle, c.now); e != nil; e = books.First(&idle, c.now) {
		c.reconsider(e.Owner)
	}
}

// closeMarket has every request that no stall would take looked up once more, and so rejected.
func (c *Coordinator) closeMarket() {
	c.closing = true
	entries := c.parked.Entries()
	for _, l := range c.lines {
		entries = slices.Concat(entries, l.book.Entries(), l.reserved.Entries())
	}
	for _, e := range entries {
		if !slices.ContainsFunc(c.stalls, func(s *stall) bool { return !s.advert.Closed && s.lot.Serves(&e.Claim) }) {
			c.enter(e.Owner)
		}
	}
}

func (c *Coordinator) rebid(r *request, bid market.Rate) {
	if r == nil || r.state == awarded {
		return
	}
	if r.state == tendering {
		c.abortTender(r.tender)
	}
	r.Leave()
	if r.Bid = bid; r.state != seeking && r.state != pausing {
		c.reconsider(r)
	}
}

// end declines a request that has been cancelled, or whose session is over.
func (c *Coordinator) end(r *request, fate market.Outcome) {
	if r == nil {
		return
	}
	// Once awarded, the job is either handed back by the seller or the broker's to stop.
	if r.fate = fate; r.state == awarded {
		return
	}
	if r.state == tendering {
		c.abortTender(r.tender)
	}
	c.enter(r)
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
	c.requests.remove(keyOf(r.attempt))
	// A search or reservation that still points here will see that the request is amended or of another rank.
	r.Job, r.inFlight = nil, inFlight{}
	c.spareRequests.Put(r)
}

func (c *Coordinator) toBroker(r *request) protocols.Header {
	return c.resume(protocols.FIPARequest, r.conversation, r.broker)
}
