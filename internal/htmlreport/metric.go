package htmlreport

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/sim"
)

// metricsOf returns the metrics that apply to some policy, with labels that can stand alone.
func metricsOf(c *sim.Comparison) (metrics []*sim.Metric) {
	heading := ""
	for _, m := range c.Metrics {
		if detail, indented := strings.CutPrefix(m.Label, "  "); indented {
			subject, unit, hasUnit := strings.Cut(heading, " (")
			if m.Label = subject + ", " + detail; hasUnit && !m.Share {
				m.Label += " (" + unit
			}
		} else {
			heading = m.Label
		}
		if slices.ContainsFunc(m.Estimates, func(e sim.Estimate) bool { return e.Mean != nil }) {
			metrics = append(metrics, &m)
		}
	}
	return metrics
}

// named returns nil if there is no such metric.
func named(metrics []*sim.Metric, name string) *sim.Metric {
	if i := slices.IndexFunc(metrics, func(m *sim.Metric) bool { return m.Name == name }); i >= 0 {
		return metrics[i]
	}
	return nil
}

func alwaysZero(m *sim.Metric) bool {
	return m == nil || !slices.ContainsFunc(m.Estimates, func(e sim.Estimate) bool { return e.Mean != nil && *e.Mean != 0 })
}

// plotted returns what a metric's figures are multiplied by on an axis, and the axis's label.
func plotted(m *sim.Metric) (scale float64, label string) {
	if m.Share {
		return 100, m.Label + " (%)"
	}
	return 1, m.Label
}

// interval writes a difference with its margin and unit.
func interval(m *sim.Metric, d *sim.Difference) string {
	if _, unit, hasUnit := strings.Cut(m.Label, " ("); hasUnit {
		return report.Interval(d, m.Share) + " " + strings.TrimSuffix(unit, ")")
	}
	return report.Interval(d, m.Share)
}

// bounds returns the ends of a difference's interval, which are the same if it has none.
func bounds(d *sim.Difference, scale float64) (low, high float64) {
	if d.Margin == nil {
		return scale * d.Mean, scale * d.Mean
	}
	return scale * (d.Mean - *d.Margin), scale * (d.Mean + *d.Margin)
}

// span is the range of the numbers that it has been shown.
type span struct{ low, high float64 }

func emptySpan() span { return span{math.Inf(1), math.Inf(-1)} }

func (s *span) cover(low, high float64) { s.low, s.high = min(s.low, low), max(s.high, high) }

// needsLog says that on a linear axis the least of the numbers could not be told from zero.
func (s span) needsLog() bool { return s.low > 0 && s.high >= 30*s.low }

// aroundZero is an axis for differences, with a little room on both sides.
func (s span) aroundZero(label string) chart.Axis {
	if s.low == s.high {
		return chart.Linear(label, -1, 1)
	}
	room := (s.high - s.low) * 0.07
	a := chart.Exact(label, s.low-room, s.high+room, 6)
	a.Grid = true
	return a
}

var (
	zeroLine    = chart.Style{Colour: chart.Ink, Width: 0.7}
	clarityKeys = []chart.Key{
		{Label: "Clear difference", Style: chart.Style{Colour: chart.Ink}, Marker: true},
		{Label: "Not clear", Style: chart.Style{Colour: chart.Ink, Hollow: true}, Marker: true},
	}
)

// drawDifference draws a policy's marker between the two ends of its interval.
func drawDifference(panel *chart.Panel, policy string, clear bool, low, high chart.Point) {
	style := policyStyle(policy).Solid()
	style.Hollow = !clear
	panel.Line(style, low, high)
	panel.Markers(style, chart.Point{X: (low.X + high.X) / 2, Y: (low.Y + high.Y) / 2})
}

// estimateColumns head the cells of estimateCells.
var estimateColumns = []string{"metric", "policy", "mean", "difference", "margin", "clear"}

func estimateCells(m *sim.Metric, e sim.Estimate) []cell {
	cells := []cell{words(m.Name), words(e.Policy), optional(e.Mean), {}, {}, {}}
	if d := e.Difference; d != nil {
		cells[3], cells[4], cells[5] = number(d.Mean), optional(d.Margin), words(strconv.FormatBool(d.Clear))
	}
	return cells
}

// policyCells shows each policy's mean above its difference from the first.
func policyCells(m *sim.Metric) (cells []cell) {
	for p := range m.Estimates {
		mean, difference := report.Cell(m, p)
		cells = append(cells, cell{text: mean, Below: difference, Numeric: true})
	}
	return cells
}

func method(c *sim.Comparison) string {
	differences := ""
	if len(c.Policies) > 1 {
		differences = "Each difference is a policy's figure less that of " + c.Policies[0]
	}
	sentence := report.Method(c, differences)
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}
