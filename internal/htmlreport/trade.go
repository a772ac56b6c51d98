package htmlreport

import (
	"fmt"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

// mostTraders is the most rows and columns of the matrix, and mostNumbered the most that leave room for numbers.
const mostTraders, mostNumbered = 25, 10

// mostSlantedNames is how many names fit under the matrix.
const mostSlantedNames = 16

// trade adds up who sold to whom: site by site or, of many sites, group by group.
type trade struct {
	*extent
	// Each of the parties has groupSize sites, but for the last, which may have fewer.
	parties, groupSize int
	// deals is by seller, then by buyer.
	deals       []deal
	total, away float64
}

type deal struct {
	jobs             int
	coreHours, price float64
}

func newTrade(run *extent) *trade {
	groupSize := (len(run.sites) + mostTraders - 1) / mostTraders
	parties := (len(run.sites) + groupSize - 1) / groupSize
	return &trade{extent: run, parties: parties, groupSize: groupSize, deals: make([]deal, parties*parties)}
}

func (t *trade) grouped() bool { return t.groupSize > 1 }

func (t *trade) party(site int) int {
	if t.grouped() {
		return t.rank[site] / t.groupSize
	}
	return site
}

func (t *trade) add(j *sim.JobResult) {
	if !j.Measured {
		return
	}
	d, used := &t.deals[t.party(j.Seller)*t.parties+t.party(j.Buyer)], coreHours(j)
	d.jobs, d.coreHours, d.price = d.jobs+1, d.coreHours+used, d.price+j.Price.Credits()
	if t.total += used; j.Seller != j.Buyer {
		t.away += used
	}
}

// names are those of the sites, or else each group's range of ranks.
func (t *trade) names() []string {
	names := make([]string, t.parties)
	for i := range names {
		switch first, last := i*t.groupSize+1, min((i+1)*t.groupSize, len(t.sites)); {
		case !t.grouped():
			names[i] = t.sites[i].Name
		case first == last:
			names[i] = fmt.Sprint(first)
		default:
			names[i] = fmt.Sprintf("%d–%d", first, last)
		}
	}
	return names
}

func (t *trade) section() section {
	s := section{Title: "Who sold to whom"}
	switch {
	case len(t.sites) == 1:
		s.Notes = []string{"There is only one site, so there was no trade."}
	case t.total == 0:
		s.Notes = []string{"No core-hours were sold."}
	default:
		s.Figures, s.Tables = []figure{t.figure()}, []*table{t.table()}
	}
	return s
}

func (t *trade) figure() figure {
	caption := report.Percent(t.away/t.total) + " of all core-hours were used at a site other than the job's own."
	seller, buyer := "Seller", "Buyer"
	if t.grouped() {
		seller, buyer = "Sellers, by rank", "Buyers, by rank"
		caption += fmt.Sprintf(" The %s are ranked from the busiest down, and gathered in %d groups.", terminal.Count(len(t.sites), "site"), t.parties)
	} else {
		caption += " The diagonal is what sites ran for themselves."
	}
	labels, longest := t.names(), 0
	for i := range labels {
		labels[i] = chart.Label(labels[i], 18)
		longest = max(longest, len(labels[i]))
	}
	rows := chart.Names(seller, labels, mostTraders).Downward()
	matrix := chart.NewPanel("Who ran whose jobs", chart.Names(buyer, labels, mostSlantedNames), rows)
	f := chart.Figure{LegendTitle: "Core-hours", Columns: 2, RowHeight: min(90+24*float64(t.parties), 340)}
	if (longest+1)*t.parties > 52 {
		matrix.SlantNames()
		f.RowHeight += slantHeight
	}
	f.Legend, f.Panels = shadeKeys(t.drawDeals(matrix, longest), chart.Number), []*chart.Panel{matrix, t.balancePanel(rows.Titled(""))}
	return newFigure("trade", "Core-hours sold", caption, f)
}

// drawDeals returns the core-hours that the darkest shade stands for. Cells get their numbers where
// the sellers' names, of up to so many letters, leave room.
func (t *trade) drawDeals(panel *chart.Panel, letters int) (darkest float64) {
	for _, d := range t.deals {
		darkest = max(darkest, d.coreHours)
	}
	darkest = chart.Linear("", 0, darkest).Max
	for i, d := range t.deals {
		column, row, ink := i%t.parties, i/t.parties, chart.Ink
		if panel.Boxes(shade(d.coreHours/darkest), 1, chart.Cell(column, row)); d.coreHours > 0.6*darkest {
			ink = chart.White
		}
		if label := threeDigits(d.coreHours); t.parties <= mostNumbered && (len(label)+1)*t.parties+letters <= 66 {
			panel.Text(chart.Point{X: float64(column), Y: float64(row)}, chart.Centred, ink, label)
		}
	}
	return darkest
}

func (t *trade) balancePanel(rows chart.Axis) *chart.Panel {
	balances := make([]float64, t.parties)
	for i, d := range t.deals {
		if seller, buyer := i/t.parties, i%t.parties; seller != buyer {
			balances[seller] += d.coreHours
			balances[buyer] -= d.coreHours
		}
	}
	panel := chart.NewPanel("Balance of trade", span{slices.Min(balances), slices.Max(balances)}.aroundZero("Core-hours sold less bought"), rows)
	for i, balance := range balances {
		panel.Boxes(chart.Grey, 0, chart.Bar(i, 0, balance))
	}
	panel.Upright(0, zeroLine)
	return panel
}

func (t *trade) table() *table {
	list := &table{Name: "trade", Title: "Sales", Caption: "The largest first.", shown: 5, header: []string{"Seller", "Buyer", "Jobs", "Core-hours", "Credits"}}
	names := t.names()
	for _, i := range largestFirst(t.deals, func(d deal) float64 { return d.coreHours }) {
		if d := t.deals[i]; d.jobs > 0 {
			list.add(words(names[i/t.parties]), words(names[i%t.parties]), whole(d.jobs), number(d.coreHours), number(d.price))
		}
	}
	return list
}
