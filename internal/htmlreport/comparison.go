package htmlreport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/internal/report"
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
			if m := named(metrics, topic.Metric); !alwaysZero(m) && m.Estimates[p].Difference != nil {
				intervals = append(intervals, topic.Words+" "+interval(m, m.Estimates[p].Difference))
			}
		}
		if sentence := report.VerdictAgainst(c, p); sentence != "" {
			verdict = append(verdict, finding{sentence, fmt.Sprintf("%s less %s: %s.", c.Policies[p], c.Policies[0], strings.Join(intervals, "; "))})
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

func policyAxis(policies []string) chart.Axis {
	var labels []string
	for _, key := range policyKeys(policies, false, false) {
		labels = append(labels, key.Label)
	}
	return chart.Names("", labels, len(labels)).Downward()
}

// meanFigures returns one figure of the metrics that the verdict speaks of, or none if all are zero.
func meanFigures(c *sim.Comparison, metrics []*sim.Metric) []figure {
	f := chart.Figure{Columns: 2, RowHeight: 50 + 17*float64(len(c.Policies))}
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
	return []figure{newFigure("means", "The main figures", "Each policy's mean over "+report.Count(c.Runs, "run")+".", f)}
}

func meanPanel(c *sim.Comparison, m *sim.Metric, topic report.Topic) *chart.Panel {
	var means span
	for _, e := range m.Estimates {
		if e.Mean != nil {
			means.cover(*e.Mean, *e.Mean)
		}
	}
	const roomForNumbers = 0.35
	x := chart.Exact("", means.low, means.high+roomForNumbers*(means.high-means.low), 4)
	panel := chart.NewPanel(m.Label+": "+better(topic), x, policyAxis(c.Policies))
	for p, e := range m.Estimates {
		if y := float64(p); e.Mean != nil {
			panel.Boxes(policyStyle(e.Policy).Colour, 0, chart.Bar(p, 0, *e.Mean))
			panel.Text(chart.Point{X: max(*e.Mean, 0), Y: y}, chart.Side{X: 1, Away: -2}, chart.Ink, report.Figure(*e.Mean))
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
		if slices.ContainsFunc(m.Estimates, func(e sim.Estimate) bool { return e.Difference != nil && e.Difference.Mean != 0 }) {
			f.Panels = append(f.Panels, differencePanel(c, m, len(f.Panels)%f.Columns == 0))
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

func differencePanel(c *sim.Comparison, m *sim.Metric, withNames bool) *chart.Panel {
	scale, label := plotted(m)
	var differences span
	for _, e := range m.Estimates {
		if e.Difference != nil {
			differences.cover(bounds(e.Difference, scale))
		}
	}
	y := policyAxis(c.Policies[1:])
	if !withNames {
		y.Ticks = nil
	}
	panel := chart.NewPanel(label, differences.aroundZero(""), y)
	panel.Upright(0, zeroLine)
	for p, e := range m.Estimates[1:] {
		if d := e.Difference; d != nil {
			low, high := bounds(d, scale)
			drawDifference(panel, e.Policy, d.Clear, chart.Point{X: low, Y: float64(p)}, chart.Point{X: high, Y: float64(p)})
		}
	}
	return panel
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
