package agents

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/protocols"
)

// courier makes the messages that commit an agent to something take effect exactly once over a
// host that can lose or repeat them. The sender repeats each until it is confirmed, and the receiver
// drops those that it has seen.
type courier struct {
	byAgent map[*protocols.Agent]*correspondent
	all     []*correspondent
	// confirmed, if set, is told of each message that has been.
	confirmed func(protocols.Message)
}

type correspondent struct {
	sent        uint64
	unconfirmed []protocols.Message // oldest first
	// overtaken is the highest number confirmed since the last repeats. Those below it were probably lost.
	overtaken uint64
	// Its messages below oldest are settled; seen lists the later ones that have arrived, in order.
	oldest uint64
	seen   []uint64
}

func (c *courier) with(peer *protocols.Agent) *correspondent {
	p := c.byAgent[peer]
	if p == nil {
		if c.byAgent == nil {
			c.byAgent = map[*protocols.Agent]*correspondent{}
		}
		p = &correspondent{}
		c.byAgent[peer], c.all = p, append(c.all, p)
	}
	return p
}

// deliver sends a message that must arrive, and only once.
func (a *agent) deliver(m protocols.Message) {
	if a.Timing.Lease > 0 {
		h := m.Head()
		p := a.courier.with(h.Receiver)
		// Counting from the clock keeps the numbers rising through a crash.
		p.sent = max(p.sent, uint64(a.born)) + 1
		h.ReplyWith = &protocols.Serial{Number: p.sent, Made: a.now}
		p.unconfirmed = append(p.unconfirmed, m)
		h.ReplyWith.Oldest = p.unconfirmed[0].Head().ReplyWith.Number
	}
	a.send(m)
}

// abandon stops repeating a message that was given to deliver.
func (a *agent) abandon(m protocols.Message) {
	h := m.Head()
	a.courier.with(h.Receiver).forget(h.ReplyWith.Number)
}

// forget returns the message with that number, if it was still unconfirmed.
func (p *correspondent) forget(number uint64) (m protocols.Message) {
	i := slices.IndexFunc(p.unconfirmed, func(m protocols.Message) bool { return m.Head().ReplyWith.Number >= number })
	switch {
	case i < 0 || p.unconfirmed[i].Head().ReplyWith.Number != number:
		return nil
	case i == 0: // the usual case, in constant time
		m, p.unconfirmed[0], p.unconfirmed = p.unconfirmed[0], nil, p.unconfirmed[1:]
	default:
		m = p.unconfirmed[i]
		p.unconfirmed = slices.Delete(p.unconfirmed, i, i+1)
	}
	return m
}

// alwaysRepeated is how many of the oldest messages are repeated while nothing is confirmed.
const alwaysRepeated = 8

// repeatUnconfirmed does not repeat all: a receiver that is merely slow would fall further behind with
// every round. The newest goes too, so that its confirmation can show that the others were lost.
func (a *agent) repeatUnconfirmed() {
	for _, p := range a.courier.all {
		for i, m := range p.unconfirmed {
			s := m.Head().ReplyWith
			if a.now.Sub(s.Made) >= a.Timing.upkeep()/2 && (s.Number < p.overtaken || i < alwaysRepeated && p.overtaken == 0 || i == len(p.unconfirmed)-1) {
				a.send(m)
			}
		}
		p.overtaken = 0
	}
}

// repeatAll is for a receiver that is known to have missed them.
func (a *agent) repeatAll() {
	for _, p := range a.courier.all {
		for _, m := range p.unconfirmed {
			a.send(m)
		}
	}
}

// sift confirms what asks for it. It returns nil for a confirmation or a repeat, and else the message.
func (a *agent) sift(message any) any {
	m, ok := message.(protocols.Message)
	if !ok {
		return message
	}
	h := m.Head()
	if confirm, ok := m.(*protocols.Confirm); ok {
		p := a.courier.with(h.Sender)
		if m := p.forget(confirm.Number); m != nil {
			if p.overtaken = max(p.overtaken, confirm.Number); a.courier.confirmed != nil {
				a.courier.confirmed(m)
			}
		}
		return nil
	}
	if h.ReplyWith != nil {
		a.send(&protocols.Confirm{Header: h.Reply(), Number: h.ReplyWith.Number})
		if !a.courier.with(h.Sender).firstSight(*h.ReplyWith) {
			return nil
		}
	}
	return message
}

func (p *correspondent) firstSight(s protocols.Serial) bool {
	p.oldest = max(p.oldest, s.Oldest)
	settled, _ := slices.BinarySearch(p.seen, p.oldest)
	p.seen = p.seen[settled:]
	i, repeat := slices.BinarySearch(p.seen, s.Number)
	if repeat || s.Number < p.oldest {
		return false
	}
	p.seen = slices.Insert(p.seen, i, s.Number)
	return true
}
