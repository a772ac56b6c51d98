package agents

import (
	"math/rand/v2"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Preference says which of a coordinator's own sellers gets a job, unless they are called to make offers.
// The searcher finds that one without looking at the others.
type Preference uint8

const (
	// Cheapest takes the best offer. It also settles ties under the others.
	Cheapest Preference = iota
	// LeastLoaded takes the seller with the smallest share of its cores in use.
	LeastLoaded
	// InTurn takes the seller whose last job is longest ago. That is round robin, and stays even when
	// some jobs suit only some sellers.
	InTurn
	// AtRandom takes any seller with equal chance.
	AtRandom
)

// Candidate is a seller that could take a job.
type Candidate struct {
	// Seller numbers the sellers in the order in which they were first heard of.
	Seller int
	// Load is the share of all its cores that are in use.
	Load  float64
	Offer market.Offer
}

// Selection makes a coordinator's Selector, which may draw from the given stream. Unlike a
// [Preference] it is shown every seller, which takes longer in a large grid.
type Selection func(*rand.Rand) Selector

// Selector returns the index of one of the candidates. They are never none, and come cheapest first.
type Selector func([]Candidate) int

func (s *seller) load() float64 { return 1 - float64(s.free)/float64(s.cores) }

// standing is the seller's place under the policy's preference: the lowest goes first.
func (c *Coordinator) standing(s *seller) float64 {
	const longAgo = -1 << 40
	switch {
	case c.Policy.Preference == LeastLoaded:
		return s.load()
	case c.Policy.Preference == InTurn && s.lastAward == 0:
		return longAgo + float64(s.number)
	case c.Policy.Preference == InTurn:
		return float64(s.lastAward)
	}
	return 0
}

// scope says which sellers the searcher is to list, for a job that is to be placed by the given mechanism.
func (c *Coordinator) scope(mechanism market.Mechanism) protocols.Scope {
	switch {
	case c.matchmaker != nil:
		return protocols.Best // it only asks whether any seller could serve the job
	case c.selector != nil:
		return protocols.All
	case c.Policy.Preference == Cheapest || callsSellers(mechanism):
		return protocols.Best
	case c.Policy.Preference == AtRandom:
		return protocols.Any
	}
	return protocols.Foremost
}

// choose returns the stall that the policy picks for a job, among those found for it.
func (c *Coordinator) choose(job *market.Job, stalls []*stall) *stall {
	if c.selector == nil {
		return bestOffer(job, stalls)
	}
	c.shortlist = c.shortlist[:0]
	for _, s := range stalls {
		c.shortlist = append(c.shortlist, Candidate{s.owner.number, s.owner.load(), s.lot.Offer(job)})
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
