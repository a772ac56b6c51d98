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
// Its host submits a job by sending it the *market.Job, and can send [Withdraw] and [Rebid].
type Broker struct {
	agent
	route    Route
	contacts Contacts
	client   Client
	cases    map[market.JobID]*jobCase
	// cancelling lists the cases whose Cancel is repeated at each upkeep.
	cancelling []*jobCase
	spareCases spare.Stack[jobCase]
}

// Client hears from a broker what becomes of its jobs. Its methods must not block.
type Client interface {
	// Waiting says why no resource can serve the job at present, or with "" that it waits its turn.
	Waiting(job *market.Job, reason string)
	// Placed says which manager has the job. A very short job may end without it.
	Placed(job *market.Job, manager *protocols.Agent)
	// Ended is called exactly once for each job.
	Ended(Receipt)
}

// Receipt is the end of a job.
type Receipt struct {
	Job      *market.Job
	Attempts int
	Outcome  market.Outcome
	Reason   string
	Handling market.Handling

	// The rest is set only if the last attempt ran and was heard from.
	Contract      *market.Contract
	Manager       *protocols.Agent
	Start, Finish market.Time
	Price, Cost   market.Money
	Output        any
}

// Withdraw tells a broker to cancel a job, whether it waits or runs.
type Withdraw market.JobID

// Rebid tells a broker to change the bid of a job. It has no effect on a contract already made.
type Rebid struct {
	Job market.JobID
	Bid market.Rate
}

// jobCase is a job that has not ended, at its current attempt.
type jobCase struct {
	job          *market.Job
	attempt      int
	bid          market.Rate
	conversation protocols.ConversationID
	// asked got the request. manager has the job, once that is known.
	asked, manager *protocols.Agent
	lease          *deadline
	cancelled      bool
}

// NewBroker returns a broker that sends requests by the given route.
func NewBroker(id Identity, route Route, contacts Contacts, client Client) *Broker {
	return &Broker{agent: newAgent(id), route: route, contacts: contacts, client: client, cases: map[market.JobID]*jobCase{}}
}

// Receive implements actor.Actor.
func (b *Broker) Receive(ctx actor.Context) {
	switch msg := b.begin(ctx).(type) {
	case *market.Job:
		b.submit(msg)
	case Withdraw:
		b.withdraw(b.cases[market.JobID(msg)])
	case Rebid:
		b.rebid(b.cases[msg.Job], msg.Bid)
	case *protocols.Agree:
		b.explainWait(msg)
	case *protocols.Awarded:
		b.noteAward(msg)
	case *protocols.Declined:
		b.acceptRefusal(msg)
	case *protocols.Result:
		b.settle(msg)
	case *protocols.Renew:
		b.renew(msg)
	case Alarm:
		b.wake(msg)
	default:
		b.unexpected(msg)
	}
}

// current returns the case that the attempt belongs to, unless the attempt is over.
func (b *Broker) current(a market.Attempt) *jobCase {
	if c := b.cases[a.Job]; c != nil && c.attempt == a.Number {
		return c
	}
	return nil
}

func (c *jobCase) current() market.Attempt { return market.Attempt{Job: c.job.ID, Number: c.attempt} }

func (b *Broker) about(c *jobCase, to *protocols.Agent) protocols.Header {
	return b.resume(protocols.FIPARequest, c.conversation, to)
}

func (b *Broker) submit(job *market.Job) {
	if b.cases[job.ID] == nil {
		c := b.spareCases.Get()
		*c = jobCase{job: job, bid: job.Bid}
		b.cases[job.ID] = c
		b.request(c)
	}
}

func (b *Broker) request(c *jobCase) {
	c.attempt++
	c.asked, c.manager = b.route(c.job, b.contacts), nil
	msg := b.Spares.requests.Get()
	*msg = protocols.Request{Header: b.open(protocols.FIPARequest, c.asked), Job: c.job, Number: c.attempt, Bid: c.bid}
	c.conversation, msg.ReplyBy = msg.Conversation, c.job.StartBy()
	if c.asked == b.contacts.Home {
		msg.LeaseEnd = b.Timing.leaseFrom(b.now)
		b.grant(c, c.asked, msg.LeaseEnd)
	}
	b.deliver(msg)
}

func (b *Broker) explainWait(msg *protocols.Agree) {
	if c := b.current(msg.Attempt); c != nil && c.manager == nil {
		b.client.Waiting(c.job, msg.Reason)
	}
}

func (b *Broker) rebid(c *jobCase, bid market.Rate) {
	if c == nil {
		return
	}
	if c.bid = bid; c.manager == nil {
		b.deliver(&protocols.Bid{Header: b.about(c, c.asked), Attempt: c.current(), Bid: bid})
	}
}

func (b *Broker) noteAward(msg *protocols.Awarded) {
	if c := b.current(msg.Attempt); c != nil {
		b.grant(c, msg.Manager, msg.LeaseEnd)
	}
}

// grant recognises the manager's contract until leaseEnd. The first manager heard of gets the
// attempt; any other is told to stop.
func (b *Broker) grant(c *jobCase, manager *protocols.Agent, leaseEnd market.Time) bool {
	if c.manager == nil {
		c.manager = manager
		b.client.Placed(c.job, manager)
	}
	if c.cancelled || manager != c.manager {
		b.send(&protocols.Cancel{Header: b.about(c, manager), Attempt: c.current()})
	}
	if manager != c.manager {
		return false
	}
	if leaseEnd != 0 {
		if c.lease == nil {
			c.lease = &deadline{}
		}
		// The margin lets the manager stop the job, even on a slow clock, before a retry starts.
		if lapse := leaseEnd.Add(b.Timing.Lease / 2); !c.lease.pending() || lapse > c.lease.at {
			b.schedule(c.lease, lapse, c)
		}
	}
	return true
}

func (b *Broker) renew(msg *protocols.Renew) {
	reply := &protocols.Renewed{Header: msg.Reply(), LeaseEnd: b.Timing.leaseFrom(b.now)}
	for _, attempt := range msg.Attempts {
		if c := b.current(attempt); c != nil && b.grant(c, msg.Sender, reply.LeaseEnd) {
			reply.Attempts = append(reply.Attempts, attempt)
		}
	}
	b.send(reply)
}

func (b *Broker) withdraw(c *jobCase) {
	if c == nil || c.cancelled {
		return
	}
	c.cancelled = true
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
	r.Price, r.Cost = msg.Contract.Charge(msg.Start, msg.Finish)
	if r.Outcome == market.Lost {
		r.Price, r.Reason = 0, reasonLapsed
	}
	b.endAttempt(c, r)
}

func (b *Broker) endAttempt(c *jobCase, r Receipt) {
	if c.lease != nil {
		b.unschedule(c.lease)
	}
	if (r.Outcome == market.Failed || r.Outcome == market.Lost) && c.attempt <= c.job.Retries && !c.cancelled {
		b.client.Waiting(c.job, "")
		b.request(c)
		return
	}
	delete(b.cases, c.job.ID)
	r.Job, r.Attempts = c.job, c.attempt
	b.client.Ended(r)
	if !c.cancelled {
		b.spareCases.Put(c)
	}
}

func (b *Broker) wake(alarm Alarm) {
	for owner := range b.due(alarm) {
		switch c := owner.(type) {
		case *jobCase:
			b.endAttempt(c, Receipt{Outcome: market.Lost, Reason: reasonLapsed})
		case upkeepDue:
			b.cancelling = slices.DeleteFunc(b.cancelling, func(c *jobCase) bool { return b.cases[c.job.ID] != c })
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
	reasonImpatient = "not started within its patience"
)
