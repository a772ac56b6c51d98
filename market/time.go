package market

import (
	"math"
	"time"
)

// Time is an instant in nanoseconds: since the start of a simulation, or since 1970 on a live grid.
type Time int64

const (
	// Never is later than every other Time.
	Never Time = math.MaxInt64
	// Forever is longer than every other duration.
	Forever time.Duration = math.MaxInt64
)

// Add returns t+d, or Never where that would overflow.
func (t Time) Add(d time.Duration) Time {
	if sum := t + Time(d); d != Forever && (d < 0 || sum >= t) {
		return sum
	}
	return Never
}

// Sub returns the time from u to t.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }

// Seconds returns t in seconds.
func (t Time) Seconds() float64 { return time.Duration(t).Seconds() }

// Seconds converts s seconds to a duration, or to Forever where that would overflow.
func Seconds(s float64) time.Duration {
	if ns := math.Round(s * 1e9); ns < float64(Forever) {
		return time.Duration(ns)
	}
	return Forever
}
