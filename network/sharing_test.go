package network_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
)

// randomCase returns a connected mesh without parallel links, and flows across it. Half of the cases
// draw from a few round values, so that shares and finishing times tie.
func randomCase(seed uint64, nodes, flows int) (network.Topology, []shipment) {
	random := rand.New(rand.NewPCG(seed, 0))
	round := random.IntN(2) == 0
	draw := func(least, decades float64) float64 {
		if round {
			return least * float64(10+10*random.IntN(3))
		}
		return math.Round(least * math.Pow(10, decades*random.Float64()))
	}
	var topology network.Topology
	joined := map[[2]int]bool{}
	join := func(i, j int) {
		if i < j && !joined[[2]int{i, j}] {
			latency := time.Duration(draw(1e5, 3))
			if random.IntN(8) == 0 {
				latency = 0
			}
			joined[[2]int{i, j}] = true
			topology.Links = append(topology.Links, link(fmt.Sprint(i), fmt.Sprint(j), draw(1e6, 3), latency))
		}
	}
	for i := 1; i < nodes; i++ {
		join(random.IntN(i), i)
	}
	for range random.IntN(2 * nodes) {
		join(random.IntN(nodes), random.IntN(nodes))
	}
	shipments := make([]shipment, flows)
	for i := range shipments {
		from := random.IntN(nodes)
		to := (from + 1 + random.IntN(nodes-1)) % nodes
		shipments[i] = shipment{from: fmt.Sprint(from), to: fmt.Sprint(to), bytes: draw(1e6, 3), start: market.Time(draw(1e7, 3)) * market.Time(random.IntN(4))}
	}
	return topology, shipments
}

// hop is one direction of the link with that index.
type hop struct {
	link     int
	backward bool
}

// hops finds a flow's route at a time by following a message, as far as that gets.
func hops(topology network.Topology, s shipment, outages []outage, now float64) (path []hop, latency time.Duration, arrives bool) {
	n := network.New(topology, 0)
	for _, o := range outages {
		if o.start.Seconds() <= now && now < o.end.Seconds() {
			n.Cut(node(n, o.From), node(n, o.To), 1, 0)
		}
	}
	at, to := node(n, s.from), node(n, s.to)
	for at != to && at != network.Nowhere {
		next, _ := n.Forward(at, to, 0)
		for i, l := range topology.Links {
			if a, b := node(n, l.From), node(n, l.To); a == at && b == next || a == next && b == at {
				path, latency = append(path, hop{i, b == at}), latency+l.Latency
			}
		}
		at = next
	}
	return path, latency, at == to
}

type slowFlow struct {
	path                              []hop
	begin, cancel, weight, left, rate float64
}

// shareSlowly is textbook progressive filling, flow by flow and from nothing.
func shareSlowly(topology network.Topology, flows []*slowFlow) {
	used := map[hop]float64{}
	for open := slices.Clone(flows); len(open) > 0; {
		demand := map[hop]float64{}
		for _, f := range open {
			for _, h := range f.path {
				demand[h] += f.weight
			}
		}
		level, full := math.Inf(1), hop{}
		for _, f := range open {
			for _, h := range f.path {
				if l := (topology.Links[h.link].Bandwidth - used[h]) / demand[h]; l < level {
					level, full = l, h
				}
			}
		}
		open = slices.DeleteFunc(open, func(f *slowFlow) bool {
			if !slices.Contains(f.path, full) {
				return false
			}
			f.rate = level * f.weight
			for _, h := range f.path {
				used[h] += f.rate
			}
			return true
		})
	}
}

func slowFinishTimes(topology network.Topology, shipments []shipment, outages []outage) []float64 {
	never := math.Inf(1)
	flows, times := make([]*slowFlow, len(shipments)), slices.Repeat([]float64{never}, len(shipments))
	for i, s := range shipments {
		_, latency, _ := hops(topology, s, outages, s.start.Seconds())
		if flows[i] = (&slowFlow{begin: s.start.Add(latency).Seconds(), cancel: never, left: s.bytes}); s.cancel > 0 {
			flows[i].cancel = s.cancel.Seconds()
		}
	}
	for now := 0.0; now < never; {
		var moving []*slowFlow
		next := never
		for _, o := range outages {
			for _, at := range []float64{o.start.Seconds(), o.end.Seconds()} {
				if at > now {
					next = min(next, at)
				}
			}
		}
		for i, f := range flows {
			switch {
			case times[i] < never || f.cancel <= now:
			case f.begin > now:
				next = min(next, f.begin)
			default:
				if path, latency, arrives := hops(topology, shipments[i], outages, now); arrives {
					f.path, f.weight, moving = path, 1/cmp.Or(latency, time.Second).Seconds(), append(moving, f)
				}
			}
		}
		shareSlowly(topology, moving)
		for _, f := range moving {
			next = min(next, f.cancel, now+f.left/f.rate)
		}
		for _, f := range moving {
			if now+f.left/f.rate <= next {
				times[slices.Index(flows, f)] = next
			}
			f.left -= f.rate * (next - now)
		}
		now = next
	}
	return times
}

func TestFlowsMatchTheSlowObviousModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		topology, shipments := randomCase(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(2, 12).Draw(t, "nodes"), rapid.IntRange(1, 60).Draw(t, "flows"))
		for i := range shipments {
			if rapid.IntRange(0, 4).Draw(t, "fate") == 4 {
				// The odd microseconds keep a cancellation from tying with a finish.
				shipments[i].cancel = shipments[i].start.Add(time.Duration(rapid.IntRange(0, 5000).Draw(t, "life"))*ms + 137*time.Microsecond)
			}
		}
		outages := make([]outage, rapid.IntRange(0, 6).Draw(t, "outages"))
		for i := range outages {
			start := market.Time(time.Duration(rapid.IntRange(0, 5000).Draw(t, "start"))*ms + 251*time.Microsecond)
			outages[i] = outage{rapid.SampledFrom(topology.Links).Draw(t, "link"), start, start.Add(time.Duration(rapid.IntRange(1, 5000).Draw(t, "length")) * ms)}
		}
		got, want := finishTimes(topology, shipments, outages...), slowFinishTimes(topology, shipments, outages)
		for i := range got {
			// Times are rounded to nanoseconds, and a flow whose rate then falls magnifies that.
			if got[i] != want[i] && !(math.Abs(got[i]/want[i]-1) < 1e-5) {
				t.Fatalf("flow %d finishes at %v, want %v", i, got[i], want[i])
			}
		}
		if again := finishTimes(topology, shipments, outages...); !slices.Equal(got, again) {
			t.Fatalf("one run gave %v and another %v", got, again)
		}
	})
}
