package htmlreport

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
)

const (
	// mostGanttSites is how many sites can each have a panel. Of more, sampledSites are shown.
	mostGanttSites, sampledSites = 12, 6
	// mostBars is how many rectangles a figure draws. More become a picture.
	mostBars = 2500
	// A picture has ganttColumns across the figure's width, and at most ganttRows for each site.
	ganttColumns, ganttRows = 900, 120
	// tints of a mechanism's colour tell neighbouring jobs apart.
	tints = 4
)

// gantt draws which job had which cores when.
type gantt struct {
	*extent
	lanes []*lane
	// laneOf has nil for a site that is not shown.
	laneOf []*lane
}

type lane struct {
	sim.SiteResult
	bars []bar
}

// bar is a job on a run of neighbouring cores, which are numbered within the site.
type bar struct {
	period
	firstCore, cores int32
	mechanism        market.Mechanism
	tint             uint8
}

func newGantt(run *extent) *gantt {
	g := &gantt{extent: run, laneOf: make([]*lane, len(run.sites))}
	sellers := slices.DeleteFunc(slices.Clone(run.busiest), func(site int) bool { return run.sites[site].Cores == 0 })
	shown := slices.Sorted(slices.Values(sellers))
	if len(sellers) > mostGanttSites {
		shown = shown[:sampledSites]
		for i := range shown {
			shown[i] = sellers[i*len(sellers)/sampledSites]
		}
	}
	for _, site := range shown {
		g.laneOf[site] = &lane{SiteResult: run.sites[site], bars: make([]bar, 0, run.coreRanges[site])}
		g.lanes = append(g.lanes, g.laneOf[site])
	}
	return g
}

func (g *gantt) add(j *sim.JobResult) {
	if l := g.laneOf[j.Seller]; l != nil {
		for _, r := range j.Allocated {
			l.bars = append(l.bars, bar{period{j.Start, j.Finish}, int32(r.First - l.FirstCore), int32(r.Last - r.First + 1), j.Mechanism, uint8(j.ID % tints)})
		}
	}
}

func (g *gantt) figures() []figure {
	which := ""
	if len(g.lanes) == sampledSites && len(g.sites) > mostGanttSites {
		which = fmt.Sprintf(" These are %d of the %s, at even steps from the busiest down.", sampledSites, terminal.Count(len(g.sites), "site"))
	}
	if g.lostAttempts > 0 {
		which += " The figure leaves out " + terminal.Count(g.lostAttempts, "lost attempt") + "."
	}
	const meaning = "Each rectangle is a job on neighbouring cores, coloured by the way in which it got them; tints only tell jobs apart. White is idle."
	if g.barsIn(g.period) <= mostBars {
		return []figure{newFigure("gantt", "Schedule of each site", meaning+which, g.draw(g.period, (*lane).drawBars))}
	}
	caption := fmt.Sprintf("There are too many jobs to draw one by one. Each column is %s; it is darker the more a core was in use, "+
		"and coloured by the mechanism that filled most of it.", duration(g.seconds()/float64(ganttColumns/g.columns())))
	figures := []figure{newFigure("gantt", "Schedule of each site", caption+which, g.draw(g.period, g.drawPicture))}
	if detail, found := g.detail(); found {
		caption := fmt.Sprintf("%s from the middle of the run. %s", duration(detail.seconds()), meaning)
		figures = append(figures, newFigure("gantt-detail", "Schedule in detail", caption, g.draw(detail, (*lane).drawBars)))
	}
	return figures
}

func (p period) overlaps(q period) bool { return p.from <= q.to && q.from <= p.to }

func (g *gantt) barsIn(p period) (count int) {
	for _, l := range g.lanes {
		for i := range l.bars {
			if l.bars[i].overlaps(p) {
				count++
			}
		}
	}
	return count
}

// detail looks for a period that has few enough bars to draw, from the median start at the fullest site on.
func (g *gantt) detail() (p period, found bool) {
	fullest := slices.MaxFunc(g.lanes, func(a, b *lane) int { return len(a.bars) - len(b.bars) })
	var starts []market.Time
	for i := 0; i < len(fullest.bars); i += len(fullest.bars)/1000 + 1 {
		starts = append(starts, fullest.bars[i].from)
	}
	slices.Sort(starts)
	p = period{starts[len(starts)/2], g.to}
	for ; p.to > p.from && p.seconds() > g.seconds()/1e5; p.to = p.from + (p.to-p.from)/2 {
		if g.barsIn(p) <= mostBars {
			return p, true
		}
	}
	return p, false
}

func (g *gantt) columns() int {
	if len(g.lanes) > 3 {
		return 2
	}
	return 1
}

func (g *gantt) draw(p period, fill func(*lane, *chart.Panel, period)) chart.Figure {
	f := chart.Figure{Legend: mechanismKeys(g.mechanisms), Columns: g.columns(), RowHeight: 112}
	if len(g.lanes) <= 2 {
		f.RowHeight = 180
	}
	for i, l := range g.lanes {
		x, y := p.axis(), chart.Exact("Core", 0, float64(l.Cores), min(l.Cores, 4))
		if i < len(g.lanes)-f.Columns {
			x.Label = ""
		}
		panel := chart.NewPanel(chart.Label(l.Name, 40), x, y)
		fill(l, panel, p)
		f.Panels = append(f.Panels, panel)
	}
	return f
}

func (l *lane) drawBars(panel *chart.Panel, p period) {
	var boxes [mechanisms][tints][]chart.Box
	for _, b := range l.bars {
		if b.overlaps(p) {
			boxes[b.mechanism][b.tint] = append(boxes[b.mechanism][b.tint], chart.Box{
				From: chart.Point{X: p.at(p.share(b.from)), Y: float64(b.firstCore)},
				To:   chart.Point{X: p.at(p.share(b.to)), Y: float64(b.firstCore + b.cores)},
			})
		}
	}
	for m := range mechanisms {
		for tint := range tints {
			panel.Boxes(chart.Blend(mechanismStyle(m).Colour, chart.White, 0.11*float64(tint)), 0.6, boxes[m][tint]...)
		}
	}
}

func (g *gantt) drawPicture(l *lane, panel *chart.Panel, p period) {
	var rasters [mechanisms]*raster
	var palette color.Palette
	for _, m := range g.mechanisms {
		rasters[m] = newRaster(ganttColumns/g.columns(), min(l.Cores, ganttRows/g.columns()))
		palette = append(palette, shadesOf(func(x float64) color.RGBA { return chart.Blend(chart.White, mechanismStyle(m).Colour, x) })...)
	}
	height := func(core int32) float64 { return 1 - float64(core)/float64(l.Cores) }
	for _, b := range l.bars {
		rasters[b.mechanism].add(p.share(b.from), p.share(b.to), height(b.firstCore+b.cores), height(b.firstCore), 1)
	}
	var layers [][]float64
	for _, m := range g.mechanisms {
		layers = append(layers, rasters[m].means())
	}
	panel.Image(paint(rasters[g.mechanisms[0]].blank(palette), layers))
}

// paint gives each pixel the colour of its heaviest layer, in the shade of them all together.
func paint(picture *image.Paletted, layers [][]float64) image.Image {
	for i := range picture.Pix {
		sum, heaviest := 0.0, 0
		for k, layer := range layers {
			if sum += layer[i]; layer[i] > layers[heaviest][i] {
				heaviest = k
			}
		}
		picture.Pix[i] = uint8(heaviest*shades) + nearestShade(sum)
	}
	return picture
}
