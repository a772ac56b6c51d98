package htmlreport

import (
	"math"
	"slices"

	"gonum.org/v1/plot"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/sim"
)

// Waits are counted in bins of equal ratio, from a millisecond to beyond the end of simulated time.
const (
	shortestWait  = 0.001
	binsPerDecade = 24
	waitBins      = 13*binsPerDecade + 1
)

type waitCounts struct {
	jobs int
	// bins[i] counts the waits up to waitLimit(i) that are in no earlier bin.
	bins [waitBins]int
}

func waitLimit(bin int) float64 { return shortestWait * math.Pow(10, float64(bin)/binsPerDecade) }

type waitsByMechanism [mechanisms]waitCounts

func (w *waitsByMechanism) add(j *sim.JobResult) {
	if j.Measured {
		wait := max(j.Start.Sub(j.Submitted).Seconds(), shortestWait)
		w[j.Mechanism].jobs++
		w[j.Mechanism].bins[int(math.Ceil(math.Log10(wait/shortestWait)*binsPerDecade))]++
	}
}

func (w *waitsByMechanism) total() *waitCounts {
	var total waitCounts
	for m := range w {
		total.jobs += w[m].jobs
		for i, count := range w[m].bins {
			total.bins[i] += count
		}
	}
	return &total
}

func (w *waitsByMechanism) figures(run *extent) []figure {
	curves := []waitCurve{{chart.Key{Label: "All jobs", Style: chart.Style{Colour: chart.Ink}}, w.total()}}
	for i, key := range mechanismKeys(run.mechanisms) {
		if len(run.mechanisms) > 1 {
			curves = append(curves, waitCurve{key, &w[run.mechanisms[i]]})
		}
	}
	return waitFigures("From submission to start, over the jobs that started.", curves)
}

type waitCurve struct {
	chart.Key
	*waitCounts
}

// waitFigures returns one figure, or none if no job started.
func waitFigures(caption string, curves []waitCurve) []figure {
	first, last, mostJobs := waitBins, 0, 0
	for _, c := range curves {
		mostJobs = max(mostJobs, c.jobs)
		for i, count := range c.bins {
			if count > 0 {
				first, last = min(first, i), max(last, i)
			}
		}
	}
	if mostJobs == 0 {
		return nil
	}
	x := waitAxis(waitLimit(max(first-1, 0)), waitLimit(last))
	body := chart.NewPanel("All waits", x, chart.Linear("Jobs that waited at most this (%)", 0, 100))
	tail := chart.NewPanel("The long waits", x, chart.Log("Jobs that waited longer (%, log scale)", 100/float64(max(mostJobs, 10)), 100))
	f := chart.Figure{Panels: []*chart.Panel{body, tail}, Columns: 2, RowHeight: 240}
	for _, c := range curves {
		if c.Line = true; c.jobs > 0 {
			atMost, longer := c.distribution(x.Min, x.Max)
			body.Line(c.Style, atMost...)
			tail.Line(c.Style, longer...)
			f.Legend = append(f.Legend, c.Key)
		}
	}
	return []figure{newFigure("waits", "Distribution of waits", caption+" Waits below a millisecond count as one.", f)}
}

// distribution returns the percentages of the jobs that waited at most, and longer than, each limit in a range.
func (w *waitCounts) distribution(from, to float64) (atMost, longer []chart.Point) {
	started := 0
	for i, count := range w.bins {
		started += count
		if limit := waitLimit(i); limit > from*0.99 && limit < to*1.01 {
			percent := 100 * float64(started) / float64(w.jobs)
			if atMost = append(atMost, chart.Point{X: limit, Y: percent}); started < w.jobs || count > 0 {
				longer = append(longer, chart.Point{X: limit, Y: 100 - percent})
			}
		}
	}
	return atMost, longer
}

// familiarTimes has first those that keep their place where there is not room for all.
var familiarTimes = []plot.Tick{
	{Value: 0.001, Label: "1 ms"}, {Value: 1, Label: "1 s"}, {Value: 60, Label: "1 min"}, {Value: 3600, Label: "1 h"}, {Value: 86400, Label: "1 day"},
	{Value: 30 * 86400, Label: "30 days"}, {Value: 0.01, Label: "10 ms"}, {Value: 0.1, Label: "0.1 s"}, {Value: 10, Label: "10 s"}, {Value: 600, Label: "10 min"},
}

// waitAxis has ticks at familiar lengths of time, if it is long enough for a few.
func waitAxis(shortest, longest float64) chart.Axis {
	a := chart.Log("Wait (s, log scale)", shortest, longest)
	var ticks []plot.Tick
	for _, t := range familiarTimes {
		crowded := slices.ContainsFunc(ticks, func(u plot.Tick) bool { return math.Abs(math.Log(t.Value/u.Value)) < math.Log(a.Max/a.Min)/8.5 })
		if t.Value >= a.Min*0.99 && t.Value <= a.Max && !crowded {
			ticks = append(ticks, t)
		}
	}
	if len(ticks) >= 3 {
		a.Label, a.Ticks = "Wait (log scale)", ticks
	}
	return a
}
