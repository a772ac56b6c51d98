package overlay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
)

const (
	// blatantD is the algorithm's D. The diameter settles below 2D-1.
	blatantD  = 5
	farApart  = 2*blatantD - 1
	antBirth  = 0.05 // per node and tick
	antLife   = 50   // hops
	trailKept = 15
	// visitsKept covers about twenty minutes of a node's ants.
	visitsKept = 32
	// kappa is the chance that a discovery ant ignores the pheromone.
	kappa = 0.5
	// constructionLife is how often full nodes pass a construction ant on before one makes room.
	constructionLife = 4
)

// discoveryAnt wanders, and tells each node where it has been.
type discoveryAnt struct {
	visit
	Trail []Peer `json:"trail"` // oldest first
}

// visit names one hop of one ant.
type visit struct {
	Nest Peer        `json:"nest"`
	Born market.Time `json:"born"`
	Life int         `json:"life"`
}

func (n *discoveryAnt) Gist() string { return fmt.Sprintf("discovery ant, %d hops left", n.Life) }

// constructionAnt seeks a link for a node that is joining or has lost one.
type constructionAnt struct {
	For  Peer `json:"for"`
	Life int  `json:"life"`
}

func (n *constructionAnt) Gist() string { return "construction ant for " + n.For.Name }

// optimisationAnt asks a distant node for a short cut.
type optimisationAnt struct{}

func (*optimisationAnt) Gist() string { return "optimisation ant" }

// blatant is our reading of BlatAnt-S, which takes distances straight from the ants' trails.
//
// The Ping and Update-Neighbours ants are the link note, and the Unlink ant is unlink. An ant
// tops a pheromone up and it then evaporates at a fixed rate, so its age stands for its strength:
// beta is the time since a neighbour was heard, and gamma the time since it was sent anything.
type blatant struct {
	links
	alpha     alphaTable
	announced []Peer // the neighbours at the last tick
	visits    []visit
}

func newBlatant(node Node, degree int) Member { return &blatant{links: newLinks(node, degree)} }

func (b *blatant) Join(contacts []Peer) {
	b.book.open(contacts)
	b.book.retry(true, b.construct)
}

func (b *blatant) Tick() {
	// The neighbours of a crashed node close the ring that it would have made had it left.
	for _, crashed := range b.bury() {
		if next := after(crashed.neighbours, b.node.Self()); next != nil {
			b.construct(next)
		}
	}
	if slices.Equal(b.announced, b.peers) {
		b.keepAlive(linkPeriod / 2)
	} else {
		b.keepAlive(0)
		b.announced = b.peers
	}
	// A construction ant would be passed on by a full contact, and add a link at every retry.
	b.book.retry(len(b.peers) == 0, b.insist)
	b.alpha.expire(b.node.Now())
	if b.node.Random().Float64() < antBirth {
		b.wander(&discoveryAnt{visit: visit{b.node.Self(), b.node.Now(), antLife}}, nil)
	}
}

func (b *blatant) Hear(from Peer, note Note) {
	b.hear(from, note)
	switch ant := note.(type) {
	case *discoveryAnt:
		if slices.Contains(b.visits, ant.visit) {
			return // a repeat would walk on as a second ant, and their number grow with every hop
		}
		b.visits = remember(b.visits, ant.visit, visitsKept)
		b.disconnect(ant.Trail)
		b.connect(ant.Trail)
		b.wander(ant, from)
	case *constructionAnt:
		b.admit(ant)
	case *optimisationAnt:
		if len(b.peers) < b.degree {
			b.offer(from)
		}
	}
}

func (b *blatant) Leave() {
	ring := b.peers
	for _, peer := range ring {
		b.drop(peer, after(ring, peer))
	}
}

// after returns the next in the ring, or nil if peer is not in it or is alone there.
func after(ring []Peer, peer Peer) Peer {
	if i := slices.Index(ring, peer); i >= 0 && len(ring) > 1 {
		return ring[(i+1)%len(ring)]
	}
	return nil
}

func (b *blatant) construct(through Peer) {
	if b.stranger(through) {
		b.send(through, &constructionAnt{For: b.node.Self(), Life: constructionLife})
	}
}

func (b *blatant) admit(ant *constructionAnt) {
	switch {
	case ant.For == b.node.Self():
		// It has come home, so the two were connected all along.
	case b.has(ant.For):
		b.send(ant.For, &link{Neighbours: b.peers})
	case b.full() && ant.Life > 0:
		b.send(b.anyNeighbour(), &constructionAnt{For: ant.For, Life: ant.Life - 1})
	default:
		b.insist(ant.For)
	}
}

// wander sends an ant on, and back where it came from only at a dead end.
func (b *blatant) wander(ant *discoveryAnt, from Peer) {
	if ant.Life <= 0 || len(b.peers) == 0 {
		return
	}
	ways := slices.DeleteFunc(slices.Clone(b.entries), func(n neighbour) bool {
		return n.peer == from && len(b.peers) > 1
	})
	way := slices.MinFunc(ways, func(m, n neighbour) int { return cmp.Compare(m.sent, n.sent) })
	if random := b.node.Random(); random.Float64() < kappa {
		way = ways[random.IntN(len(ways))]
	}
	trail := ant.Trail[max(len(ant.Trail)+1-trailKept, 0):]
	b.send(way.peer, &discoveryAnt{visit{ant.Nest, ant.Born, ant.Life - 1}, append(slices.Clip(trail), b.node.Self())})
}

// connect applies the connection rule: link with a node that seems 2D-1 or more hops away.
func (b *blatant) connect(trail []Peer) {
	var furthest Peer
	hops, most, now := 0, farApart-1, b.node.Now()
	for _, peer := range slices.Backward(trail) {
		switch {
		case peer == b.node.Self():
			hops = 0
		case b.has(peer):
			hops = 1
		case slices.ContainsFunc(b.entries, func(n neighbour) bool { return slices.Contains(n.neighbours, peer) }):
			hops = 2
		default:
			hops = b.alpha.learn(peer, hops+1, now)
		}
		if hops > most {
			furthest, most = peer, hops
		}
	}
	if furthest != nil && len(b.peers) < b.degree {
		b.send(furthest, &optimisationAnt{})
	}
}

// disconnect applies the disconnection rule: of two neighbours that the trail joins in under
// D hops without passing through this node, drop the one with more links.
func (b *blatant) disconnect(trail []Peer) {
	floor := max(2, b.degree/2)
	if len(b.peers) <= floor {
		return
	}
	var last *neighbour
	hops := 0
	for _, peer := range trail {
		hops++
		// Only the last in name order may cut a cycle, as two cuts at once could split the overlay.
		if peer.Name >= b.node.Self().Name {
			last = nil
			continue
		}
		n := b.entry(peer)
		if n == nil {
			continue
		}
		if last != nil && last != n && hops+1 <= blatantD {
			if len(last.neighbours) > len(n.neighbours) {
				n = last
			}
			if len(n.neighbours) > floor {
				b.drop(n.peer, nil)
			}
			return
		}
		last, hops = n, 0
	}
}
