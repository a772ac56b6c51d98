package htmlreport

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
)

// graph places a network's nodes for a map. Gonum's layouts follow map order, which would make reports differ.
type graph struct {
	numbers    map[string]int
	names      []string
	neighbours [][]int
}

func (g *graph) number(name string) int {
	if g.numbers == nil {
		g.numbers = map[string]int{}
	}
	if _, known := g.numbers[name]; !known {
		g.numbers[name], g.names, g.neighbours = len(g.names), append(g.names, name), append(g.neighbours, nil)
	}
	return g.numbers[name]
}

func (g *graph) join(from, to string) {
	a, b := g.number(from), g.number(to)
	g.neighbours[a], g.neighbours[b] = append(g.neighbours[a], b), append(g.neighbours[b], a)
}

// hopsFrom returns the distance to every node. One that cannot be reached is a little beyond the furthest.
func (g *graph) hopsFrom(start int) []float64 {
	hops, furthest := slices.Repeat([]float64{-1}, len(g.names)), 0.0
	hops[start] = 0
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		furthest = hops[queue[0]]
		for _, next := range g.neighbours[queue[0]] {
			if hops[next] < 0 {
				hops[next], queue = furthest+1, append(queue, next)
			}
		}
	}
	for i := range hops {
		if hops[i] < 0 {
			hops[i] = furthest + 2
		}
	}
	return hops
}

// layout returns a place for each node, between -1 and 1 both ways. It starts from rings around the
// best-connected node, which is all that a star needs.
func (g *graph) layout() []chart.Point {
	hub := largestFirst(g.neighbours, func(n []int) float64 { return float64(len(n)) })[0]
	rings, places := g.hopsFrom(hub), make([]complex128, len(g.names))
	for turn, node := range g.depthFirst(hub) {
		places[node] = cmplx.Rect(rings[node], 2*math.Pi*float64(turn-1)/float64(len(places)-1))
	}
	if slices.Max(rings) > 1 {
		g.relax(places)
	}
	return fit(places)
}

// depthFirst lists all nodes so that neighbours tend to be close.
func (g *graph) depthFirst(start int) (order []int) {
	seen := make([]bool, len(g.names))
	var visit func(int)
	visit = func(node int) {
		if !seen[node] {
			seen[node], order = true, append(order, node)
			for _, next := range g.neighbours[node] {
				visit(next)
			}
		}
	}
	visit(start)
	for node := range seen {
		visit(node)
	}
	return order
}

// relax is stress majorisation: it moves each node to where its distances best match its hops.
func (g *graph) relax(places []complex128) {
	hops := make([][]float64, len(places))
	for i := range hops {
		hops[i] = g.hopsFrom(i)
	}
	for range min(200, 5_000_000/(len(places)*len(places))) {
		for i := range places {
			var sum complex128
			weights := 0.0
			for k, other := range places {
				apart := places[i] - other
				if distance := math.Sqrt(real(apart)*real(apart) + imag(apart)*imag(apart)); distance > 0 {
					weight := 1 / (hops[i][k] * hops[i][k])
					sum, weights = sum+(other+apart*complex(hops[i][k]/distance, 0))*complex(weight, 0), weights+weight
				}
			}
			if weights > 0 {
				places[i] = sum / complex(weights, 0)
			}
		}
	}
}

func fit(places []complex128) []chart.Point {
	scaled := func(part func(complex128) float64) (values []float64) {
		for _, p := range places {
			values = append(values, part(p))
		}
		low, high := slices.Min(values), slices.Max(values)
		for i := range values {
			values[i] = (2*values[i] - low - high) / max(high-low, 1)
		}
		return values
	}
	xs, ys := scaled(func(p complex128) float64 { return real(p) }), scaled(func(p complex128) float64 { return imag(p) })
	points := make([]chart.Point, len(places))
	for i := range points {
		points[i] = chart.Point{X: xs[i], Y: ys[i]}
	}
	return points
}

// freeSide returns the middle of the widest angle between a node's links, where its name is least in the way.
func (g *graph) freeSide(node int, places []chart.Point) chart.Side {
	var angles []float64
	for _, next := range g.neighbours[node] {
		angles = append(angles, math.Atan2(places[next].Y-places[node].Y, places[next].X-places[node].X))
	}
	slices.Sort(angles)
	angles = append(angles, angles[0]+2*math.Pi)
	widest, middle := 0.0, 0.0
	for i := range len(angles) - 1 {
		gap := angles[i+1] - angles[i]
		// Names are wide, so of equal angles the most level one is best.
		if room := gap + 0.2*math.Abs(math.Cos(angles[i]+gap/2)); room > widest {
			widest, middle = room, angles[i]+gap/2
		}
	}
	// In a narrow angle there is room only further out.
	sin, cos := math.Sincos(middle)
	return chart.Side{X: cos, Y: sin, Away: min(max(22/widest-12, 0), 24)}
}
