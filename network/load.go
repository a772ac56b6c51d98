package network

import "github.com/gridmarket-go/gridmarket/market"

// Load is what a link has carried: Out from its From to its To, and Back the other way.
type Load struct {
	Link
	Out, Back Carried
}

// Carried is the traffic in one direction of a link.
type Carried struct {
	Messages int64
	// MessageBytes is the size of those messages, and DataBytes that of the flows.
	MessageBytes, DataBytes float64
}

// Bytes is all of the traffic.
func (c Carried) Bytes() float64 { return c.MessageBytes + c.DataBytes }

// Loads returns the load of each link that joins two different nodes, in the topology's order.
// A flow that is still moving counts in full, and a cancelled one for what it had sent.
func (n *Network) Loads() []Load {
	carried := func(c *channel) Carried {
		return Carried{c.messages, float64(c.messages) * n.messageSize, max(c.data, 0)}
	}
	loads := make([]Load, len(n.links))
	for i, c := range n.links {
		loads[i] = Load{Link{n.names[c.from], n.names[c.to], c.bandwidth, c.latency}, carried(c), carried(c.reverse)}
	}
	return loads
}

// carry adds data to the load of each channel between the ends.
func (n *Network) carry(e ends, bytes float64) {
	for at := e.from; at != e.to; {
		c := n.nextChannel(at, e.to)
		at, c.data = c.to, c.data+bytes
	}
}

// unsent looks ahead on a copy of the route, since catching it up would change how later times round.
func (t *transfer) unsent(r *route, now market.Time) float64 {
	ahead := *r
	ahead.catchUp(now)
	return min(max(t.goal-ahead.progress, 0), t.bytes)
}
