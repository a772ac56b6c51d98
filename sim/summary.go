package sim

import "github.com/gridmarket-go/gridmarket/network/overlay"

// Summary is the figures of one run, over the jobs submitted after the warm-up. Times are in seconds
// and money in credits. A mean over no jobs is 0. Figures that rest on what jobs are worth are nil
// unless every workload states that.
type Summary struct {
	Scenario string    `json:"scenario"`
	Policy   string    `json:"policy"`
	Seed     uint64    `json:"seed"`
	Jobs     JobCounts `json:"jobs"`
	// UnservedCoreHours is the work of the jobs that never started, or were lost for good.
	UnservedCoreHours float64 `json:"unserved_core_hours"`
	// RJC is the share of the submitted jobs that completed.
	RJC float64 `json:"rjc"`
	// LostAttempts counts the runs of jobs that a failure cut short or whose result was lost, and
	// WastedCoreHours is what they had used.
	LostAttempts    int     `json:"lost_attempts"`
	WastedCoreHours float64 `json:"wasted_core_hours"`
	// Moves counts the times that a waiting job was passed to another coordinator or site.
	Moves int `json:"moves"`

	Messages int64 `json:"messages"`
	// Tenders and Auctions count the contracts awarded each way.
	Tenders  int `json:"tenders"`
	Auctions int `json:"auctions"`

	// Waits and slowdowns are over the jobs that started.
	MeanWait              float64  `json:"mean_wait"`
	WaitP50               float64  `json:"wait_p50"`
	WaitP90               float64  `json:"wait_p90"`
	WaitP99               float64  `json:"wait_p99"`
	MaxWait               float64  `json:"max_wait"`
	MeanBoundedSlowdown   float64  `json:"mean_bounded_slowdown"`
	ValueWeightedSlowdown *float64 `json:"value_weighted_slowdown"`
	// Fairness is Jain's index of the service that each site's jobs got: 1 if all got the same.
	Fairness float64 `json:"fairness"`
	// Utilisation is the share of all cores in use from the first submission to the last finish,
	// and Makespan the length of that time.
	Utilisation float64 `json:"utilisation"`
	Makespan    float64 `json:"makespan"`

	// DeadlinesMet is the share of the jobs with a deadline that completed by it, or nil if there are none.
	DeadlinesMet *float64 `json:"deadlines_met"`
	// Processes is nil unless the scenario has some.
	Processes *Processes `json:"processes,omitempty"`

	// Welfare is the value of the completed jobs less the cost of all the cores used. No schedule
	// can reach more than WelfareBound. Prices split it into the two surpluses.
	Welfare       *float64 `json:"welfare"`
	WelfareBound  *float64 `json:"welfare_bound"`
	BuyerSurplus  *float64 `json:"buyer_surplus"`
	SellerSurplus float64  `json:"seller_surplus"`
	// BareBids says that there is no welfare because some jobs have a bid and no value.
	BareBids bool `json:"bare_bids,omitempty"`
	// MeanPrice is what was paid for each core-hour used.
	MeanPrice float64 `json:"mean_price"`
	// BestOfferShare is the share of a coordinator's awards that went to the best offer that it
	// knew of. It is nil where there were none.
	BestOfferShare *float64 `json:"best_offer_share"`

	// Wt is the mean time from submission until a request is taken up, Et from then until its
	// answer, and TGlobal the time from the first submission to the last answer.
	Wt      float64 `json:"wt"`
	Et      float64 `json:"et"`
	TGlobal float64 `json:"t_global"`

	// Observed is nil unless the run replays a real grid's history under the policy that it had.
	Observed *Observed `json:"observed,omitempty"`

	Overlay *Overlay      `json:"overlay,omitempty"`
	Sites   []SiteSummary `json:"sites,omitempty"`
}

// Overlay is the shape of the searchers' overlay at the end of a run, and what it took to keep up.
type Overlay struct {
	overlay.Shape
	UpkeepMessages    int     `json:"upkeep_messages"`
	UpkeepPerNodeHour float64 `json:"upkeep_per_node_hour"`
}

// SiteSummary is how one site fared, as a buyer and as a seller.
type SiteSummary struct {
	Name string `json:"name"`
	// These are of the jobs that it submitted.
	Submitted           int     `json:"submitted"`
	Started             int     `json:"started"`
	MeanWait            float64 `json:"mean_wait"`
	MeanBoundedSlowdown float64 `json:"mean_bounded_slowdown"`
	Spent               float64 `json:"spent"`
	// These are of the jobs that it ran.
	Ran    int     `json:"ran"`
	Earned float64 `json:"earned"`
	Cost   float64 `json:"cost"`
	// Surplus is the value of its completed jobs less what it spent, plus what it earned less its cost.
	Surplus *float64 `json:"surplus"`
}

// Processes sums up the sequences of tasks. Each task also counts as a job.
type Processes struct {
	Submitted int `json:"submitted"`
	Completed int `json:"completed"`
	// MeanTurnaround is from the submission of a completed process to the end of its last task.
	MeanTurnaround float64 `json:"mean_turnaround"`
}

// JobCounts counts jobs by how they ended. The last five add up to the first.
type JobCounts struct {
	Submitted int `json:"submitted"`
	Completed int `json:"completed"`
	Killed    int `json:"killed"`
	Failed    int `json:"failed"`
	Rejected  int `json:"rejected"`
	Expired   int `json:"expired"`
}

// Unserved returns the number of jobs that never started, or were lost for good.
func (c JobCounts) Unserved() int { return c.Rejected + c.Expired + c.Failed }
