package network_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/graphml"
	"github.com/gridmarket-go/gridmarket/internal/reference"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
)

func star(sites int) network.Topology {
	names := make([]string, sites)
	for i := range names {
		names[i] = fmt.Sprint(i)
	}
	topology := network.Star(names, 125e6, 10*ms)
	topology.Nodes = names
	return topology
}

func kdl(b *testing.B) network.Topology {
	b.Helper()
	f, err := graphml.Read(reference.Path(b, "topology/Kdl.graphml"), graphml.Default)
	if err != nil {
		b.Fatal(err)
	}
	return f.Topology
}

// keepBusy holds the number of flows steady, from the first few nodes to any other. One operation
// is a flow's whole life: its start and its finish, and the new shares after each.
func keepBusy(b *testing.B, topology network.Topology, senders, flows int) {
	b.Helper()
	n, random, now := network.New(topology, 0), rand.New(rand.NewPCG(1, 2)), market.Time(0)
	start := func() {
		from := random.IntN(senders)
		to := (from + 1 + random.IntN(len(topology.Nodes)-1)) % len(topology.Nodes)
		n.StartFlow(network.Node(from), network.Node(to), 1e9*random.ExpFloat64(), now, nil)
	}
	replaceOne := func() {
		for {
			now = n.NextFlowEvent()
			for range n.AdvanceFlows(now) {
				start()
				return
			}
		}
	}
	for range flows {
		start()
	}
	for range min(flows, 2000) {
		replaceOne()
	}
	for b.Loop() {
		replaceOne()
	}
}

func BenchmarkFlows(b *testing.B) {
	for _, flows := range []int{100, 10_000, 100_000} {
		b.Run(fmt.Sprint("6 routes/", flows), func(b *testing.B) { keepBusy(b, star(3), 3, flows) })
	}
	for _, flows := range []int{100, 1000, 5000} {
		b.Run(fmt.Sprint("star/", flows), func(b *testing.B) { keepBusy(b, star(1000), 1000, flows) })
		b.Run(fmt.Sprint("star with one sender/", flows), func(b *testing.B) { keepBusy(b, star(1000), 1, flows) })
		b.Run(fmt.Sprint("Kdl/", flows), func(b *testing.B) { keepBusy(b, kdl(b), 754, flows) })
	}
}

func BenchmarkTransferTime(b *testing.B) {
	run := func(b *testing.B, topology network.Topology) {
		b.Helper()
		n, nodes := network.New(topology, 0), len(topology.Nodes)
		for i := 0; b.Loop(); i++ {
			n.TransferTime(network.Node(i%nodes), network.Node(i/nodes%nodes), 1e9)
		}
	}
	b.Run("star", func(b *testing.B) { run(b, star(1000)) })
	b.Run("Kdl", func(b *testing.B) { run(b, kdl(b)) })
}
