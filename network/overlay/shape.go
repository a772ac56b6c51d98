package overlay

import "slices"

// Shape describes an overlay at one instant.
type Shape struct {
	Nodes int `json:"nodes"`
	// Components counts the parts that no link joins, in either direction.
	Components int `json:"components"`
	// Diameter is the most hops from one node to another that it can reach, along directed links.
	Diameter   int     `json:"diameter"`
	MeanDegree float64 `json:"mean_degree"`
	MaxDegree  int     `json:"max_degree"`
}

// Measure returns the exact shape of the overlay in which peers[i] links to neighbours[i].
// It ignores repeated links, links to oneself, and links to any but the given peers.
func Measure(peers []Peer, neighbours [][]Peer) Shape {
	if len(peers) == 0 {
		return Shape{}
	}
	g := newGraph(peers, neighbours)
	shape := Shape{Nodes: len(g), Components: g.components(), Diameter: g.diameter()}
	total := 0
	for _, out := range g {
		total += len(out)
		shape.MaxDegree = max(shape.MaxDegree, len(out))
	}
	shape.MeanDegree = float64(total) / float64(len(g))
	return shape
}

// graph lists the nodes to which each node links.
type graph [][]int

func newGraph(peers []Peer, neighbours [][]Peer) graph {
	index := make(map[Peer]int, len(peers))
	for i, peer := range peers {
		index[peer] = i
	}
	g := make(graph, len(peers))
	for i := range g {
		out := make([]int, 0, len(neighbours[i]))
		for _, peer := range neighbours[i] {
			if j, live := index[peer]; live && j != i {
				out = append(out, j)
			}
		}
		slices.Sort(out)
		g[i] = slices.Compact(out)
	}
	return g
}

func (g graph) components() int {
	parent := make([]int, len(g))
	for i := range parent {
		parent[i] = i
	}
	root := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	count := len(g)
	for i, out := range g {
		for _, j := range out {
			if a, b := root(i), root(j); a != b {
				parent[a] = b
				count--
			}
		}
	}
	return count
}

// diameter searches breadth first from 64 sources at once, with one bit of a word for each.
// It visits only the frontier, so that a long thin overlay costs no more than one search a node.
func (g graph) diameter() int {
	seen, fresh, arriving := make([]uint64, len(g)), make([]uint64, len(g)), make([]uint64, len(g))
	var frontier, next []int
	longest := 0
	for first := 0; first < len(g); first += 64 {
		clear(seen)
		for i := first; i < min(first+64, len(g)); i++ {
			seen[i] = 1 << (i - first)
			fresh[i] = seen[i]
			frontier = append(frontier, i)
		}
		for hops := 0; len(frontier) > 0; hops++ {
			longest = max(longest, hops)
			for _, i := range frontier {
				sources := fresh[i]
				fresh[i] = 0
				for _, j := range g[i] {
					if unseen := sources &^ seen[j]; unseen != 0 {
						if arriving[j] == 0 {
							next = append(next, j)
						}
						arriving[j] |= unseen
						seen[j] |= unseen
					}
				}
			}
			frontier, next = next, frontier[:0]
			fresh, arriving = arriving, fresh
		}
	}
	return longest
}
