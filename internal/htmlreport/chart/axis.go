package chart

import (
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
)

// Axis is a range with its ticks. The zero Axis is not usable; start from one of the functions below.
type Axis struct {
	Label    string
	Min, Max float64
	Ticks    []plot.Tick
	// Grid draws a faint line from each tick.
	Grid bool

	scale plot.Normalizer
	// bare leaves out the axis's line and tick marks.
	bare bool
}

// Exact runs from low to high, with at most about so many round ticks.
func Exact(label string, low, high float64, ticks int) Axis {
	if !(high-low > 1e-9*math.Abs(high)) {
		high = low + max(math.Abs(low)/10, 1)
	}
	a := Axis{Label: label, Min: low, Max: high, scale: plot.LinearScale{}}
	step := RoundUp((high - low) / float64(ticks))
	for i := math.Ceil(low/step - 1e-9); i <= high/step+1e-9; i++ {
		a.Ticks = append(a.Ticks, plot.Tick{Value: min(max(i*step, low), high), Label: number(i*step, max(-low, high))})
	}
	return a
}

// Linear covers low to high, and ends on round numbers.
func Linear(label string, low, high float64) Axis {
	const ticks = 5
	a := Exact(label, low, high, ticks)
	step := RoundUp((a.Max - a.Min) / ticks)
	low, high = math.Floor(a.Min/step+1e-9)*step, math.Ceil(a.Max/step-1e-9)*step
	a = Exact(label, low, high, int(math.Round((high-low)/step)))
	a.Grid = true
	return a
}

// Log covers low to high, which must be positive, in whole powers of ten.
func Log(label string, low, high float64) Axis {
	first := math.Floor(math.Log10(low) + 1e-9)
	last := max(math.Ceil(math.Log10(high)-1e-9), first+1)
	a := Axis{Label: label, Min: math.Pow(10, first), Max: math.Pow(10, last), Grid: true, scale: plot.LogScale{}}
	for power := first; power <= last; power += math.Ceil((last - first) / 7) {
		x := math.Pow(10, power)
		a.Ticks = append(a.Ticks, plot.Tick{Value: x, Label: Number(x)})
	}
	return a
}

// LogAroundZero covers low to high, which must include zero. It is logarithmic on both sides, down to
// a power of ten near `least`, and linear within that.
func LogAroundZero(label string, low, high, least float64) Axis {
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	scale := logAroundZero{unit / 3}
	a := Axis{Label: label, Min: low, Max: high, Grid: true, scale: scale, Ticks: []plot.Tick{{Label: "0"}}}
	const apart = 0.16 // of the axis's length
	for _, sign := range []float64{-1, 1} {
		previous := 0.0
		for x := sign * unit; x >= low && x <= high; x *= 10 {
			if math.Abs(scale.Normalize(low, high, x)-scale.Normalize(low, high, previous)) >= apart {
				previous, a.Ticks = x, append(a.Ticks, plot.Tick{Value: x, Label: Number(x)})
			}
		}
	}
	return a
}

type logAroundZero struct{ knee float64 }

func (s logAroundZero) Normalize(low, high, x float64) float64 {
	return plot.LinearScale{}.Normalize(math.Asinh(low/s.knee), math.Asinh(high/s.knee), math.Asinh(x/s.knee))
}

// Names puts the names at 0, 1 and so on. Where there are more than `most`, it labels only some.
func Names(label string, names []string, most int) Axis {
	a := Axis{Label: label, Min: -0.5, Max: float64(max(len(names), 1)) - 0.5, scale: plot.LinearScale{}, bare: true}
	for i := 0; i < len(names); i += (len(names) + most - 1) / most {
		a.Ticks = append(a.Ticks, plot.Tick{Value: float64(i), Label: names[i]})
	}
	return a
}

// Hidden is a range that is not drawn.
func Hidden(low, high float64) Axis {
	return Axis{Min: low, Max: high, scale: plot.LinearScale{}, bare: true}
}

// Downward turns a vertical axis over, so that it reads from the top.
func (a Axis) Downward() Axis {
	a.scale = plot.InvertedScale{Normalizer: a.scale}
	return a
}

// Logarithmic says whether the axis came from [Log].
func (a Axis) Logarithmic() bool { return a.scale == plot.LogScale{} }

// Titled returns the axis with another label.
func (a Axis) Titled(label string) Axis {
	a.Label = label
	return a
}

func (a Axis) apply(to *plot.Axis) {
	to.Min, to.Max, to.Scale, to.Padding = a.Min, a.Max, a.scale, 0
	if a.Label != "" {
		to.Label.Text, to.Label.Padding = " ", 4 // only keeps room; see [Panel.draw]
	}
	to.Label.TextStyle.Font, to.Tick.Label.Font = lettering(textSize).Font, lettering(smallSize).Font
	to.Tick.Marker, to.Tick.Length, to.Tick.Label.Color = plot.ConstantTicks(a.Ticks), 3, Ink
	if to.Color, to.Tick.Color = Grey, Grey; a.bare {
		to.Width, to.Tick.Width, to.Padding = 0, 0, 2
	}
}

// RoundUp returns the least of 1, 2 and 5 times a power of ten that is not below x.
func RoundUp(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, multiple := range []float64{1, 2, 5} {
		if x <= multiple*power*(1+1e-9) {
			return multiple * power
		}
	}
	return 10 * power
}

// Number writes a round number with no more digits than it needs.
func Number(x float64) string { return number(x, math.Abs(x)) }

// number writes x in the unit that suits the largest number beside it.
func number(x, largest float64) string {
	rounded := func(x float64) float64 {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 10, 64), 64)
		return x
	}
	switch {
	case x == 0:
		return "0"
	case largest < 1e-4 || largest >= 1e15:
		return strconv.FormatFloat(rounded(x), 'e', -1, 64)
	case largest >= 1e4:
		scaled, prefix := humanize.ComputeSI(largest)
		return humanize.Commaf(rounded(x*scaled/largest)) + prefix
	}
	return humanize.Commaf(rounded(x))
}
