package agents

import (
	"math"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/internal/pqueue"
	"github.com/gridmarket-go/gridmarket/internal/spare"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Coordinator acts for the market. It keeps a book of requests for each type of resource, and binds
// each job to a resource as late as it can, by the mechanism that its [Policy] picks.
//
// It never rereads its books. At rest no waiting job fits anywhere, so only two things can lead to
// a trade: a fresh request, which it has its searcher look up, and a changed advert, for which it
// looks in the books.
type Coordinator struct {
	agent
	Charter

	requests table[attemptKey, request]
	lines    []*line // the first is for jobs of no type
	byType   map[string]*line
	fresh    pqueue.Queue[*request]
	// parked holds the requests that no resource would take at present, even if idle.
	parked market.Book[*request]

	stalls  []*stall
	sellers map[*protocols.Agent]*seller
	// opened lists the stalls that a waiting job may fit, and changed those that are news to the searcher.
	opened, changed []*stall
	// reservable counts the events that can make a reservation possible where none was.
	reservable uint64

	tenders map[uint64]*tender // by the count of their conversation
	timeout time.Duration

	// Each of these holds up further trades, so that jobs are served in order.
	searching *request
	reserving *reserving
	clock     *clock
	crowded   bool // the best stall's room is on hold for open tenders

	clients map[*protocols.Agent]*client
	relief  poller
	// unpublished says that a resource has come or gone since the searcher was last told.
	unpublished bool

	awards     uint64
	selector   Selector
	matchmaker *matchmaker
	turns      *turns
	newsdesk   newsdesk
	// sealNext makes the next auction a sealed one. closing is set by CloseMarket.
	sealNext, closing bool

	// counted is what the last choice of a mechanism rested on.
	counted       market.Balance
	shortlist     []Candidate
	candidates    []*stall
	sales         []market.Sale[*request]
	spareRequests spare.Stack[request]
	spareTenders  spare.Stack[tender]
}

// Charter is what a coordinator works by.
type Charter struct {
	Policy   Policy
	Rules    Rules
	Searcher *protocols.Agent
	// Peers lists all coordinators, this one among them, where there are several.
	Peers []*protocols.Agent
	// Catalogue lists, at cost, every resource that the grid will ever have, if that is known. A job that
	// none of them can serve is rejected at once. Any other waits for one that can.
	Catalogue []*market.Lot
	// Clerk may be nil.
	Clerk Clerk
}

// Clerk hears of a coordinator's awards, for a host that keeps a record of them. Its methods must not block.
type Clerk interface {
	// Awarded is called before the award is sent.
	Awarded(seller *protocols.Agent, award *protocols.Award)
	// Returned says that the seller did not start the job, which may be awarded again.
	Returned(market.Attempt)
}

// CloseMarket tells a coordinator that no quote will change again, so that it rejects the jobs
// whose bids meet no ask.
type CloseMarket struct{}

// Absent tells a coordinator that a manager is out of reach, so that it sells nothing there until its next advert.
type Absent struct{ Manager *protocols.Agent }

// NewCoordinator returns a coordinator that knows no sellers until they advertise.
func NewCoordinator(id Identity, charter Charter) *Coordinator {
	c := &Coordinator{
		agent: newAgent(id), Charter: charter, timeout: id.Timing.Timeout,
		byType:  map[string]*line{},
		sellers: map[*protocols.Agent]*seller{}, tenders: map[uint64]*tender{},
	}
	c.line("")
	c.clients, c.relief.last = map[*protocols.Agent]*client{}, -market.Time(c.Rules.Balancing.Period)
	c.newsdesk.subscribed = map[*protocols.Agent]bool{}
	if c.Policy.Payment == AtAsk {
		c.Rules.Pricing, c.Rules.Auction = nil, Sealed
	}
	if c.Policy.Selection != nil {
		c.selector = c.Policy.Selection(c.stream())
	}
	if c.Policy.Matchmaking != nil {
		c.matchmaker = &matchmaker{Matchmaking: c.Policy.Matchmaking, users: map[userKey]*submitter{}, claims: map[attemptKey]*claim{}}
	} else if c.Rules.FairTurns > 0 {
		c.turns = &turns{halfLife: c.Rules.FairTurns, users: map[userKey]*user{}}
	}
	return c
}

// Receive implements actor.Actor.
func (c *Coordinator) Receive(ctx actor.Context) {
	switch msg := c.begin(ctx).(type) {
	case *protocols.Request:
		c.takeUp(msg)
	case *protocols.Bid:
		c.rebid(c.requests.get(keyOf(msg.Attempt)), msg.Bid)
	case *protocols.Cancel:
		c.end(c.requests.get(keyOf(msg.Attempt)), market.Cancelled)
	case *protocols.Advert:
		c.hearAdvert(msg)
	case *protocols.Found:
		c.useFindings(msg)
	case *protocols.Propose:
		c.hearProposal(msg)
	case *protocols.Refuse:
		c.hearRefusal(msg)
	case *protocols.Started:
		c.confirmAward(msg)
	case *protocols.NotStarted:
		c.undoAward(msg)
	case *protocols.StartQuote:
		c.hearQuote(msg)
	case *protocols.Reserved:
		c.hearReserved(msg)
	case *protocols.PriceAnswer:
		c.hearPriceAnswer(msg)
	case *protocols.Probe:
		c.answerProbe(msg)
	case *protocols.Sought:
		c.useHits(msg)
	case *protocols.LoadQuery:
		c.reportLoad(msg)
	case *protocols.LoadReport:
		c.handOff(msg)
	case *protocols.OutlookQuery:
		c.relayOutlookQuery(msg)
	case Peers:
		c.meet(msg)
	case Absent:
		c.closeStallsOf(msg.Manager)
	case CloseMarket:
		c.closeMarket()
	case Alarm:
		c.wake(msg)
	default:
		c.unexpected(msg)
	}
	if c.trade(); c.unpublished && c.hasPeers() {
		c.send(&protocols.Update{Header: c.open(protocols.FIPARequest, c.Searcher), Changes: c.takeChanges(nil)})
	}
}

func (c *Coordinator) wake(alarm Alarm) {
	for owner := range c.due(alarm) {
		switch o := owner.(type) {
		case *request:
			c.attendTo(o)
		case *tender:
			c.closeTender(o)
		case *reserving:
			c.giveUpOnSilent(o)
		case *clock:
			c.endRound(o)
		case *newsdesk:
			c.publish()
		case *matchmaker:
			c.cycle()
		case *client:
			c.dismiss(o)
		case *poller:
			c.pollPeers()
		case upkeepDue:
			c.forgetAbsent()
		case *claim:
			c.endClaim(o.job)
		}
	}
}

// trade places jobs, best rank first, until none fits or an answer is needed.
func (c *Coordinator) trade() {
	for c.searching == nil && c.reserving == nil && c.clock == nil && !c.crowded {
		if c.turns != nil {
			c.takeTurns()
		}
		r := c.next()
		if r == nil {
			return
		}
		mechanism := c.mechanism(r, math.MaxInt)
		switch scope := c.scope(mechanism); {
		case mechanism == market.ByQueue:
			c.search(r, protocols.Service, scope)
		case r.isFresh() || callsSellers(mechanism) || scope != protocols.Best:
			c.search(r, protocols.Room, scope)
		default: // it fitted nowhere before, so no search can find a better place
			c.candidates = append(c.candidates[:0], c.bestOpenedFor(r))
			c.place(r, c.candidates, nil)
		}
	}
}

func (c *Coordinator) mechanism(r *request, sellers int) market.Mechanism {
	return c.Policy.Negotiation(Conditions{r.line.balance(sellers), c.Rules.Threshold})
}

func callsSellers(m market.Mechanism) bool { return m == market.ByTender || m == market.ByFirstOffer }

func (c *Coordinator) search(r *request, want protocols.Want, scope protocols.Scope) {
	msg := c.Spares.searches.Get()
	msg.Header, msg.Claim, msg.Want, msg.Changes = c.open(protocols.FIPAQuery, c.Searcher), r.Claim, want, c.takeChanges(msg.Changes[:0])
	msg.Scope, msg.Except = scope, r.abroad.refused
	c.searching, r.amended = r, false
	c.send(msg)
}

func (c *Coordinator) takeChanges(changes []protocols.Listing) []protocols.Listing {
	for _, s := range c.changed {
		changes, s.changed = append(changes, s.listing(c.standing(s.owner))), false
	}
	c.changed, c.unpublished = c.changed[:0], false
	return changes
}

func (c *Coordinator) useFindings(msg *protocols.Found) {
	r := c.searching
	if r == nil {
		return
	}
	c.searching = nil
	if msg.Unserved != "" && r.state == waiting && !r.amended {
		c.setAside(r, msg.Unserved, msg.PricedOut)
	}
	switch {
	case c.reserving != nil:
		c.askForStarts(c.reserving, msg.Listings)
	case r.state != waiting || r.amended:
	case msg.Excepted && c.hasPeers():
		c.seek(r, false)
	case msg.Excepted:
		c.endNegotiation(r, reasonTurnedAway)
	case len(msg.Listings) == 0 || c.matchmaker != nil || c.Policy.Overtaking == NoOvertaking && r != r.line.head():
		c.fresh.Remove(r) // it cannot start until an advert changes
		c.seekRelief()
	default:
		c.placeAmong(r, msg)
	}
}

func (c *Coordinator) placeAmong(r *request, found *protocols.Found) {
	pushed := c.mechanism(r, math.MaxInt) == market.ByQueue
	// Adverts may have come in during the search.
	c.candidates = c.candidates[:0]
	for _, number := range found.Listings {
		if s := c.stalls[number]; pushed || s.lot.Admits(&r.Claim, c.now) {
			c.candidates = append(c.candidates, s)
		}
	}
	delays := func(s *stall) bool { return s.lot.Room.Delays(r.Job) }
	if slices.ContainsFunc(c.candidates, func(s *stall) bool { return !delays(s) }) {
		c.candidates = slices.DeleteFunc(c.candidates, delays)
	}
	if pushed {
		c.assign(r, c.choose(r.Job, c.candidates))
	} else if c.next() == r && len(c.candidates) > 0 {
		c.place(r, c.candidates, found.Others)
	}
}

// place negotiates for a request that fits the candidates, once the jobs that it overtakes are protected.
func (c *Coordinator) place(r *request, candidates []*stall, others []int) {
	best := c.choose(r.Job, candidates)
	if ahead := c.unprotectedAheadOf(r, best, &best.lot.Reservation); ahead != nil {
		c.reserveFor(ahead, best)
		return
	}
	mechanism := c.mechanism(r, len(candidates))
	c.counted = r.line.balance(len(candidates))
	switch {
	case !best.lot.AdmitsBeside(best.held, &r.Claim, c.now) || mechanism == market.ByAuction && best.held.Cores > 0:
		c.crowded = true
	case callsSellers(mechanism):
		c.callForProposals(r, mechanism, candidates, others)
	case mechanism == market.ByAuction:
		c.auction(r, best)
	default:
		c.dispatch(r, best, market.ByDispatch, c.counted)
	}
}

// answered learns how long answers take. On a slow network or behind a long mailbox a fixed timeout
// would make every answer late.
func (c *Coordinator) answered(t protocols.Ticket) {
	c.timeout = max(c.Timing.Timeout, 4*c.now.Sub(t.Asked), c.timeout-c.timeout/1024)
}
