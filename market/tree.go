package market

import "time"

// A shelf's entries form a treap: a search tree by rank, balanced by a hash of the job's id.
// Each node knows the most modest demands below it, so a search skips subtrees where nothing fits.

// envelope is a job at least as easy to place as any in a subtree.
type envelope struct {
	length time.Duration
	memory int64
	bid    Rate
}

func (v *envelope) include(w *envelope) {
	v.length, v.memory = min(v.length, w.length), min(v.memory, w.memory)
	if w.bid > v.bid {
		v.bid = w.bid
	}
}

func (e *Entry[T]) refresh() *Entry[T] {
	e.below = envelope{e.Job.Length(), e.Job.Memory, e.Bid}
	if e.left != nil {
		e.below.include(&e.left.below)
	}
	if e.right != nil {
		e.below.include(&e.right.below)
	}
	return e
}

func (e *Entry[T]) priority() uint64 {
	h := uint64(e.Rank.Job) * 0x9e3779b97f4a7c15
	return (h ^ h>>32) * 0xd6e8feb86659fd93
}

func (e *Entry[T]) orBetter(other *Entry[T]) *Entry[T] {
	if e == nil || other.Rank.Before(e.Rank) {
		return other
	}
	return e
}

func (e *Entry[T]) insert(added *Entry[T]) *Entry[T] {
	switch {
	case e == nil || added.priority() > e.priority():
		added.left, added.right = e.split(added.Rank)
		return added.refresh()
	case added.Rank.Before(e.Rank):
		e.left = e.left.insert(added)
	default:
		e.right = e.right.insert(added)
	}
	e.below.include(&added.below)
	return e
}

func (e *Entry[T]) split(at Rank) (before, after *Entry[T]) {
	if e == nil {
		return nil, nil
	}
	if e.Rank.Before(at) {
		e.right, after = e.right.split(at)
		return e.refresh(), after
	}
	before, e.left = e.left.split(at)
	return before, e.refresh()
}

func (e *Entry[T]) remove(gone *Entry[T]) *Entry[T] {
	switch {
	case e == gone:
		return e.left.join(e.right)
	case gone.Rank.Before(e.Rank):
		e.left = e.left.remove(gone)
	default:
		e.right = e.right.remove(gone)
	}
	return e.refresh()
}

func (e *Entry[T]) join(after *Entry[T]) *Entry[T] {
	switch {
	case e == nil:
		return after
	case after == nil:
		return e
	case e.priority() > after.priority():
		e.right = e.right.join(after)
		return e.refresh()
	}
	after.left = e.join(after.left)
	return after.refresh()
}

func (e *Entry[T]) leftmost() *Entry[T] {
	for e.left != nil {
		e = e.left
	}
	return e
}

func (e *Entry[T]) appendTo(all []*Entry[T]) []*Entry[T] {
	if e == nil {
		return all
	}
	return e.right.appendTo(append(e.left.appendTo(all), e))
}

// search walks the shelves for one lot. In its methods, `bound` says that the lot's reservation
// binds every entry of the subtree.
type search[T any] struct {
	lot   *Lot
	now   Time
	need  Capacity
	found *Entry[T]
	bid   Rate
}

func (s *search[T]) enter(shelf *shelf[T]) (bound bool) {
	s.need.Cores, s.need.GPUs = shelf.cores, shelf.gpus
	return s.lot.Reservation.Binds(shelf.head.Rank)
}

func (s *search[T]) mayFitBelow(e *Entry[T], bound bool) bool {
	s.need.Memory = e.below.memory
	return s.lot.Ask <= e.below.bid && s.lot.Free.Holds(s.need) &&
		(!bound || s.lot.Reservation.allows(s.need, s.lot.Resource.Duration(e.below.length), s.now))
}

func (s *search[T]) bindsAllAfter(e *Entry[T]) bool {
	return s.lot.Reservation.Held && !e.Rank.Before(s.lot.Reservation.For)
}

// first reports whether the search of this shelf is over.
func (s *search[T]) first(e *Entry[T], bound bool) bool {
	for ; e != nil && s.mayFitBelow(e, bound); e, bound = e.right, s.bindsAllAfter(e) {
		if s.first(e.left, bound) || s.found != nil && s.found.Rank.Before(e.Rank) {
			return true
		}
		if s.lot.Admits(&e.Claim, s.now) {
			s.found = e
			return true
		}
	}
	return false
}

func (s *search[T]) highest(e *Entry[T], bound bool) {
	if e == nil || e.below.bid <= s.bid || !s.mayFitBelow(e, bound) {
		return
	}
	if e.Bid > s.bid && s.lot.Admits(&e.Claim, s.now) {
		s.bid = e.Bid
	}
	// The side with the higher bid goes first, so that it can rule out the other.
	if e.right != nil && e.right.below.bid == e.below.bid {
		s.highest(e.right, s.bindsAllAfter(e))
		s.highest(e.left, bound)
	} else {
		s.highest(e.left, bound)
		s.highest(e.right, s.bindsAllAfter(e))
	}
}
