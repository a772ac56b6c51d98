package draw

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Varies reports whether any of the quantities can differ from one draw to the next.
func Varies(quantities ...workload.Quantity) bool {
	return slices.ContainsFunc(quantities, func(q workload.Quantity) bool {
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
func (s Source) Numbers(name string, q workload.Quantity, fallback float64) func() float64 {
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
func (s Source) Wholes(name string, q workload.Quantity, least int) func() int {
	if u, ok := q.(workload.Uniform); ok && u.Low != u.High {
		q = workload.Uniform{Low: u.Low - 0.5, High: u.High + 0.5}
	}
	draw := s.Numbers(name, q, 0)
	return func() int { return max(least, int(min(math.Round(draw()), maxWhole))) }
}

// Labels returns a function that picks one of the labels, or gives "" if there are none.
func (s Source) Labels(name string, labels []string) func() string {
	if len(labels) == 0 {
		return func() string { return "" }
	}
	pick := s.Wholes(name, workload.Uniform{Low: 0, High: float64(len(labels) - 1)}, 0)
	return func() string { return labels[pick()] }
}
