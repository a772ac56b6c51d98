package market

import "time"

// Lot is what one resource has for sale at the moment.
type Lot struct {
	Resource *Resource `json:"resource"`
	// Ask is the seller's reserve price.
	Ask         Rate        `json:"ask"`
	Free        Capacity    `json:"free"`
	Reservation Reservation `json:"reservation,omitzero"`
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

// Serves reports whether the lot would take the claim if its resource were idle.
func (l *Lot) Serves(c *Claim) bool { return l.Ask <= c.Bid && l.Resource.Suits(c.Job) }

// Admits reports whether the claim may start on the lot now.
func (l *Lot) Admits(c *Claim, now Time) bool {
	return l.Resource.OfType(c.Job.Type) &&
		l.fits(c.Job.Needs(), c.Job.Length(), c.Bid, l.Reservation.Binds(c.Rank), now)
}

func (l *Lot) fits(need Capacity, length time.Duration, bid Rate, bound bool, now Time) bool {
	return l.Ask <= bid && l.Free.Holds(need) &&
		(!bound || l.Reservation.Spare.Holds(need) || l.endsInTime(length, now))
}

func (l *Lot) endsInTime(length time.Duration, now Time) bool {
	return l.Reservation.Start != Never && now.Add(l.Resource.Duration(length)) <= l.Reservation.Start
}

// Share is the part of a lot that is set aside for some jobs.
type Share struct {
	Now Capacity
	// AtReservation is what they will still occupy when the lot's reservation is due.
	AtReservation Capacity
}

// Plus returns s with t added.
func (s Share) Plus(t Share) Share {
	return Share{s.Now.Plus(t.Now), s.AtReservation.Plus(t.AtReservation)}
}

// Minus returns s with t taken away.
func (s Share) Minus(t Share) Share {
	return Share{s.Now.Minus(t.Now), s.AtReservation.Minus(t.AtReservation)}
}

// ShareOf returns what the job takes of the lot if it starts now.
func (l *Lot) ShareOf(job *Job, now Time) Share {
	if l.Reservation.Held && l.Reservation.For.Job != job.ID && !l.endsInTime(job.Length(), now) {
		return Share{job.Needs(), job.Needs()}
	}
	return Share{Now: job.Needs()}
}

// Take removes a share from the lot.
func (l *Lot) Take(s Share) {
	l.Free = l.Free.Minus(s.Now)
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
	rest.Take(Share{held, held})
	return rest.Admits(c, now)
}
