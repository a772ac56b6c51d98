package network_test

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
)

const ms = time.Millisecond

func node(n *network.Network, name string) network.Node {
	v, _ := n.Node(name)
	return v
}

// travel returns when a message that has the network to itself arrives.
func travel(n *network.Network, from, to network.Node, now market.Time) market.Time {
	for from != to {
		from, now = n.Forward(from, to, now)
	}
	return now
}

func TestMessagesQueueOnEachDirectionOfALink(t *testing.T) {
	n := network.New(network.Star([]string{"a", "hub"}, 1000, 10*ms), 2) // 2 ms to transmit
	a, b := node(n, "a"), node(n, "hub")
	for i, want := range []time.Duration{12 * ms, 14 * ms, 16 * ms} {
		if _, at := n.Forward(a, b, 0); at != market.Time(want) {
			t.Errorf("message %d reaches the middle at %v, want %v", i, time.Duration(at), want)
		}
	}
	if at := travel(n, b, a, 0); at != market.Time(24*ms) {
		t.Errorf("a message the other way takes %v", time.Duration(at))
	}
}

func TestRoutesHaveTheLeastLatency(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const size, far = 8, time.Hour
		var topology network.Topology
		var least [size][size]time.Duration
		for i := range size {
			topology.Nodes = append(topology.Nodes, fmt.Sprint(i))
			for j := range size {
				if i != j {
					least[i][j] = far
				}
			}
		}
		for range rapid.IntRange(0, 14).Draw(t, "links") {
			i, j := rapid.IntRange(0, size-1).Draw(t, "from"), rapid.IntRange(0, size-1).Draw(t, "to")
			latency := time.Duration(rapid.IntRange(0, 5).Draw(t, "latency")) * ms
			topology.Links = append(topology.Links, network.Link{From: fmt.Sprint(i), To: fmt.Sprint(j), Bandwidth: 1, Latency: latency})
			least[i][j], least[j][i] = min(least[i][j], latency), min(least[j][i], latency)
		}
		for k := range size { // Floyd and Warshall
			for i := range size {
				for j := range size {
					least[i][j] = min(least[i][j], least[i][k]+least[k][j])
				}
			}
		}
		n, now := network.New(topology, 0), market.Time(0)
		for i := range network.Node(size) {
			for j := range network.Node(size) {
				if now = now.Add(far); n.Connected(i, j) != (least[i][j] < far) {
					t.Fatalf("Connected(%d, %d) is wrong", i, j)
				}
				if n.Connected(i, j) && travel(n, i, j, now).Sub(now) != least[i][j] {
					t.Fatalf("the route from %d to %d is not the quickest", i, j)
				}
			}
		}
	})
}
