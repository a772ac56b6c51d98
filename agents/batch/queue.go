package batch

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
)

// Starter is a waiting job's owner, which the queue calls when the job's turn has come.
type Starter interface {
	// StartOn must occupy the pool before it returns.
	StartOn(*Pool)
}

// Waiting is a job in a queue. The queue sets its rank.
type Waiting = market.Entry[Starter]

// Queue orders the jobs that are pushed into a site, over all the site's pools.
type Queue interface {
	// Add takes a job that some pool can serve.
	Add(*Waiting)
	// Remove takes out a job that has not started.
	Remove(*Waiting)
	// Dispatch starts every job whose turn has come. It is called after each single event, and at
	// the time that it returns.
	Dispatch(now market.Time) (again market.Time)
	// Protect makes the reservations that keep jobs from outside the queue from starving those in it.
	Protect(now market.Time)
}

// Discipline makes a queue for a site.
type Discipline func(*Pools) Queue

// Disciplines are the queues that a site can run, by name.
var Disciplines = map[string]Discipline{
	"fcfs":         FCFS,
	"easy":         EASY(market.ByArrival),
	"sjf":          EASY(market.ByEstimate),
	"edf":          EASY(market.ByDeadline),
	"conservative": Conservative,
}

// lines keeps waiting jobs in a book per type, so that one type's backlog does not block another.
type lines struct {
	pools *Pools
	order market.Order
	types []string // "" first
	books market.Books[Starter]
	// forPool holds, for each pool, the books whose jobs may use it.
	forPool []market.Books[Starter]
}

func newLines(pools *Pools, order market.Order) lines {
	l := lines{pools: pools, order: order, types: []string{""}, books: market.Books[Starter]{{}}}
	for _, p := range pools.All {
		books := market.Books[Starter]{l.books[0]}
		if t := p.Resource().Type; t != "" {
			if !slices.Contains(l.types, t) {
				l.types, l.books = append(l.types, t), append(l.books, &market.Book[Starter]{})
			}
			books = append(books, l.books[slices.Index(l.types, t)])
		}
		l.forPool = append(l.forPool, books)
	}
	return l
}

func (l *lines) book(w *Waiting) *market.Book[Starter] {
	return l.books[slices.Index(l.types, w.Job.Type)]
}

func (l *lines) Add(w *Waiting) {
	w.Rank = l.order.Rank(w.Job, w.Bid)
	book := l.book(w)
	head := book.Head()
	if book.Add(w); head != nil && head != book.Head() {
		l.release(head)
	}
}

func (l *lines) Remove(w *Waiting) {
	w.Leave()
	l.release(w)
}

func (l *lines) release(w *Waiting) {
	for p := range l.pools.where(w.Job.Type, (*outline).hasReservation) {
		p.Release(w.Job.ID)
	}
}

func (l *lines) Protect(now market.Time) {
	for l.reserveAheadOf(market.LastRank(), now) {
	}
}

// reserveAheadOf protects one head that a job of this rank would overtake, and reports whether it found any to protect.
func (l *lines) reserveAheadOf(rank market.Rank, now market.Time) bool {
	for _, book := range l.books {
		head := book.Head()
		if head == nil || !head.Rank.Before(rank) || l.hasReservation(head.Job) {
			continue
		}
		if pool, _ := l.pools.Earliest(&head.Claim, now); pool != nil {
			pool.Reserve(&head.Claim)
			return true
		}
	}
	return false
}

func (l *lines) hasReservation(job *market.Job) bool {
	return l.pools.some(job.Type, (*outline).hasReservation, func(p *Pool) bool { return p.reservedFor(job.ID) })
}

// aboutToFree reports whether a job is due to end at this very instant. The queue then waits for
// that event, so that it never decides on cores that are busy only by the order of simultaneous events.
func (l *lines) aboutToFree(now market.Time) bool {
	return l.pools.some("", func(o *outline) bool { return o.firstEnd <= now }, func(p *Pool) bool { return p.firstEnd == now })
}
