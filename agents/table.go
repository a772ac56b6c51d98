package agents

import (
	"github.com/gridmarket-go/gridmarket/internal/spare"
	"github.com/gridmarket-go/gridmarket/market"
)

// attemptKey packs an attempt into one word. Attempts at one job are never alive 65,536 numbers apart.
type attemptKey uint64

func keyOf(a market.Attempt) attemptKey { return attemptKey(a.Number)<<48 | attemptKey(a.Job) }

// table finds an agent's record of a job. Jobs with neighbouring ids come and go at about the same
// time, so it keeps them together in pages. A plain map of a long backlog misses the cache on every
// lookup. The zero value is empty.
type table[K ~uint64, T any] struct {
	pages map[K]*page[T]
	// last is the page used most recently, which stays even when it is empty.
	last    *page[T]
	lastKey K
	spare   spare.Stack[page[T]]
	count   int
}

const pageSize = 15 // with its count, a page fills two cache lines

type page[T any] struct {
	records [pageSize]*T
	count   int
}

// turnTo makes the key's page the last one, if it has one.
func (t *table[K, T]) turnTo(key K, create bool) bool {
	if t.last != nil && t.lastKey == key/pageSize {
		return true
	}
	p := t.pages[key/pageSize]
	if p == nil && !create {
		return false
	}
	if t.last != nil && t.last.count == 0 {
		delete(t.pages, t.lastKey)
		t.spare.Put(t.last)
	}
	if p == nil {
		if p = t.spare.Get(); t.pages == nil {
			t.pages = map[K]*page[T]{}
		}
		t.pages[key/pageSize] = p
	}
	t.last, t.lastKey = p, key/pageSize
	return true
}

func (t *table[K, T]) get(key K) *T {
	if !t.turnTo(key, false) {
		return nil
	}
	return t.last.records[key%pageSize]
}

// put adds a record under a key that has none.
func (t *table[K, T]) put(key K, record *T) {
	t.turnTo(key, true)
	t.last.records[key%pageSize] = record
	t.last.count++
	t.count++
}

// remove takes out the record that a key has.
func (t *table[K, T]) remove(key K) {
	t.turnTo(key, false)
	t.last.records[key%pageSize] = nil
	t.last.count--
	t.count--
}
