package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

type sweepColumn struct{ metric, heading string }

// sweepColumns begin with what was left unserved, since dropping jobs looks fast.
var sweepColumns = []sweepColumn{
	{"unserved_jobs", "Unserved\njobs"}, {"unserved_core_hours", "Unserved\ncore-hours"}, {"mean_wait", "Mean\nwait (s)"},
	{"common_mean_wait", "Of common\njobs (s)"}, {"mean_bounded_slowdown", "Bounded\nslowdown"}, {"welfare", "Welfare\n(credits)"},
}

// SweepTable prints the main figures of each policy, point by point.
func SweepTable(w io.Writer, s *Sweep) error {
	columns := slices.DeleteFunc(slices.Clone(sweepColumns), func(c sweepColumn) bool {
		return !slices.ContainsFunc(s.Points, c.applies)
	})
	t := terminal.NewTable()
	header := table.Row{""}
	for _, c := range columns {
		header = append(header, c.heading)
	}
	t.AppendHeader(header)
	terminal.AlignRight(t, 2, len(columns))
	for _, point := range s.Points {
		for p, policy := range s.Policies {
			row := table.Row{"  " + policy}
			for _, c := range columns {
				row = append(row, markedMean(c.estimate(point, p)))
			}
			t.AppendRow(row)
		}
	}
	// The points' names go between the rows, where a long one widens no column.
	lines := strings.SplitAfter(terminal.Render(t)+"\n", "\n")
	headed := len(lines) - 1 - len(s.Points)*len(s.Policies)
	var out strings.Builder
	out.WriteString(terminal.Paragraph(sweepMethod(s)) + "\n" + strings.Join(lines[:headed], ""))
	for i, point := range s.Points {
		out.WriteString(terminal.Paragraph(NamePoint(s.Keys, point.Values)))
		out.WriteString(strings.Join(lines[headed+i*len(s.Policies):][:len(s.Policies)], ""))
	}
	for _, caveat := range s.Caveats() {
		out.WriteString("\n" + terminal.Paragraph(caveat))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// NamePoint writes a combination as "load=0.8, market.threshold=2".
func NamePoint(keys, values []string) string {
	settings := make([]string, len(keys))
	for i, key := range keys {
		settings[i] = key + "=" + values[i]
	}
	return strings.Join(settings, ", ")
}

func (c sweepColumn) estimate(point SweepPoint, policy int) sim.Estimate {
	for _, m := range point.Comparison.Metrics {
		if m.Name == c.metric {
			return m.Estimates[policy]
		}
	}
	return sim.Estimate{}
}

func (c sweepColumn) applies(point SweepPoint) bool {
	return slices.ContainsFunc(point.Comparison.Metrics, func(m sim.Metric) bool {
		return m.Name == c.metric && slices.ContainsFunc(m.Estimates, func(e sim.Estimate) bool { return e.Mean != nil })
	})
}

func markedMean(e sim.Estimate) string {
	switch {
	case e.Mean == nil:
		return "- "
	case e.Difference != nil && e.Difference.Clear:
		return Figure(*e.Mean) + "*"
	}
	return Figure(*e.Mean) + " "
}

func sweepMethod(s *Sweep) string {
	fewest, most, random := sim.MaxRuns, 0, false
	for _, p := range s.Points {
		fewest, most, random = min(fewest, p.Comparison.Runs), max(most, p.Comparison.Runs), random || p.Comparison.Random
	}
	runs, mark := "means of "+terminal.Count(most, "run")+" at each", " by more than the paired 95% interval"
	if !random {
		runs, mark = "run once each, as nothing in them is random", ""
	} else if fewest < most {
		runs = fmt.Sprintf("means of %d to %s at each", fewest, terminal.Count(most, "run"))
	}
	method := fmt.Sprintf("%s: %s, %s.", s.Scenario, terminal.Count(len(s.Points), "point"), runs)
	if len(s.Policies) > 1 && (most > 1 || !random) {
		method += fmt.Sprintf(" A figure with * differs from that of %s%s.", s.Policies[0], mark)
	}
	return method
}
