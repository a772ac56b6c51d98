package htmlreport

import (
	"errors"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

// Sweep writes the report of a sweep.
func Sweep(write WriteFile, s *report.Sweep) error {
	if len(s.Points) == 0 {
		return errors.New("the sweep has no results to report")
	}
	if len(s.Keys) == 0 {
		return Comparison(write, s.Points[0].Comparison, nil)
	}
	g := arrange(s)
	mostRuns := slices.MaxFunc(s.Points, func(a, b report.SweepPoint) int { return a.Comparison.Runs - b.Comparison.Runs })
	p := page{
		Title:   s.Scenario + ": " + contest(s.Policies) + ", by " + list(s.Keys),
		Method:  terminal.Count(len(s.Points), "point") + ". " + method(mostRuns.Comparison),
		Verdict: g.verdict(),
		Caveats: s.Caveats(),
	}
	if figures := g.outcomeFigures(); len(figures) > 0 {
		p.Sections = []section{{Title: "Where " + s.Policies[0] + " wins and where it loses", Figures: figures}}
	}
	main, others := section{Title: "The main figures"}, section{Title: "The other figures", Folded: true}
	for _, m := range g.metrics {
		if slices.ContainsFunc(report.Topics, func(t report.Topic) bool { return t.Metric == m.Name }) {
			main.Figures = append(main.Figures, g.metricFigure(m))
		} else {
			others.Figures = append(others.Figures, g.metricFigure(m))
		}
	}
	if len(main.Figures) == 0 {
		main.Notes = []string{"No job was submitted at any point."}
	}
	p.Sections = append(p.Sections, main, section{Title: "In numbers", Tables: []*table{g.table()}}, others)
	return p.write(write)
}

// sweepGrid is a sweep laid out for figures: one key runs along the axis, and the others make the facets.
type sweepGrid struct {
	*report.Sweep
	key    string
	values []string
	// facets names each combination of the other keys' values. With one key there is one, with no name.
	facets []string
	points []gridPoint
	// metrics has one example of each metric that is not zero throughout.
	metrics []*sim.Metric
}

type gridPoint struct {
	report.SweepPoint
	value, facet int
	metrics      []*sim.Metric
}

func arrange(s *report.Sweep) *sweepGrid {
	along := 0
	for k := range slices.Backward(s.Keys) {
		if slices.ContainsFunc(s.Points, func(p report.SweepPoint) bool { return p.Values[k] != s.Points[0].Values[k] }) {
			along = k
		}
	}
	g := &sweepGrid{Sweep: s, key: s.Keys[along]}
	for _, p := range s.Points {
		facet := strings.Join(slices.Delete(g.settings(p), along, along+1), ", ")
		point := gridPoint{p, place(&g.values, p.Values[along]), place(&g.facets, facet), metricsOf(p.Comparison)}
		g.points = append(g.points, point)
		for _, m := range point.metrics {
			if !alwaysZero(m) && named(g.metrics, m.Name) == nil {
				g.metrics = append(g.metrics, m)
			}
		}
	}
	return g
}

func (g *sweepGrid) settings(p report.SweepPoint) (settings []string) {
	for k, key := range g.Keys {
		settings = append(settings, key+" = "+p.Values[k])
	}
	return settings
}

// place returns where an item is in a list, and adds it if it is new.
func place(list *[]string, item string) int {
	if i := slices.Index(*list, item); i >= 0 {
		return i
	}
	*list = append(*list, item)
	return len(*list) - 1
}

// estimate is empty where the metric does not apply.
func (p *gridPoint) estimate(metric string, policy int) sim.Estimate {
	if m := named(p.metrics, metric); m != nil {
		return m.Estimates[policy]
	}
	return sim.Estimate{}
}

func (g *sweepGrid) table() *table {
	t := &table{
		Name: "sweep", Title: "The main figures at each point", Caption: "Under each mean is its difference from " + g.Policies[0] + ". The CSV file has every metric.",
		header: slices.Concat([]string{"Figure"}, g.Keys, g.Policies), tidy: &table{header: slices.Concat(g.Keys, estimateColumns)}, shown: 60,
	}
	values := func(p gridPoint) (cells []cell) {
		for _, value := range p.Values {
			c := words(value)
			if _, isNumber := parseNumber(value); isNumber {
				c.exact = value // a minus sign does not make it a formula
			}
			cells = append(cells, c)
		}
		return cells
	}
	for _, topic := range g.topics() {
		for _, p := range g.points {
			if m := named(p.metrics, topic.Metric); m != nil {
				t.add(slices.Concat([]cell{words(m.Label)}, values(p), policyCells(m))...)
			}
		}
	}
	for _, p := range g.points {
		for _, m := range p.metrics {
			for _, e := range m.Estimates {
				t.tidy.add(append(values(p), estimateCells(m, e)...)...)
			}
		}
	}
	return t
}

// topics are those of a verdict that the sweep has anything to say on.
func (g *sweepGrid) topics() []report.Topic {
	return slices.DeleteFunc(slices.Clone(report.Topics), func(t report.Topic) bool { return named(g.metrics, t.Metric) == nil })
}
