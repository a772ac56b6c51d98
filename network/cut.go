package network

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
)

// Nowhere is where [Network.Forward] takes a message that has no way on.
const Nowhere Node = -2

// Cut takes the links between two nodes down, or with a negative count undoes that. Messages and flows go
// around them where they can. Where they cannot, a message is lost and a flow stands still.
func (n *Network) Cut(a, b Node, count int, now market.Time) {
	n.liftFlows(now)
	for _, c := range n.nodes[a].out {
		if c.to == b {
			c.cuts, c.reverse.cuts = c.cuts+count, c.reverse.cuts+count
		}
	}
	for i := range n.nodes {
		n.nodes[i].towards = nil
	}
}

// Bar makes the flows for which barred is true stand still, later ones too. Call it again whenever that changes.
func (n *Network) Bar(barred func(*Flow) bool, now market.Time) {
	n.liftFlows(now)
	n.traffic.barred = barred
}

// liftFlows has what is left of each flow find its way anew at this instant.
func (n *Network) liftFlows(now market.Time) {
	t := &n.traffic
	n.runUntil(now)
	for _, r := range slices.SortedFunc(maps.Values(t.routes), func(a, b *route) int { return cmp.Or(int(a.ends.from-b.ends.from), int(a.ends.to-b.ends.to)) }) {
		for !r.idle() {
			x := r.moving.First()
			x.bytes = n.takeOff(x, now)
			x.enter(&t.stalled)
		}
	}
	for t.stalled.Len() > 0 {
		x := t.stalled.First()
		x.leave()
		x.at = now
		x.enter(&t.waiting)
	}
}
