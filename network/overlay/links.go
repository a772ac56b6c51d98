package overlay

import (
	"fmt"
	"time"
)

const (
	linkPeriod = 100 * time.Second
	// linkPatience outlasts three lost keep-alives in a row.
	linkPatience = 9 * linkPeriod / 2
	// leastDegree is the least aim that holds together: two links each make separate rings.
	leastDegree = 3
	// spareLinks is the room above the degree, which lets newcomers into a settled overlay.
	spareLinks = 2
)

// link offers a link, accepts one, or keeps one alive. All three mean "count me as a neighbour",
// so the next keep-alive mends whatever a lost, repeated or late note has left one-sided.
type link struct {
	// Offer asks for a link in answer.
	Offer bool `json:"offer,omitempty"`
	// Urgent asks a full node to make room.
	Urgent     bool   `json:"urgent,omitempty"`
	Neighbours []Peer `json:"neighbours,omitempty"`
}

func (n *link) Gist() string {
	if n.Offer {
		return "offer of a link"
	}
	return fmt.Sprintf("link, one of %d", len(n.Neighbours))
}

// unlink refuses or ends a link.
type unlink struct {
	// Instead, if set, is a peer to link with so that the overlay stays whole.
	Instead Peer `json:"instead,omitempty"`
}

func (n *unlink) Gist() string {
	if n.Instead != nil {
		return "unlink, try " + n.Instead.Name
	}
	return "unlink"
}

// links keeps mutual links to a bounded number of live neighbours.
type links struct {
	neighbourSet
	node   Node
	book   addressBook
	degree int
}

func newLinks(node Node, degree int) links {
	return links{node: node, book: addressBook{node: node}, degree: max(degree, leastDegree)}
}

func (l *links) full() bool { return len(l.peers) >= l.degree+spareLinks }

func (l *links) stranger(peer Peer) bool { return peer != l.node.Self() && !l.has(peer) }

func (l *links) anyNeighbour() Peer { return l.peers[l.node.Random().IntN(len(l.peers))] }

func (l *links) send(to Peer, note Note) {
	if n := l.entry(to); n != nil {
		n.sent = l.node.Now()
	}
	l.node.Send(to, note)
}

func (l *links) offer(to Peer) {
	if l.stranger(to) {
		l.send(to, &link{Offer: true, Neighbours: l.peers})
	}
}

func (l *links) insist(to Peer) {
	if l.stranger(to) {
		l.send(to, &link{Offer: true, Urgent: true, Neighbours: l.peers})
	}
}

func (l *links) drop(peer, instead Peer) {
	l.remove(peer)
	l.send(peer, &unlink{Instead: instead})
}

// hear must see every note, as any is a sign of life. No exchange that it starts is endless:
// an answer is not an offer, a peer that is handed on does not insist, and a refusal names nobody.
func (l *links) hear(from Peer, note Note) {
	if n := l.entry(from); n != nil {
		n.heard = l.node.Now()
	}
	switch note := note.(type) {
	case *link:
		l.accept(from, note)
	case *unlink:
		l.remove(from)
		if note.Instead != nil {
			l.offer(note.Instead)
		}
	}
}

func (l *links) accept(from Peer, note *link) {
	l.book.find(from)
	if !l.has(from) {
		if l.full() {
			if !note.Urgent {
				l.send(from, &unlink{})
				return
			}
			l.drop(l.anyNeighbour(), from)
		}
		l.add(from, l.node.Now())
	}
	l.entry(from).neighbours = note.Neighbours
	if note.Offer {
		l.send(from, &link{Urgent: note.Urgent, Neighbours: l.peers})
	}
}

// bury removes and returns the neighbours that seem to have crashed.
func (l *links) bury() []neighbour {
	silent := l.expire(l.node.Now().Add(-linkPatience))
	for _, n := range silent {
		l.book.lose(n.peer)
	}
	return silent
}

// keepAlive writes to the neighbours that have been sent nothing for the given time.
func (l *links) keepAlive(quiet time.Duration) {
	note := &link{Neighbours: l.peers}
	for _, n := range l.entries {
		if l.node.Now().Sub(n.sent) >= quiet {
			l.send(n.peer, note)
		}
	}
}
