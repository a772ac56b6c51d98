package overlay

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

const (
	newscastPeriod = 30 * time.Second
	leastCache     = 30
	// newsLife clears out the dead where there are too few nodes to push them from the cache.
	newsLife = 15 * newscastPeriod
)

// sighting says that a peer was alive at a time.
type sighting struct {
	Peer Peer        `json:"peer"`
	At   market.Time `json:"at"`
}

// news is one half of an exchange of caches.
type news struct {
	Answer bool        `json:"answer,omitempty"`
	At     market.Time `json:"at"`
	Cache  []sighting  `json:"cache"`
}

func (n *news) Gist() string { return fmt.Sprintf("news of %d peers", len(n.Cache)) }

// newscast swaps caches with a random peer in each cycle. Its neighbours are its latest partners:
// those are nearly mutual, whereas a sample of the cache leaves some nodes in nobody's list.
type newscast struct {
	neighbourSet
	node   Node
	book   addressBook
	degree int
	// cache is freshest first. It is replaced and never changed, so that notes can carry it.
	cache []sighting
}

func newNewscast(node Node, degree int) Member {
	return &newscast{node: node, book: addressBook{node: node}, degree: max(degree, leastDegree)}
}

func (n *newscast) Join(contacts []Peer) {
	n.book.open(contacts)
	n.book.retry(true, n.exchange)
}

func (n *newscast) Tick() {
	since := n.node.Now().Add(-newsLife)
	n.expire(since)
	if stale := slices.IndexFunc(n.cache, func(s sighting) bool { return s.At < since }); stale >= 0 {
		for _, s := range slices.Backward(n.cache[stale:]) {
			n.book.lose(s.Peer)
		}
		n.cache = n.cache[:stale]
	}
	if len(n.cache) > 0 {
		n.exchange(n.cache[n.node.Random().IntN(len(n.cache))].Peer)
	}
	n.book.retry(len(n.peers) == 0, n.exchange)
}

func (n *newscast) Hear(from Peer, note Note) {
	heard, ok := note.(*news)
	if !ok {
		return
	}
	if !heard.Answer {
		n.node.Send(from, &news{Answer: true, At: n.node.Now(), Cache: n.cache})
	}
	n.merge(sighting{from, heard.At}, heard.Cache)
	n.book.find(from)
	n.remove(from)
	if len(n.peers) >= n.degree {
		n.remove(n.peers[0])
	}
	n.add(from, n.node.Now())
}

// Leave tells nobody: Newscast lets the departed age out.
func (n *newscast) Leave() {}

func (n *newscast) exchange(with Peer) { n.node.Send(with, &news{At: n.node.Now(), Cache: n.cache}) }

// merge keeps the freshest sightings, one for each peer.
func (n *newscast) merge(partner sighting, theirs []sighting) {
	size, self := max(leastCache, 2*n.degree), n.node.Self()
	merged := make([]sighting, 0, size)
	keep := func(s sighting) {
		if s.Peer != self && !slices.ContainsFunc(merged, func(m sighting) bool { return m.Peer == s.Peer }) {
			merged = append(merged, s)
		}
	}
	// The partner goes in first so that it always has a place.
	keep(partner)
	for ours := n.cache; len(merged) < size && len(ours)+len(theirs) > 0; {
		if len(theirs) == 0 || len(ours) > 0 && ours[0].At >= theirs[0].At {
			keep(ours[0])
			ours = ours[1:]
		} else {
			keep(theirs[0])
			theirs = theirs[1:]
		}
	}
	slices.SortStableFunc(merged, func(a, b sighting) int { return cmp.Compare(b.At, a.At) })
	n.cache = merged
}
