package draw

// The model of Lublin and Feitelson, "The workload on parallel supercomputers" (2003), with the
// parameters that they fitted to their whole sample.

import (
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gridmarket-go/gridmarket/internal/floating"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// gamma draws with the given shape and scale until the result is at most `most`.
func gamma(r *rand.Rand, shape, scale, most float64) float64 {
	for {
		if g := (distuv.Gamma{Alpha: shape, Beta: 1 / scale, Src: r}).Rand(); g <= most {
			return floating.Coarse(g)
		}
	}
}

// lublinWidths draws numbers of cores for a machine of the given size.
func lublinWidths(r *rand.Rand, machine int) func() int {
	const serial, powerOfTwo, narrow = 0.244, 0.576, 0.86
	high := math.Log2(float64(machine))
	low := min(0.8, high)
	middle := max(high-2.5, low)
	return func() int {
		kind := r.Float64()
		if kind <= serial {
			return 1
		}
		exponent := workload.Uniform{Low: middle, High: high}
		if r.Float64() < narrow {
			exponent = workload.Uniform{Low: low, High: middle}
		}
		x := exponent.Draw(r)
		if kind <= serial+powerOfTwo {
			x = math.Round(x)
		}
		return min(int(math.Round(math.Exp2(x))), machine)
	}
}

// lublinRuntime draws seconds. Wider jobs are more often of the long kind.
func lublinRuntime(r *rand.Rand, cores int) float64 {
	for {
		shape, scale := 312.0, 0.03
		if r.Float64() < 0.78-float64(0.0054*float64(cores)) {
			shape, scale = 4.2, 0.94
		}
		if g := gamma(r, shape, scale, math.Inf(1)); g <= 12 {
			return floating.Exp(g)
		}
	}
}

const (
	slotsInDay  = 48
	slotSeconds = 1800
)

// dailyCycle is how busy each half hour of the day is, from midnight. The mean is 1.
var dailyCycle = sync.OnceValue(func() (weights [slotsInDay]float64) {
	const first = 11
	day := distuv.Gamma{Alpha: 8.1737, Beta: 1 / 3.9631}
	total := day.CDF(first+slotsInDay-0.5) - day.CDF(first-0.5)
	for i := first; i < first+slotsInDay; i++ {
		weights[(i-1)%slotsInDay] = floating.Coarse((day.CDF(float64(i)+0.5) - day.CDF(float64(i)-0.5)) / total * slotsInDay)
	}
	return weights
})

// lublinGaps draws seconds between arrivals. Each is drawn as an amount of activity, which busy hours use up sooner.
func lublinGaps(r *rand.Rand) func() float64 {
	weights := dailyCycle()
	slot, into := 0, 0.0 // seconds into the slot
	return func() (gap float64) {
		activity := floating.Exp(gamma(r, 10.2303*1.0225, 0.4871, 13))
		for activity > (slotSeconds-into)*weights[slot] {
			activity -= float64((slotSeconds - into) * weights[slot])
			gap += slotSeconds - into
			slot, into = (slot+1)%slotsInDay, 0
		}
		into += activity / weights[slot]
		return gap + activity/weights[slot]
	}
}
