package agents

// The manager's side of the market: adverts, proposals and their holds, and reservations.

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// advertised is what a manager remembers of a pool's adverts.
type advertised struct {
	auction  protocols.ConversationID
	sequence uint64
	// understated says that the last one left out capacity on hold, so its release must be announced.
	understated bool
}

// hold keeps capacity for a proposal until the verdict.
type hold struct {
	tender  protocols.ConversationID
	pool    *batch.Pool
	job     *market.Job
	expires market.Time
}

type holdsDue struct{}

// state describes a pool. Holds are left out of it, as they pass too quickly to be worth announcing.
func (m *Manager) state(p *batch.Pool) protocols.State {
	a := &m.adverts[p.Index]
	a.sequence++
	a.understated = false
	return protocols.State{Resource: p.Index, Sequence: a.sequence, Lot: *p.Lot(m.now), Closed: m.drain != nil}
}

// refusingState counts the holds in, so that the coordinator does not try the same again at once.
func (m *Manager) refusingState(p *batch.Pool) protocols.State {
	state := m.state(p)
	state.Lot = p.Unheld(m.now)
	m.adverts[p.Index].understated = p.Held.Cores > 0
	return state
}

func (m *Manager) advertise(p *batch.Pool) {
	if m.coordinator != nil {
		advert := m.Spares.adverts.Get()
		advert.Header, advert.State = m.resume(protocols.SealedAuction, m.adverts[p.Index].auction, m.coordinator), m.state(p)
		m.send(advert)
	}
}

func (m *Manager) advertiseAll() {
	for _, p := range m.pools {
		m.advertise(p)
	}
}

func (m *Manager) quote(call *protocols.CallForProposals) {
	if m.findHold(call.Conversation) >= 0 {
		return // a repeat
	}
	pool, offer := m.pools.Best(&call.Claim, m.now)
	if pool == nil || m.drain != nil {
		m.refuse(call)
		return
	}
	job := call.Claim.Job
	expires := m.now.Add(2 * call.ReplyBy.Sub(call.Ticket.Asked))
	m.holds, pool.Held = append(m.holds, hold{call.Conversation, pool, job, expires}), pool.Held.Plus(job.Needs())
	m.watchHold(expires)
	proposal := m.Spares.proposals.Get()
	proposal.Answer(&call.Header)
	proposal.ReplyBy, proposal.Ticket, proposal.Resource, proposal.Offer = expires, call.Ticket, pool.Index, offer
	m.send(proposal)
}

func (m *Manager) refuse(call *protocols.CallForProposals) {
	refusal := &protocols.Refuse{Header: call.Reply(), Ticket: call.Ticket}
	for _, p := range m.pools {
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
	pool.Held = pool.Held.Minus(m.holds[i].job.Needs())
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
	if award.Resource < 0 || award.Resource >= len(m.pools) {
		m.send(&protocols.NotUnderstood{Header: h.Reply(), Act: protocols.ActAcceptProposal})
		return
	}
	pool, contract := m.pools[award.Resource], award.Contract
	claim := market.Claim{Job: contract.Job, Bid: contract.Price, Rank: award.Rank}
	hasRoom := m.takeHold(h.Conversation) == pool || pool.Admits(&claim, m.now)
	inTime := m.now <= contract.Job.StartBy() && (award.LeaseEnd == 0 || m.now < award.LeaseEnd)
	switch {
	case m.tasks[keyOf(contract.Attempt())] != nil: // a repeat, which gets the same answer
	case hasRoom && inTime && m.drain == nil:
		t := m.spareTasks.Get()
		*t = task{manager: m, contract: contract, broker: award.Broker, request: award.Request, leaseEnd: award.LeaseEnd}
		t.run(pool)
		m.admit(t)
	default:
		m.deliver(&protocols.NotStarted{Header: h.Reply(), Attempt: contract.Attempt(), Advert: m.refusingState(pool)})
		return
	}
	started := m.Spares.starts.Get()
	started.Answer(h)
	started.Attempt, started.Advert = contract.Attempt(), m.state(pool)
	m.deliver(started)
}

func (m *Manager) quoteStart(query *protocols.StartQuery) {
	quote := &protocols.StartQuote{Header: query.Reply(), Ticket: query.Ticket}
	if pool, start := m.pools.Earliest(query.Claim, m.now); pool != nil && m.drain == nil {
		quote.Able, quote.Resource, quote.Start = true, pool.Index, start
	}
	m.send(quote)
}

func (m *Manager) reserve(msg *protocols.Reserve) {
	if msg.Resource < 0 || msg.Resource >= len(m.pools) {
		m.unexpected(msg)
		return
	}
	pool := m.pools[msg.Resource]
	if pool.CanReserve(msg.Claim) && m.drain == nil {
		pool.Reserve(msg.Claim)
	}
	m.send(&protocols.Reserved{Header: msg.Reply(), Ticket: msg.Ticket, State: m.state(pool)})
}

// releaseReservation needs no answer: the coordinator has dropped the reservation from its own view,
// and asks again if a later advert still shows it.
func (m *Manager) releaseReservation(msg *protocols.Release) {
	if msg.Resource < 0 || msg.Resource >= len(m.pools) {
		m.unexpected(msg)
		return
	}
	m.pools[msg.Resource].Release(msg.Job)
}
