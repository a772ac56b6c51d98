package htmlreport

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
)

// Supply and demand are means over fineSteps of a run. Contracts are gathered in fewer, so that each has several.
const fineSteps, contractSteps = 360, 90

var (
	supplyStyle = chart.Style{Colour: chart.RGB(0x5fa8a8), Width: 1.4}
	demandStyle = chart.Style{Colour: chart.RGB(0x661100), Width: 1}
	priceStyle  = chart.Style{Colour: chart.Ink, Width: 1.3}
	costStyle   = chart.Style{Colour: chart.Grey, Width: 1.2, Dashes: shortDash}
)

// timeline follows supply, demand, price and mechanism through a run.
type timeline struct {
	*extent
	busy, wanted *raster
	steps        [contractSteps]contracts
}

// contracts sums up the jobs that started in one step.
type contracts struct {
	count                  [mechanisms]float64
	price, cost, coreHours float64
}

func newTimeline(run *extent) *timeline {
	return &timeline{extent: run, busy: newRaster(fineSteps, 1), wanted: newRaster(fineSteps, 1)}
}

func (t *timeline) add(j *sim.JobResult) {
	if !served(j) {
		t.wanted.add(t.share(j.Submitted), t.share(max(j.Answered, j.Submitted)), 0, 1, float64(j.Cores))
		return
	}
	start := t.share(j.Start)
	t.wanted.add(t.share(j.Submitted), start, 0, 1, float64(j.Cores))
	t.busy.add(start, t.share(j.Finish), 0, 1, float64(j.Cores))
	step := &t.steps[min(int(start*contractSteps), contractSteps-1)]
	step.count[j.Mechanism]++
	step.price, step.cost, step.coreHours = step.price+j.Price.Credits(), step.cost+j.Cost.Credits(), step.coreHours+coreHours(j)
}

func (t *timeline) figure() figure {
	legend := []chart.Key{
		{Label: "Supply: free cores", Style: supplyStyle, Line: true},
		{Label: "Demand: cores waited for", Style: demandStyle, Line: true},
		{Label: "Price", Style: priceStyle, Line: true},
		{Label: "Owners' cost", Style: costStyle, Line: true},
	}
	caption := fmt.Sprintf("Supply and demand are means over %s, for the whole grid and all types together. "+
		"Price, cost and mechanism are those of the jobs that started in each %s.", duration(t.seconds()/fineSteps), duration(t.seconds()/contractSteps))
	if t.lostAttempts > 0 {
		caption += " The cores of a site that is down, or of a lost attempt, count as free."
	}
	return newFigure("market", "Supply, demand, price and mechanism", caption, chart.Figure{
		Legend: append(legend, mechanismKeys(t.mechanisms)...), Columns: 1, RowHeight: 128,
		Panels: []*chart.Panel{t.corePanel(), t.pricePanel(), t.mechanismPanel()},
	})
}

// series puts each value in the middle of its step.
func (t *timeline) series(values []float64) (points []chart.Point) {
	for i, y := range values {
		points = append(points, chart.Point{X: t.at((float64(i) + 0.5) / float64(len(values))), Y: y})
	}
	return points
}

func (t *timeline) corePanel() *chart.Panel {
	supply, demand := t.busy.means(), t.wanted.means()
	for i, busy := range supply {
		supply[i] = max(float64(t.cores)-busy, 0)
	}
	most := max(slices.Max(supply), slices.Max(demand))
	y := chart.Linear("Cores", 0, most)
	if most > 4*float64(t.cores) {
		y = chart.LogAroundZero("Cores (log scale)", 0, chart.RoundUp(most), 10)
	}
	panel := chart.NewPanel("", t.axis().Titled(""), y)
	panel.Line(supplyStyle, t.series(supply)...)
	panel.Line(demandStyle, t.series(demand)...)
	return panel
}

func (t *timeline) pricePanel() *chart.Panel {
	var prices, costs []float64
	most := 0.0
	for _, step := range t.steps {
		price, cost := math.NaN(), math.NaN()
		if step.coreHours > 0 {
			price, cost = step.price/step.coreHours, step.cost/step.coreHours
			most = max(most, price, cost)
		}
		prices, costs = append(prices, price), append(costs, cost)
	}
	panel := chart.NewPanel("", t.axis().Titled(""), chart.Linear("Credits a core-hour", 0, most))
	panel.Line(costStyle, t.series(costs)...)
	panel.Line(priceStyle, t.series(prices)...)
	return panel
}

func (t *timeline) mechanismPanel() *chart.Panel {
	var boxes [mechanisms][]chart.Box
	most := 0.0
	for i, step := range t.steps {
		below := 0.0
		for m, count := range step.count {
			if count > 0 {
				boxes[m] = append(boxes[m], chart.Box{
					From: chart.Point{X: t.at(float64(i) / contractSteps), Y: below},
					To:   chart.Point{X: t.at(float64(i+1) / contractSteps), Y: below + count},
				})
			}
			below += count
		}
		most = max(most, below)
	}
	panel := chart.NewPanel("", t.axis(), chart.Linear("Jobs started", 0, max(most, 4)))
	for m := range boxes {
		panel.Boxes(mechanismStyle(market.Mechanism(m)).Colour, 0.6, boxes[m]...)
	}
	return panel
}
