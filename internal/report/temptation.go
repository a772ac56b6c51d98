package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

// Temptation prints what a site gains, and what the others lose, by each way to deviate.
func Temptation(w io.Writer, t *sim.Temptation) error {
	grid := terminal.NewTable()
	grid.AppendHeader(table.Row{"If it were to", "Its surplus", "The others' surplus", "Share by auction"})
	terminal.AlignRight(grid, 2, 3)
	var best *sim.Effect
	for i, e := range t.Deviations {
		grid.AppendRow(table.Row{terminal.Printable(e.Name), difference(e.Site, false), difference(e.Others, false), difference(e.AuctionShare, true)})
		if e.Site.Clear && e.Site.Mean > 0 && (best == nil || e.Site.Mean > best.Site.Mean) {
			best = &t.Deviations[i]
		}
	}
	verdict := fmt.Sprintf("None of these clearly pays for %s.", t.Site)
	switch {
	case t.Random && t.Runs == 1:
		verdict = oneRunWarning
	case best != nil:
		verdict = fmt.Sprintf("%s gains most if it were to %s: %s credits. The others' surplus changes by %s, and welfare by %s.",
			t.Site, best.Name, Figure(best.Site.Mean), Figure(best.Others.Mean), Figure(best.Welfare.Mean))
	}
	_, err := io.WriteString(w, strings.Join([]string{
		terminal.Paragraph(fmt.Sprintf("%s under %s: %s As it is, %s has a surplus of %s credits, and the others %s together.",
			t.Scenario, t.Policy, method(t.Runs, t.Random, "Each figure is a change"), t.Site, Figure(t.SiteSurplus), Figure(t.OthersSurplus))),
		terminal.Render(grid) + "\n", terminal.Paragraph(verdict),
	}, "\n"))
	return err
}
