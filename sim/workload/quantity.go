package workload

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/floating"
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
func (q Exponential) Draw(r *rand.Rand) float64 {
	return q.Mean * settled(r.ExpFloat64(), exponentialTail)
}

// Draw implements [Quantity].
func (q Uniform) Draw(r *rand.Rand) float64 { return q.Low + float64((q.High-q.Low)*r.Float64()) }

// Draw implements [Quantity].
func (q LogNormal) Draw(r *rand.Rand) float64 {
	return q.Median * floating.Exp(q.Sigma*settled(r.NormFloat64(), normalTail))
}

// Draw implements [Quantity].
func (q Choice) Draw(r *rand.Rand) float64 { return q[r.IntN(len(q))] }

// Package rand draws from tables up to these sizes, and with math.Log beyond them.
const exponentialTail, normalTail = 7.69, 3.44

// settled makes a draw the same on every processor.
func settled(draw, tail float64) float64 {
	if math.Abs(draw) > tail {
		return floating.Coarse(draw)
	}
	return draw
}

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
