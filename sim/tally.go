package sim

import (
	"math"
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// tally adds up, job by job, what a Summary is worked out from.
type tally struct {
	Summary
	sites                                 []siteTally
	waits                                 []float64
	firstSubmit, lastFinish, lastAnswer   market.Time
	awards, bestOffers, deadlines, onTime int
	coreHours                             float64
	// weight is the value of the jobs that started, and weighted the sum of their slowdowns times that.
	weight, weighted float64
}

type siteTally struct {
	submitted, started, ran    int
	wait, slowdown             float64
	value, spent, earned, cost market.Money
	// service adds up 1/slowdown, with 0 for a job that never started.
	service float64
}

// measured goes by the arrival of a job's process, which is the same under every policy.
func (in *instance) measured(i int) bool {
	return in.Warmup == 0 || in.jobs.Jobs[i].Submitted >= market.Time(in.Warmup)
}

func (r *Result) summarise(policy string, messages int64) error {
	in := r.instance
	t := tally{
		Summary: Summary{Scenario: in.Name, Policy: policy, Seed: in.seed, Messages: messages},
		sites:   make([]siteTally, len(in.sites)), waits: make([]float64, 0, len(r.jobs)), firstSubmit: market.Never,
	}
	for i := range r.jobs {
		if j, rec := &r.jobs[i], &r.records[i]; in.measured(i) {
			home := &t.sites[in.homeOf(j)]
			if t.addRequest(j, rec, home); rec.ran() && rec.outcome != market.Lost {
				t.addRun(j, rec, home, &t.sites[in.machines[rec.machine].site])
			}
		}
	}
	s := &t.Summary
	for i, w := range r.wasted {
		s.LostAttempts, s.WastedCoreHours, t.sites[i].cost = s.LostAttempts+w.attempts, s.WastedCoreHours+w.coreHours, t.sites[i].cost.Plus(w.cost)
	}
	s.RJC = ratio(float64(s.Jobs.Completed), s.Jobs.Submitted)
	s.Wt, s.Et = ratio(s.Wt, s.Jobs.Submitted), ratio(s.Et, s.Jobs.Submitted)
	s.Makespan, s.TGlobal = max(t.lastFinish.Sub(t.firstSubmit), 0).Seconds(), max(t.lastAnswer.Sub(t.firstSubmit), 0).Seconds()
	s.Utilisation = r.utilisation(t.firstSubmit, t.lastFinish)
	s.WaitP50, s.WaitP90, s.WaitP99 = percentile(t.waits, 50), percentile(t.waits, 90), percentile(t.waits, 99)
	s.BestOfferShare, s.DeadlinesMet = share(t.bestOffers, t.awards), share(t.onTime, t.deadlines)
	if in.jobs.HasProcesses {
		s.Processes = r.processes()
	}
	err := t.addUpSites(in)
	s.BareBids, s.Observed = in.hasBareBids(), in.observed(s)
	r.Summary = *s
	return err
}

func (t *tally) addRequest(j *workload.Job, rec *record, home *siteTally) {
	t.Jobs.Submitted++
	home.submitted, t.Moves = home.submitted+1, t.Moves+int(rec.moves)
	switch rec.outcome {
	case market.Completed:
		t.Jobs.Completed++
	case market.Killed, market.Cancelled:
		t.Jobs.Killed++
	case market.Failed, market.Lost:
		t.Jobs.Failed++
	case market.Rejected:
		t.Jobs.Rejected++
	case market.Expired:
		t.Jobs.Expired++
	}
	t.firstSubmit, t.lastAnswer = min(t.firstSubmit, j.Submitted), max(t.lastAnswer, rec.handling.Answered)
	t.Wt += rec.handling.TakenUp.Sub(j.Submitted).Seconds()
	t.Et += rec.handling.Answered.Sub(rec.handling.TakenUp).Seconds()
	if j.Deadline > 0 {
		if t.deadlines++; rec.outcome == market.Completed && rec.finish <= j.DueBy() {
			t.onTime++
		}
	}
	if !rec.ran() || rec.outcome == market.Lost {
		t.UnservedCoreHours += market.CoreHours(j.Cores, j.Used())
	}
}

func (t *tally) addRun(j *workload.Job, rec *record, home, seller *siteTally) {
	wait, slowdown := rec.start.Sub(j.Submitted).Seconds(), rec.boundedSlowdown(j.Submitted)
	t.waits, t.MaxWait, t.lastFinish = append(t.waits, wait), max(t.MaxWait, wait), max(t.lastFinish, rec.finish)
	t.coreHours += market.CoreHours(j.Cores, rec.finish.Sub(rec.start))
	t.weight, t.weighted = t.weight+float64(j.Value), t.weighted+float64(float64(j.Value)*slowdown)
	home.started, home.wait, home.slowdown, home.service = home.started+1, home.wait+wait, home.slowdown+slowdown, home.service+1/slowdown
	if home.spent = home.spent.Plus(rec.price); rec.outcome == market.Completed {
		home.value = home.value.Plus(j.Value)
	}
	seller.ran, seller.earned, seller.cost = seller.ran+1, seller.earned.Plus(rec.price), seller.cost.Plus(rec.cost)
	switch rec.mechanism {
	case market.ByQueue:
		return
	case market.ByTender:
		t.Tenders++
	case market.ByAuction:
		t.Auctions++
	default:
	}
	if t.awards++; rec.bestOffer {
		t.bestOffers++
	}
}

func (t *tally) addUpSites(in *instance) error {
	var value, paid, cost market.Money
	var buyers, service, serviceSquared float64
	valued := in.valued()
	for i, site := range t.sites {
		summary := SiteSummary{
			Name: in.sites[i].name, Submitted: site.submitted, Started: site.started, Ran: site.ran,
			MeanWait: ratio(site.wait, site.started), MeanBoundedSlowdown: ratio(site.slowdown, site.started),
			Spent: site.spent.Credits(), Earned: site.earned.Credits(), Cost: site.cost.Credits(),
		}
		if valued {
			value, summary.Surplus = value.Plus(site.value), new((site.value - site.spent + site.earned - site.cost).Credits())
		}
		t.Sites, paid, cost = append(t.Sites, summary), paid.Plus(site.spent), cost.Plus(site.cost)
		t.MeanWait, t.MeanBoundedSlowdown = t.MeanWait+site.wait, t.MeanBoundedSlowdown+site.slowdown
		if mean := ratio(site.service, site.submitted); site.submitted > 0 {
			buyers, service, serviceSquared = buyers+1, service+mean, serviceSquared+float64(mean*mean)
		}
	}
	if slices.Contains([]market.Money{value, paid, cost}, market.MaxMoney) {
		return &ScenarioError{"workloads", market.ErrOverflow}
	}
	t.MeanWait, t.MeanBoundedSlowdown = ratio(t.MeanWait, len(t.waits)), ratio(t.MeanBoundedSlowdown, len(t.waits))
	t.MeanPrice, t.SellerSurplus, t.Fairness = ratio(paid.Credits(), t.coreHours), (paid - cost).Credits(), 1
	if service > 0 {
		t.Fairness = min(service*service/(buyers*serviceSquared), 1)
	}
	if valued {
		t.Welfare, t.BuyerSurplus, t.WelfareBound = new((value - cost).Credits()), new((value - paid).Credits()), new(in.welfareBound())
		t.ValueWeightedSlowdown = new(ratio(t.weighted, t.weight))
	}
	return nil
}

func ratio[N int | float64](sum float64, of N) float64 {
	if of == 0 {
		return 0
	}
	return sum / float64(of)
}

func share(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

// percentile returns the least value that is no smaller than that share of the values, which it reorders.
// It selects in linear time, as sorting would take a twentieth of a whole replay.
func percentile(values []float64, percent int) float64 {
	if len(values) == 0 {
		return 0
	}
	k := int(math.Ceil(float64(len(values)*percent)/100)) - 1
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[k], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for pivot < values[j] {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			low = i
		}
		if k < i {
			high = j
		}
	}
	return values[k]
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
		if rec := &r.records[i]; rec.ran() && rec.outcome != market.Lost {
			busy += market.CoreHours(r.jobs[i].Cores, max(min(rec.finish, to).Sub(max(rec.start, from)), 0))
		}
	}
	for i := range r.instance.machines {
		cores += r.instance.machines[i].Cores
	}
	return min(busy/market.CoreHours(cores, to.Sub(from)), 1)
}
