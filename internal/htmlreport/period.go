package htmlreport

import (
	"strconv"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/market"
)

// period is a stretch of a run that a figure shows.
type period struct{ from, to market.Time }

type timeUnit struct {
	seconds      float64
	symbol, name string
}

// unitFor returns the largest unit of which there are at least three in so many seconds.
func unitFor(seconds float64) timeUnit {
	for _, u := range []timeUnit{{86400, "days", "days"}, {3600, "h", "hours"}, {60, "min", "minutes"}, {1, "s", "seconds"}} {
		if seconds >= 3*u.seconds {
			return u
		}
	}
	return timeUnit{0.001, "ms", "milliseconds"}
}

func duration(seconds float64) string {
	u := unitFor(seconds)
	return threeDigits(seconds/u.seconds) + " " + u.symbol
}

func threeDigits(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return chart.Number(x)
}

func (p period) seconds() float64 { return p.to.Sub(p.from).Seconds() }

// unit keeps the numbers small for a short period late in a run.
func (p period) unit() timeUnit { return unitFor(max(p.seconds(), p.to.Seconds()/30)) }

// share says how far into the period an instant is, from 0 to 1.
func (p period) share(t market.Time) float64 {
	return float64(min(max(t, p.from), p.to)-p.from) / float64(p.to-p.from)
}

// at returns the place on the period's axis that is a share of the way along.
func (p period) at(share float64) float64 {
	return (p.from.Seconds() + share*p.seconds()) / p.unit().seconds
}

func (p period) axis() chart.Axis {
	return chart.Exact("Time ("+p.unit().name+")", p.at(0), p.at(1), 8)
}
