package store

import (
	"sync"
	"time"
)

// queue groups the changes of many events into one commit. They are facts that have happened and
// cannot be refused, so it keeps them until the disk takes them.
type queue struct {
	mu      sync.Mutex
	changes []func(*transaction)
	then    []func()
	// urgent says that something waits for the next commit, and asleep that no commit is under way or planned.
	urgent, asleep bool

	wake           chan struct{}
	stopping, done chan struct{}
}

const (
	// linger is how long a change that is not urgent waits for one that is, to share its commit.
	linger = 2 * time.Millisecond
	// retryAfter is the pause between attempts while the disk fails.
	retryAfter = 250 * time.Millisecond
)

func (q *queue) start(d *database, trouble func(error)) {
	q.wake, q.stopping, q.done, q.asleep = make(chan struct{}, 1), make(chan struct{}), make(chan struct{}), true
	go q.run(d, trouble)
}

func (q *queue) stop() {
	close(q.stopping)
	<-q.done
}

// enqueue takes a change, something to do once it and all before it are stored, or both.
func (q *queue) enqueue(change func(*transaction), then func(), urgent bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if change != nil {
		q.changes = append(q.changes, change)
	}
	if then != nil {
		q.then = append(q.then, then)
	}
	if q.asleep || urgent && !q.urgent {
		select {
		case q.wake <- struct{}{}:
		default:
		}
	}
	q.asleep, q.urgent = false, q.urgent || urgent
}

// Then calls f, which must not block, once all that has been queued is stored. Calls come in order.
// Unless it is urgent, the commit may be put off for a moment.
func (q *queue) Then(urgent bool, f func()) { q.enqueue(nil, f, urgent) }

func (q *queue) run(d *database, trouble func(error)) {
	defer close(q.done)
	var changes []func(*transaction)
	var then []func()
	timer, failing := time.NewTimer(0), false
	for running := true; running; {
		running = q.await(timer, failing)
		q.mu.Lock()
		changes, then = append(changes, q.changes...), append(then, q.then...)
		q.changes, q.then, q.urgent = emptied(q.changes), emptied(q.then), false
		q.mu.Unlock()
		var err error
		if len(changes) > 0 {
			err = d.write(func(tx *transaction) {
				for _, change := range changes {
					change(tx)
				}
			})
		}
		if failing != (err != nil) {
			trouble(err)
		}
		if failing = err != nil; !failing {
			for _, f := range then {
				f()
			}
			changes, then = emptied(changes), emptied(then)
		}
	}
}

func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

// await returns when it is time for a commit, with false if that is the last.
func (q *queue) await(timer *time.Timer, failing bool) bool {
	wake, due := q.wake, (<-chan time.Time)(nil)
	if failing {
		timer.Reset(retryAfter)
		wake, due = nil, timer.C
	}
	for {
		q.mu.Lock()
		urgent, idle := q.urgent, len(q.changes)+len(q.then) == 0
		q.asleep = idle
		q.mu.Unlock()
		if urgent && !failing {
			return true
		}
		if !idle && due == nil {
			timer.Reset(linger)
			due = timer.C
		}
		select {
		case <-wake:
		case <-due:
			return true
		case <-q.stopping:
			return false
		}
	}
}
