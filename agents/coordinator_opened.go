package agents

// Which trade comes next. Opened stalls are usually one or none, but they pile up while a coordinator
// of many sites waits for answers, and each trade must not then cost a look in the books for each.

import (
	"math"

	"github.com/gridmarket-go/gridmarket/market"
)

// fewOpened is the number of opened stalls up to which it is quicker to look in the books for all.
var fewOpened = 8

// next returns the best-ranked request that is fresh or fits an opened stall. It closes the stalls that it finds nothing for.
func (c *Coordinator) next() (best *request) {
	many, narrowest := len(c.opened) > fewOpened, 0
	lead := func(r *request) {
		if best = r; many {
			narrowest = c.narrowestAheadOf(r)
		}
	}
	if c.fresh.Len() > 0 {
		lead(c.fresh.First())
	}
	kept, i := 0, 0
	for ; i < len(c.opened) && narrowest < math.MaxInt; i++ {
		s := c.opened[i]
		if s.lot.Free.Cores >= narrowest || s.lot.Free.Cores <= 0 {
			r := c.firstFor(s)
			if s.opened = r != nil; r == nil {
				continue
			}
			if best == nil || r.Before(best) {
				lead(r)
			}
		}
		c.opened[kept] = s
		kept++
	}
	if kept < i {
		c.opened = append(c.opened[:kept], c.opened[i:]...)
	}
	return best
}

// narrowestAheadOf returns the fewest cores that a waiting request ranked ahead of r needs, or math.MaxInt.
func (c *Coordinator) narrowestAheadOf(r *request) int {
	narrowest := math.MaxInt
	for _, l := range c.lines {
		narrowest = min(narrowest, l.books().NarrowestBefore(r.Rank, 0))
	}
	return narrowest
}

// firstFor returns the best-ranked request that may start on the stall, or nil.
func (c *Coordinator) firstFor(s *stall) (first *request) {
	if c.Policy.Overtaking == Backfilling {
		return ownerOf(s.books.First(&s.lot, c.now))
	}
	for _, book := range s.books {
		if r := ownerOf(book.Head()); r != nil && s.lot.Admits(&r.Claim, c.now) && (first == nil || r.Before(first)) {
			first = r
		}
	}
	return first
}

// bestOpenedFor returns the opened stall with the best offer for a request that fits one.
func (c *Coordinator) bestOpenedFor(r *request) (best *stall) {
	if len(c.opened) == 1 {
		return c.opened[0]
	}
	dearest := market.Rate(math.MaxFloat64)
	for _, s := range c.opened {
		if s.lot.Free.Cores < r.Job.Cores || s.lot.Ask > dearest || !s.lot.Admits(&r.Claim, c.now) || best != nil && !s.beats(best, r.Job) {
			continue
		}
		if best = s; !s.lot.Room.Delays(r.Job) {
			dearest = s.lot.AskFor(r.Job)
		}
	}
	return best
}
