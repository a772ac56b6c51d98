// Package pqueue is a priority queue whose items know their place, so that any can be taken out.
package pqueue

// Place is embedded in an item, which can then be in one queue at a time.
type Place struct{ position int } // counted from 1, so that the zero value is in no queue

// Queued reports whether the item is in a queue.
func (p *Place) Queued() bool { return p.position > 0 }

func (p *Place) place() *Place { return p }

// Item is a pointer to a struct that embeds a Place.
type Item[T any] interface {
	Before(T) bool
	place() *Place
}

// Queue gives out its items in the order of their Before method. The zero value is empty.
//
// It is a binary heap, written out because container/heap makes five indirect calls at each level
// where this makes one, and sharing a network's links spends most of its time here.
type Queue[T Item[T]] struct{ slots []slot[T] }

type slot[T any] struct {
	item  T
	place *Place
}

// Len returns the number of items.
func (q *Queue[T]) Len() int { return len(q.slots) }

// First returns the item that comes before all others. The queue must not be empty.
func (q *Queue[T]) First() T { return q.slots[0].item }

// Push adds the item unless it is queued already.
func (q *Queue[T]) Push(item T) {
	if s := (slot[T]{item, item.place()}); !s.place.Queued() {
		q.slots = append(q.slots, s)
		q.raise(len(q.slots)-1, s)
	}
}

// Remove takes the item out if it is queued.
func (q *Queue[T]) Remove(item T) {
	p := item.place()
	if !p.Queued() {
		return
	}
	hole, n := p.position-1, len(q.slots)-1
	last := q.slots[n]
	q.slots[n], p.position = slot[T]{}, 0
	q.slots = q.slots[:n]
	if hole == n {
		return
	}
	// The last item most likely belongs near the bottom, so the hole sinks all the way before it is filled.
	for child := 2*hole + 1; child < n; hole, child = child, 2*child+1 {
		if child+1 < n && q.slots[child+1].item.Before(q.slots[child].item) {
			child++
		}
		q.set(hole, q.slots[child])
	}
	q.raise(hole, last)
}

// Clear takes out all items.
func (q *Queue[T]) Clear() {
	for _, s := range q.slots {
		s.place.position = 0
	}
	clear(q.slots)
	q.slots = q.slots[:0]
}

// raise fills the hole with s, or with the parents that s comes before.
func (q *Queue[T]) raise(hole int, s slot[T]) {
	for ; hole > 0 && s.item.Before(q.slots[(hole-1)/2].item); hole = (hole - 1) / 2 {
		q.set(hole, q.slots[(hole-1)/2])
	}
	q.set(hole, s)
}

func (q *Queue[T]) set(i int, s slot[T]) { q.slots[i], s.place.position = s, i+1 }
