package market

import "time"

// Offer is a seller's answer to a tender: it can start the job now, on these terms.
type Offer struct {
	Ask Rate `json:"ask"`
	// Speed is that of the resource, and Takes how long the job is expected to need on it, data included.
	Speed float64       `json:"speed"`
	Takes time.Duration `json:"takes"`
	// Leftover is the number of cores that would stay free beside the job.
	Leftover int `json:"leftover"`
}

// Offer returns the lot's terms for a job that it admits.
func (l *Lot) Offer(job *Job) Offer {
	r := l.Resource
	offer := Offer{l.Ask, r.Pace(), r.Duration(job.Length()), l.Free.Cores - job.Cores}
	if staging := r.StagingOf(job); staging != 0 {
		offer.Ask *= r.stagingFactor(job, staging, 2*l.Backlog)
		offer.Takes = time.Duration(Time(offer.Takes).Add(staging).Add(max(l.Backlog, 0)))
	}
	return offer
}

// Beats reports whether o is the better offer: the cheaper, then the sooner done, then the tighter fit.
func (o Offer) Beats(p Offer) bool {
	switch {
	case o.Ask != p.Ask:
		return o.Ask < p.Ask
	case o.Takes != p.Takes:
		return o.Takes < p.Takes
	case o.Speed != p.Speed:
		return o.Speed > p.Speed
	}
	return o.Leftover < p.Leftover
}

// Tender finds the best of the offers for one job, whatever order they come in.
type Tender struct {
	bid      Rate
	best     Offer
	seller   int
	runnerUp Rate
}

// NewTender opens a tender in which the buyer's bid is the reserve price.
func NewTender(bid Rate) Tender { return Tender{bid: bid, seller: -1, runnerUp: bid} }

// Consider enters the one offer of a seller. Between equal offers the lower seller number wins.
func (t *Tender) Consider(seller int, o Offer) {
	switch {
	case !(o.Ask >= 0 && o.Ask <= t.bid):
	case t.seller < 0:
		t.best, t.seller = o, seller
	case o.Beats(t.best) || o == t.best && seller < t.seller:
		t.runnerUp = t.best.Ask
		t.best, t.seller = o, seller
	default:
		t.runnerUp = min(t.runnerUp, o.Ask)
	}
}

// Winner returns the seller with the best offer so far. It reports false if none met the reserve.
func (t *Tender) Winner() (seller int, ok bool) { return t.seller, t.seller >= 0 }

// Price returns what the winner is paid.
func (t *Tender) Price(p Pricing) Rate { return p.between(t.best.Ask, t.bid, t.best.Ask, t.runnerUp) }
