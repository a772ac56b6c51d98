package agents

// The life of a job at a manager: queued, running, leased, ended.

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// task is an attempt that a manager has taken on.
type task struct {
	manager  *Manager
	contract *market.Contract
	broker   *protocols.Agent
	request  protocols.ConversationID
	leaseEnd market.Time
	due      deadline
	history  *protocols.History
	guest    bool

	entry   batch.Waiting // for a job that is pushed into the queue
	pool    *batch.Pool   // once it runs
	booking batch.Booking
	start   market.Time
	// stopped is the outcome to report of a job that the manager has told its back end to stop.
	stopped market.Outcome
}

func (m *Manager) enqueue(msg *protocols.Request) {
	if m.tasks.get(keyOf(msg.Attempt())) != nil || m.fromEarlierLife(&msg.Header) {
		return // a repeat, or perhaps one
	}
	t := m.spareTasks.Get()
	*t = task{manager: m, broker: msg.Sender, request: msg.Conversation, leaseEnd: msg.Session.LeaseEnd, history: msg.History}
	t.contract = &market.Contract{Job: msg.Job, Number: msg.Number, Mechanism: market.ByQueue, Handling: market.Handling{TakenUp: m.now, Answered: m.now}}
	if t.history != nil {
		t.contract.Handling.TakenUp = t.history.TakenUp
	}
	reason := m.pools.WhyUnserved(&market.Claim{Job: msg.Job, Bid: msg.Bid})
	if m.paused {
		reason = "the site takes no more jobs"
	}
	if reason != "" {
		m.decline(t, market.Rejected, reason)
		return
	}
	m.push(t, msg.Bid)
}

// push puts a job that some pool can serve into the queue.
func (m *Manager) push(t *task, bid market.Rate) {
	t.entry.Job, t.entry.Bid, t.entry.Owner = t.contract.Job, bid, t
	m.queue.Add(&t.entry)
	m.queued, m.queuedCores = m.queued+1, m.queuedCores+t.contract.Job.Cores
	if t.guest = t.broker != m.site.Broker; t.guest {
		m.guests++
	}
	if m.site.Migration != nil {
		m.migration.queue, m.migration.plan = append(m.migration.queue, t.contract.Attempt()), nil
		m.pollSoon(&m.migration.poller, market.Time(m.site.Migration.Period))
	}
	m.admit(t)
	if m.now >= t.nextDeadline() {
		m.expire(t)
	}
}

func (m *Manager) tooManyGuests() bool { return m.site.GuestLimit > 0 && m.guests >= m.site.GuestLimit }

// dequeue takes out a job that will not start here.
func (m *Manager) dequeue(t *task) {
	m.queue.Remove(&t.entry)
	m.migration.plan = nil
	if m.queued, m.queuedCores = m.queued-1, m.queuedCores-t.contract.Job.Cores; m.queued == 0 && !m.site.Quiet {
		m.advertiseReservations()
	}
}

func (m *Manager) admit(t *task) {
	m.remember(t, nil)
	m.tasks.put(keyOf(t.contract.Attempt()), t)
	m.schedule(&t.due, t.nextDeadline(), t)
	if t.leaseEnd != 0 {
		m.leased = append(m.leased, t)
	}
}

func (t *task) nextDeadline() market.Time {
	next := market.Never
	if t.leaseEnd != 0 && t.suspender() == nil {
		next = t.leaseEnd
	}
	if t.pool == nil {
		next = min(next, t.contract.Job.StartBy().Add(1))
	}
	return next
}

// suspender returns the back end if that looks after the task's lease.
func (t *task) suspender() Suspender {
	if t.leaseEnd == 0 || t.pool == nil {
		return nil
	}
	s, _ := t.manager.site.Backend.(Suspender)
	return s
}

// StartOn runs a queued job, at the ask.
func (t *task) StartOn(pool *batch.Pool) {
	m := t.manager
	t.contract.Resource, t.contract.Price = pool.Resource(), pool.Lot(m.now).LeastAskFor(t.contract.Job)
	m.queued, m.queuedCores = m.queued-1, m.queuedCores-t.contract.Job.Cores
	t.run(pool)
	m.schedule(&t.due, t.nextDeadline(), t)
	m.advertiseUse(pool, market.Attempt{})
}

