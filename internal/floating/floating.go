// Package floating keeps results the same on every processor.
//
// Two things make them differ. Functions of package math other than Sqrt round their last bit in
// ways that depend on the processor. And on some, Go fuses x*y + z into one step, unless the product
// is converted, as in float64(x*y) + z. That is why such conversions stand throughout the code that
// results depend on, where .ci/processors checks that none is missing.
package floating

import "math"

// terms of the Taylor series are enough for the last bit, within half of ln 2.
const terms = 13

// Exp2 returns 2 to the power x, and is exact where x is whole.
func Exp2(x float64) float64 {
	x = min(max(x, -1100), 1100) // beyond which it is 0 or infinite
	whole := math.Round(x)
	rest, sum := (x-whole)*math.Ln2, 1.0
	for n := float64(terms); n > 0; n-- {
		sum = 1 + float64(sum*(rest/n))
	}
	return math.Ldexp(sum, int(whole))
}

// Exp returns e to the power x, within about |x| units in the last place.
func Exp(x float64) float64 { return Exp2(float64(x * math.Log2E)) }

// Coarse keeps seven digits of a number that a library has worked out. A difference in its last bit
// then shows about twice in a billion times.
func Coarse(x float64) float64 { return float64(float32(x)) }
