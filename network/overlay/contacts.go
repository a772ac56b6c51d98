package overlay

import "slices"

const (
	// retryTicks is the mean number of ticks between retries by a node that has neighbours.
	retryTicks = 6
	lostKept   = 8
)

// addressBook holds the peers through which a node finds its way back into the overlay. A node
// cannot tell that it is on one side of a partition, so it retries them even when all seems well.
type addressBook struct {
	node     Node
	contacts []Peer
	lost     []Peer // neighbours that fell silent, oldest first
}

func (b *addressBook) open(contacts []Peer) { b.contacts = others(b.node.Self(), contacts) }

func (b *addressBook) lose(peer Peer) {
	if !slices.Contains(b.contacts, peer) {
		b.lost = remember(b.lost, peer, lostKept)
	}
}

func (b *addressBook) find(peer Peer) { b.lost = without(b.lost, peer) }

// retry calls on those whose turn it is in this tick: everyone if the node is alone.
func (b *addressBook) retry(alone bool, call func(Peer)) {
	random := b.node.Random()
	for _, peers := range [][]Peer{b.contacts, b.lost} {
		if alone {
			for _, peer := range peers {
				call(peer)
			}
		} else if len(peers) > 0 && random.IntN(retryTicks) == 0 {
			call(peers[random.IntN(len(peers))])
		}
	}
}

// others copies peers, leaving out self and repeats.
func others(self Peer, peers []Peer) []Peer {
	var kept []Peer
	for _, peer := range peers {
		if peer != self && !slices.Contains(kept, peer) {
			kept = append(kept, peer)
		}
	}
	return kept
}

// remember puts item last in list, in place, and forgets the first if that makes more than limit.
func remember[T comparable](list []T, item T, limit int) []T {
	if list = without(list, item); len(list) >= limit {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}

// without removes item from list, in place.
func without[T comparable](list []T, item T) []T {
	if i := slices.Index(list, item); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}
