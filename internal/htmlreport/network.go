package htmlreport

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"gonum.org/v1/plot/vg"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/network"
)

// The map has the busiest mostLinks, and names its nodes if that takes at most mostLetters. rankedLinks get a bar.
const mostLinks, mostLetters, rankedLinks = 300, 250, 12

var (
	siteMarker   = chart.Style{Colour: chart.Ink}
	routerMarker = chart.Style{Colour: chart.Ink, Hollow: true, Shape: chart.Square}
	messageBar   = chart.Style{Colour: shade(0.4)}
	dataBar      = chart.Style{Colour: shade(0.95)}
)

// link is a link's load in its busier direction, as shares of what it could have carried in the run.
type link struct {
	network.Load
	messages, data float64
}

func (l link) load() float64 { return l.messages + l.data }

func busiestLinks(loads []network.Load, seconds float64) []link {
	links := make([]link, len(loads))
	for i, l := range loads {
		if l.Back.Bytes() > l.Out.Bytes() {
			l.From, l.To, l.Out, l.Back = l.To, l.From, l.Back, l.Out
		}
		links[i] = link{l, l.Out.MessageBytes / l.Bandwidth / seconds, l.Out.DataBytes / l.Bandwidth / seconds}
	}
	sorted := make([]link, 0, len(links))
	for _, i := range largestFirst(links, link.load) {
		sorted = append(sorted, links[i])
	}
	return sorted
}

func networkSection(run *extent, loads []network.Load) section {
	s := section{Title: "The network"}
	if len(loads) == 0 {
		s.Notes = []string{"There are no links in this scenario, so messages and data take no time."}
		return s
	}
	links := busiestLinks(loads, run.seconds())
	caption := "A link's load is the share of its bandwidth that its busier direction used, over the whole run. Wider and darker links have more. " +
		"The map shows how nodes are joined, not where they are."
	if len(links) > mostLinks {
		caption += fmt.Sprintf(" It has the busiest %d of %s.", mostLinks, terminal.Count(len(links), "link"))
	}
	legend := []chart.Key{
		{Label: "Site", Style: siteMarker, Marker: true}, {Label: "Other node", Style: routerMarker, Marker: true}, {Label: "Messages", Style: messageBar},
	}
	if slices.ContainsFunc(links, func(l link) bool { return l.data > 0 }) {
		legend = append(legend, chart.Key{Label: "Job data", Style: dataBar})
	}
	s.Figures = []figure{newFigure("network", "Links and their loads", caption, chart.Figure{
		Legend:  legend,
		Panels:  []*chart.Panel{mapPanel(run, links[:min(len(links), mostLinks)]), loadPanel(links[:min(len(links), rankedLinks)])},
		Columns: 2, RowHeight: min(140+20*float64(len(links)), 300),
	})}
	s.Tables = []*table{linkTable(links)}
	return s
}

func mapPanel(run *extent, links []link) *chart.Panel {
	var g graph
	for _, l := range links {
		g.join(l.From, l.To)
	}
	labels, letters, longest := make([]string, len(g.names)), 0, 0
	for i, name := range g.names {
		labels[i] = chart.Label(name, 12)
		length := utf8.RuneCountInString(labels[i])
		letters, longest = letters+length+2, max(longest, length)
	}
	places, named, across, up := g.layout(), letters <= mostLetters, 1.1, 1.05
	if named {
		across, up = 1.15+0.07*float64(longest), 1.2
	}
	panel := chart.NewPanel("Map", chart.Hidden(-across, across), chart.Hidden(-up, up))
	for _, l := range slices.Backward(links) {
		weight := 0.0
		if l.load() > 0 {
			weight = math.Sqrt(l.load() / links[0].load())
		}
		width := (0.6 + 3.4*weight) * min(1, math.Sqrt(60/float64(len(links))))
		panel.Line(chart.Style{Colour: chart.Blend(chart.Faint, chart.Ink, 0.2+0.55*weight), Width: vg.Length(width)}, places[g.numbers[l.From]], places[g.numbers[l.To]])
	}
	hasSite := map[string]bool{}
	for _, site := range run.sites {
		hasSite[site.Node] = true
	}
	for i, name := range g.names {
		marker := routerMarker
		if hasSite[name] {
			marker = siteMarker
		}
		marker.Radius = vg.Length(min(3.5, 14/math.Sqrt(float64(len(g.names)))))
		if panel.Markers(marker, places[i]); named {
			panel.Text(places[i], g.freeSide(i, places), chart.Ink, labels[i])
		}
	}
	return panel
}

func loadPanel(links []link) *chart.Panel {
	var names []string
	for _, l := range links {
		names = append(names, chart.Label(l.From, 12)+" → "+chart.Label(l.To, 12))
	}
	scale, unit := 100.0, "% of bandwidth"
	if links[0].load() < 1e-4 {
		scale, unit = 1e6, "millionths of bandwidth"
	}
	panel := chart.NewPanel("The busiest links", chart.Linear("Load ("+unit+")", 0, scale*links[0].load()), chart.Names("", names, rankedLinks).Downward())
	for i, l := range links {
		panel.Boxes(messageBar.Colour, 0, chart.Bar(i, 0, scale*l.messages))
		panel.Boxes(dataBar.Colour, 0, chart.Bar(i, scale*l.messages, scale*l.load()))
	}
	return panel
}

func linkTable(links []link) *table {
	t := &table{
		Name: "links", Title: "Links", Caption: "The busiest first, each in its busier direction.", shown: 5,
		header: []string{"From", "To", "Bandwidth (Mbit/s)", "Latency (ms)", "Messages", "Messages back", "Data (bytes)", "Data back (bytes)", "Load"},
	}
	for _, l := range links {
		t.add(words(l.From), words(l.To), number(8*l.Bandwidth/1e6), number(l.Latency.Seconds()*1000), number(float64(l.Out.Messages)), number(float64(l.Back.Messages)),
			number(l.Out.DataBytes), number(l.Back.DataBytes), share(l.load()))
	}
	return t
}
