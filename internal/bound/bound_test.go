package bound_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridmarket-go/gridmarket/internal/bound"
)

const horizon = 40

// best tries every machine and every whole hour for every job. All lengths are whole hours, so that covers all schedules.
func best(jobs []bound.Job, machines []bound.Machine, busy [][horizon]float64) float64 {
	if len(jobs) == 0 {
		return 0
	}
	j, most := jobs[0], best(jobs[1:], machines, busy)
	for k, m := range machines {
		for start := int(j.Earliest); start <= int(j.Latest); start++ {
			hours := busy[k][start : start+int(j.Runtime/m.Speed)]
			if slices.Max(hours)+j.Cores > m.Cores {
				continue
			}
			for i := range hours {
				hours[i] += j.Cores
			}
			most = max(most, j.Value-m.Cost*j.Runtime*j.Cores+best(jobs[1:], machines, busy))
			for i := range hours {
				hours[i] -= j.Cores
			}
		}
	}
	return most
}

func TestNoScheduleExceedsTheBound(t *testing.T) {
	var optimal, bounded, naive float64
	rapid.Check(t, func(t *rapid.T) {
		draw := func(label string, low, high int) float64 { return float64(rapid.IntRange(low, high).Draw(t, label)) }
		machines := make([]bound.Machine, int(draw("machines", 1, 4)))
		for k := range machines {
			machines[k] = bound.Machine{Cores: draw("cores", 1, 2), Cost: draw("cost", 0, 3), Speed: rapid.SampledFrom([]float64{6, 12, 4, 3}).Draw(t, "speed")}
		}
		var jobs []bound.Job
		unhindered := 0.0
		for range 7 - len(machines)/2 {
			j := bound.Job{Earliest: draw("submit", 0, 3), Runtime: 12 * draw("runtime", 1, 3), Cores: draw("cores", 1, 2), Cheapest: math.Inf(1)}
			j.Latest, j.Value = j.Earliest+draw("patience", 0, 2), j.Runtime*j.Cores*draw("rate", 1, 9)
			for _, m := range machines {
				if m.Cores >= j.Cores {
					j.Cheapest = min(j.Cheapest, m.Cost)
				}
			}
			if !math.IsInf(j.Cheapest, 1) {
				jobs, unhindered = append(jobs, j), unhindered+max(0, j.Value-j.Cheapest*j.Runtime*j.Cores)
			}
		}
		want := best(jobs, machines, make([][horizon]float64, len(machines)))
		got := bound.Welfare(jobs, machines)
		if got < want-1e-6 || got > unhindered+1e-6 {
			t.Fatalf("the bound is %v, and the best schedule reaches %v", got, want)
		}
		optimal, bounded, naive = optimal+want, bounded+got, naive+unhindered
	})
	t.Logf("the best schedules reach %.0f%% of the bound, and %.0f%% of a bound that ignores capacity", 100*optimal/bounded, 100*optimal/naive)
	if bounded > 0.9*naive {
		t.Error("the bound takes little notice of capacity")
	}
}

func TestBoundKnowsThatAQuietNightDoesNotHelpABusyDay(t *testing.T) {
	var jobs []bound.Job
	for day := range 10 {
		for hour := range 12 {
			for range 3 {
				at := float64(24*day + hour)
				jobs = append(jobs, bound.Job{Earliest: at, Latest: at, Runtime: 1, Cores: 1, Value: 5, Cheapest: 1})
			}
		}
	}
	// One job an hour can run, for a surplus of 4.
	if got := bound.Welfare(jobs, []bound.Machine{{Cores: 1, Speed: 1, Cost: 1}}); got < 480 || got > 480*1.1 {
		t.Errorf("the bound is %v, and the best schedule reaches 480", got)
	}
}
