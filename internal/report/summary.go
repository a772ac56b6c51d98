package report

import (
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/gridmarket-go/gridmarket/internal/draw"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Summary prints the figures of one run.
func Summary(w io.Writer, s *sim.Summary) error {
	t := terminal.NewTable()
	t.AppendRows(SummaryRows(s))
	_, err := fmt.Fprintf(w, "%s\n%s\n", terminal.Paragraph(Heading(s)), t.Render())
	return err
}

// Heading says which run a summary is of.
func Heading(s *sim.Summary) string {
	return fmt.Sprintf("%s under %s, seed %d", s.Scenario, s.Policy, s.Seed)
}

// SummaryRows gives the figures of one run, each row a subject and what there is to say of it.
func SummaryRows(s *sim.Summary) (rows []table.Row) {
	n := func(n int) string { return humanize.Comma(int64(n)) }
	jobs := []string{n(s.Jobs.Submitted) + " submitted: " + n(s.Jobs.Completed) + " completed"}
	for i, ended := range []int{s.Jobs.Killed, s.Jobs.Failed, s.Jobs.Rejected, s.Jobs.Expired} {
		if ended > 0 {
			jobs = append(jobs, n(ended)+" "+[]string{"killed at their limit", "failed", "rejected", "expired"}[i])
		}
	}
	rows = append(rows, table.Row{"Jobs", strings.Join(jobs, ", ")})
	if s.Jobs.Unserved() > 0 {
		rows = append(rows, table.Row{"Unserved", terminal.Count(s.Jobs.Unserved(), "job") + ", " + Figure(s.UnservedCoreHours) + " core-hours"})
	}
	rows = append(rows, []table.Row{
		{"Wait", fmt.Sprintf("mean %s s, median %s s, 90%% within %s s, longest %s s", Figure(s.MeanWait), Figure(s.WaitP50), Figure(s.WaitP90), Figure(s.MaxWait))},
		{"Bounded slowdown", "mean " + Figure(s.MeanBoundedSlowdown)},
		{"Utilisation", fmt.Sprintf("%s over %s s", Percent(s.Utilisation), Figure(s.Makespan))},
	}...)
	if o := s.Observed; o != nil {
		rows = append(rows, table.Row{"Real makespan", beside(o.Makespan, o.MakespanError)}, table.Row{"Real mean wait", beside(o.MeanWait, o.MeanWaitError)})
	}
	if s.LostAttempts > 0 {
		rows = append(rows, table.Row{"Wasted", Figure(s.WastedCoreHours) + " core-hours, in " + terminal.Count(s.LostAttempts, "lost attempt")})
	}
	if s.Moves > 0 {
		rows = append(rows, table.Row{"Moved", terminal.Count(s.Moves, "time")})
	}
	if o := s.Overlay; o != nil {
		rows = append(rows, table.Row{"Overlay", fmt.Sprintf("%s in %s, diameter %d, mean degree %.1f, %s messages a node-hour",
			terminal.Count(o.Nodes, "node"), terminal.Count(o.Components, "part"), o.Diameter, o.MeanDegree, Figure(o.UpkeepPerNodeHour))})
	}
	if s.DeadlinesMet != nil {
		rows = append(rows, table.Row{"Deadlines met", Percent(*s.DeadlinesMet)})
	}
	if p := s.Processes; p != nil {
		rows = append(rows, table.Row{"Processes", fmt.Sprintf("%s submitted: %s completed, in a mean of %s s", n(p.Submitted), n(p.Completed), Figure(p.MeanTurnaround))})
	}
	switch {
	case s.Welfare != nil:
		rows = append(rows, table.Row{"Welfare", fmt.Sprintf("%s credits, of at most %s: %s to buyers, %s to sellers",
			Figure(*s.Welfare), Figure(*s.WelfareBound), Figure(*s.BuyerSurplus), Figure(s.SellerSurplus))})
	case s.BareBids:
		rows = append(rows, table.Row{"Welfare", "none, as some jobs have a bid and no value"})
	default:
		rows = append(rows, table.Row{"Welfare", "none, as jobs without a value or budget all got the same budget"})
	}
	rows = append(rows, table.Row{"Price", Figure(s.MeanPrice) + " credits a core-hour"})
	if s.BestOfferShare != nil {
		awards := Percent(*s.BestOfferShare) + " to the best offer"
		if s.Tenders+s.Auctions > 0 {
			awards = fmt.Sprintf("%s by tender, %s by auction; %s", n(s.Tenders), n(s.Auctions), awards)
		}
		rows = append(rows, table.Row{"Awards", awards})
	}
	return append(rows, table.Row{"Negotiation", fmt.Sprintf("Wt %s s, Et %s s, %s", Figure(s.Wt), Figure(s.Et), terminal.Count(int(s.Messages), "message"))})
}

// beside gives an observed time, and how far the run is from it.
func beside(seconds float64, off *float64) string {
	if off == nil {
		return Figure(seconds) + " s"
	}
	return fmt.Sprintf("%s s, from which this run differs by %+.1f%%", Figure(seconds), 100**off)
}

// TraceUse accounts for every record of a workload's trace, in one line.
func TraceUse(w *workload.Workload) string {
	skipped := maps.Clone(w.Trace.Skipped)
	used, _ := draw.Windowed(w)
	if outside := len(w.Trace.Records) - len(used); outside > 0 {
		skipped["outside the window"] = outside
	}
	total, reasons := skips(skipped)
	line := fmt.Sprintf("%s: %s, %s", w.Trace.Name, terminal.Count(len(used)+total, "record"), terminal.Count(len(used), "job"))
	if total > 0 {
		line += fmt.Sprintf(", %s skipped (%s)", humanize.Comma(int64(total)), reasons)
	}
	if w.ResampleWeeks {
		line += fmt.Sprintf("; each run draws from its %d whole weeks", draw.WholeWeeks(w))
	}
	return line
}
