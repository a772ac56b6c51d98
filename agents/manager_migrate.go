package agents

// Migration, after Ungurean: a queued job moves to another site if it would finish there sooner,
// its data's travel included. A manager asks around only while it has a queue.

import (
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Migration is how a manager looks for better places for its queued jobs.
type Migration struct {
	Balancing
	// Group lists the managers that it asks directly, itself among them. It reaches the others through the coordinators.
	Group []*protocols.Agent
}

type migration struct {
	poller
	// queue lists the attempts that were pushed here, in order. Those that have left are dropped as it is read.
	queue    []market.Attempt
	offers   []peerOutlooks
	decision deadline
	// plan is nil once the pools or the queue have changed.
	plan *queuePlan
}

type peerOutlooks struct {
	manager  *protocols.Agent
	outlooks []market.Outlook
}

type offeredOutlook struct {
	manager *protocols.Agent
	market.Outlook
}

// mostPlanned bounds the work of planning a queue. A site with more waiting offers no outlook.
const mostPlanned = 2000

// leastGain is the share of a job's remaining time that a move must save. Outlooks are estimates,
// and a move on a smaller difference is as likely to lose.
const leastGain = 0.02

func worthMoving(finishThere, finishHere, now market.Time) bool {
	return finishThere.Add(time.Duration(leastGain*float64(finishHere-now))) < finishHere
}

func (m *Manager) queuedTasks() (tasks []*task) {
	queue, read := m.migration.queue, 0
	for ; read < len(queue) && len(tasks) < mostPlanned; read++ {
		if t := m.tasks.get(keyOf(queue[read])); t != nil && t.pool == nil {
			tasks = append(tasks, t)
		}
	}
	m.migration.queue = queue[read-len(tasks):]
	for i, t := range tasks {
		m.migration.queue[i] = t.contract.Attempt()
	}
	return tasks
}

func (m *Manager) askAround() {
	if m.queued == 0 {
		return
	}
	header, rules := m.open(protocols.FIPAQuery, nil), m.site.Migration
	asked := m.pollees(rules.Group, rules.Peers)
	if len(m.site.Coordinators) > 1 {
		asked = append(asked, m.coordinator)
	}
	header.ReplyBy = m.now.Add(rules.Period / 4)
	for _, header.Receiver = range asked {
		m.send(&protocols.OutlookQuery{Header: header, Origin: m.Self})
	}
	m.schedule(&m.migration.decision, header.ReplyBy, &m.migration)
	m.migration.last = m.now
	m.pollSoon(&m.migration.poller, market.Time(rules.Period))
}

func (m *Manager) outlooks() (own []offeredOutlook) {
	for _, p := range m.pools.All {
		own = append(own, offeredOutlook{m.Self, p.Outlook(m.now)})
	}
	return own
}

// soonest returns the outlook on which the job would finish first, and when.
func soonest(outlooks []offeredOutlook, t *task, now market.Time) (best *offeredOutlook, finish market.Time) {
	finish = market.Never
	for i := range outlooks {
		o := &outlooks[i]
		if f := o.Finish(&t.entry.Claim, now); f < finish && (o.manager == t.manager.Self || !hasVisited(t.history, o.manager)) {
			best, finish = o, f
		}
	}
	return best, finish
}

func (m *Manager) reportOutlook(query *protocols.OutlookQuery) {
	if m.queued >= mostPlanned || m.paused || m.tooManyGuests() || query.Origin == m.Self {
		return
	}
	m.send(&protocols.Outlooks{Header: m.resume(query.Protocol, query.Conversation, query.Origin), Outlooks: m.plan().outlooks})
}

func (m *Manager) hearOutlooks(msg *protocols.Outlooks) {
	m.migration.offers = slices.DeleteFunc(m.migration.offers, func(o peerOutlooks) bool { return o.manager == msg.Sender })
	m.migration.offers = append(m.migration.offers, peerOutlooks{msg.Sender, msg.Outlooks})
}

// migrate plans the queue in order, each job where it ends first.
func (m *Manager) migrate() {
	plan, heard := m.plan(), m.migration.offers
	m.migration.offers = heard[:0]
	if !slices.ContainsFunc(heard, func(o peerOutlooks) bool { return plan.mayTempt(o, m.now) }) {
		return
	}
	own, offers := m.outlooks(), editable(heard)
	for _, t := range plan.tasks {
		here, finishHere := soonest(own, t, m.now)
		there, finishThere := soonest(offers, t, m.now)
		if there == nil || !worthMoving(finishThere, finishHere, m.now) {
			if here != nil {
				here.Add(&t.entry.Claim, m.now)
			}
			continue
		}
		there.Add(&t.entry.Claim, m.now)
		m.dequeue(t)
		m.deliver(&protocols.Referral{
			Header:  m.resume(protocols.FIPARequest, t.request, t.broker),
			Attempt: t.contract.Attempt(), To: there.manager, ToQueue: true, TakenUp: t.contract.Handling.TakenUp,
		})
		m.forget(t)
		m.advertiseAll()
	}
}
