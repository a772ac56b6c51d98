package network

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/pqueue"
	"github.com/gridmarket-go/gridmarket/market"
)

// sharing keeps the routes' rates max-min fair.
//
// Rates are fair when every route has a bottleneck: a full pipe on which no route has a higher
// level. Progressive filling finds them by raising the level of all open routes together, and
// fixing those on each pipe that fills. Here it starts from the previous answer and opens only
// the routes whose flows have changed, those whose bottleneck an open route crosses, and those
// that turn out to be above the level at which one of their pipes fills. Every other route keeps
// its bottleneck, and so its rate.
type sharing struct {
	pipes int
	// changed holds the routes that have gained or lost flows since the links were last shared out.
	changed []*route
	// alarms has an entry for each bottleneck, so that a new rate costs a route no work on a heap.
	alarms pqueue.Queue[*alarm]

	// The rest is empty between calls of share.
	filling pqueue.Queue[*pipe]
	stale   []*pipe
	fixed   []*route
}

type routeState uint8

const (
	kept  routeState = iota // has its rate from an earlier instant
	open                    // needs a rate
	fixed                   // has just been given one
)

// pipe is one direction of a link, as flows see it.
type pipe struct {
	// open counts the open routes and demand sums their weights. The others leave spare for them.
	open          int
	demand, spare float64
	stale         bool
	isBottleneck  bool

	pqueue.Place
	// level orders the filling. It may lag below spare/demand, which rises as routes are fixed.
	level     float64
	number    int
	bandwidth float64
	routes    []*route
	alarm     alarm
}

func (p *pipe) Before(q *pipe) bool {
	return p.level < q.level || p.level == q.level && p.number < q.number
}

// alarm is when the next flow finishes among the routes whose bottleneck is pipe.
type alarm struct {
	pqueue.Place
	at   market.Time
	pipe *pipe
}

func (a *alarm) Before(b *alarm) bool {
	return a.at < b.at || a.at == b.at && a.pipe.number < b.pipe.number
}

func (s *sharing) change(r *route) {
	if r.state != open {
		r.state, s.changed = open, append(s.changed, r)
	}
}

// share gives new rates, from now on, to the routes that the changes affect.
func (s *sharing) share(now market.Time) {
	for _, r := range s.changed {
		s.reopen(r)
	}
	if slices.ContainsFunc(s.changed, (*route).idle) {
		for _, p := range s.stale {
			p.routes = slices.DeleteFunc(p.routes, (*route).idle)
		}
	}
	s.spread()
	for s.filling.Len() > 0 {
		p := s.filling.First()
		s.filling.Remove(p)
		switch {
		case p.open == 0:
		case p.demand > 0 && p.spare/p.demand > p.level:
			p.level = p.spare / p.demand
			s.filling.Push(p)
		default:
			s.fill(p, now)
		}
	}
	for _, r := range s.fixed {
		r.state = kept
	}
	clear(s.changed)
	clear(s.fixed)
	s.changed, s.fixed = s.changed[:0], s.fixed[:0]
}

func (s *sharing) reopen(r *route) {
	r.state, r.demand = open, float64(r.moving.Len())*r.weight
	for _, p := range r.pipes {
		if !p.stale {
			p.stale, s.stale = true, append(s.stale, p)
		}
	}
}

// spread opens the routes whose bottlenecks are stale, which makes more pipes stale, and then
// queues all of those pipes for filling.
func (s *sharing) spread() {
	for i := 0; i < len(s.stale); i++ { //nolint:intrange // the list grows meanwhile
		if p := s.stale[i]; p.isBottleneck {
			s.release(p)
		}
	}
	for _, p := range s.stale {
		s.filling.Remove(p)
		if p.measure(); p.open > 0 {
			s.filling.Push(p)
		}
		p.stale = false
	}
	s.stale = s.stale[:0]
}

// release opens the routes whose bottleneck is p, apart from any that have just been fixed there.
func (s *sharing) release(p *pipe) {
	p.isBottleneck = false
	for _, r := range p.routes {
		switch {
		case r.bottleneck != p:
		case r.state == kept:
			s.reopen(r)
		case r.state == fixed:
			p.isBottleneck = true
		}
	}
	if !p.isBottleneck {
		s.alarms.Remove(&p.alarm)
	}
}

// measure works the pipe's sums out afresh, and returns the highest level among its kept routes.
func (p *pipe) measure() (highest float64) {
	count, demand, spare := 0, 0.0, p.bandwidth
	for _, r := range p.routes {
		if r.state == open {
			count, demand = count+1, demand+r.demand
			continue
		}
		if spare -= r.load(); r.state == kept && r.level > highest {
			highest = r.level
		}
	}
	// Rounding must not leave a route with nothing, or it would never finish.
	p.open, p.demand, p.spare = count, demand, max(spare, p.bandwidth*1e-15)
	p.level = p.spare / p.demand
	return highest
}

// fill makes p the bottleneck of its open routes, unless kept routes must first give way to them.
func (s *sharing) fill(p *pipe, now market.Time) {
	if highest := p.measure(); highest > p.level {
		// The fair level lies between the two. Halving the gap opens few routes in few rounds.
		bar := min(highest, (highest+p.level)/2)
		for _, r := range p.routes {
			if r.state == kept && r.level >= bar {
				s.reopen(r)
			}
		}
		s.spread()
		return
	}
	s.alarms.Remove(&p.alarm)
	p.isBottleneck, p.alarm.at = true, market.Never
	for _, r := range p.routes {
		if r.state == open {
			s.fix(r, p, now)
		}
		if r.bottleneck == p {
			p.alarm.at = min(p.alarm.at, r.due())
		}
	}
	s.alarms.Push(&p.alarm)
}

func (s *sharing) fix(r *route, bottleneck *pipe, now market.Time) {
	r.catchUp(now)
	r.state, r.bottleneck, r.level = fixed, bottleneck, bottleneck.level
	s.fixed = append(s.fixed, r)
	load := r.load()
	for _, p := range r.pipes {
		p.open, p.demand, p.spare = p.open-1, p.demand-r.demand, p.spare-load
	}
}
