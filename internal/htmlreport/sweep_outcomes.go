package htmlreport

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/sim"
)

// outcome is how the first policy fares against another, on one topic at one point.
type outcome int

const (
	wins outcome = iota
	loses
	unclear
	outcomes
)

func outcomeOf(topic report.Topic, d *sim.Difference) outcome {
	switch {
	case !d.Clear:
		return unclear
	case (d.Mean < 0) == topic.HigherIsBetter:
		return wins
	}
	return loses
}

// byOutcome sorts the points at which a rival can be compared on a topic.
func (g *sweepGrid) byOutcome(topic report.Topic, rival int) (points [outcomes][]gridPoint) {
	for _, p := range g.points {
		if d := p.estimate(topic.Metric, rival).Difference; d != nil {
			points[outcomeOf(topic, d)] = append(points[outcomeOf(topic, d)], p)
		}
	}
	return points
}

func (g *sweepGrid) verdict() (verdict []finding) {
	for rival := 1; rival < len(g.Policies); rival++ {
		var findings, largest []string
		for _, topic := range g.topics() {
			points := g.byOutcome(topic, rival)
			var clauses []string
			for o, word := range []string{wins: "better", loses: "worse"} {
				if len(points[o]) > 0 {
					clauses, largest = append(clauses, word+" "+g.where(points[o])), append(largest, g.largest(topic, rival, points[o]))
				}
			}
			if len(clauses) > 0 {
				findings = append(findings, topic.Words+" "+strings.Join(clauses, ", but "))
			} else if len(points[unclear]) > 0 {
				findings = append(findings, "no clear difference in "+topic.Words)
			}
		}
		if len(findings) == 0 {
			continue
		}
		f := finding{Sentence: fmt.Sprintf("%s against %s: %s.", g.Policies[0], g.Policies[rival], strings.Join(findings, "; "))}
		if len(largest) > 0 {
			f.Evidence = fmt.Sprintf("The largest differences, %s less %s: %s.", g.Policies[rival], g.Policies[0], strings.Join(largest, "; "))
		}
		verdict = append(verdict, f)
	}
	if len(verdict) == 0 {
		return []finding{{Sentence: "There is nothing to compare " + g.Policies[0] + " with."}}
	}
	return verdict
}

// where names a few points, and counts many.
func (g *sweepGrid) where(points []gridPoint) string {
	switch {
	case len(points) == len(g.points):
		return "at every point"
	case len(g.facets) > 1 || len(points) > 5:
		return fmt.Sprintf("at %d of %d points", len(points), len(g.points))
	}
	var values []string
	for _, p := range points {
		values = append(values, chart.Label(g.values[p.value], 40))
	}
	return "at " + g.key + " = " + list(values)
}

func (g *sweepGrid) largest(topic report.Topic, rival int, points []gridPoint) string {
	difference := func(p gridPoint) *sim.Difference { return p.estimate(topic.Metric, rival).Difference }
	p := points[largestFirst(points, func(p gridPoint) float64 { return math.Abs(difference(p).Mean) })[0]]
	return fmt.Sprintf("%s %s at %s", topic.Words, interval(named(p.metrics, topic.Metric), difference(p)), chart.Label(strings.Join(g.settings(p.SweepPoint), ", "), 120))
}

// mostOutcomeRows is the most pairs of a rival and a facet in the figure of outcomes.
const mostOutcomeRows = 36

// Wins are dark and losses light, to tell them apart in grey.
var (
	outcomeFills = [outcomes]chart.Style{wins: {Colour: chart.RGB(0x1f5f6b)}, loses: {Colour: chart.RGB(0xf0a860)}, unclear: {Colour: chart.RGB(0xf0f0f0)}}
	outcomeInks  = [outcomes]chart.Style{wins: {Colour: chart.White}, loses: {Colour: chart.Ink}, unclear: {Colour: chart.Grey}}
)

// outcomeFigures returns one figure, or none where there is nothing to compare.
func (g *sweepGrid) outcomeFigures() []figure {
	rivals, first := len(g.Policies)-1, chart.Label(g.Policies[0], 24)
	if rivals == 0 || len(g.topics()) == 0 {
		return nil
	}
	facets := min(len(g.facets), max(mostOutcomeRows/rivals, 1))
	var rows []string
	for _, rival := range g.Policies[1:] {
		for _, facet := range g.facets[:facets] {
			rows = append(rows, strings.TrimSuffix(chart.Label(rival, 24)+", "+chart.Label(facet, 44), ", "))
		}
	}
	f := chart.Figure{Columns: 2, RowHeight: 62 + 18*float64(len(rows)), Legend: []chart.Key{
		{Label: first + " is better", Style: outcomeFills[wins]}, {Label: first + " is worse", Style: outcomeFills[loses]},
		{Label: "No clear difference", Style: outcomeFills[unclear]},
	}}
	if len(g.values) > 6 || len(g.facets) > 1 && len(g.values) > 4 {
		f.Columns = 1
	}
	x, slanted := g.namedAxis(100 / f.Columns)
	if slanted {
		f.RowHeight += slantHeight
	}
	for i, topic := range g.topics() {
		y := chart.Names("", rows, len(rows)).Downward()
		if i%f.Columns > 0 {
			y.Ticks = nil
		}
		panel := chart.NewPanel(named(g.metrics, topic.Metric).Label+": "+better(topic), x, y)
		if g.drawOutcomes(panel, topic, facets); slanted {
			panel.SlantNames()
		}
		f.Panels = append(f.Panels, panel)
	}
	caption := fmt.Sprintf("Each row is a rival. A number says how much higher or lower %s's figure is than the rival's.%s", first, g.omitted(facets))
	return []figure{newFigure("outcomes", "Wins and losses", caption, f)}
}

func (g *sweepGrid) drawOutcomes(panel *chart.Panel, topic report.Topic, facets int) {
	for rival := 1; rival < len(g.Policies); rival++ {
		for o, points := range g.byOutcome(topic, rival) {
			for _, p := range slices.DeleteFunc(points, func(p gridPoint) bool { return p.facet >= facets }) {
				row := (rival-1)*facets + p.facet
				if panel.Boxes(outcomeFills[o].Colour, 1.5, chart.Cell(p.value, row)); len(g.values) <= 14 {
					panel.Text(chart.Point{X: float64(p.value), Y: float64(row)}, chart.Centred, outcomeInks[o].Colour,
						change(*p.estimate(topic.Metric, 0).Mean, *p.estimate(topic.Metric, rival).Mean))
				}
			}
		}
	}
}

// change writes our figure relative to theirs, in the few characters of a cell.
func change(ours, theirs float64) string {
	switch ratio := ours / theirs; {
	case ours == theirs:
		return "same"
	case ours > theirs && (theirs <= 0 || ours < 0):
		return "higher"
	case theirs <= 0 || ours < 0:
		return "lower"
	case ratio >= 2:
		return "×" + threeDigits(ratio)
	case ratio <= 0.1 && ratio > 0:
		return "1/" + threeDigits(math.Round(1/ratio))
	case math.Abs(ratio-1) < 0.0005:
		return "≈0%"
	case math.Abs(ratio-1) < 0.1:
		return fmt.Sprintf("%+.1f%%", 100*(ratio-1))
	default:
		return fmt.Sprintf("%+.0f%%", 100*(ratio-1))
	}
}

func (g *sweepGrid) omitted(shown int) string {
	if shown == len(g.facets) {
		return ""
	}
	return fmt.Sprintf(" These are the first %d of %d combinations of the other keys; the CSV file has all.", shown, len(g.facets))
}
