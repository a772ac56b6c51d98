package hub

import (
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Which agent has a name, and whose it is.

// hubSeparator joins the name of a hub to that of one of its users or workers. No name can hold it.
const hubSeparator = "/"

func isManager(a *protocols.Agent) bool { return strings.HasPrefix(a.Name, work.ManagerOf("")) }

func workerName(manager *protocols.Agent) string {
	return strings.TrimPrefix(manager.Name, work.ManagerOf(""))
}

// workerWith is called under the lock.
func (h *Hub) workerWith(manager *protocols.Agent) *member {
	return h.member(workerName(manager))
}

// peerWith returns the peer whose agent that is, or nil.
func (h *Hub) peerWith(agent *protocols.Agent) *peer {
	p, _ := h.foreign.Load(agent)
	owner, _ := p.(*peer)
	return owner
}

func (h *Hub) agentNamed(name string) *protocols.Agent {
	switch name {
	case h.broker.Agent.Name:
		return &h.broker.Agent
	case h.coordinator.Agent.Name:
		return &h.coordinator.Agent
	case h.searcher.Agent.Name:
		return &h.searcher.Agent
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.peers {
		switch name {
		case p.broker.Name:
			return p.broker
		case p.coordinator.Name:
			return p.coordinator
		}
	}
	if m := h.workerWith(&protocols.Agent{Name: name}); m != nil && m.agent != nil && m.agent.Name == name {
		return m.agent
	}
	return formerBroker(name)
}

// formerBroker stands for that of a hub that is no peer any more, whose guests a worker may still have.
func formerBroker(name string) *protocols.Agent {
	if !strings.HasPrefix(name, "broker@hub-") {
		return nil
	}
	return &protocols.Agent{Name: name}
}

// agentNamedBy takes every manager for the peer's, as two hubs may have workers of one name.
func (h *Hub) agentNamedBy(p *peer, name string) *protocols.Agent {
	if !strings.HasPrefix(name, work.ManagerOf("")) {
		if known := h.agentNamed(name); known != nil && (known.PID != nil || h.peerWith(known) != nil) {
			return known
		}
	}
	if _, rest, _ := strings.Cut(name, "@"); !validName.MatchString(rest) {
		return nil
	}
	return h.agentAt(p, name)
}

// agentAt returns the hub's one stand-in for an agent of the peer's.
func (h *Hub) agentAt(p *peer, name string) *protocols.Agent {
	agent, known := p.agents.LoadOrStore(name, &protocols.Agent{Name: name})
	if !known {
		h.foreign.Store(agent, p)
	}
	return agent.(*protocols.Agent)
}