func (t *task) run(pool *batch.Pool) {
	m := t.manager
	if t.contract.Job.HasData() {
		m.stage(t, pool)
	}
	t.pool, t.booking, t.start = pool, pool.Occupy(t.contract.Job, m.now), m.now
	m.reprice(pool)
	if s := t.suspender(); s != nil {
		s.Lease(t.contract, t.leaseEnd)
	}
	if m.cluster != nil { // which can then wait for the fact to be stored
		m.remember(t, nil)
	}
	m.site.Backend.Start(t.contract)
	m.survey()
}

func (m *Manager) finish(msg *Finished) {
	t := m.tasks.get(keyOf(msg.Attempt))
	if t == nil || t.pool == nil {
		return
	}
	outcome := msg.Outcome
	if t.stopped != 0 && outcome != market.Completed {
		outcome = t.stopped
	}
	t.pool.Vacate(t.booking, m.now)
	if m.survey(); outcome == market.Lost && m.cluster != nil {
		m.sendAdverts() // new limits must be known before the job is asked for again
	}
	result := m.Spares.results.Get()
	result.Address(m.Self, t.broker, protocols.FIPARequest, t.request)
	result.Contract, result.Outcome, result.Start, result.Finish, result.Output = t.contract, outcome, t.start, m.now, msg.Output
	result.Suspended = msg.Suspended
	m.remember(t, result)
	m.deliver(result)
	m.reprice(t.pool)
	m.advertiseUse(t.pool, msg.Attempt)
	m.forget(t)
}

// stop ends a task before its time.
func (m *Manager) stop(t *task, outcome market.Outcome, reason string) {
	switch {
	case t == nil || t.stopped != 0:
	case t.pool == nil:
		m.dequeue(t)
		m.decline(t, outcome, reason)
		m.forget(t)
	default:
		t.stopped = outcome
		m.site.Backend.Stop(t.contract)
	}
}

func (m *Manager) expire(t *task) {
	if t.pool == nil && m.now > t.contract.Job.StartBy() {
		m.stop(t, market.Expired, reasonImpatient)
	} else {
		m.stop(t, market.Lost, reasonLapsed)
	}
}

func (m *Manager) decline(t *task, outcome market.Outcome, reason string) {
	m.deliver(&protocols.Declined{
		Header:  m.resume(protocols.FIPARequest, t.request, t.broker),
		Attempt: t.contract.Attempt(), Outcome: outcome, Reason: reason, Handling: t.contract.Handling,
	})
}

func (m *Manager) forget(t *task) {
	m.unschedule(&t.due)
	m.tasks.remove(keyOf(t.contract.Attempt()))
	if m.reportDrained(); t.guest {
		m.guests--
	}
	if t.leaseEnd == 0 { // or the list of leases still refers to it
		t.contract = nil
		m.spareTasks.Put(t)
	}
}

// renewLeases asks each broker, in one message, to extend all of its contracts here.
func (m *Manager) renewLeases() {
	m.leased = slices.DeleteFunc(m.leased, func(t *task) bool { return m.tasks.get(keyOf(t.contract.Attempt())) != t })
	var renewals []*protocols.Renew
	byBroker := map[*protocols.Agent]*protocols.Renew{}
	for _, t := range m.leased {
		r := byBroker[t.broker]
		if r == nil {
			r = &protocols.Renew{Header: m.open(protocols.FIPARequest, t.broker)}
			r.ReplyBy = t.leaseEnd
			byBroker[t.broker], renewals = r, append(renewals, r)
		}
		r.Attempts, r.ReplyBy = append(r.Attempts, t.contract.Attempt()), min(r.ReplyBy, t.leaseEnd)
	}
	for _, r := range renewals {
		m.send(r)
	}
}

func (m *Manager) extendLeases(msg *protocols.Renewed) {
	for _, attempt := range msg.Attempts {
		if t := m.tasks.get(keyOf(attempt)); t != nil && t.stopped == 0 && msg.LeaseEnd > t.leaseEnd {
			t.leaseEnd = msg.LeaseEnd
			m.postpone(&t.due, t.nextDeadline(), t)
			if s := t.suspender(); s != nil {
				s.Lease(t.contract, t.leaseEnd)
			}
		}
	}
	for _, attempt := range msg.Over {
		m.stop(m.tasks.get(keyOf(attempt)), market.Lost, reasonLapsed)
	}
}
