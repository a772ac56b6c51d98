package sim

import (
	"cmp"
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Summary is the figures of one run, over the jobs submitted after the warm-up. Times are in seconds
// and money in credits. A mean over no jobs is 0.
type Summary struct {
	Scenario string    `json:"scenario"`
	Policy   string    `json:"policy"`
	Seed     uint64    `json:"seed"`
	Jobs     JobCounts `json:"jobs"`
	// UnservedCoreHours is the work of the jobs that never started.
	UnservedCoreHours float64 `json:"unserved_core_hours"`

	Messages int64 `json:"messages"`
	// Tenders and Auctions count the contracts awarded each way.
	Tenders  int `json:"tenders"`
	Auctions int `json:"auctions"`

	// These three are over the jobs that started.
	MeanWait            float64 `json:"mean_wait"`
	MaxWait             float64 `json:"max_wait"`
	MeanBoundedSlowdown float64 `json:"mean_bounded_slowdown"`
	// Utilisation is the share of all cores in use from the first submission to the last finish,
	// and Makespan the length of that time.
	Utilisation float64 `json:"utilisation"`
	Makespan    float64 `json:"makespan"`

	// DeadlinesMet is the share of the jobs with a deadline that completed by it, or nil if there are none.
	DeadlinesMet *float64 `json:"deadlines_met"`
	// Processes is nil unless the scenario has some.
	Processes *Processes `json:"processes,omitempty"`

	// Welfare is the value of the completed jobs less the cost of all the cores used. No schedule
	// can reach more than WelfareBound. Both are nil unless every workload states its values.
	Welfare      *float64 `json:"welfare"`
	WelfareBound *float64 `json:"welfare_bound"`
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

// Unserved returns the number of jobs that never started.
func (c JobCounts) Unserved() int { return c.Rejected + c.Expired }

func (c *JobCounts) count(o market.Outcome) {
	c.Submitted++
	switch o {
	case market.Completed:
		c.Completed++
	case market.Killed, market.Cancelled:
		c.Killed++
	case market.Failed, market.Lost:
		c.Failed++
	case market.Rejected:
		c.Rejected++
	case market.Expired:
		c.Expired++
	}
}

// tally adds up, job by job, what a Summary is worked out from.
type tally struct {
	Summary
	firstSubmit, lastFinish, lastAnswer            market.Time
	started, awards, bestOffers, deadlines, onTime int
	value, cost, price                             market.Money
	coreHours                                      float64
}

// measured goes by the arrival of a job's process, which is the same under every policy.
func (in *instance) measured(i int) bool { return in.jobs.Jobs[i].Submitted >= market.Time(in.Warmup) }

func (r *Result) summarise(policy string, messages int64) error {
	in := r.instance
	t := tally{firstSubmit: market.Never, Summary: Summary{Scenario: in.Name, Policy: policy, Seed: in.seed, Messages: messages}}
	for i := range r.jobs {
		if in.measured(i) {
			t.add(&r.jobs[i], &r.records[i])
		}
	}
	if slices.Contains([]market.Money{t.cost, t.price}, market.MaxMoney) || in.Valued() && t.value == market.MaxMoney {
		return &ScenarioError{"workloads", market.ErrOverflow}
	}
	s := &t.Summary
	s.MeanWait, s.MeanBoundedSlowdown = ratio(s.MeanWait, t.started), ratio(s.MeanBoundedSlowdown, t.started)
	s.Wt, s.Et = ratio(s.Wt, s.Jobs.Submitted), ratio(s.Et, s.Jobs.Submitted)
	s.MeanPrice = ratio(t.price.Credits(), t.coreHours)
	s.Makespan, s.TGlobal = max(t.lastFinish.Sub(t.firstSubmit), 0).Seconds(), max(t.lastAnswer.Sub(t.firstSubmit), 0).Seconds()
	s.Utilisation = r.utilisation(t.firstSubmit, t.lastFinish)
	if t.awards > 0 {
		s.BestOfferShare = new(ratio(float64(t.bestOffers), t.awards))
	}
	if t.deadlines > 0 {
		s.DeadlinesMet = new(ratio(float64(t.onTime), t.deadlines))
	}
	if in.jobs.HasProcesses {
		s.Processes = r.processes()
	}
	if in.Valued() {
		s.Welfare, s.WelfareBound = new((t.value - t.cost).Credits()), new(r.welfareBound())
	}
	r.Summary = *s
	return nil
}

func (t *tally) add(j *workload.Job, rec *record) {
	t.Jobs.count(rec.outcome)
	t.firstSubmit, t.lastAnswer = min(t.firstSubmit, j.Submitted), max(t.lastAnswer, rec.handling.Answered)
	t.Wt += rec.handling.TakenUp.Sub(j.Submitted).Seconds()
	t.Et += rec.handling.Answered.Sub(rec.handling.TakenUp).Seconds()
	if j.Deadline > 0 {
		if t.deadlines++; rec.outcome == market.Completed && rec.finish <= j.DueBy() {
			t.onTime++
		}
	}
	if !rec.ran() {
		t.UnservedCoreHours += market.CoreHours(j.Cores, j.Used())
		return
	}
	wait := rec.start.Sub(j.Submitted).Seconds()
	t.started++
	t.MeanWait, t.MaxWait = t.MeanWait+wait, max(t.MaxWait, wait)
	t.MeanBoundedSlowdown += rec.boundedSlowdown(j.Submitted)
	t.lastFinish = max(t.lastFinish, rec.finish)
	t.coreHours += market.CoreHours(j.Cores, rec.finish.Sub(rec.start))
	t.cost, t.price = t.cost.Plus(rec.cost), t.price.Plus(rec.price)
	if rec.outcome == market.Completed {
		t.value = t.value.Plus(j.Value)
	}
	if rec.mechanism == market.ByQueue {
		return
	}
	if t.awards++; rec.bestOffer {
		t.bestOffers++
	}
	switch rec.mechanism {
	case market.ByTender:
		t.Tenders++
	case market.ByAuction:
		t.Auctions++
	default:
	}
}

func ratio[N int | float64](sum float64, of N) float64 {
	if of == 0 {
		return 0
	}
	return sum / float64(of)
}

func (r *Result) processes() *Processes {
	var p Processes
	for i := range r.jobs {
		isLast := r.jobs[i].Step > 0 && (i+1 == len(r.jobs) || r.jobs[i+1].Step <= 1)
		if !isLast || !r.instance.measured(i) {
			continue
		}
		if p.Submitted++; r.records[i].outcome == market.Completed {
			p.Completed++
			p.MeanTurnaround += r.records[i].finish.Sub(r.instance.jobs.Jobs[i].Submitted).Seconds()
		}
	}
	p.MeanTurnaround = ratio(p.MeanTurnaround, p.Completed)
	return &p
}

// utilisation counts the jobs of the warm-up too, for as long as they occupy cores in the period.
func (r *Result) utilisation(from, to market.Time) float64 {
	if to <= from {
		return 0
	}
	busy, cores := 0.0, 0
	for i := range r.records {
		if rec := &r.records[i]; rec.ran() {
			busy += market.CoreHours(r.instance.jobs.Jobs[i].Cores, max(min(rec.finish, to).Sub(max(rec.start, from)), 0))
		}
	}
	for i := range r.instance.machines {
		cores += r.instance.machines[i].Cores
	}
	return min(busy/market.CoreHours(cores, to.Sub(from)), 1)
}

// welfareBound is the welfare if every job that is worth it ran on the cheapest resource that suits it.
func (r *Result) welfareBound() float64 {
	cheapestFirst := slices.SortedFunc(slices.Values(r.instance.machines), func(a, b machine) int { return cmp.Compare(a.UnitCost(), b.UnitCost()) })
	var bound market.Money
	for i := range r.instance.jobs.Jobs {
		j := &r.instance.jobs.Jobs[i]
		if !r.instance.measured(i) || j.Runtime > j.Estimate {
			continue
		}
		for k := range cheapestFirst {
			if m := &cheapestFirst[k]; m.Suits(&j.Job) {
				bound = bound.Plus(max(j.Value-m.UnitCost().For(market.CoreHours(j.Cores, j.Runtime)), 0))
				break
			}
		}
	}
	return bound.Credits()
}
