package agents

import (
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/internal/spare"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Broker acts for the users of a site. It requests a place for each job and follows it to its end.
// It alone numbers a job's attempts, accepts its result and pays.
//
// Its host submits a job by sending it the *market.Job, and can send [Withdraw], [Rebid] and [Grant].
type Broker struct {
	agent
	route      Route
	contacts   Contacts
	client     Client
	ledger     *market.Ledger
	mayHaveRun func(market.Attempt) bool
	revise     func(*market.Job) *market.Job
	// woke is when the broker last found that it had been frozen.
	woke  market.Time
	cases table[market.JobID, jobCase]
	// cancelling lists the cases whose Cancel is repeated at each upkeep.
	cancelling  []*jobCase
	spareCases  spare.Stack[jobCase]
	sessions    []*session
	lastSession market.Time

	wallets    map[walletKey]*wallet
	paydays    int // pending
	lastWallet *wallet
	earnings   map[*protocols.Agent]*market.Account
	// learning lists the patrons whose traders learn, and flexible their jobs.
	learning []*Patron
	flexible []market.JobID
}

// Client hears from a broker what becomes of its jobs. Its methods must not block.
type Client interface {
	// PatronOf says how a job bids and is paid for. It returns the same pointer for all of a patron's jobs.
	PatronOf(job *market.Job) *Patron
	// Waiting says why no resource can serve the job at present, or with "" that it waits its turn.
	Waiting(job *market.Job, reason string)
	// Placed says which manager has the job. A very short job may end without it.
	Placed(job *market.Job, manager *protocols.Agent)
	// Ended is called exactly once for each job.
	Ended(Receipt)
}

// Receipt is the end of a job.
type Receipt struct {
	Job *market.Job
	// Retries counts the attempts that ran in vain or were lost, and Moves the referrals.
	Retries, Moves int
	Outcome        market.Outcome
	Reason         string
	Handling       market.Handling

	// The rest is set only if the last attempt ran and was heard from.
	Contract      *market.Contract
	Manager       *protocols.Agent
	Start, Finish market.Time
	Price, Cost   market.Money
	Output        any
}

// Withdraw tells a broker to cancel a job, whether it waits or runs.
type Withdraw market.JobID

// jobCase is a job that has not ended, at its current attempt.
type jobCase struct {
	job *market.Job
	// attempt counts the requests made. Of those that have ended, rejections were refused and retries ran in vain.
	attempt, rejections, retries int
	conversation                 protocols.ConversationID
	// asked got the request, and is nil while the job waits for funds. manager has the job, once that is known.
	asked, manager *protocols.Agent
	// due is when its lease lapses or, while it waits for funds, when its patience ends.
	due       deadline
	cancelled bool
	history   *protocols.History
	// referral is where the next request goes, in place of the route's choice.
	referral *protocols.Referral

	// wanted is the bid that it would make with funds enough.
	bid, wanted market.Rate
	// pricedOut says that its bid meets no ask, and broke that it was withdrawn as no more money can come.
	pricedOut, broke bool
	wallet           *wallet
	purse
}

// Brokerage is what a broker works with.
type Brokerage struct {
	Route    Route
	Contacts Contacts
	Client   Client
	// Ledger holds the users' money. Only agents on the broker's goroutine may share it.
	Ledger *market.Ledger
	// MayHaveRun is for a host that sees every award. An attempt for which it reports false, and that is
	// then lost, is asked for again at once and uses up no retry.
	MayHaveRun func(market.Attempt) bool
	// Revise, if set, returns the job to ask for at a retry: the same, or a copy with another Access.
	Revise func(*market.Job) *market.Job
}

// NewBroker returns a broker with no jobs.
func NewBroker(id Identity, with Brokerage) *Broker {
	return &Broker{
		agent: newAgent(id), route: with.Route, contacts: with.Contacts, client: with.Client, ledger: with.Ledger, mayHaveRun: with.MayHaveRun, revise: with.Revise,
		wallets: map[walletKey]*wallet{}, earnings: map[*protocols.Agent]*market.Account{},
	}
}

// Receive implements actor.Actor.
func (b *Broker) Receive(ctx actor.Context) {
	switch msg := b.begin(ctx).(type) {
	case *market.Job:
		b.submit(msg)
	case Withdraw:
		b.withdraw(b.cases.get(market.JobID(msg)))
	case Rebid:
		b.rebid(b.cases.get(msg.Job), msg.Bid)
	case Grant:
		b.addFunds(msg)
	case *protocols.Agree:
		b.explainWait(msg)
	case *protocols.Awarded:
		b.noteAward(msg)
	case *protocols.Declined:
		b.acceptRefusal(msg)
	case *protocols.Referral:
		b.follow(msg)
	case *protocols.Alive:
		b.hearAlive(msg)
	case *actor.Started:
		b.restore()
	case *protocols.Result:
		b.settle(msg)
	case *protocols.Renew:
		b.renew(msg)
	case *protocols.Bulletin:
		b.learn(msg)
	case *protocols.PriceCall:
		b.answerPrice(msg)
	case *protocols.AuctionNotice, *protocols.AuctionVerdict: // the award, if it holds, follows
	case Alarm:
		b.wake(msg)
	default:
		b.unexpected(msg)
	}
}

// current returns the case that the attempt belongs to, unless the attempt is over.
func (b *Broker) current(a market.Attempt) *jobCase {
	if c := b.cases.get(a.Job); c != nil && c.attempt == a.Number && c.asked != nil {
		return c
	}
	return nil
}

func (c *jobCase) current() market.Attempt { return market.Attempt{Job: c.job.ID, Number: c.attempt} }

func (b *Broker) about(c *jobCase, to *protocols.Agent) protocols.Header {
	return b.resume(protocols.FIPARequest, c.conversation, to)
}

func (b *Broker) submit(job *market.Job) {
	if b.cases.get(job.ID) == nil {
		c := b.spareCases.Get()
		*c = jobCase{job: job, wallet: b.walletOf(job)}
		b.cases.put(job.ID, c)
		b.quote(c)
		b.requestWhenFunded(c)
	}
}

func (b *Broker) request(c *jobCase) {
	c.attempt, c.pricedOut = c.attempt+1, false
	c.asked, c.manager = b.route(c.job, b.contacts, c.rejections), nil
	toQueue := c.asked == b.contacts.Home
	if r := c.referral; r != nil { // even to one that seems down: a stand-in might be the very agent that referred it
		c.asked, toQueue, c.referral = r.To, r.ToQueue, nil
	} else if !toQueue {
		c.asked = b.liaison.standIn(c.asked, b.contacts.Coordinators)
	}
	c.bid = b.pledge(c)
	msg := b.Spares.requests.Get()
	*msg = protocols.Request{
		Header: b.open(protocols.FIPARequest, c.asked), Job: c.job, Number: c.attempt, Bid: c.bid, Learning: c.learner() != nil, History: c.history,
		Short: c.bid < c.wanted,
	}
	if c.conversation, msg.ReplyBy = msg.Conversation, c.job.StartBy(); toQueue {
		msg.Session.LeaseEnd = b.Timing.leaseFrom(b.now)
		b.grant(c, c.asked, msg.Session.LeaseEnd)
	} else {
		msg.Session = b.join(c)
	}
	b.remember(c)
	b.deliver(msg)
}

// follow asks again where it is told to. The agent that held the job has let go of it.
func (b *Broker) follow(msg *protocols.Referral) {
	c := b.current(msg.Attempt)
	switch {
	case c == nil:
	case c.cancelled:
		b.endUnanswered(c, market.Cancelled, reasonCancelled)
	default:
		history := protocols.History{TakenUp: msg.TakenUp}
		if c.history != nil {
			history = *c.history
		}
		if history.Moves++; !hasVisited(&history, msg.Sender) {
			history.Visited = append(slices.Clip(history.Visited), msg.Sender)
		}
		c.history, c.referral = &history, msg
		b.unschedule(&c.due)
		b.pay(c, nil, 0)
		b.requestWhenFunded(c)
	}
}

func (b *Broker) explainWait(msg *protocols.Agree) {
	if c := b.current(msg.Attempt); c != nil && c.manager == nil {
		c.pricedOut = msg.Reason == reasonPricedOut
		if c.pricedOut && c.bid < c.wanted {
			b.client.Waiting(c.job, reasonBroke)
		} else {
			b.client.Waiting(c.job, msg.Reason)
		}
		b.fund(c.wallet)
	}
}

func (b *Broker) noteAward(msg *protocols.Awarded) {
	if c := b.current(msg.Attempt); c != nil && b.grant(c, msg.Manager, msg.LeaseEnd) {
		b.hold(c, msg.Price)
	}
}

// grant recognises the manager's contract until leaseEnd. The first manager heard of gets the
// attempt; any other is told to stop.
func (b *Broker) grant(c *jobCase, manager *protocols.Agent, leaseEnd market.Time) bool {
	if c.manager == nil {
		c.manager = manager
		b.remember(c)
		b.client.Placed(c.job, manager)
	}
	if c.cancelled || manager != c.manager {
		b.send(&protocols.Cancel{Header: b.about(c, manager), Attempt: c.current()})
	}
	if manager != c.manager {
		return false
	}
	if leaseEnd != 0 {
		b.awaitLapse(c, leaseEnd)
	}
	return true
}

// awaitLapse gives an attempt up some time after a lease's end, unless a later one is known. The
// margin lets a manager stop the job, even on a slow clock, before a retry starts.
func (b *Broker) awaitLapse(c *jobCase, leaseEnd market.Time) {
	if lapse := leaseEnd.Add(b.Timing.Lease / 2); !c.due.pending() || lapse > c.due.at {
		b.postpone(&c.due, lapse, c)
	}
}

func (b *Broker) renew(msg *protocols.Renew) {
	reply := &protocols.Renewed{Header: msg.Reply(), LeaseEnd: b.Timing.leaseFrom(b.now)}
	for _, attempt := range msg.Attempts {
		if c := b.current(attempt); c != nil && b.grant(c, msg.Sender, reply.LeaseEnd) {
			reply.Attempts = append(reply.Attempts, attempt)
		} else {
			reply.Over = append(reply.Over, attempt)
		}
	}
	b.send(reply)
}

func (b *Broker) withdraw(c *jobCase) {
	if c == nil || c.cancelled {
		return
	}
	if c.cancelled = true; c.asked == nil {
		b.endUnanswered(c, market.Cancelled, reasonCancelled)
		return
	}
	b.remember(c)
	b.cancel(c)
	if b.Timing.Lease > 0 {
		b.cancelling = append(b.cancelling, c)
	}
}

func (b *Broker) cancel(c *jobCase) {
	holder := c.manager
	if holder == nil {
		holder = c.asked
	}
	b.send(&protocols.Cancel{Header: b.about(c, holder), Attempt: c.current()})
}

func (b *Broker) acceptRefusal(msg *protocols.Declined) {
	if c := b.current(msg.Attempt); c != nil {
		b.endAttempt(c, Receipt{Outcome: msg.Outcome, Reason: msg.Reason, Handling: msg.Handling})
	}
}

func (b *Broker) settle(msg *protocols.Result) {
	c := b.current(msg.Contract.Attempt())
	if c == nil || c.manager != nil && c.manager != msg.Sender {
		return
	}
	r := Receipt{
		Outcome: msg.Outcome, Handling: msg.Contract.Handling, Contract: msg.Contract, Manager: msg.Sender,
		Start: msg.Start, Finish: msg.Finish, Output: msg.Output,
	}
	r.Price, r.Cost = msg.Contract.Charge(msg.Start.Add(msg.Suspended), msg.Finish)
	if r.Outcome == market.Lost {
		r.Price, r.Reason = 0, reasonLapsed
	}
	b.endAttempt(c, r)
}

func (b *Broker) endUnanswered(c *jobCase, outcome market.Outcome, reason string) {
	b.endAttempt(c, Receipt{Outcome: outcome, Reason: reason, Handling: market.Handling{TakenUp: b.now, Answered: b.now}})
}

func (b *Broker) endAttempt(c *jobCase, r Receipt) {
	b.unschedule(&c.due)
	r.Price = b.pay(c, r.Manager, r.Price)
	if b.tryAgain(c, r.Outcome) {
		if b.client.Waiting(c.job, ""); b.revise != nil {
			c.job = b.revise(c.job)
		}
		b.requestWhenFunded(c)
		return
	}
	if r.Outcome == market.Lost && c.cancelled {
		r.Outcome, r.Reason = market.Cancelled, reasonCancelled
	}
	if r.Reason == reasonPricedOut && c.bid < c.wanted || r.Outcome == market.Cancelled && c.broke {
		r.Outcome, r.Reason = market.Rejected, reasonBroke
	}
	b.cases.remove(c.job.ID)
	if r.Job, r.Retries = c.job, c.retries; c.history != nil {
		r.Moves = c.history.Moves
	}
	if b.Journal != nil {
		b.Journal.Erase(uint64(c.job.ID))
	}
	b.client.Ended(r)
	b.fund(c.wallet)
	if !c.cancelled {
		b.spareCases.Put(c)
	}
}

func (b *Broker) tryAgain(c *jobCase, outcome market.Outcome) bool {
	switch {
	case c.cancelled:
		return false
	case outcome == market.Rejected:
		c.rejections++
		return b.route(c.job, b.contacts, c.rejections) != nil
	case outcome == market.Lost && b.neverRan(c):
		return true
	case outcome == market.Failed || outcome == market.Lost:
		c.retries++
		return c.retries <= c.job.Retries
	}
	return false
}

func (b *Broker) neverRan(c *jobCase) bool { return b.mayHaveRun != nil && !b.mayHaveRun(c.current()) }

// lapse gives up an attempt whose lease has ended, unless the broker itself was frozen and so could not renew it.
func (b *Broker) lapse(c *jobCase) {
	if grace := b.woke.Add(b.Timing.Lease / 2); b.woke != 0 && b.now < grace {
		b.schedule(&c.due, grace, c)
	} else {
		b.endUnanswered(c, market.Lost, reasonLapsed)
	}
}

func (b *Broker) wake(alarm Alarm) {
	if b.Timing.Lease > 0 && b.now.Sub(b.upkeep.at) > b.Timing.Lease/4 {
		b.woke = b.now
	}
	for owner := range b.due(alarm) {
		switch c := owner.(type) {
		case *jobCase:
			if c.asked == nil {
				b.endUnanswered(c, market.Expired, "its user had no funds within its patience")
			} else {
				b.lapse(c)
			}
		case *wallet:
			b.paydays--
			b.fund(c)
		case upkeepDue:
			b.keepSessions()
			b.cancelling = slices.DeleteFunc(b.cancelling, func(c *jobCase) bool { return b.cases.get(c.job.ID) != c })
			for _, c := range b.cancelling {
				b.cancel(c)
			}
		}
	}
}

// Why a job ended without running to its end.
const (
	reasonLapsed    = "its lease ran out"
	reasonCancelled = "cancelled by its user"
	reasonPricedOut = "its bid is below every suitable resource's ask"
	reasonBroke     = "its user's funds do not cover any ask"
	reasonUnfunded  = "its user's funds do not cover it yet"
	reasonImpatient = "not started within its patience"
)
