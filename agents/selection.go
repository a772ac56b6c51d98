package agents

import (
	"cmp"
	"math/rand/v2"

	"github.com/gridmarket-go/gridmarket/market"
)

// Candidate is a seller that could take a job.
type Candidate struct {
	// Seller numbers the sellers in the order in which they were first heard of.
	Seller int
	// Load is the share of all its cores that are in use.
	Load  float64
	Offer market.Offer
}

// Selection makes a coordinator's Selector, which may draw from the given stream.
type Selection func(*rand.Rand) Selector

// Selector returns the index of one of the candidates. They are never none, and come cheapest first.
type Selector func([]Candidate) int

func leastBy(compare func(a, b *Candidate) int) Selector {
	return func(candidates []Candidate) (least int) {
		for i := range candidates {
			if compare(&candidates[i], &candidates[least]) < 0 {
				least = i
			}
		}
		return least
	}
}

// LeastLoaded picks the seller with the smallest share of its cores in use.
func LeastLoaded(*rand.Rand) Selector {
	return leastBy(func(a, b *Candidate) int { return cmp.Compare(a.Load, b.Load) })
}

// BestFit picks the resource that the job leaves the fewest cores free on, and then the fastest.
func BestFit(*rand.Rand) Selector {
	return leastBy(func(a, b *Candidate) int {
		return cmp.Or(a.Offer.Leftover-b.Offer.Leftover, cmp.Compare(b.Offer.Speed, a.Offer.Speed))
	})
}

// InTurn picks the seller whose last job is longest ago. That is round robin, and stays even when
// some jobs suit only some sellers.
func InTurn(*rand.Rand) Selector {
	turn, lastTurn := 0, []int{} // by seller
	return func(candidates []Candidate) (next int) {
		for i := range candidates {
			seller, rival := candidates[i].Seller, candidates[next].Seller
			for seller >= len(lastTurn) {
				lastTurn = append(lastTurn, 0)
			}
			if cmp.Or(lastTurn[seller]-lastTurn[rival], seller-rival) < 0 {
				next = i
			}
		}
		turn++
		lastTurn[candidates[next].Seller] = turn
		return next
	}
}

// AtRandom picks any seller with equal chance.
func AtRandom(random *rand.Rand) Selector {
	return func(candidates []Candidate) int { return random.IntN(len(candidates)) }
}

// choose returns the stall that the policy picks for a job.
func (c *Coordinator) choose(job *market.Job, stalls []*stall) *stall {
	if c.selector == nil {
		return bestOffer(job, stalls)
	}
	c.shortlist = c.shortlist[:0]
	for _, s := range stalls {
		load := 1 - float64(s.owner.free)/float64(s.owner.cores)
		c.shortlist = append(c.shortlist, Candidate{s.owner.number, load, s.lot.Offer(job)})
	}
	return stalls[max(0, min(c.selector(c.shortlist), len(stalls)-1))]
}

// bestOffer takes stalls that are cheapest first.
func bestOffer(job *market.Job, stalls []*stall) *stall {
	best, offer := stalls[0], stalls[0].lot.Offer(job)
	for _, s := range stalls[1:] {
		if s.lot.AskFor(job) > offer.Ask {
			break
		}
		if o := s.lot.Offer(job); o.Beats(offer) {
			best, offer = s, o
		}
	}
	return best
}
