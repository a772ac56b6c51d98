package sim

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/bound"
	"github.com/gridmarket-go/gridmarket/market"
)

// findWelfareBound bounds the welfare of any schedule of the measured jobs.
func (in *instance) findWelfareBound() float64 {
	cheapestFirst := slices.SortedFunc(slices.Values(in.machines), func(a, b machine) int { return cmp.Compare(a.UnitCost(), b.UnitCost()) })
	var patient market.Money
	hurried, room := map[string][]bound.Job{}, map[string]int{}
	for i := range in.jobs.Jobs {
		if j := &in.jobs.Jobs[i]; j.Patience > 0 {
			room[j.Type]++
		}
	}
	for i := range in.jobs.Jobs {
		j := &in.jobs.Jobs[i]
		k := 0
		for k < len(cheapestFirst) && !cheapestFirst[k].Suits(&j.Job) {
			k++
		}
		if k == len(cheapestFirst) || !in.measured(i) || j.Runtime > j.Length() {
			continue
		}
		// A job that can wait for its cheapest resource competes with nobody. The later tasks of a
		// process have no known window, and count as such jobs.
		cheapest := cheapestFirst[k].UnitCost()
		if j.Patience == 0 || j.Step > 1 {
			patient = patient.Plus(max(j.Value-cheapest.For(market.CoreHours(j.Cores, j.Runtime)), 0))
			continue
		}
		if hurried[j.Type] == nil { // growing it would add a quarter to a large run's peak memory
			hurried[j.Type] = make([]bound.Job, 0, room[j.Type])
		}
		hurried[j.Type] = append(hurried[j.Type], bound.Job{
			Earliest: j.Submitted.Seconds() / 3600, Latest: j.StartBy().Seconds() / 3600, Runtime: j.Runtime.Hours(),
			Cores: float64(j.Cores), Value: j.Value.Credits(), Cheapest: float64(cheapest),
		})
	}
	// Each type is a market of its own, unless jobs of no type join them all.
	types := slices.Sorted(maps.Keys(hurried))
	if len(types) > 1 && types[0] == "" {
		for _, t := range types[1:] {
			hurried[""] = append(hurried[""], hurried[t]...)
		}
		types = types[:1]
	}
	total := patient.Credits()
	for _, t := range types {
		var machines []bound.Machine
		for _, m := range in.machines {
			if m.OfType(t) {
				machines = append(machines, bound.Machine{Cores: float64(m.Cores), Speed: m.Speed, Cost: float64(m.UnitCost())})
			}
		}
		// Each job's cost is rounded to the nearest unit of money, which can favour it by half of one.
		total += bound.Welfare(hurried[t], machines) + float64(market.Money(len(hurried[t])).Credits()/2)
	}
	return total
}
