package htmlreport

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

// Comparison writes the report of a comparison. firstRuns has the first replication of each policy.
func Comparison(write WriteFile, c *sim.Comparison, firstRuns []*Digest) error {
	metrics := metricsOf(c)
	p := page{Title: c.Scenario + ": " + contest(c.Policies), Method: method(c), Verdict: comparisonVerdict(c, metrics), Caveats: report.Caveats(c)}
	figures := append(meanFigures(c, metrics), differenceFigures(c, metrics)...)
	var curves []waitCurve
	var runs []section
	for _, d := range firstRuns {
		curves, runs = append(curves, waitCurve{policyKeys([]string{d.policy}, true, false)[0], d.waits}), append(runs, d.folded())
	}
	p.Sections = append([]section{
		{Title: "The policies side by side", Figures: append(figures, waitFigures("In the first run of each policy, over the jobs that started.", curves)...)},
		{Title: "In numbers", Tables: []*table{comparisonTable(c, metrics)}},
	}, runs...)
	return p.write(write)
}

func contest(policies []string) string {
	if len(policies) == 1 {
		return policies[0]
	}
	return policies[0] + " against " + list(policies[1:])
}

func list(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

func comparisonVerdict(c *sim.Comparison, metrics []*sim.Metric) (verdict []finding) {
	for p := 1; p < len(c.Policies); p++ {
		var intervals []string
		for _, topic := range report.Topics {
			if m := named(metrics, topic.Metric); m != nil && differs(m.Estimates[p]) {
				intervals = append(intervals, topic.Words+" "+interval(m, m.Estimates[p].Difference))
			}
		}
		f := finding{Sentence: report.VerdictAgainst(c, p)}
		if len(intervals) > 0 {
			f.Evidence = fmt.Sprintf("%s less %s: %s.", c.Policies[p], c.Policies[0], strings.Join(intervals, "; "))
		}
		if f.Sentence != "" {
			verdict = append(verdict, f)
		}
	}
	switch {
	case len(c.Policies) == 1:
		return []finding{{Sentence: "There is only one policy, so there is nothing to compare it with."}}
	case len(verdict) == 0:
		return []finding{{Sentence: "No policy had a wait, an unserved job or any welfare to compare."}}
	}
	return verdict
}

func differs(e sim.Estimate) bool { return e.Difference != nil && e.Difference.Mean != 0 }

func policyAxis(policies []string) chart.Axis {
	var labels []string
	for _, key := range policyKeys(policies, false, false) {
		labels = append(labels, key.Label)
	}
	return chart.Names("", labels, len(labels)).Downward()
}

// meanFigures returns one figure of the metrics that the verdict speaks of, or none if all are zero.
func meanFigures(c *sim.Comparison, metrics []*sim.Metric) []figure {
	f := chart.Figure{Columns: 2, RowHeight: 60 + 17*float64(len(c.Policies))}
	for _, topic := range report.Topics {
		if m := named(metrics, topic.Metric); !alwaysZero(m) {
			f.Panels = append(f.Panels, meanPanel(c, m, topic))
		}
	}
	if len(f.Panels) == 0 {
		return nil
	}
	if len(f.Panels) == 3 {
		f.Columns = 3
	}
	return []figure{newFigure("means", "The main figures", "Each policy's mean over "+terminal.Count(c.Runs, "run")+".", f)}
}

func meanPanel(c *sim.Comparison, m *sim.Metric, topic report.Topic) *chart.Panel {
	means := emptySpan()
	for _, e := range m.Estimates {
		if e.Mean != nil {
			means.cover(*e.Mean, *e.Mean)
		}
	}
	const roomForNumbers = 0.45
	low, high := min(means.low, 0), max(means.high, 0)
	x := chart.Exact("", low, high+roomForNumbers*(high-low), 4)
	if means.needsLog() {
		x = chart.Log("Log scale", means.low/1.5, means.high*math.Pow(means.high/means.low, roomForNumbers))
		x.Ticks = slices.DeleteFunc(x.Ticks, func(t plot.Tick) bool { return t.Value > 10*means.high })
		x.Grid = false
	}
	panel := chart.NewPanel(m.Label+": "+better(topic), x, policyAxis(c.Policies))
	for p, e := range m.Estimates {
		if e.Mean == nil {
			continue
		}
		end := chart.Point{X: max(*e.Mean, 0), Y: float64(p)}
		if panel.Text(end, chart.Side{X: 1}, chart.Ink, report.Figure(*e.Mean)); x.Logarithmic() {
			panel.Markers(policyStyle(e.Policy), end) // a bar's length would mean nothing
		} else {
			panel.Boxes(policyStyle(e.Policy).Colour, 0, chart.Bar(p, 0, *e.Mean))
		}
	}
	return panel
}

func better(topic report.Topic) string {
	if topic.HigherIsBetter {
		return "higher is better"
	}
	return "lower is better"
}

// differenceFigures returns one figure of the metrics in which the policies differ at all, or none.
func differenceFigures(c *sim.Comparison, metrics []*sim.Metric) []figure {
	f := chart.Figure{
		LegendTitle: "Difference from " + chart.Label(c.Policies[0], 24) + ":", Legend: clarityKeys,
		Columns: 3, RowHeight: 50 + 14*float64(len(c.Policies)-1),
	}
	for _, m := range metrics {
		if slices.ContainsFunc(m.Estimates, differs) {
			panel, logarithmic := differencePanel(c, m, len(f.Panels)%f.Columns == 0)
			if f.Panels = append(f.Panels, panel); logarithmic {
				f.Legend = slices.Concat(clarityKeys, []chart.Key{{Label: "* Logarithmic on both sides of zero", Style: chart.Style{Colour: chart.White}}})
			}
		}
	}
	if len(f.Panels) == 0 {
		return nil
	}
	caption := fmt.Sprintf("Each policy's figure less that of %s, on the same jobs. Shares differ by percentage points.", c.Policies[0])
	if c.Runs > 1 {
		caption += " Bars are paired 95% intervals, not corrected for the number of figures; some are narrower than their markers."
	}
	return []figure{newFigure("differences", "Differences from "+c.Policies[0], caption, f)}
}

func differencePanel(c *sim.Comparison, m *sim.Metric, withNames bool) (panel *chart.Panel, logarithmic bool) {
	scale, label := plotted(m)
	differences, sizes := span{}, emptySpan()
	for _, e := range m.Estimates {
		if differs(e) {
			low, high := bounds(e.Difference, scale)
			differences.cover(low, high)
			sizes.cover(max(-low, high), max(-low, high))
		}
	}
	x := differences.aroundZero("")
	if sizes.needsLog() {
		least := max(sizes.low, sizes.high/1e4)
		x, label = chart.LogAroundZero("", 2*min(differences.low, -least/20), 2*max(differences.high, least/20), least), label+"*"
	}
	y := policyAxis(c.Policies[1:])
	if !withNames {
		y.Ticks = nil
	}
	panel = chart.NewPanel(label, x, y)
	panel.Upright(0, zeroLine)
	for p, e := range m.Estimates[1:] {
		if d := e.Difference; d != nil {
			low, high := bounds(d, scale)
			drawDifference(panel, e.Policy, d.Clear, chart.Point{X: low, Y: float64(p)}, chart.Point{X: high, Y: float64(p)})
		}
	}
	return panel, sizes.needsLog()
}

func comparisonTable(c *sim.Comparison, metrics []*sim.Metric) *table {
	t := &table{
		Name: "comparison", Title: "All figures", Caption: method(c),
		header: append([]string{"Figure"}, c.Policies...), tidy: &table{header: estimateColumns},
	}
	for _, m := range metrics {
		t.add(append([]cell{words(m.Label)}, policyCells(m)...)...)
		for _, e := range m.Estimates {
			t.tidy.add(estimateCells(m, e)...)
		}
	}
	return t
}
