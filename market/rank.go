package market

import "math"

// Rank is a waiting job's place in line. It is a total order: by Key, then Tie, then id.
type Rank struct {
	Key float64 `json:"key"`
	// Tie is the time of submission, unless users take turns.
	Tie int64 `json:"tie"`
	Job JobID `json:"job"`
}

// overdueKey is below every key that an Order can give, and unlike -Inf it can be sent as JSON.
const overdueKey = -math.MaxFloat64

// Before reports whether r is served ahead of s.
func (r Rank) Before(s Rank) bool {
	if r.Key != s.Key {
		return r.Key < s.Key
	}
	if r.Tie != s.Tie {
		return r.Tie < s.Tie
	}
	return r.Job < s.Job
}

// Overdue reports whether the job has waited so long that it goes ahead of all bids.
func (r Rank) Overdue() bool { return r.Key == overdueKey }

// OverdueRank is the rank of a job that has waited too long: ahead of all others, oldest first.
func OverdueRank(job *Job) Rank { return Rank{overdueKey, int64(job.Submitted), job.ID} }

// LastRank is behind that of any job.
func LastRank() Rank { return Rank{Key: math.Inf(1)} }

// Order decides who is served first: the job with the lowest key.
type Order func(job *Job, bid Rate) float64

// Rank places a job in this order. No key, however odd, gets ahead of an overdue job.
func (o Order) Rank(job *Job, bid Rate) Rank {
	key := o(job, bid)
	if math.IsNaN(key) {
		key = math.MaxFloat64
	}
	return Rank{min(max(key, overdueKey/2), math.MaxFloat64), int64(job.Submitted), job.ID}
}

// ByArrival serves the oldest job first.
func ByArrival(*Job, Rate) float64 { return 0 }

// BySize serves the job that asks for the fewest core-hours first.
func BySize(job *Job, _ Rate) float64 { return job.CoreHours() }

// ByEstimate serves the shortest job first.
func ByEstimate(job *Job, _ Rate) float64 { return float64(job.Length()) }

// ByDeadline serves the job that is due soonest first, and those with no deadline last.
func ByDeadline(job *Job, _ Rate) float64 { return float64(job.DueBy()) }

// ByBid serves the highest bid first.
func ByBid(_ *Job, bid Rate) float64 { return -float64(bid) }
