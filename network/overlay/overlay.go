// Package overlay holds the protocols by which searchers keep a few neighbours each, so that a
// search can reach the whole grid without a central directory. Each is a state machine for one
// node. It owns no clock or network: its searcher ticks it and carries its notes.
package overlay

import (
	"math/rand/v2"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Peer is a node of an overlay.
type Peer = *protocols.Agent

// Note is what one member tells another. It can be written as JSON, and is not changed once sent.
type Note interface{ Gist() string }

// Node is what a member needs of the searcher that it lives in.
type Node interface {
	Self() Peer
	Now() market.Time
	Random() *rand.Rand
	// Send may lose, repeat, delay or reorder the note.
	Send(to Peer, note Note)
}

// Member is one node's part in an overlay. A node that returns after a crash gets a new one.
type Member interface {
	// Join is called once, first. Some of the contacts may be down, or not have joined yet.
	Join(contacts []Peer)
	// Tick is called once in each of the protocol's periods.
	Tick()
	Hear(from Peer, note Note)
	// Leave is called last, unless the node crashes.
	Leave()
	// Neighbours are those to which a search is passed on. The caller does not change or keep the slice.
	Neighbours() []Peer
}

// Protocol is one way to keep an overlay.
type Protocol struct {
	Period time.Duration
	// New makes a member that aims at about `degree` neighbours.
	New func(node Node, degree int) Member
}

// Protocols are the overlays, by name.
var Protocols = map[string]Protocol{
	"static":   {linkPeriod, newStatic},
	"gnutella": {linkPeriod, newGnutella},
	"newscast": {newscastPeriod, newNewscast},
	"blatant":  {linkPeriod, newBlatant},
}
