package market

import (
	"math"
	"time"
)

// A shelf's entries form a treap: a search tree by rank, balanced by a hash of the job's id.
// Each node knows the most modest demands below it, so a search skips subtrees where nothing fits.

// envelope is a job at least as easy to place as any in a subtree.
type envelope struct {
	length time.Duration
	memory int64
	bid    Rate
}

// nothing is the envelope of an empty tree.
var nothing = envelope{Forever, math.MaxInt64, -1}

func (v envelope) with(w envelope) envelope {
	if w.bid > v.bid {
		v.bid = w.bid
	}
	return envelope{min(v.length, w.length), min(v.memory, w.memory), v.bid}
}

// whole returns the envelope of the tree under e.
func (e *Entry[T]) whole() envelope {
	if e == nil {
		return nothing
	}
	return e.own.with(e.onLeft).with(e.onRight)
}

func (e *Entry[T]) withLeft(tree *Entry[T]) *Entry[T] {
	e.left, e.onLeft = tree, tree.whole()
	return e
}

func (e *Entry[T]) withRight(tree *Entry[T]) *Entry[T] {
	e.right, e.onRight = tree, tree.whole()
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
		before, after := e.split(added.Rank)
		return added.withLeft(before).withRight(after)
	case added.Rank.Before(e.Rank):
		e.left, e.onLeft = e.left.insert(added), e.onLeft.with(added.own)
	default:
		e.right, e.onRight = e.right.insert(added), e.onRight.with(added.own)
	}
	return e
}

func (e *Entry[T]) split(at Rank) (before, after *Entry[T]) {
	if e == nil {
		return nil, nil
	}
	if e.Rank.Before(at) {
		before, after = e.right.split(at)
		return e.withRight(before), after
	}
	before, after = e.left.split(at)
	return before, e.withLeft(after)
}

func (e *Entry[T]) remove(gone *Entry[T]) *Entry[T] {
	switch {
	case e == gone:
		return e.left.join(e.right)
	case gone.Rank.Before(e.Rank):
		return e.withLeft(e.left.remove(gone))
	}
	return e.withRight(e.right.remove(gone))
}

func (e *Entry[T]) join(after *Entry[T]) *Entry[T] {
	switch {
	case e == nil:
		return after
	case after == nil:
		return e
	case e.priority() > after.priority():
		return e.withRight(e.right.join(after))
	}
	return after.withLeft(e.join(after.left))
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
	lot         Lot // a pointer would escape to the heap along with the entry found
	now         Time
	longest     time.Duration
	need        Capacity
	found       *Entry[T]
	bid, enough Rate
}

func (s *search[T]) enter(shelf *shelf[T]) (bound bool) {
	s.need.Cores, s.need.GPUs = shelf.cores, shelf.gpus
	return s.lot.Reservation.Binds(shelf.first)
}

func (s *search[T]) mayFit(v *envelope, bound bool) bool {
	s.need.Memory = v.memory
	return s.lot.Ask <= v.bid && s.lot.Free.Holds(s.need) &&
		(!bound || v.length <= s.longest || s.lot.Reservation.spares(s.need, v.bid))
}

func (s *search[T]) fits(e *Entry[T], bound bool) bool {
	return s.mayFit(&e.own, bound) && s.lot.Admits(&e.Claim, s.now)
}

func (s *search[T]) bindsAllAfter(e *Entry[T], bound bool) bool {
	return bound || s.lot.Reservation.Held && !e.Rank.Before(s.lot.Reservation.For)
}

// firstOn and highestOn try the shelf's head before its tree, as it is often the answer.
func (s *search[T]) firstOn(shelf *shelf[T]) {
	switch bound := s.enter(shelf); {
	case s.found != nil && s.found.Rank.Before(shelf.first) || !s.mayFit(&shelf.all, bound) || !s.lot.Resource.grants(shelf.access):
	case s.fits(shelf.head, bound):
		s.found = shelf.head
	default:
		s.first(shelf.root, &shelf.all, bound)
	}
}

func (s *search[T]) highestOn(shelf *shelf[T]) {
	if !s.lot.Resource.grants(shelf.access) {
		return
	}
	bound := s.enter(shelf)
	if shelf.all.bid > s.bid && shelf.head.own.bid > s.bid && s.fits(shelf.head, bound) {
		s.bid = shelf.head.own.bid
	}
	s.highest(shelf.root, &shelf.all, bound)
}

// first takes a tree and its envelope, and reports whether the search of this shelf is over.
func (s *search[T]) first(e *Entry[T], v *envelope, bound bool) bool {
	for ; e != nil && s.mayFit(v, bound); e, v, bound = e.right, &e.onRight, s.bindsAllAfter(e, bound) {
		if s.first(e.left, &e.onLeft, bound) || s.found != nil && s.found.Rank.Before(e.Rank) {
			return true
		}
		if s.fits(e, bound) {
			s.found = e
			return true
		}
	}
	return false
}

func (s *search[T]) highest(e *Entry[T], v *envelope, bound bool) {
	if v.bid <= s.bid || s.bid > s.enough || !s.mayFit(v, bound) {
		return
	}
	if e.own.bid > s.bid && s.fits(e, bound) {
		s.bid = e.Bid
	}
	// The side with the higher bid goes first, so that it can rule out the other.
	if e.onRight.bid > e.onLeft.bid {
		s.highest(e.right, &e.onRight, s.bindsAllAfter(e, bound))
		s.highest(e.left, &e.onLeft, bound)
	} else {
		s.highest(e.left, &e.onLeft, bound)
		s.highest(e.right, &e.onRight, s.bindsAllAfter(e, bound))
	}
}
