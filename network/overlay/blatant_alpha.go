package overlay

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
)

const (
	alphaKept = 28
	alphaLife = 10 * linkPeriod
)

type distance struct {
	peer Peer
	hops int
	at   market.Time
}

// alphaTable is a BlatAnt node's partial view: the shortest recent walk from each of a few peers,
// oldest first.
type alphaTable []distance

// learn records a walk, and returns the fewest hops known to its peer.
func (t *alphaTable) learn(peer Peer, hops int, now market.Time) int {
	if i := slices.IndexFunc(*t, func(d distance) bool { return d.peer == peer }); i >= 0 {
		if known := (*t)[i].hops; known < hops {
			return known
		}
		*t = slices.Delete(*t, i, i+1)
	}
	*t = remember(*t, distance{peer, hops, now}, alphaKept)
	return hops
}

func (t *alphaTable) expire(now market.Time) {
	*t = slices.DeleteFunc(*t, func(d distance) bool { return now.Sub(d.at) > alphaLife })
}
