package overlay

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridmarket-go/gridmarket/protocols"
)

// hopsFrom searches breadth first from one node.
func hopsFrom(source, size int, linked func(i, j int) bool) map[int]int {
	hops := map[int]int{source: 0}
	for queue := []int{source}; len(queue) > 0; queue = queue[1:] {
		for j := range size {
			if linked(queue[0], j) {
				if _, seen := hops[j]; !seen {
					hops[j] = hops[queue[0]] + 1
					queue = append(queue, j)
				}
			}
		}
	}
	return hops
}

func slowMeasure(peers []Peer, neighbours [][]Peer) Shape {
	linked := func(i, j int) bool { return i != j && slices.Contains(neighbours[i], peers[j]) }
	shape, links, placed := Shape{Nodes: len(peers)}, 0, map[int]bool{}
	for i := range peers {
		degree := 0
		for _, hops := range hopsFrom(i, len(peers), linked) {
			shape.Diameter = max(shape.Diameter, hops)
			if hops == 1 {
				degree++
			}
		}
		links += degree
		shape.MaxDegree, shape.MeanDegree = max(shape.MaxDegree, degree), float64(links)/float64(len(peers))
		if !placed[i] {
			shape.Components++
			for j := range hopsFrom(i, len(peers), func(i, j int) bool { return linked(i, j) || linked(j, i) }) {
				placed[j] = true
			}
		}
	}
	return shape
}

func TestMeasureAgreesWithTheObviousWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Sizes straddle the 64 sources of a batch. The last three peers are down.
		live := rapid.SampledFrom([]int{0, 1, 2, 7, 63, 64, 65, 130}).Draw(t, "live")
		peers := make([]Peer, live+3)
		for i := range peers {
			peers[i] = &protocols.Agent{}
		}
		neighbours := make([][]Peer, live)
		for i := range neighbours {
			for _, step := range rapid.SliceOfN(rapid.IntRange(0, live+2), 0, 4).Draw(t, "links") {
				neighbours[i] = append(neighbours[i], peers[(i+step)%len(peers)])
			}
		}
		if got, want := Measure(peers[:live], neighbours), slowMeasure(peers[:live], neighbours); got != want {
			t.Fatalf("shape is %+v, want %+v", got, want)
		}
	})
}
