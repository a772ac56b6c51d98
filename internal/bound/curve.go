package bound

import (
	"iter"
	"math"
)

// curve is a price that is constant within each of some equal slots of time.
type curve struct {
	start, width float64
	prices       []float64
	// before holds the integral of the price up to each slot, and lowest the least of all prices.
	before []float64
	lowest float64
}

func newCurve(start, end float64, slots int) curve {
	return curve{start: start, width: (end - start) / float64(slots), prices: make([]float64, slots), before: make([]float64, slots+1)}
}

func (c *curve) integrate() {
	c.lowest = math.Inf(1)
	for i, price := range c.prices {
		c.before[i+1], c.lowest = c.before[i]+float64(price*c.width), min(c.lowest, price)
	}
}

func (c *curve) slot(t float64) int    { return max(0, min(int((t-c.start)/c.width), len(c.prices)-1)) }
func (c *curve) edge(slot int) float64 { return c.start + float64(float64(slot)*c.width) }

// mean returns the mean price from one time to a later one.
func (c *curve) mean(from, to float64) float64 {
	first, last := c.slot(from), c.slot(to)
	if first == last {
		return c.prices[first]
	}
	head, tail := float64(c.prices[first]*(c.edge(first+1)-from)), float64(c.prices[last]*(to-c.edge(last)))
	return (head + c.before[last] - c.before[first+1] + tail) / (to - from)
}

// mostSlotsTried keeps a job with a very long window from costing a pass over all slots.
const mostSlotsTried = 64

// cheapestStretch returns the lowest mean price over any stretch of the given length that starts
// between two times, and its start. The lowest has an end on a slot's edge or starts at a limit.
func (c *curve) cheapestStretch(earliest, latest, length float64) (price, start float64) {
	if latest-earliest > mostSlotsTried*c.width {
		return c.lowest, earliest
	}
	price, start = c.mean(earliest, earliest+length), earliest
	try := func(t float64) {
		if p := c.mean(t, t+length); p < price {
			price, start = p, t
		}
	}
	try(latest)
	for slot := c.slot(earliest) + 1; c.edge(slot) < latest; slot++ {
		try(c.edge(slot))
	}
	for slot := c.slot(earliest+length) + 1; c.edge(slot) < latest+length; slot++ {
		try(c.edge(slot) - length)
	}
	return price, start
}

// cheapestSlot returns the lowest price between two times, and the slot that has it.
func (c *curve) cheapestSlot(earliest, latest float64) (price, from, to float64) {
	best := c.slot(earliest)
	if latest-earliest > mostSlotsTried*c.width {
		return c.lowest, c.edge(best), c.edge(best + 1)
	}
	for slot := best + 1; slot <= c.slot(latest); slot++ {
		if c.prices[slot] < c.prices[best] {
			best = slot
		}
	}
	return c.prices[best], c.edge(best), c.edge(best + 1)
}

// usage adds up work by slot. It holds differences between neighbours, so that a long job costs no more than a short one.
type usage struct{ steps []float64 }

func newUsage(slots int) *usage { return &usage{make([]float64, slots+1)} }

// add spreads work evenly from one time to another.
func (u *usage) add(c *curve, from, to, work float64) {
	spread := func(first, end int, each float64) {
		u.steps[first] += float64(each)
		u.steps[end] -= float64(each)
	}
	first, last := c.slot(from), c.slot(to)
	if first == last {
		spread(first, first+1, work)
		return
	}
	rate := work / (to - from)
	spread(first, first+1, rate*(c.edge(first+1)-from))
	spread(first+1, last, rate*c.width)
	spread(last, last+1, rate*(to-c.edge(last)))
}

// drain yields each slot's work, and then starts again from nothing.
func (u *usage) drain() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		defer clear(u.steps)
		work := 0.0
		for slot, step := range u.steps[:len(u.steps)-1] {
			if work += step; !yield(slot, work) {
				return
			}
		}
	}
}
