package market

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// Entry is a claim that waits in a [Book]. Its Claim must not change while it is there.
type Entry[T any] struct {
	// What a search reads comes first, and includes the children's envelopes, so that it touches
	// little memory in a long book.
	left, right          *Entry[T]
	own, onLeft, onRight envelope

	Claim
	// Owner is the caller's own record of the job.
	Owner T

	book    *Book[T] // the one that it is in, or was in last
	waiting bool
}

// Waiting reports whether the entry is in a book.
func (e *Entry[T]) Waiting() bool { return e.waiting }

// Leave takes the entry out of its book, if it is in one.
func (e *Entry[T]) Leave() {
	if e.waiting {
		e.book.remove(e)
	}
}

// Rejoin puts the entry back into the book that it left.
func (e *Entry[T]) Rejoin() { e.book.Add(e) }

// Book holds waiting jobs of one type in order of rank, and finds the first that fits a lot without
// reading the rest. It keeps a tree for each width of job, order of magnitude of memory, and [Access]. The zero value is an empty book.
type Book[T any] struct {
	shelves []shelf[T] // none empty; narrowest first
	head    *Entry[T]
	count   int
}

type shelf[T any] struct {
	cores, gpus int
	// memoryClass sorts jobs by their memory. A tree that mixed short, large jobs with long, small ones could not rule out either.
	memoryClass int
	access      *Access
	root, head  *Entry[T]
	// all is the envelope of the whole tree, and first the rank of its head.
	all   envelope
	first Rank
}

// Len returns the number of entries.
func (b *Book[T]) Len() int { return b.count }

// Head returns the best-ranked entry, or nil.
func (b *Book[T]) Head() *Entry[T] { return b.head }

// TopBid returns the highest bid, or -1 if the book is empty.
func (b *Book[T]) TopBid() Rate {
	top := Rate(-1)
	for _, s := range b.shelves {
		top = max(top, s.all.bid)
	}
	return top
}

func (b *Book[T]) find(job *Job) (int, bool) {
	// By index, as slices.BinarySearchFunc would copy each shelf that it looks at.
	wider := func(i int) int {
		s := &b.shelves[i]
		return cmp.Or(s.cores-job.Cores, s.gpus-job.GPUs, s.memoryClass-job.MemoryClass())
	}
	i := sort.Search(len(b.shelves), func(i int) bool { return wider(i) >= 0 })
	for ; i < len(b.shelves) && wider(i) == 0; i++ {
		if b.shelves[i].access == job.Access {
			return i, true
		}
	}
	return i, false
}

// Add enters e, which must not be in a book.
func (b *Book[T]) Add(e *Entry[T]) {
	i, found := b.find(e.Job)
	if !found {
		b.shelves = slices.Insert(b.shelves, i, shelf[T]{cores: e.Job.Cores, gpus: e.Job.GPUs, memoryClass: e.Job.MemoryClass(), access: e.Job.Access})
	}
	s := &b.shelves[i]
	e.book, e.waiting, e.own = b, true, envelope{e.Job.Length(), e.Job.Memory, e.Bid}
	s.root, s.head, b.head = s.root.insert(e), s.head.orBetter(e), b.head.orBetter(e)
	s.all, s.first = s.root.whole(), s.head.Rank
	b.count++
}

func (b *Book[T]) remove(e *Entry[T]) {
	i, _ := b.find(e.Job)
	s := &b.shelves[i]
	if s.root = s.root.remove(e); s.root == nil {
		b.shelves = slices.Delete(b.shelves, i, i+1)
	} else if s.all = s.root.whole(); s.head == e {
		s.head = s.root.leftmost()
		s.first = s.head.Rank
	}
	e.waiting, e.left, e.right = false, nil, nil
	if b.count--; b.head != e {
		return
	}
	var first *shelf[T]
	for i := range b.shelves {
		if s := &b.shelves[i]; first == nil || s.first.Before(first.first) {
			first = s
		}
	}
	if b.head = nil; first != nil {
		b.head = first.head
	}
}

// Entries returns everything in the book, narrowest first.
func (b *Book[T]) Entries() []*Entry[T] {
	all := make([]*Entry[T], 0, b.count)
	for _, s := range b.shelves {
		all = s.root.appendTo(all)
	}
	return all
}

// Books are the books whose jobs may use one resource: that of its type, and that of jobs with none.
type Books[T any] []*Book[T]

// First returns the best-ranked entry that the lot admits, or nil.
func (books Books[T]) First(lot *Lot, now Time) *Entry[T] {
	s := search[T]{lot: *lot, now: now, longest: lot.longestBeforeReservation(now)}
	for _, b := range books {
		for i, widest := 0, lot.widest(); i < len(b.shelves) && b.shelves[i].cores <= widest; i++ {
			s.firstOn(&b.shelves[i])
		}
	}
	return s.found
}

// NarrowestBefore returns the fewest cores that an entry ranked ahead of the given rank needs, or math.MaxInt.
// It may leave out those that bid less than the ask.
func (books Books[T]) NarrowestBefore(rank Rank, ask Rate) int {
	narrowest := math.MaxInt
	for _, b := range books {
		for i := 0; i < len(b.shelves) && b.shelves[i].cores < narrowest; i++ {
			if b.shelves[i].first.Before(rank) && b.shelves[i].all.bid >= ask {
				narrowest = b.shelves[i].cores
			}
		}
	}
	return narrowest
}

// HighestBid returns the highest bid that the lot admits, or zero.
func (books Books[T]) HighestBid(lot *Lot, now Time) Rate {
	return books.bidWithin(lot, now, 0, math.MaxFloat64)
}

// Outbid reports whether the lot admits a bid above the given one.
func (books Books[T]) Outbid(lot *Lot, now Time, bid Rate) bool {
	return books.bidWithin(lot, now, bid, bid) > bid
}

// bidWithin is HighestBid, but no less than `least`, and content with any bid above `enough`.
// Where the book is not in order of bids, that can spare most of a search.
func (books Books[T]) bidWithin(lot *Lot, now Time, least, enough Rate) Rate {
	s := search[T]{lot: *lot, now: now, longest: lot.longestBeforeReservation(now), bid: least, enough: enough}
	for _, b := range books {
		for i, widest := 0, lot.widest(); i < len(b.shelves) && b.shelves[i].cores <= widest; i++ {
			s.highestOn(&b.shelves[i])
		}
	}
	return s.bid
}
