package hub

// The gate between the hub's agents and a peer's. A peer speaks for its own broker, coordinator,
// searcher and workers, and only of its own tasks and of those that were passed to it.

import (
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// show makes a lot what the peer's users can have of it.
func (p *peer) show(lot *market.Lot) {
	r := *lot.Resource
	users := []string{hubSeparator} // which is nobody's name
	for _, user := range r.Users {
		if hub, name, ok := strings.Cut(user, hubSeparator); ok && strings.EqualFold(hub, p.member.Name) {
			users = append(users, name)
		}
	}
	if r.Shares = nil; len(r.Users) > 0 {
		r.Users = users
	}
	lot.Resource, lot.Reservation = &r, market.Reservation{}
}

// believe reports whether a peer's lot makes sense. What is at a shared path there need not be what
// is at that path here, so a job that needs one never goes abroad.
func believe(lot *market.Lot) bool {
	lot.Resource.Shares, lot.Resource.Speed = nil, 0
	return lot.Resource.Cores > 0 && lot.Resource.Cores <= work.MostCores && validPrice(lot.Ask)
}

func (h *Hub) admitFromPeer(p *peer, m protocols.Message) error {
	head := m.Head()
	switch {
	case h.peerWith(head.Sender) != p:
		return errForged
	case isManager(head.Sender) && head.Receiver == &h.broker.Agent:
		return h.admitFromManager(p.member, m)
	case head.Sender == p.broker && isManager(head.Receiver):
		return h.passToWorker(p, m)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	var to *live.Host
	switch {
	case head.Sender == p.broker && head.Receiver == &h.coordinator.Agent && h.screenGuest(p, m),
		head.Sender == p.coordinator && head.Receiver == &h.coordinator.Agent && screenLoad(m):
		to = h.coordinator
	case head.Sender == p.searcher && head.Receiver == &h.searcher.Agent && screenProfile(p, m):
		to = h.searcher
	case head.Sender == p.coordinator && head.Receiver == &h.broker.Agent:
		if !h.screenAnswer(p, m) {
			h.confirmUnread(m)
			return nil
		}
		to = h.broker
	default:
		return errOutOfPlace
	}
	h.tell(to, m)
	return nil
}

func (h *Hub) passToWorker(p *peer, m protocols.Message) error {
	var attempts []market.Attempt
	switch msg := m.(type) {
	case *protocols.Confirm:
	case *protocols.Cancel:
		attempts = append(attempts, msg.Attempt)
	case *protocols.Renewed:
		attempts, msg.LeaseEnd = slices.Concat(msg.Attempts, msg.Over), h.withinLease(msg.LeaseEnd)
	default:
		return errOutOfPlace
	}
	worker := h.memberNamed(workerName(m.Head().Receiver))
	if worker == nil || worker.agent == nil || slices.ContainsFunc(attempts, func(a market.Attempt) bool { return !p.owns(a.Job) }) {
		return errOutOfPlace
	}
	m.Head().Receiver = worker.agent
	h.send(m)
	return nil
}

func (h *Hub) withinLease(end market.Time) market.Time {
	return min(end, h.clock.Now().Add(2*h.timing.Lease))
}

// screenGuest looks at what a peer's broker asks of the coordinator.
func (h *Hub) screenGuest(p *peer, m protocols.Message) bool {
	switch msg := m.(type) {
	case *protocols.Confirm, *protocols.NotUnderstood:
		return true
	case *protocols.Probe:
		msg.Session.LeaseEnd = h.withinLease(msg.Session.LeaseEnd)
		return true
	case *protocols.Cancel:
		return p.owns(msg.Job)
	case *protocols.Bid:
		return p.owns(msg.Job) && validPrice(msg.Bid)
	case *protocols.Request:
		j, user := msg.Job, p.member.Name+hubSeparator+msg.Job.User
		if !p.owns(j.ID) || !validName.MatchString(j.User) || j.Cores < 1 || j.Cores > work.MostCores || j.Memory < 0 || j.GPUs < 0 ||
			j.Estimate < 0 || !validPrice(msg.Bid) || !validPrice(j.Bid) || msg.History == nil || len(msg.History.Visited) == 0 {
			return false
		}
		access, _ := p.accesses.LoadOrStore(user, &market.Access{User: user})
		msg.Job = &market.Job{
			ID: j.ID, Submitted: j.Submitted, User: user, Access: access.(*market.Access),
			Cores: j.Cores, Memory: j.Memory, GPUs: j.GPUs, Estimate: j.Estimate, Value: j.Value, Bid: j.Bid,
		}
		msg.Learning, msg.Session.LeaseEnd, msg.History.Visited[0] = false, h.withinLease(msg.Session.LeaseEnd), p.coordinator
		return true
	}
	return false
}

func screenLoad(m protocols.Message) bool {
	report, ok := m.(*protocols.LoadReport)
	for i := 0; ok && i < len(report.Loads); i++ {
		l := &report.Loads[i]
		ok = l.Cores > 0 && l.Cores < 1<<30 && l.Wanted >= 0 && l.Wanted < 1<<40 && believe(&l.Widest)
	}
	_, query := m.(*protocols.LoadQuery)
	return ok || query
}

func screenProfile(p *peer, m protocols.Message) bool {
	profile, ok := m.(*protocols.Profile)
	for i := 0; ok && i < len(profile.Hits); i++ {
		hit := &profile.Hits[i]
		// With no room shown, a job is passed to the peer's coordinator and never straight to its worker.
		hit.Coordinator, hit.Lot.Free, ok = p.coordinator, market.Capacity{}, believe(&hit.Lot)
	}
	_, query := m.(*protocols.ProfileQuery)
	return ok || query
}

// screenAnswer looks at what a peer's coordinator tells the broker.
func (h *Hub) screenAnswer(p *peer, m protocols.Message) bool {
	passed := func(a market.Attempt) *task {
		if t := h.tasks[a.Job]; t != nil && t.asking == a.Number && t.abroad == p.member {
			return t
		}
		return nil
	}
	var returned *task
	switch msg := m.(type) {
	case *protocols.Confirm, *protocols.NotUnderstood, *protocols.Alive:
		return true
	case *protocols.Agree:
		return passed(msg.Attempt) != nil
	case *protocols.Awarded:
		msg.LeaseEnd = h.withinLease(msg.LeaseEnd)
		return passed(msg.Attempt) != nil && h.peerWith(msg.Manager) == p && isManager(msg.Manager) && validPrice(msg.Price)
	case *protocols.Declined:
		returned, msg.Outcome = passed(msg.Attempt), market.Lost // so that it is asked for again, unless it was cancelled
	case *protocols.Referral:
		returned, msg.ToQueue = passed(msg.Attempt), false
		if next := h.peerWith(msg.To); next == nil || next.coordinator != msg.To || next.trouble != "" {
			msg.To = &h.coordinator.Agent
		}
	}
	if returned != nil {
		h.undoDeal(returned, false)
	}
	return returned != nil
}
