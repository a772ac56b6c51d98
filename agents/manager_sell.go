package agents

// The manager's side of the market: proposals and their holds, awards, and reservations.

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// hold keeps capacity for a proposal until the verdict.
type hold struct {
	tender  protocols.ConversationID
	pool    *batch.Pool
	job     *market.Job
	expires market.Time
}

type holdsDue struct{}

func (m *Manager) quote(call *protocols.CallForProposals) {
	if m.findHold(call.Conversation) >= 0 {
		return // a repeat
	}
	pool, offer := m.pools.Best(&call.Claim, m.now)
	if pool == nil || m.paused {
		m.refuse(call)
		return
	}
	job := call.Claim.Job
	if job.HasData() && len(m.holds) > 0 {
		lot := *pool.Lot(m.now)
		lot.Backlog += m.heldBacklog()
		offer = lot.Offer(job)
		offer.Ask = min(offer.Ask, call.Claim.Bid) // the others may yet be rejected, so it does not refuse
	}
	expires := m.now.Add(2 * call.ReplyBy.Sub(call.Ticket.Asked))
	m.holds = append(m.holds, hold{call.Conversation, pool, job, expires})
	pool.SetHeld(pool.Held().Plus(job.Needs()))
	m.watchHold(expires)
	proposal := m.Spares.proposals.Get()
	proposal.Answer(&call.Header)
	proposal.ReplyBy, proposal.Ticket, proposal.Resource, proposal.Offer = expires, call.Ticket, pool.Index, offer
	m.send(proposal)
}

func (m *Manager) refuse(call *protocols.CallForProposals) {
	refusal := &protocols.Refuse{Header: call.Reply(), Ticket: call.Ticket}
	for _, p := range m.pools.All {
		if p.Resource().Suits(call.Claim.Job) {
			refusal.Adverts = append(refusal.Adverts, m.refusingState(p))
		}
	}
	m.send(refusal)
}

func (m *Manager) watchHold(expires market.Time) {
	if !m.holdsDue.pending() || expires < m.holdsDue.at {
		m.schedule(&m.holdsDue, expires, holdsDue{})
	}
}

func (m *Manager) findHold(tender protocols.ConversationID) int {
	for i := range m.holds {
		if m.holds[i].tender == tender {
			return i
		}
	}
	return -1
}

// takeHold ends the hold for a tender and returns its pool, or nil if there is none.
func (m *Manager) takeHold(tender protocols.ConversationID) *batch.Pool {
	i := m.findHold(tender)
	if i < 0 {
		return nil
	}
	pool := m.holds[i].pool
	pool.SetHeld(pool.Held().Minus(m.holds[i].job.Needs()))
	m.holds = append(m.holds[:i], m.holds[i+1:]...)
	return pool
}

func (m *Manager) releaseHold(tender protocols.ConversationID) {
	if p := m.takeHold(tender); p != nil && m.adverts[p.Index].understated {
		m.advertise(p)
	}
}

// dropHolds releases the holds that expire by the given time.
func (m *Manager) dropHolds(by market.Time) {
	for _, h := range slices.Clone(m.holds) {
		if h.expires <= by {
			m.releaseHold(h.tender)
		} else {
			m.watchHold(h.expires)
		}
	}
}

// honour starts an awarded job if its cores are on hold or free, and says whether it did.
func (m *Manager) honour(h *protocols.Header, award *protocols.Award) {
	if award.Resource < 0 || award.Resource >= len(m.pools.All) {
		m.send(&protocols.NotUnderstood{Header: h.Reply(), Act: protocols.ActAcceptProposal})
		return
	}
	if m.fromEarlierLife(h) {
		return // the job may have run then, so neither answer would be true; its lease will settle it
	}
	pool, contract := m.pools.All[award.Resource], award.Contract
	claim := market.Claim{Job: contract.Job, Bid: contract.Price, Rank: award.Rank}
	pushed := contract.Mechanism == market.ByQueue
	hasRoom := m.takeHold(h.Conversation) == pool || pool.Admits(&claim, m.now) || pushed && m.pools.WhyUnserved(&claim) == ""
	inTime := m.now <= contract.Job.StartBy() && (award.LeaseEnd == 0 || m.now < award.LeaseEnd)
	full := pushed && award.Broker != m.site.Broker && m.tooManyGuests()
	switch {
	case m.tasks.get(keyOf(contract.Attempt())) != nil: // a repeat, which gets the same answer
	case hasRoom && inTime && !m.paused && !full:
		t := m.spareTasks.Get()
		*t = task{manager: m, contract: contract, broker: award.Broker, request: award.Request, leaseEnd: award.LeaseEnd, history: award.History}
		if pushed {
			t.contract = new(*contract) // the queue will fill in its resource and price
			m.push(t, claim.Bid)
		} else {
			t.run(pool)
			m.admit(t)
		}
		if h.Sender != m.coordinator { // that one learns of it from the answer
			m.advertiseUse(pool, market.Attempt{})
		}
	default:
		m.deliver(&protocols.NotStarted{Header: h.Reply(), Attempt: contract.Attempt(), Advert: m.refusingState(pool), Full: full})
		return
	}
	started := m.Spares.starts.Get()
	started.Answer(h)
	started.Attempt, started.Advert = contract.Attempt(), m.state(pool)
	m.deliver(started)
}

func (m *Manager) quoteStart(query *protocols.StartQuery) {
	quote := &protocols.StartQuote{Header: query.Reply(), Ticket: query.Ticket}
	if pool, start := m.pools.Earliest(query.Claim, m.now); pool != nil && !m.paused && query.Sender == m.coordinator {
		quote.Able, quote.Resource, quote.Start = true, pool.Index, start
		if start == market.Never {
			quote.Blocked = pool.Blocked(query.Claim.Job.Needs(), m.now)
		}
		if m.cluster != nil {
			quote.Start = max(start, m.now.Add(m.cluster.Wait(query.Claim.Job)))
		}
	}
	m.send(quote)
}

func (m *Manager) reserve(msg *protocols.Reserve) {
	if msg.Resource < 0 || msg.Resource >= len(m.pools.All) {
		m.unexpected(msg)
		return
	}
	pool := m.pools.All[msg.Resource]
	if pool.CanReserve(msg.Claim) && !m.paused && msg.Sender == m.coordinator {
		pool.Reserve(msg.Claim)
		m.adverts[pool.Index].reserver, m.adverts[pool.Index].reservedFor = msg.Sender, msg.Claim.Rank
	}
	m.send(&protocols.Reserved{Header: msg.Reply(), Ticket: msg.Ticket, State: m.state(pool)})
}

// releaseReservation needs no answer: the coordinator has dropped the reservation from its own view,
// and asks again if a later advert still shows it.
func (m *Manager) releaseReservation(msg *protocols.Release) {
	if msg.Resource < 0 || msg.Resource >= len(m.pools.All) {
		m.unexpected(msg)
		return
	}
	if pool := m.pools.All[msg.Resource]; m.reserver(pool) == msg.Sender {
		pool.Release(msg.Job)
	}
}
