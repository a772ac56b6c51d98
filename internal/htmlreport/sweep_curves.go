package htmlreport

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/plot"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/sim"
)

const (
	// mostFacets is the most rows of panels in a metric's figure.
	mostFacets = 12
	// slantHeight is the further room that slanted names need, in points.
	slantHeight = 50
)

func parseNumber(s string) (float64, bool) {
	x, err := strconv.ParseFloat(s, 64)
	return x, err == nil && math.Abs(x) < 1e100
}

// keyAxis is the axis of the varied key.
type keyAxis struct {
	chart.Axis
	// places has one for each of the key's values.
	places []float64
	// ordered says that the values are quantities, so that lines between them mean something.
	ordered, slanted bool
	// aside moves a place by a share of the axis's length.
	aside func(x, share float64) float64
}

// namedAxis spaces the values evenly, in a panel with room for about so many letters.
func (g *sweepGrid) namedAxis(letters int) (axis chart.Axis, slanted bool) {
	const most = 12
	labels, longest := make([]string, len(g.values)), 0
	for i, value := range g.values {
		labels[i] = chart.Label(cmp.Or(value, "(unset)"), 18)
		longest = max(longest, utf8.RuneCountInString(labels[i]))
	}
	return chart.Names(chart.Label(g.key, 50), labels, most), (longest+1)*min(len(labels), most) > letters
}

func (g *sweepGrid) keyAxis() keyAxis {
	a := keyAxis{ordered: true}
	numeric := len(g.values) > 1
	for _, value := range g.values {
		x, isNumber := parseNumber(value)
		a.places, numeric = append(a.places, x), numeric && isNumber
		a.ordered = a.ordered && (isNumber || strings.IndexAny(value, "0123456789") == 0)
	}
	low, high := slices.Min(a.places), slices.Max(a.places)
	a.aside = func(x, share float64) float64 { return x + share*(a.Max-a.Min) }
	switch {
	case !numeric || low == high:
		a.Axis, a.slanted = g.namedAxis(54)
		for i := range a.places {
			a.places[i] = float64(i)
		}
	case span{low, high}.needsLog():
		a.Axis = chart.Log(chart.Label(g.key, 40)+" (log scale)", low, high)
		room := math.Pow(high/low, 0.06)
		a.Min, a.Max, a.Grid = low/room, high*room, false
		a.Ticks = slices.DeleteFunc(a.Ticks, func(t plot.Tick) bool { return t.Value < a.Min || t.Value > a.Max })
		a.aside = func(x, share float64) float64 { return x * math.Pow(a.Max/a.Min, share) }
	default:
		room := (high - low) * 0.06
		a.Axis = chart.Exact(chart.Label(g.key, 50), low-room, high+room, 7)
	}
	return a
}

func (a keyAxis) panel(title string, y chart.Axis) *chart.Panel {
	panel := chart.NewPanel(title, a.Axis, y)
	if a.slanted {
		panel.SlantNames()
	}
	return panel
}

// metricFigure has a row for each facet: the policies' means, and beside them their differences.
func (g *sweepGrid) metricFigure(m *sim.Metric) figure {
	x, facets := g.keyAxis(), min(len(g.facets), mostFacets)
	meanAxis, differenceAxis := g.metricAxes(m, facets)
	f := chart.Figure{Legend: policyKeys(g.Policies, x.ordered, true), Columns: 2, RowHeight: 210}
	if facets > 1 {
		f.RowHeight = 185
	}
	if x.slanted {
		f.RowHeight += slantHeight
	}
	for facet, name := range g.facets[:facets] {
		points := slices.DeleteFunc(slices.Clone(g.points), func(p gridPoint) bool { return p.facet != facet })
		slices.SortStableFunc(points, func(a, b gridPoint) int { return cmp.Compare(x.places[a.value], x.places[b.value]) })
		means, differences := x.panel(chart.Label(name, 56), meanAxis), x.panel(chart.Label(name, 56), differenceAxis)
		differences.Level(0, zeroLine)
		for policy := range slices.Backward(g.Policies) {
			g.drawPolicy(means, differences, x, points, m, policy)
		}
		if f.Panels = append(f.Panels, means); len(g.Policies) > 1 {
			f.Panels = append(f.Panels, differences)
		}
	}
	caption := "Means over the runs."
	if len(g.Policies) > 1 {
		f.Legend = append(f.Legend, clarityKeys[1])
		caption = "Left, the means. Right, each policy less " + g.Policies[0] + ", with its paired 95% interval where there are several runs."
	}
	if meanAxis.Logarithmic() {
		caption += " The means are on a logarithmic scale."
	}
	return newFigure(m.Name, m.Label+" against "+g.key, caption+g.omitted(facets), f)
}

// metricAxes returns the axes that all facets share.
func (g *sweepGrid) metricAxes(m *sim.Metric, facets int) (meanAxis, differenceAxis chart.Axis) {
	scale, label := plotted(m)
	means, differences := emptySpan(), span{}
	for _, p := range g.points {
		for policy := 0; p.facet < facets && policy < len(g.Policies); policy++ {
			e := p.estimate(m.Name, policy)
			if e.Mean != nil {
				means.cover(scale**e.Mean, scale**e.Mean)
			}
			if e.Difference != nil {
				differences.cover(bounds(e.Difference, scale))
			}
		}
	}
	// A label that is longer than its axis would run into the next row.
	if _, detail, long := strings.Cut(label, ", "); long && len(label) > 32 {
		label = strings.ToUpper(detail[:1]) + detail[1:]
	}
	if meanAxis = chart.Linear(label, min(means.low, 0), max(means.high, 0)); means.needsLog() {
		meanAxis = chart.Log(label, means.low, means.high)
	}
	return meanAxis, differences.aroundZero("Difference from " + chart.Label(g.Policies[0], 16))
}

func (g *sweepGrid) drawPolicy(means, differences *chart.Panel, x keyAxis, points []gridPoint, m *sim.Metric, policy int) {
	scale, _ := plotted(m)
	name, style := g.Policies[policy], policyStyle(g.Policies[policy])
	// Policies stand a little apart, so that their intervals do not hide each other.
	aside := (float64(policy) - float64(len(g.Policies))/2) * min(0.014, 0.08/float64(len(g.Policies)))
	if !x.ordered {
		aside = (float64(policy) - float64(len(g.Policies)-1)/2) * min(0.04, 0.6/float64(len(g.Policies)*len(g.values)))
	}
	var meanLine, differenceLine []chart.Point
	for _, p := range points {
		e, at := p.estimate(m.Name, policy), x.places[p.value]
		mean, difference := chart.Point{X: at, Y: math.NaN()}, chart.Point{X: x.aside(at, aside), Y: math.NaN()}
		if !x.ordered {
			mean.X = difference.X
		}
		if e.Mean != nil {
			mean.Y = scale * *e.Mean
		}
		if e.Difference != nil {
			difference.Y = scale * e.Difference.Mean
		}
		meanLine, differenceLine = append(meanLine, mean), append(differenceLine, difference)
	}
	if x.ordered {
		means.Line(style, meanLine...)
		style.Width = 0.8
		differences.Line(style, differenceLine...)
	}
	means.Markers(style, meanLine...)
	for i, p := range points {
		if d := p.estimate(m.Name, policy).Difference; d != nil {
			low, high := bounds(d, scale)
			drawDifference(differences, name, d.Clear, chart.Point{X: differenceLine[i].X, Y: low}, chart.Point{X: differenceLine[i].X, Y: high})
		}
	}
}
