package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestPairedInterval(t *testing.T) {
	// The deviation is 1, and Student's t for two degrees of freedom is 4.3027.
	if d := pairedDifference([]float64{2, 3, 4}, true); d.Mean != 3 || math.Abs(*d.Margin-4.3027/math.Sqrt(3)) > 1e-4 || !d.Clear {
		t.Errorf("%+v, margin %v", d, *d.Margin)
	}
	if pairedDifference([]float64{5}, true).Clear || !pairedDifference([]float64{5}, false).Clear {
		t.Error("one run is conclusive only if nothing is random")
	}
}

func TestNoiseIsCalledADifferenceOneTimeInTwenty(t *testing.T) {
	random, claims := rand.New(rand.NewPCG(1, 1)), 0
	for range 4000 {
		if pairedDifference([]float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}, true).Clear {
			claims++
		}
	}
	if claims < 160 || claims > 240 {
		t.Errorf("%d of 4000", claims)
	}
}

func TestPercentileAgreesWithSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0, 1, 2, 3, 5, 8}), 1, 50).Draw(t, "values")
		percent := rapid.IntRange(1, 100).Draw(t, "percent")
		if want := slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]; percentile(values, percent) != want {
			t.Fatalf("want %v", want)
		}
	})
}
