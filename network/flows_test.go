package network_test

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
)

const second = market.Time(time.Second)

// shipment is a flow to be started, and cancelled if cancel is not zero.
type shipment struct {
	from, to      string
	bytes         float64
	start, cancel market.Time
}

// outage is a time for which a link is down.
type outage struct {
	network.Link
	start, end market.Time
}

// finishTimes drives a network as a simulator does. A flow that never finishes gets +Inf.
func finishTimes(topology network.Topology, shipments []shipment, outages ...outage) []float64 {
	n := network.New(topology, 0)
	flows, times := make([]*network.Flow, len(shipments)), slices.Repeat([]float64{math.Inf(1)}, len(shipments))
	for now := market.Time(0); now != market.Never; {
		next := market.Never
		for _, o := range outages {
			for i, at := range []market.Time{o.start, o.end} {
				if at == now {
					n.Cut(node(n, o.From), node(n, o.To), 1-2*i, now)
				} else if at > now {
					next = min(next, at)
				}
			}
		}
		for i, s := range shipments {
			switch {
			case s.start == now && flows[i] == nil:
				flows[i] = n.StartFlow(node(n, s.from), node(n, s.to), s.bytes, now, i)
			case s.cancel == now && now > 0:
				n.CancelFlow(flows[i], now)
			}
			for _, at := range []market.Time{s.start, s.cancel} {
				if at > now {
					next = min(next, at)
				}
			}
		}
		for f := range n.AdvanceFlows(now) {
			times[f.Owner.(int)] = now.Seconds()
		}
		now = min(next, n.NextFlowEvent())
	}
	return times
}

func link(from, to string, bandwidth float64, latency time.Duration) network.Link {
	return network.Link{From: from, To: to, Bandwidth: bandwidth, Latency: latency}
}

// pair joins nodes 0 and 1 at a byte a second.
func pair(latency time.Duration) *network.Network {
	return network.New(network.Topology{Links: []network.Link{link("a", "b", 1, latency)}}, 0)
}

func owners(n *network.Network, now market.Time) (all []any) {
	for f := range n.AdvanceFlows(now) {
		all = append(all, f.Owner)
	}
	return all
}

func TestFlowsFinishAtKnownTimes(t *testing.T) {
	ab, cb := shipment{from: "a", to: "b", bytes: 1e6}, shipment{from: "c", to: "b", bytes: 1e6}
	for name, c := range map[string]struct {
		links     []network.Link
		shipments []shipment
		want      []float64
	}{
		// The first five are SimGrid 3.32's results.
		"alone":            {[]network.Link{link("a", "b", 1e6, 10*ms)}, []shipment{ab}, []float64{1.01}},
		"equal latencies":  {[]network.Link{link("a", "b", 1e6, 10*ms)}, []shipment{ab, ab}, []float64{2.01, 2.01}},
		"10 against 40 ms": {[]network.Link{link("a", "b", 1e6, 10*ms), link("c", "a", 1e9, 30*ms)}, []shipment{ab, cb}, []float64{1.2525, 2.01}},
		"0 against 30 ms":  {[]network.Link{link("a", "b", 1e6, 0), link("c", "a", 1e9, 30*ms)}, []shipment{ab, cb}, []float64{2, 1.06}},
		"several bottlenecks": {
			[]network.Link{link("a", "b", 10e6, 0), link("b", "c", 6e6, 0), link("c", "d", 1e6, 0)},
			[]shipment{{from: "a", to: "c", bytes: 30e6}, {from: "a", to: "b", bytes: 30e6}, {from: "b", to: "d", bytes: 30e6}},
			[]float64{6, 6, 30},
		},
		"opposite directions": {[]network.Link{link("a", "b", 1e6, 0)}, []shipment{ab, {from: "b", to: "a", bytes: 1e6}}, []float64{1, 1}},
		"no data":             {[]network.Link{link("a", "b", 1e6, 10*ms)}, []shipment{{from: "a", to: "b"}}, []float64{0.01}},
		"parallel links":      {[]network.Link{link("a", "b", 1e3, 0), link("a", "b", 1e6, 0)}, []shipment{ab}, []float64{1}},
		"infinite bandwidth":  {[]network.Link{link("a", "b", math.Inf(1), ms), link("c", "a", 1e6, ms)}, []shipment{ab, cb}, []float64{0.001, 1.002}},
	} {
		got := finishTimes(network.Topology{Links: c.links}, c.shipments)
		if !slices.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) < 1e-8 }) {
			t.Errorf("%s: flows finish at %v, want %v", name, got, c.want)
		}
	}
}

