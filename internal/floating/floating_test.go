package floating

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestExpAgreesWithPackageMath(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		x := math.Ldexp(2*random.Float64()-1, random.IntN(30)-20)
		if off := math.Abs(Exp2(x)/math.Exp2(x) - 1); off > 1e-15 {
			t.Fatalf("Exp2(%v) is off by %v", x, off)
		}
		if off := math.Abs(Exp(x)/math.Exp(x) - 1); off > 1e-15*max(1, math.Abs(x)) {
			t.Fatalf("Exp(%v) is off by %v", x, off)
		}
	}
}

func TestExp2AtWholeNumbersAndBeyondItsRange(t *testing.T) {
	t.Parallel()
	for x, want := range map[float64]float64{0: 1, -1: 0.5, 10: 1024, -1e300: 0, math.Inf(-1): 0, 1024: math.Inf(1), math.Inf(1): math.Inf(1)} {
		if got := Exp2(x); got != want {
			t.Errorf("Exp2(%v) = %v", x, got)
		}
	}
	if !math.IsNaN(Exp2(math.NaN())) {
		t.Error("NaN was lost")
	}
}
