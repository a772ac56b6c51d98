package agents

import (
	"iter"

	"github.com/gridmarket-go/gridmarket/internal/pqueue"
	"github.com/gridmarket-go/gridmarket/market"
)

// deadline is a time at which its owner needs attention. It lives inside the owner.
type deadline struct {
	pqueue.Place
	// filed is its time in the queue, which is earlier if it has been postponed since.
	at, filed market.Time
	serial    uint64
	owner     any
}

func (d *deadline) pending() bool { return d.Queued() }

func (d *deadline) Before(e *deadline) bool {
	return d.filed < e.filed || d.filed == e.filed && d.serial < e.serial
}

// agenda keeps an agent's deadlines. Most are met and dropped, so the host is asked for one alarm
// at a time, not one for each.
type agenda struct {
	deadlines pqueue.Queue[*deadline]
	serial    uint64
	alarm     market.Time
}

// schedule sets or moves a deadline. Never clears it.
func (a *agent) schedule(d *deadline, at market.Time, owner any) {
	if a.unschedule(d); at == market.Never {
		return
	}
	a.agenda.serial++
	d.at, d.filed, d.serial, d.owner = at, at, a.agenda.serial, owner
	a.agenda.deadlines.Push(d)
	a.setAlarm(at)
}

// postpone is schedule for a deadline that is put off many times before it comes near, as a lease's end is.
func (a *agent) postpone(d *deadline, at market.Time, owner any) {
	if d.pending() && d.filed <= at && at != market.Never {
		d.at = at
	} else {
		a.schedule(d, at, owner)
	}
}

// first returns the next deadline, or nil.
func (g *agenda) first() *deadline {
	for g.deadlines.Len() > 0 {
		d := g.deadlines.First()
		if d.filed == d.at {
			return d
		}
		g.deadlines.Remove(d)
		d.filed = d.at
		g.deadlines.Push(d)
	}
	return nil
}

func (a *agent) unschedule(d *deadline) { a.agenda.deadlines.Remove(d) }

func (a *agent) setAlarm(at market.Time) {
	if at < a.agenda.alarm {
		a.agenda.alarm = at
		a.Host.WakeAt(at)
	}
}

// due yields the owners of the deadlines that had passed when the alarm rang. Later ones wait for
// their own alarm even if a busy agent is behind, as the answers that they await may be in its mailbox.
func (a *agent) due(alarm Alarm) iter.Seq[any] {
	return func(yield func(any) bool) {
		d := a.agenda.first()
		for ; d != nil && d.at <= market.Time(alarm); d = a.agenda.first() {
			a.unschedule(d)
			if d == &a.upkeep {
				a.repeatUnconfirmed()
				a.schedule(d, a.now.Add(a.Timing.upkeep()), upkeepDue{})
			}
			if !yield(d.owner) {
				return
			}
		}
		if market.Time(alarm) >= a.agenda.alarm {
			a.agenda.alarm = market.Never
		}
		if d != nil {
			a.setAlarm(d.at)
		}
	}
}
