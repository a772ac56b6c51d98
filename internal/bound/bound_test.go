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

// tinyCase is small enough to search. unhindered is its welfare if no job had to share a machine.
type tinyCase struct {
	jobs       []bound.Job
	machines   []bound.Machine
	unhindered float64
}

var tinyCases = rapid.Custom(func(t *rapid.T) tinyCase {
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
	return tinyCase{jobs, machines, unhindered}
})

func TestNoScheduleExceedsTheBound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := tinyCases.Draw(t, "case")
		want := best(c.jobs, c.machines, make([][horizon]float64, len(c.machines)))
		if got := bound.Welfare(c.jobs, c.machines); got < want-1e-6 || got > c.unhindered+1e-6 {
			t.Fatalf("the bound is %v, and the best schedule reaches %v", got, want)
		}
	})
}

func TestBoundTakesNoticeOfCapacity(t *testing.T) {
	var bounded, naive float64
	for seed := range 500 { // fixed, as a sum over a few random cases would now and then fall short
		c := tinyCases.Example(seed)
		bounded, naive = bounded+bound.Welfare(c.jobs, c.machines), naive+c.unhindered
	}
	if t.Logf("it is %.0f%% of a bound that ignores capacity", 100*bounded/naive); bounded > 0.9*naive {
		t.Fail()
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
