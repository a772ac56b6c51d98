package overlay

import (
	"fmt"
	"slices"
)

const (
	pingTTL = 3
	// pingRest is the number of ticks after a ping before the next.
	pingRest   = 3
	routesKept = 32
	hostsKept  = 8
)

type ping struct {
	ID  uint64 `json:"id"`
	TTL int    `json:"ttl"`
}

func (n *ping) Gist() string { return fmt.Sprintf("ping %x, TTL %d", n.ID, n.TTL) }

// pong names a host that has room for a link.
type pong struct {
	ID   uint64 `json:"id"`
	TTL  int    `json:"ttl"`
	Host Peer   `json:"host"`
}

func (n *pong) Gist() string { return fmt.Sprintf("pong %x from %s", n.ID, n.Host.Name) }

// route is the way back to a ping's origin, where back is nil.
type route struct {
	id   uint64
	back Peer
}

// gnutella finds neighbours with the pings and pongs of Gnutella 0.4.
type gnutella struct {
	links
	routes []route
	hosts  []Peer // from the latest pongs, which tend to come from furthest away
	rest   int
}

func newGnutella(node Node, degree int) Member { return &gnutella{links: newLinks(node, degree)} }

func (g *gnutella) Join(contacts []Peer) {
	g.book.open(contacts)
	g.book.retry(true, g.insist)
}

func (g *gnutella) Tick() {
	g.bury()
	g.shed()
	g.keepAlive(0)
	g.book.retry(len(g.peers) == 0, g.insist)
	g.replenish()
}

func (g *gnutella) Hear(from Peer, note Note) {
	g.hear(from, note)
	switch note := note.(type) {
	case *ping:
		g.flood(from, note)
	case *pong:
		g.retrace(note)
	}
}

func (g *gnutella) Leave() {
	for _, peer := range g.peers {
		g.drop(peer, nil)
	}
}

// shed ends the oldest link that both ends can spare.
func (g *gnutella) shed() {
	spare := slices.IndexFunc(g.entries, func(n neighbour) bool { return len(n.neighbours) > g.degree })
	if spare >= 0 && len(g.peers) > g.degree {
		g.drop(g.peers[spare], nil)
	}
}

// replenish offers the missing links to known hosts, or pings for more hosts.
func (g *gnutella) replenish() {
	g.rest = max(g.rest-1, 0)
	missing := g.degree - len(g.peers)
	for ; missing > 0 && len(g.hosts) > 0; missing-- {
		last := len(g.hosts) - 1
		g.offer(g.hosts[last])
		g.hosts = g.hosts[:last]
	}
	if missing > 0 && g.rest == 0 && len(g.peers) > 0 {
		g.rest = pingRest
		id := g.node.Random().Uint64()
		g.routes = remember(g.routes, route{id: id}, routesKept)
		g.send(g.anyNeighbour(), &ping{ID: id, TTL: pingTTL})
	}
}

func (g *gnutella) route(id uint64) (back Peer, seen bool) {
	for _, r := range g.routes {
		if r.id == id {
			return r.back, true
		}
	}
	return nil, false
}

func (g *gnutella) flood(from Peer, note *ping) {
	if _, seen := g.route(note.ID); seen {
		return
	}
	g.routes = remember(g.routes, route{note.ID, from}, routesKept)
	if len(g.peers) <= g.degree {
		g.send(from, &pong{ID: note.ID, TTL: pingTTL, Host: g.node.Self()})
	}
	if note.TTL <= 1 {
		return
	}
	onward := &ping{ID: note.ID, TTL: note.TTL - 1}
	for _, peer := range g.peers {
		if peer != from {
			g.send(peer, onward)
		}
	}
}

func (g *gnutella) retrace(note *pong) {
	switch back, seen := g.route(note.ID); {
	case back != nil && note.TTL > 1:
		g.send(back, &pong{ID: note.ID, TTL: note.TTL - 1, Host: note.Host})
	case seen && back == nil && g.stranger(note.Host):
		g.hosts = remember(g.hosts, note.Host, max(hostsKept, g.degree))
	}
}
