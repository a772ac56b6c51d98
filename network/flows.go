package network

import (
	"iter"
	"math"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/pqueue"
	"github.com/gridmarket-go/gridmarket/market"
)

// Flow is one transfer of data.
type Flow struct {
	// Owner is whatever was given to StartFlow.
	Owner any

	transfer transfer
}

// transfer is a flow's state. It waits out the latency, moves on its route, and is then finished
// until AdvanceFlows yields it. With no way on it is stalled. Each stage has its queue.
type transfer struct {
	pqueue.Place
	flow     *Flow
	ends     ends
	bytes    float64
	sequence uint64
	// at is when a waiting transfer will start to move, or when a finished one arrived.
	at market.Time
	// While it moves, a transfer has a route, and finishes when the route's progress reaches goal.
	route *route
	goal  float64
	// queue is nil once the transfer has been yielded or cancelled.
	queue *pqueue.Queue[*transfer]
}

func (t *transfer) Before(u *transfer) bool {
	switch {
	case t.route != nil && t.goal != u.goal:
		return t.goal < u.goal
	case t.route == nil && t.at != u.at:
		return t.at < u.at
	}
	return t.sequence < u.sequence
}

func (t *transfer) leave() {
	if t.queue != nil {
		t.queue.Remove(t)
	}
	t.queue, t.route = nil, nil
}

func (t *transfer) enter(queue *pqueue.Queue[*transfer]) {
	t.queue = queue
	queue.Push(t)
}

// traffic is the state of all flows at the instant clock.
type traffic struct {
	clock                      market.Time
	started                    uint64
	waiting, stalled, finished pqueue.Queue[*transfer]
	barred                     func(*Flow) bool
	routes                     map[ends]*route
	sharing
}

// TransferTime returns how long a flow between two connected nodes takes on an idle network, which must not be cut.
func (n *Network) TransferTime(from, to Node, bytes float64) time.Duration {
	if from == to {
		return 0
	}
	latency, bandwidth, _ := n.survey(from, to)
	if bytes > 0 {
		return market.Time(latency).Add(market.Seconds(bytes / bandwidth)).Sub(0)
	}
	return latency
}

// survey returns a route's latency and the bandwidth of its slowest link, as far as it is open.
func (n *Network) survey(from, to Node) (latency time.Duration, bandwidth float64, open bool) {
	arrival, bandwidth := market.Time(0), math.MaxFloat64
	for from != to {
		c := n.nextChannel(from, to)
		if c == nil || c.cuts > 0 {
			break
		}
		from, arrival, bandwidth = c.to, arrival.Add(c.latency), min(bandwidth, c.bandwidth)
	}
	return arrival.Sub(0), bandwidth, from == to
}

// StartFlow starts to send data between two nodes, which must be connected and not the same.
// Calls that start, cancel and advance flows must come in order of time.
func (n *Network) StartFlow(from, to Node, bytes float64, now market.Time, owner any) *Flow {
	latency, _, _ := n.survey(from, to)
	n.traffic.started++
	f := &Flow{Owner: owner}
	f.transfer = transfer{flow: f, ends: ends{from, to}, bytes: bytes, sequence: n.traffic.started, at: now.Add(latency)}
	f.transfer.enter(&n.traffic.waiting)
	return f
}

// CancelFlow drops a flow, so that AdvanceFlows never yields it. It does nothing to one that has
// been yielded or cancelled already.
func (n *Network) CancelFlow(f *Flow, now market.Time) {
	n.runUntil(now)
	if f.transfer.route != nil {
		n.takeOff(&f.transfer, now)
	}
	f.transfer.leave()
}

// takeOff takes a moving transfer off its route, and returns the bytes that it has not sent.
func (n *Network) takeOff(x *transfer, now market.Time) (unsent float64) {
	r := x.route
	unsent = x.unsent(r, now)
	x.leave()
	n.carry(r.ends, -unsent)
	n.traffic.departed(r)
	return unsent
}

// NextFlowEvent returns when AdvanceFlows must next be called, or Never if no flow will ever finish.
// Ask again after starting, cancelling or advancing flows. The answer may be the present instant,
// and no flow need finish at that time.
func (n *Network) NextFlowEvent() market.Time {
	t := &n.traffic
	if len(t.routes) == 0 {
		t.share(t.clock)
	}
	// Leaving the new shares to AdvanceFlows lets a burst of cancellations pay for them once.
	if t.finished.Len() > 0 || len(t.changed) > 0 {
		return t.clock
	}
	return t.nextEvent()
}

// AdvanceFlows yields the flows that have finished by now, in the order in which they finished and
// then in which they started. The loop's body may start and cancel flows. Calling it early or twice
// is harmless, and flows that the loop does not reach are kept for the next call.
func (n *Network) AdvanceFlows(now market.Time) iter.Seq[*Flow] {
	return func(yield func(*Flow) bool) {
		for f := n.takeFinished(now); f != nil; f = n.takeFinished(now) {
			if !yield(f) {
				return
			}
		}
	}
}

func (n *Network) takeFinished(now market.Time) *Flow {
	t := &n.traffic
	for n.runUntil(now); t.finished.Len() == 0; n.runUntil(now) {
		if len(t.changed) == 0 {
			return nil
		}
		t.share(t.clock)
	}
	first := t.finished.First()
	first.leave()
	return first.flow
}

// runUntil plays every event up to now. It shares the links out again only when time is about to
// pass, so that all the changes of one instant cost one calculation.
func (n *Network) runUntil(now market.Time) {
	t := &n.traffic
	for {
		if t.clock < now {
			t.share(t.clock)
		}
		next := t.nextEvent()
		if next > now || next == market.Never {
			t.clock = max(t.clock, now)
			return
		}
		t.clock = max(t.clock, next)
		for t.alarms.Len() > 0 && t.alarms.First().at <= t.clock {
			t.finishAt(t.alarms.First().pipe)
		}
		for t.waiting.Len() > 0 && t.waiting.First().at <= t.clock {
			n.move(t.waiting.First())
		}
	}
}

func (t *traffic) nextEvent() market.Time {
	next := market.Never
	if t.waiting.Len() > 0 {
		next = t.waiting.First().at
	}
	if t.alarms.Len() > 0 {
		next = min(next, t.alarms.First().at)
	}
	return next
}

// move puts a transfer that has waited out its latency on its route.
func (n *Network) move(x *transfer) {
	t := &n.traffic
	x.leave()
	if !(x.bytes > 0) {
		x.enter(&t.finished)
		return
	}
	if _, _, open := n.survey(x.ends.from, x.ends.to); !open || t.barred != nil && t.barred(x.flow) {
		x.enter(&t.stalled)
		return
	}
	r := n.route(x.ends)
	r.catchUp(t.clock)
	n.carry(x.ends, x.bytes)
	x.route, x.goal = r, r.progress+x.bytes
	x.enter(&r.moving)
	t.change(r)
}

// finishAt finishes the transfers that are due on the routes whose bottleneck is p.
func (t *traffic) finishAt(p *pipe) {
	t.alarms.Remove(&p.alarm)
	for _, r := range p.routes {
		for r.bottleneck == p && r.due() <= t.clock {
			x := r.moving.First()
			// Taking the goal itself keeps the rounding to nanoseconds out of the route's progress.
			r.progress, r.updated = x.goal, t.clock
			x.leave()
			x.at = t.clock
			x.enter(&t.finished)
			t.departed(r)
		}
	}
}

func (t *traffic) departed(r *route) {
	if t.change(r); r.idle() {
		delete(t.routes, r.ends)
	}
}
