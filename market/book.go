package market

import (
	"cmp"
	"slices"
)

// Entry is a claim that waits in a [Book]. Its Claim must not change while it is there.
type Entry[T any] struct {
	Claim
	// Owner is the caller's own record of the job.
	Owner T

	book        *Book[T] // the one that it is in, or was in last
	waiting     bool
	left, right *Entry[T]
	below       envelope
}

// Waiting reports whether the entry is in a book.
func (e *Entry[T]) Waiting() bool { return e.waiting }

// Book holds waiting jobs of one type in order of rank, and finds the first that fits a lot without
// reading the rest. It keeps a tree for each width of job. The zero value is an empty book.
type Book[T any] struct {
	shelves []shelf[T] // none empty; narrowest first
	head    *Entry[T]
	count   int
}

type shelf[T any] struct {
	cores, gpus int
	root, head  *Entry[T]
}

// Len returns the number of entries.
func (b *Book[T]) Len() int { return b.count }

// Head returns the best-ranked entry, or nil.
func (b *Book[T]) Head() *Entry[T] { return b.head }

func (b *Book[T]) find(job *Job) (int, bool) {
	return slices.BinarySearchFunc(b.shelves, job, func(s shelf[T], job *Job) int {
		return cmp.Or(s.cores-job.Cores, s.gpus-job.GPUs)
	})
}

// Add enters e, which must not be in a book.
func (b *Book[T]) Add(e *Entry[T]) {
	i, found := b.find(e.Job)
	if !found {
		b.shelves = slices.Insert(b.shelves, i, shelf[T]{cores: e.Job.Cores, gpus: e.Job.GPUs})
	}
	s := &b.shelves[i]
	e.book, e.waiting = b, true
	s.root, s.head, b.head = s.root.insert(e), s.head.orBetter(e), b.head.orBetter(e)
	b.count++
}

// Remove takes out e, which must be in this book.
func (b *Book[T]) Remove(e *Entry[T]) {
	i, _ := b.find(e.Job)
	s := &b.shelves[i]
	if s.root = s.root.remove(e); s.root == nil {
		b.shelves = slices.Delete(b.shelves, i, i+1)
	} else if s.head == e {
		s.head = s.root.leftmost()
	}
	e.waiting, e.left, e.right = false, nil, nil
	b.count--
	if b.head == e {
		b.head = nil
		for i := range b.shelves {
			b.head = b.head.orBetter(b.shelves[i].head)
		}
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
	s := search[T]{lot: lot, now: now}
	for _, b := range books {
		for i := 0; i < len(b.shelves) && b.shelves[i].cores <= lot.Free.Cores; i++ {
			if shelf := &b.shelves[i]; s.found == nil || shelf.head.Rank.Before(s.found.Rank) {
				s.first(shelf.root, s.enter(shelf))
			}
		}
	}
	return s.found
}

// HighestBid returns the highest bid that the lot admits, or zero.
func (books Books[T]) HighestBid(lot *Lot, now Time) Rate {
	s := search[T]{lot: lot, now: now}
	for _, b := range books {
		for i := 0; i < len(b.shelves) && b.shelves[i].cores <= lot.Free.Cores; i++ {
			s.highest(b.shelves[i].root, s.enter(&b.shelves[i]))
		}
	}
	return s.bid
}
