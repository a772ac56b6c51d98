// Package bound finds an upper bound on the welfare of any schedule of a set of jobs.
//
// Put any price on a core-hour at each moment. Welfare is then the buyers' surplus at those prices
// plus the sellers', and neither can exceed what each side would get if it could trade as it liked
// at them: every job at the cheapest time in its window, every machine whenever the price is above
// its cost. So every price curve gives a true bound, and the search for a good one, which raises the
// price where jobs want more than machines offer, can stop at any time.
package bound

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/floating"
)

// Job is one that can complete. Times are in hours, and work is in core-hours at speed 1.
type Job struct {
	// Earliest and Latest bound its start.
	Earliest, Latest float64
	// Runtime is on cores of speed 1.
	Runtime, Cores float64
	Value          float64
	// Cheapest is the lowest cost of work on any machine that could run it.
	Cheapest float64
}

func (j *Job) work() float64 { return j.Runtime * j.Cores }

// Machine is a resource. Its Cost is for a core-hour at speed 1.
type Machine struct{ Cores, Speed, Cost float64 }

// The effort spent on the search. More of any of them only makes the bound tighter.
const (
	mostSlots  = 4096
	mostJobs   = 40_000
	mostSpeeds = 3
	rounds     = 20
)

// Welfare returns a number that the value of the completed jobs, less the cost of running them,
// cannot exceed. It reorders its arguments.
func Welfare(jobs []Job, machines []Machine) float64 {
	workless, unhindered := 0.0, 0.0
	jobs = slices.DeleteFunc(jobs, func(j Job) bool {
		surplus := max(j.Value-float64(j.Cheapest*j.work()), 0)
		if surplus == 0 || j.work() == 0 {
			workless += surplus
			return true
		}
		unhindered += surplus
		return false
	})
	if len(jobs) == 0 {
		return workless
	}
	m := newMarket(jobs, machines)
	m.search(jobs)
	return workless + min(unhindered, m.surplus(jobs, 1, nil))
}

// market is a price for each slot of time, and the machines that answer to it.
type market struct {
	curve
	// machines are cheapest first. capacity and cost are running totals over them, for an hour's work.
	machines       []Machine
	capacity, cost []float64
	speeds         []float64 // slowest first
}

func newMarket(jobs []Job, machines []Machine) *market {
	slices.SortFunc(machines, func(a, b Machine) int { return cmp.Compare(a.Cost, b.Cost) })
	m := &market{machines: machines, capacity: []float64{0}, cost: []float64{0}}
	for i, machine := range machines {
		m.capacity = append(m.capacity, m.capacity[i]+float64(machine.Cores*machine.Speed))
		m.cost = append(m.cost, m.cost[i]+float64(machine.Cores*machine.Speed*machine.Cost))
		m.speeds = append(m.speeds, machine.Speed)
	}
	slices.Sort(m.speeds)
	m.speeds = slices.Compact(m.speeds)

	start, end, window := math.Inf(1), 0.0, 0.0
	for i := range jobs {
		j := &jobs[i]
		last := j.Latest + j.Runtime/m.speeds[0]
		start, end, window = min(start, j.Earliest), max(end, last), window+(last-j.Earliest)/float64(len(jobs))
	}
	// A few slots to a window are enough: jobs can move within it, which levels the price anyway.
	m.curve = newCurve(start, end, int(min(math.Ceil(2*(end-start)/window), mostSlots)))
	return m
}

// selling returns the number of machines whose cost is below the price.
func (m *market) selling(price float64) int {
	n, _ := slices.BinarySearchFunc(m.machines, price, func(machine Machine, price float64) int { return cmp.Compare(machine.Cost, price) })
	return n
}

// surplus returns the bound at the present prices, taking every nth job for n. Where demand is not
// nil, it is set to the work that jobs want in each slot.
func (m *market) surplus(jobs []Job, nth int, demand *usage) (total float64) {
	m.integrate()
	for i := 0; i < len(jobs); i += nth {
		j := &jobs[i]
		price, from, to := m.cheapestRun(j)
		if gain := j.Value - float64(max(price, j.Cheapest)*j.work()); gain > 0 {
			if total += float64(gain * float64(nth)); demand != nil {
				demand.add(&m.curve, from, to, j.work()*float64(nth))
			}
		}
	}
	for _, price := range m.prices {
		n := m.selling(price)
		total += float64((float64(price*m.capacity[n]) - m.cost[n]) * m.width)
	}
	return total
}

// cheapestRun returns the lowest mean price over any time that the job could run, and that time.
func (m *market) cheapestRun(j *Job) (price, from, to float64) {
	if len(m.speeds) > mostSpeeds {
		return m.cheapestSlot(j.Earliest, j.Latest+j.Runtime/m.speeds[0])
	}
	price = math.Inf(1)
	for _, speed := range m.speeds {
		if p, start := m.cheapestStretch(j.Earliest, j.Latest, j.Runtime/speed); p < price {
			price, from, to = p, start, start+j.Runtime/speed
		}
	}
	return price, from, to
}

// search leaves the best prices that it finds, on a sample of the jobs if they are many.
func (m *market) search(jobs []Job) {
	nth := (len(jobs) + mostJobs - 1) / mostJobs
	m.startLevel(jobs, nth)
	best, bestPrices := math.Inf(1), slices.Clone(m.prices)
	demand, step := newUsage(len(m.prices)), 0.5
	excess := make([]float64, len(m.prices))
	for range rounds {
		if bound := m.surplus(jobs, nth, demand); bound < best {
			best = bound
			copy(bestPrices, m.prices)
		}
		for slot, wanted := range demand.drain() {
			gap := (wanted/m.width - m.capacity[m.selling(m.prices[slot])]) / m.capacity[len(m.machines)]
			// Jobs flock to whichever slot is a little cheaper, so a price follows its slot's recent history.
			excess[slot] = (excess[slot] + max(-1, min(gap, 1))) / 2
			m.prices[slot] = max(m.prices[slot]*floating.Exp(step*excess[slot]), m.machines[0].Cost)
		}
		step *= 0.85
	}
	m.prices = bestPrices
}

// startLevel sets the one price at which the jobs want as much work, in all, as the machines offer.
func (m *market) startLevel(jobs []Job, nth int) {
	type bid struct{ rate, work float64 }
	var bids []bid
	first, last := math.Inf(1), 0.0
	for i := 0; i < len(jobs); i += nth {
		j := &jobs[i]
		bids = append(bids, bid{j.Value / j.work(), j.work() * float64(nth)})
		first, last = min(first, j.Earliest), max(last, j.Latest)
	}
	slices.SortFunc(bids, func(a, b bid) int { return cmp.Compare(b.rate, a.rate) })
	price, wanted := 0.0, 0.0
	for _, b := range bids {
		if price, wanted = b.rate, wanted+b.work; wanted > m.capacity[m.selling(price)]*(last-first) {
			break
		}
	}
	for slot := range m.prices {
		m.prices[slot] = price
	}
}
