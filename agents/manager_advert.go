package agents

// What a manager says of its resources, and what it asks for them.

import (
	"time"

	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// advertised is what a manager remembers of a pool's adverts.
type advertised struct {
	auction  protocols.ConversationID
	sequence uint64
	// reservation is the one that the last advert showed.
	reservation market.Rank
	// understated says that they leave out the capacity on hold, so its release must be announced.
	understated bool
	outdated    bool
	ended       market.Attempt
	// reserver is the last coordinator to have made a reservation, and reservedFor its job.
	reserver    *protocols.Agent
	reservedFor market.Rank
}

// state describes a pool. Holds are left out of it, as they pass too quickly to be worth announcing.
func (m *Manager) state(p *batch.Pool) protocols.State {
	a := &m.adverts[p.Index]
	a.sequence++
	a.understated, a.reservation = a.understated && p.Held().Cores > 0, p.Reserved()
	state := protocols.State{Resource: p.Index, Sequence: a.sequence, Lot: *p.Lot(m.now), Queued: m.queuedCores, ReservedBy: m.reserver(p), Closed: m.paused}
	if a.understated {
		state.Lot.Take(market.Share{Now: p.Held(), AtReservation: p.Held()})
	}
	// An idle or reserved resource shows all, or a job as wide as it could never start.
	if m.site.Withheld > 0 && p.Busy() > 0 && !state.Lot.Reservation.Held {
		state.Lot.Free.Cores = max(state.Lot.Free.Cores-int(m.site.Withheld*float64(p.Resource().Cores)), 0)
	}
	return state
}

// refusingState counts the holds in, now and until they are gone, so that no coordinator tries the same again at once.
func (m *Manager) refusingState(p *batch.Pool) protocols.State {
	m.adverts[p.Index].understated = true
	return m.state(p)
}

// reserver returns the coordinator whose reservation the pool holds, if any.
func (m *Manager) reserver(p *batch.Pool) *protocols.Agent {
	if a := &m.adverts[p.Index]; a.reserver != nil && a.reservedFor == p.Reserved() {
		return a.reserver
	}
	return nil
}

func (m *Manager) advertise(p *batch.Pool) {
	if a := &m.adverts[p.Index]; !a.outdated && m.site.Coordinator != nil {
		a.outdated, m.outdated = true, append(m.outdated, p)
	}
}

// advertiseUse announces that a job has started or, if one is named, ended.
func (m *Manager) advertiseUse(p *batch.Pool, ended market.Attempt) {
	if !m.site.Quiet {
		if m.advertise(p); ended.Number > 0 {
			m.adverts[p.Index].ended = ended
		}
	}
}

func (m *Manager) advertiseAll() {
	for _, p := range m.pools.All {
		m.advertise(p)
	}
}

// advertiseReservations announces those that the site's own queue has made or ended.
func (m *Manager) advertiseReservations() {
	for _, p := range m.pools.Rereserved() {
		if m.adverts[p.Index].reservation != p.Reserved() && m.reserver(p) == nil {
			m.advertise(p)
		}
	}
}

func (m *Manager) sendAdverts() {
	for _, p := range m.outdated {
		a, advert := &m.adverts[p.Index], m.Spares.adverts.Get()
		advert.Address(m.Self, m.coordinator, protocols.SealedAuction, a.auction)
		_, advert.Learning = m.trader(p).(market.Learner)
		advert.State, advert.Ended = m.state(p), a.ended
		a.outdated, a.ended = false, market.Attempt{}
		m.send(advert)
	}
	m.outdated = m.outdated[:0]
}

func (m *Manager) trader(p *batch.Pool) market.Trader {
	if m.site.Traders == nil {
		return nil
	}
	return m.site.Traders[p.Index]
}

func (m *Manager) reprice(p *batch.Pool) {
	m.migration.plan = nil // the pool's jobs or its ask have changed
	if trader := m.trader(p); trader != nil {
		p.SetAsk(market.Seller.Quote(trader, p.Resource().UnitCost(), p.Busy()))
	}
}

func (m *Manager) learn(msg *protocols.Bulletin) {
	for _, p := range m.pools.All {
		if learner, ok := m.trader(p).(market.Learner); ok {
			before := p.Lot(m.now).Ask
			learner.Learn(msg.News, p.Busy() < 1)
			if m.reprice(p); p.Lot(m.now).Ask != before {
				m.advertise(p)
			}
		}
	}
}

type stagedDue struct{}

// stage fixes how much of a starting job's price is for its data, and adds that data to the backlog.
func (m *Manager) stage(t *task, pool *batch.Pool) {
	lot, contract := pool.Lot(m.now), new(*t.contract)
	if contract.Overhead = lot.Overhead(contract.Job); lot.Ask > 0 {
		contract.Overhead = min(contract.Overhead, contract.Price/lot.Ask)
	}
	// A queue takes jobs whatever the link is doing, so only sales are priced by it.
	if t.contract = contract; contract.Mechanism != market.ByQueue {
		m.stagedBy = max(m.stagedBy, m.now).Add(lot.Resource.StagingOf(contract.Job))
		m.updateBacklog()
	}
}

// updateBacklog has an advert follow when the link should be idle again, since jobs may be waiting for the lower price.
func (m *Manager) updateBacklog() {
	backlog := max(m.stagedBy.Sub(m.now), 0)
	if backlog > 0 && (!m.stagedDue.pending() || m.stagedDue.at != m.stagedBy) {
		m.schedule(&m.stagedDue, m.stagedBy, stagedDue{})
	}
	for _, p := range m.pools.All {
		p.SetBacklog(backlog)
	}
}

// heldBacklog is the data of the proposals that await a verdict. In a burst all of them may be accepted.
func (m *Manager) heldBacklog() (staging time.Duration) {
	for _, h := range m.holds {
		staging += h.pool.Resource().StagingOf(h.job)
	}
	return staging
}
