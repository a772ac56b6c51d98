package network

import (
	"github.com/gridmarket-go/gridmarket/internal/pqueue"
	"github.com/gridmarket-go/gridmarket/market"
)

type ends struct{ from, to Node }

// route holds the flows that are moving from one node to another, and lasts while there are any.
// They all have the same rate, so one count of progress serves them all, however many they are.
type route struct {
	// level is the rate of each flow divided by its weight, and demand the sum of their weights.
	level, demand float64
	state         routeState
	bottleneck    *pipe

	pipes  []*pipe
	weight float64
	// progress is how many bytes a flow that was there from the start would have sent by updated.
	progress float64
	updated  market.Time
	moving   pqueue.Queue[*transfer]
	ends     ends
}

// unlimited stands in for any greater bandwidth, since infinities cannot be shared out.
const unlimited = 1e100

func (n *Network) route(e ends) *route {
	t := &n.traffic
	if r := t.routes[e]; r != nil {
		return r
	}
	r := &route{ends: e, weight: 1}
	if latency, _, _ := n.survey(e.from, e.to); latency > 0 {
		r.weight = 1 / latency.Seconds()
	}
	for at := e.from; at != e.to; {
		c := n.nextChannel(at, e.to)
		if c.pipe == nil {
			t.pipes++
			c.pipe = &pipe{number: t.pipes, bandwidth: min(c.bandwidth, unlimited)}
			c.pipe.alarm.pipe = c.pipe
		}
		at, r.pipes, c.pipe.routes = c.to, append(r.pipes, c.pipe), append(c.pipe.routes, r)
	}
	if t.routes == nil {
		t.routes = map[ends]*route{}
	}
	t.routes[e] = r
	return r
}

func (r *route) idle() bool { return r.moving.Len() == 0 }

func (r *route) rate() float64 { return r.level * r.weight }

// load is the bandwidth that the route takes on each of its pipes. Here and in catchUp the
// conversion forbids a fused multiply-add, which would make results depend on the processor.
func (r *route) load() float64 { return float64(r.level * r.demand) }

func (r *route) catchUp(now market.Time) {
	r.progress += float64(r.rate() * (float64(now-r.updated) / 1e9))
	r.updated = now
}

// due returns when the next flow finishes if the rate holds.
func (r *route) due() market.Time {
	if r.idle() {
		return market.Never
	}
	return r.updated.Add(market.Seconds(max(0, r.moving.First().goal-r.progress) / r.rate()))
}
