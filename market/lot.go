package market

import (
	"math"
	"time"
)

// Lot is what one resource has for sale at the moment.
type Lot struct {
	Resource *Resource `json:"resource"`
	// Ask is the seller's reserve price.
	Ask         Rate        `json:"ask"`
	Free        Capacity    `json:"free"`
	Reservation Reservation `json:"reservation,omitzero"`
	// Backlog is how long the data of other jobs will keep the site's link busy.
	Backlog time.Duration `json:"backlog,omitempty"`
	Room    Room          `json:"room,omitzero"`
}

// Reservation keeps capacity for a job that does not fit yet. Jobs ranked behind it may start
// only if they end by Start or fit in Spare. The zero value reserves nothing.
type Reservation struct {
	Held bool `json:"held"`
	// For is the rank, and so the id, of the job that it protects.
	For Rank `json:"for"`
	// Start is when that job is expected to fit: Never if that hangs on jobs of unknown length.
	Start Time `json:"start"`
	// Spare is the capacity that will be left over then.
	Spare Capacity `json:"spare"`
	// SpareBid is the least that a job must bid to keep spare capacity beyond Start.
	SpareBid Rate `json:"spare_bid,omitempty"`
}

// Binds reports whether a job of the given rank must make way for the reservation.
func (r *Reservation) Binds(rank Rank) bool {
	return r.Held && r.For.Before(rank)
}

// Claim is a job as the market sees it: with its current bid and place in line.
type Claim struct {
	Job  *Job `json:"job"`
	Bid  Rate `json:"bid"`
	Rank Rank `json:"rank"`
}

// AskFor is the ask for each core-hour of the job's own work, with the time to move its data paid for.
func (l *Lot) AskFor(job *Job) Rate { return l.Ask * l.Overhead(job) }

// Overhead is the factor by which moving its data makes a job dearer here. The backlog counts twice:
// flows share the link, so the job is delayed by it and delays the others as much.
func (l *Lot) Overhead(job *Job) Rate { return l.Resource.overhead(job, 2*l.Backlog) }

// LeastAskFor is AskFor once the link is idle.
func (l *Lot) LeastAskFor(job *Job) Rate { return l.Ask * l.Resource.overhead(job, 0) }

// Serves reports whether the lot would take the claim if its resource were idle.
func (l *Lot) Serves(c *Claim) bool { return l.Resource.Suits(c.Job) && l.LeastAskFor(c.Job) <= c.Bid }

// WorthServing reports whether the job is worth what it would cost here, whatever is now asked and bid.
func (l *Lot) WorthServing(job *Job) bool {
	return l.Resource.Suits(job) && l.Resource.UnitCost()*l.Resource.overhead(job, 0) <= job.Bid
}

// Admits reports whether the claim may start on the lot now.
func (l *Lot) Admits(c *Claim, now Time) bool {
	need := c.Job.Needs()
	return l.Free.Holds(need) && l.Resource.OfType(c.Job.Type) && l.Resource.grants(c.Job.Access) && l.AskFor(c.Job) <= c.Bid &&
		(l.Resource.Cluster == nil || l.clusterAdmits(c.Job)) &&
		(!l.Reservation.Binds(c.Rank) || l.Reservation.allows(need, c.Bid, l.Resource.Takes(c.Job), now))
}

func (r *Reservation) allows(need Capacity, bid Rate, takes time.Duration, now Time) bool {
	return r.spares(need, bid) || r.comesAfter(takes, now)
}

func (r *Reservation) spares(need Capacity, bid Rate) bool {
	return r.Spare.Holds(need) && bid >= r.SpareBid
}

// longestBeforeReservation bounds the estimates of the jobs that would end by the reservation's start.
// It errs on the long side, by more than [Resource.Duration] rounds.
func (l *Lot) longestBeforeReservation(now Time) time.Duration {
	if !l.Reservation.Held || l.Reservation.Start == Never {
		return -1
	}
	return time.Duration(min((float64(l.Reservation.Start-now)+2)*l.Resource.Pace()*(1+1e-9), math.MaxInt64-1024))
}

func (r *Reservation) comesAfter(takes time.Duration, now Time) bool {
	return r.Start != Never && now.Add(takes) <= r.Start
}

// Share is the part of a lot that is set aside for some jobs.
type Share struct {
	Now Capacity
	// AtReservation is what they will still occupy when the lot's reservation is due.
	AtReservation Capacity
	// Staging is how long their data takes to move.
	Staging time.Duration
}

// Plus returns s with t added.
func (s Share) Plus(t Share) Share {
	return Share{s.Now.Plus(t.Now), s.AtReservation.Plus(t.AtReservation), s.Staging + t.Staging}
}

// Minus returns s with t taken away.
func (s Share) Minus(t Share) Share {
	return Share{s.Now.Minus(t.Now), s.AtReservation.Minus(t.AtReservation), s.Staging - t.Staging}
}

// ShareOf returns what the job takes of the lot if it starts now.
func (l *Lot) ShareOf(job *Job, now Time) Share {
	if l.Reservation.Held && l.Reservation.For.Job != job.ID && !l.Reservation.comesAfter(l.Resource.Takes(job), now) {
		return Share{job.Needs(), job.Needs(), l.Resource.StagingOf(job)}
	}
	return Share{Now: job.Needs(), Staging: l.Resource.StagingOf(job)}
}

// Take removes a share from the lot.
func (l *Lot) Take(s Share) {
	l.Free, l.Backlog = l.Free.Minus(s.Now), l.Backlog+s.Staging
	if l.Room.Shared {
		l.Room.Cores -= s.Now.Cores
	}
	if l.Reservation.Held {
		l.Reservation.Spare = l.Reservation.Spare.Minus(s.AtReservation)
	}
}

// Return undoes Take.
func (l *Lot) Return(s Share) { l.Take(Share{}.Minus(s)) }

// AdmitsBeside is Admits with some capacity on hold for other jobs, whose start is not yet known.
func (l *Lot) AdmitsBeside(held Capacity, c *Claim, now Time) bool {
	if held.Cores == 0 {
		return l.Admits(c, now)
	}
	rest := *l
	rest.Take(Share{Now: held, AtReservation: held})
	// The holds may come to nothing, so they are no reason to wait in a cluster's queue.
	return rest.Admits(c, now) && !rest.Room.Delays(c.Job)
}