func TestTransferTimeIsThatOfALoneFlow(t *testing.T) {
	n := network.New(network.Topology{Links: []network.Link{link("a", "b", 4e6, 10*ms), link("b", "c", 2e6, 5*ms)}}, 0)
	if got := n.TransferTime(0, 2, 1e6); got != 515*ms {
		t.Errorf("a megabyte takes %v", got)
	}
	if got := n.TransferTime(1, 1, 1e6); got != 0 {
		t.Errorf("staying put takes %v", got)
	}
	if allocations := testing.AllocsPerRun(10, func() { n.TransferTime(0, 2, 1e6) }); allocations > 0 {
		t.Errorf("it allocates %v times", allocations)
	}
}

func TestFlowsTooLongForTheClockNeverFinish(t *testing.T) {
	n := pair(ms)
	for _, bytes := range []float64{1e10, 1e300, math.Inf(1)} {
		n.StartFlow(0, 1, bytes, 0, bytes)
		if got := n.TransferTime(0, 1, bytes); got != market.Forever {
			t.Errorf("%g bytes take %v", bytes, got)
		}
	}
	n.StartFlow(0, 1, 1, 0, "small")
	if got := owners(n, 5*second); !slices.Equal(got, []any{"small"}) || n.NextFlowEvent() != market.Never {
		t.Errorf("%v finished, and the next event is at %v", got, n.NextFlowEvent())
	}
}

func TestTheLoopMayStartAndCancelFlows(t *testing.T) {
	n := pair(0)
	n.StartFlow(0, 1, 1, 0, "first")
	doomed := n.StartFlow(0, 1, 1, 0, "doomed")
	var got []any
	for f := range n.AdvanceFlows(2 * second) {
		if got = append(got, f.Owner); f.Owner == "first" {
			n.CancelFlow(f, 2*second)
			n.CancelFlow(doomed, 2*second)
			n.StartFlow(0, 1, 0, 2*second, "empty")
			n.StartFlow(0, 1, 1, 2*second, "later")
		}
	}
	if !slices.Equal(got, []any{"first", "empty"}) || n.NextFlowEvent() != 3*second {
		t.Errorf("%v finished, and the next event is at %v", got, n.NextFlowEvent())
	}
}

func TestAdvancingEarlyLateOrPartlyLosesNothing(t *testing.T) {
	n := pair(0)
	for i, bytes := range []float64{2, 1, 1} {
		n.StartFlow(0, 1, bytes, 0, i)
	}
	if got := append(owners(n, second), owners(n, second)...); got != nil {
		t.Errorf("%v finished early", got)
	}
	for range n.AdvanceFlows(9 * second) {
		break
	}
	if next := n.NextFlowEvent(); next != 9*second {
		t.Errorf("with finished flows left, the next event is at %v", next)
	}
	if got := owners(n, 9*second); !slices.Equal(got, []any{2, 0}) {
		t.Errorf("the rest are %v", got)
	}
}

func TestCancellingTheLastFlowLeavesNoEvent(t *testing.T) {
	for _, at := range []market.Time{0, second} {
		n := pair(ms)
		f := n.StartFlow(0, 1, 10, 0, nil)
		n.CancelFlow(f, at)
		n.CancelFlow(f, at)
		if next := n.NextFlowEvent(); next != market.Never {
			t.Errorf("after cancelling at %v the next event is at %v", at, next)
		}
	}
}

func TestComponentsComeLargestFirst(t *testing.T) {
	topology := network.Topology{
		Nodes: []string{"z", "c", "y", "a"},
		Links: []network.Link{link("a", "b", 1, 0), link("b", "c", 1, 0), link("y", "y", 1, 0)},
	}
	if got := topology.Components(); !reflect.DeepEqual(got, [][]string{{"c", "a", "b"}, {"z"}, {"y"}}) {
		t.Errorf("components are %v", got)
	}
}
