package htmlreport

import (
	"fmt"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

const occupancyColumns, occupancyRows = 450, 200

// occupancy shows all sites at once, where they are too many for a Gantt chart each.
type occupancy struct {
	*extent
	// inUse is nil where the sites are few.
	inUse      *raster
	coresInRow []float64
}

func newOccupancy(run *extent) *occupancy {
	o := &occupancy{extent: run}
	if len(run.sites) > mostGanttSites {
		rows := min(len(run.sites), occupancyRows)
		o.inUse, o.coresInRow = newRaster(occupancyColumns, rows), make([]float64, rows)
		for i, site := range run.sites {
			o.coresInRow[o.rowOf(i)] += float64(site.Cores)
		}
	}
	return o
}

func (o *occupancy) rowOf(site int) int { return o.rank[site] * o.inUse.rows / len(o.sites) }

func (o *occupancy) add(j *sim.JobResult) {
	if o.inUse != nil {
		row, rows := o.rowOf(j.Seller), float64(o.inUse.rows)
		o.inUse.add(o.share(j.Start), o.share(j.Finish), float64(row)/rows, float64(row+1)/rows, float64(j.Cores)/o.coresInRow[row])
	}
}

func (o *occupancy) figures() []figure {
	if o.inUse == nil {
		return nil
	}
	panel := chart.NewPanel("", o.axis(), chart.Exact("Sites, busiest first", 0, float64(len(o.sites)), 5).Downward())
	panel.Image(paint(o.inUse.blank(shadesOf(shade)), [][]float64{o.inUse.means()}))
	caption := fmt.Sprintf("All %s, in %d rows. Each column is the mean over %s.",
		terminal.Count(len(o.sites), "site"), o.inUse.rows, duration(o.seconds()/occupancyColumns))
	return []figure{newFigure("occupancy", "Cores in use at every site", caption,
		chart.Figure{LegendTitle: "Cores in use", Legend: shadeKeys(1, roundPercent), Panels: []*chart.Panel{panel}, RowHeight: 260})}
}
