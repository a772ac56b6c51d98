// Package pqueue is a priority queue whose items know their place, so that any can be taken out.
package pqueue

import "container/heap"

// Place is embedded in an item, which can then be in one queue at a time.
type Place struct{ position int } // counted from 1, so that the zero value is in no queue

// Queued reports whether the item is in a queue.
func (p *Place) Queued() bool { return p.position > 0 }

func (p *Place) place() *Place { return p } //nolint:unused // called through Item

// Item is a pointer to a struct that embeds a Place.
type Item[T any] interface {
	Before(T) bool
	place() *Place
}

// Queue gives out its items in the order of their Before method. The zero value is empty.
type Queue[T Item[T]] struct{ items items[T] }

// Len returns the number of items.
func (q *Queue[T]) Len() int { return len(q.items) }

// First returns the item that comes before all others. The queue must not be empty.
func (q *Queue[T]) First() T { return q.items[0] }

// Push adds the item unless it is queued already.
func (q *Queue[T]) Push(item T) {
	if !item.place().Queued() {
		heap.Push(&q.items, item)
	}
}

// Remove takes the item out if it is queued.
func (q *Queue[T]) Remove(item T) {
	if p := item.place(); p.Queued() {
		heap.Remove(&q.items, p.position-1)
	}
}

type items[T Item[T]] []T

func (s *items[T]) Len() int           { return len(*s) }
func (s *items[T]) Less(i, j int) bool { return (*s)[i].Before((*s)[j]) }

func (s *items[T]) Swap(i, j int) {
	(*s)[i], (*s)[j] = (*s)[j], (*s)[i]
	(*s)[i].place().position, (*s)[j].place().position = i+1, j+1
}

func (s *items[T]) Push(x any) {
	item := x.(T)
	*s = append(*s, item)
	item.place().position = len(*s)
}

func (s *items[T]) Pop() any {
	last := len(*s) - 1
	item := (*s)[last]
	clear((*s)[last:])
	*s = (*s)[:last]
	item.place().position = 0
	return item
}
