package network

import (
	"cmp"

	"github.com/gridmarket-go/gridmarket/internal/pqueue"
	"github.com/gridmarket-go/gridmarket/market"
)

func (n *Network) nextChannel(at, to Node) *channel {
	if up := n.nodes[at].up; up != nil {
		return up
	}
	if down := n.nodes[to].down; down != nil {
		if down.from == at {
			return down
		}
		to = down.from
	}
	if n.nodes[to].towards == nil {
		n.nodes[to].towards = n.routesTo(to)
	}
	return n.nodes[to].towards[at]
}

// distance orders routes: by latency, then by hops, then by the time to transmit a megabyte,
// so that flows take the faster of two parallel links however small the messages are.
type distance struct {
	latency  market.Time
	hops     int
	transmit market.Time
}

func (d distance) compare(e distance) int {
	return cmp.Or(cmp.Compare(d.latency, e.latency), d.hops-e.hops, cmp.Compare(d.transmit, e.transmit))
}

type visit struct {
	pqueue.Place
	node    Node
	reached bool
	distance
}

func (v *visit) Before(w *visit) bool { return cmp.Or(v.compare(w.distance), int(v.node-w.node)) < 0 }

// routesTo is Dijkstra's algorithm. Gonum's breaks ties in map order, which would make runs differ.
func (n *Network) routesTo(to Node) []*channel {
	towards := make([]*channel, len(n.nodes))
	visits := make([]visit, len(n.nodes))
	var frontier pqueue.Queue[*visit]
	visits[to] = visit{node: to, reached: true}
	for frontier.Push(&visits[to]); frontier.Len() > 0; {
		v := frontier.First()
		frontier.Remove(v)
		for _, c := range n.nodes[v.node].out {
			d := distance{v.latency.Add(c.latency), v.hops + 1, v.transmit.Add(market.Seconds(1e6 / c.bandwidth))}
			if w := &visits[c.to]; c.cuts == 0 && n.nodes[c.to].up == nil && (!w.reached || d.compare(w.distance) < 0) {
				frontier.Remove(w)
				w.node, w.reached, w.distance, towards[c.to] = c.to, true, d, c.reverse
				frontier.Push(w)
			}
		}
	}
	return towards
}

func (n *Network) findComponents() {
	count := 0
	for start := range n.nodes {
		if n.nodes[start].component != 0 {
			continue
		}
		count++
		n.nodes[start].component = count
		for stack := []Node{Node(start)}; len(stack) > 0; {
			v := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for _, c := range n.nodes[v].out {
				if n.nodes[c.to].component == 0 {
					n.nodes[c.to].component, stack = count, append(stack, c.to)
				}
			}
		}
	}
}
