package hub

import (
	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/network/overlay"
)

// How the coordinator and the searcher know of the peers.

// introducePeers tells the coordinator which it can trade with. The caller holds the lock.
func (h *Hub) introducePeers() {
	coordinators := agents.Peers{&h.coordinator.Agent}
	for _, p := range h.peers {
		if p.trouble == "" {
			coordinators = append(coordinators, p.coordinator)
		}
	}
	h.tell(h.coordinator, coordinators)
}

// reach has the searcher keep a copy of what each peer offers, so that looking there sends no message.
func (h *Hub) reach() agents.Reach {
	return agents.Reach{Coordinator: &h.coordinator.Agent, Discovery: agents.Discovery{Method: agents.Neighbours, Overlay: overlay.Protocol{
		Period: work.Beat(h.timing), New: func(overlay.Node, int) overlay.Member { return peerList{h} },
	}}}
}

// peerList is an overlay that the hubs' owners keep.
type peerList struct{ *Hub }

func (peerList) Join([]overlay.Peer)             {}
func (peerList) Tick()                           {}
func (peerList) Hear(overlay.Peer, overlay.Note) {}
func (peerList) Leave()                          {}

func (l peerList) Neighbours() (searchers []overlay.Peer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.peers {
		if p.trouble == "" {
			searchers = append(searchers, p.searcher)
		}
	}
	return searchers
}
