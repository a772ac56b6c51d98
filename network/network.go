package network

import (
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Node is a node's number within one Network.
type Node int32

// Network is a topology in use by one simulation. It is not safe for concurrent use.
type Network struct {
	numbers map[string]Node
	names   []string
	nodes   []node
	// links holds one direction of each link, in the topology's order.
	links       []*channel
	messageSize float64
	traffic     traffic
}

type node struct {
	out []*channel
	// A node with a single link is reached through its neighbour, so that a star needs no routing table.
	up, down *channel
	// towards holds, for each other node, its next channel on the way here. It is filled on first use.
	towards   []*channel
	component int
}

// channel is one direction of a link.
type channel struct {
	from, to  Node
	reverse   *channel
	bandwidth float64
	latency   time.Duration
	// transmit is how long a message occupies the channel, and freeAt when the last one has left.
	transmit time.Duration
	freeAt   market.Time
	// cuts counts the reasons why the link is down.
	cuts int
	// messages and data, in bytes, are what it has carried.
	messages int64
	data     float64
	// pipe is the channel as flows see it. It is made when the first one comes.
	pipe *pipe
}

// New returns an idle network for messages of the given size in bytes. Bandwidths must be positive.
func New(t Topology, messageSize float64) *Network {
	n := &Network{numbers: map[string]Node{}, messageSize: messageSize}
	for _, name := range t.Nodes {
		n.number(name)
	}
	for _, l := range t.Links {
		if from, to := n.number(l.From), n.number(l.To); from != to {
			there := &channel{from: from, to: to, bandwidth: l.Bandwidth, latency: l.Latency, transmit: market.Seconds(messageSize / l.Bandwidth)}
			back := *there
			back.from, back.to, back.reverse, there.reverse = to, from, there, &back
			n.nodes[from].out, n.nodes[to].out = append(n.nodes[from].out, there), append(n.nodes[to].out, &back)
			n.links = append(n.links, there)
		}
	}
	for i := range n.nodes {
		if v := &n.nodes[i]; len(v.out) == 1 {
			v.up, v.down = v.out[0], v.out[0].reverse
		}
	}
	n.findComponents()
	return n
}

func (n *Network) number(name string) Node {
	v, ok := n.numbers[name]
	if !ok {
		v = Node(len(n.nodes))
		n.numbers[name], n.names, n.nodes = v, append(n.names, name), append(n.nodes, node{})
	}
	return v
}

// Node looks a node up by name.
func (n *Network) Node(name string) (Node, bool) {
	v, ok := n.numbers[name]
	return v, ok
}

// Connected reports whether a route joins the two nodes.
func (n *Network) Connected(a, b Node) bool { return n.nodes[a].component == n.nodes[b].component }

// Forward moves a message that is at one node over the next link towards another, which must be
// connected to it and not the same. It returns the node at that link's far end, and when the message
// gets there. Calls must come in order of time, as links are first come, first served.
func (n *Network) Forward(at, to Node, now market.Time) (Node, market.Time) {
	c := n.nextChannel(at, to)
	if c == nil || c.cuts > 0 {
		return Nowhere, now
	}
	c.messages++
	c.freeAt = max(c.freeAt, now).Add(c.transmit)
	return c.to, c.freeAt.Add(c.latency)
}
