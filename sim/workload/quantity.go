package workload

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Quantity is a number that may be drawn at random. Durations are in seconds and sizes in bytes.
type Quantity interface {
	Draw(*rand.Rand) float64
	// Bounds returns the least and the greatest value that Draw can give.
	Bounds() (low, high float64)
}

// Constant is always the same.
type Constant float64

// Exponential is distributed exponentially about its mean.
type Exponential struct{ Mean float64 }

// Uniform is spread evenly between its bounds. Where a whole number is needed, both are included.
type Uniform struct{ Low, High float64 }

// LogNormal has a logarithm that is normal, with standard deviation Sigma.
type LogNormal struct{ Median, Sigma float64 }

// Choice is one of its values, each as likely as the others.
type Choice []float64

// Draw implements [Quantity].
func (q Constant) Draw(*rand.Rand) float64 { return float64(q) }

// Draw implements [Quantity].
func (q Exponential) Draw(r *rand.Rand) float64 { return q.Mean * r.ExpFloat64() }

// Draw implements [Quantity].
func (q Uniform) Draw(r *rand.Rand) float64 { return q.Low + (q.High-q.Low)*r.Float64() }

// Draw implements [Quantity].
func (q LogNormal) Draw(r *rand.Rand) float64 { return q.Median * math.Exp(q.Sigma*r.NormFloat64()) }

// Draw implements [Quantity].
func (q Choice) Draw(r *rand.Rand) float64 { return q[r.IntN(len(q))] }

// Bounds implements [Quantity].
func (q Constant) Bounds() (low, high float64) { return float64(q), float64(q) }

// Bounds implements [Quantity].
func (q Exponential) Bounds() (low, high float64) { return openEnded(q.Mean) }

// Bounds implements [Quantity].
func (q Uniform) Bounds() (low, high float64) { return q.Low, q.High }

// Bounds implements [Quantity].
func (q Choice) Bounds() (low, high float64) { return slices.Min(q), slices.Max(q) }

// Bounds implements [Quantity].
func (q LogNormal) Bounds() (low, high float64) {
	if q.Sigma == 0 {
		return q.Median, q.Median
	}
	return openEnded(q.Median)
}

func openEnded(scale float64) (low, high float64) {
	if scale <= 0 {
		return scale, scale
	}
	return math.SmallestNonzeroFloat64, math.Inf(1)
}

// Varies reports whether any of the quantities can differ from one draw to the next.
func Varies(quantities ...Quantity) bool {
	return slices.ContainsFunc(quantities, func(q Quantity) bool {
		if q == nil {
			return false
		}
		low, high := q.Bounds()
		return low != high
	})
}

// Source is a family of independent random streams.
type Source [32]byte

// NewSource returns the source of a whole run.
func NewSource(seed uint64) Source { return Source{}.Sub(seed) }

// Sub returns the source for one part, such as a site or a quantity, of what s is for.
func (s Source) Sub(names ...any) Source { return sha256.Sum256(fmt.Appendln(s[:], names...)) }

// Rand returns the source's stream, from its start.
func (s Source) Rand() *rand.Rand {
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(s[:]), binary.LittleEndian.Uint64(s[8:])))
}

// Numbers returns a function that draws q from the named stream, or gives the fallback if q is nil.
func (s Source) Numbers(name string, q Quantity, fallback float64) func() float64 {
	if q != nil && Varies(q) {
		r := s.Sub(name).Rand()
		return func() float64 { return q.Draw(r) }
	}
	if q != nil {
		fallback, _ = q.Bounds()
	}
	return func() float64 { return fallback }
}

// maxWhole keeps a draw from a long tail within an int, and far above every limit.
const maxWhole = 1 << 60

// Wholes is Numbers for whole numbers that are at least `least`, which is also the fallback.
func (s Source) Wholes(name string, q Quantity, least int) func() int {
	if u, ok := q.(Uniform); ok && u.Low != u.High {
		q = Uniform{u.Low - 0.5, u.High + 0.5}
	}
	draw := s.Numbers(name, q, 0)
	return func() int { return max(least, int(min(math.Round(draw()), maxWhole))) }
}

// Labels returns a function that picks one of the labels, or gives "" if there are none.
func (s Source) Labels(name string, labels []string) func() string {
	if len(labels) == 0 {
		return func() string { return "" }
	}
	pick := s.Wholes(name, Uniform{0, float64(len(labels) - 1)}, 0)
	return func() string { return labels[pick()] }
}
