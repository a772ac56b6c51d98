package overlay

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
)

type neighbour struct {
	peer        Peer
	heard, sent market.Time
	neighbours  []Peer // its own, as it last gave them
}

// neighbourSet holds neighbours in the order in which they were added.
type neighbourSet struct {
	entries []neighbour
	// peers mirrors entries. It is replaced and never changed, so that notes can carry it.
	peers []Peer
}

func (s *neighbourSet) Neighbours() []Peer { return s.peers }

func (s *neighbourSet) has(peer Peer) bool { return slices.Contains(s.peers, peer) }

// entry returns nil for a stranger. The pointer holds until the set changes.
func (s *neighbourSet) entry(peer Peer) *neighbour {
	if i := slices.Index(s.peers, peer); i >= 0 {
		return &s.entries[i]
	}
	return nil
}

func (s *neighbourSet) add(peer Peer, now market.Time) {
	s.entries = append(s.entries, neighbour{peer: peer, heard: now, sent: now})
	s.peers = append(slices.Clip(s.peers), peer)
}

func (s *neighbourSet) remove(peer Peer) {
	if i := slices.Index(s.peers, peer); i >= 0 {
		s.entries = slices.Delete(s.entries, i, i+1)
		s.peers = slices.Concat(s.peers[:i], s.peers[i+1:])
	}
}

// expire removes and returns those not heard since the given time.
func (s *neighbourSet) expire(since market.Time) (silent []neighbour) {
	for _, n := range s.entries {
		if n.heard < since {
			silent = append(silent, n)
		}
	}
	for _, n := range silent {
		s.remove(n.peer)
	}
	return silent
}
