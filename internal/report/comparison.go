package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

// Comparison prints the table of a comparison, and what it comes to in words.
func Comparison(w io.Writer, c *sim.Comparison) error {
	var out strings.Builder
	subject := "Under each figure is its difference from " + c.Policies[0]
	if len(c.Policies) == 1 {
		subject = ""
	}
	out.WriteString(terminal.Paragraph(c.Scenario + ": " + method(c.Runs, c.Random, subject)))
	// Policies that do not fit beside the first go in a further block below.
	columns := []int{0}
	for p := 1; p < len(c.Policies); p++ {
		if len(columns) > 1 && text.LongestLineLen(block(c, append(columns, p))) > terminal.Width {
			out.WriteString("\n" + block(c, columns) + "\n")
			columns = columns[:1]
		}
		columns = append(columns, p)
	}
	out.WriteString("\n" + block(c, columns) + "\n")
	out.WriteString("\n")
	for _, sentence := range Verdict(c) {
		out.WriteString(terminal.Paragraph(sentence))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// method says how the figures came about. `differences` says what the differences shown are, if any.
func method(runs int, random bool, differences string) string {
	switch {
	case differences == "":
		return "means of " + terminal.Count(runs, "run") + "."
	case !random:
		return "nothing in it is random, so it ran once and needs no intervals. " + differences + "."
	case runs == 1:
		return "one run, which gives no intervals. " + differences + "."
	}
	return fmt.Sprintf("means of %d runs. %s, ± the paired 95%% interval.", runs, differences)
}

// Method says how a comparison's figures came about.
func Method(c *sim.Comparison, differences string) string {
	return method(c.Runs, c.Random, differences)
}

// Cell writes a policy's mean, and its difference from the first policy where that says anything.
func Cell(m *sim.Metric, policy int) (shownMean, shownDifference string) {
	allZero := !slices.ContainsFunc(m.Estimates, func(e sim.Estimate) bool { return e.Mean != nil && *e.Mean != 0 })
	if d := m.Estimates[policy].Difference; d != nil && !allZero {
		shownDifference = difference(d, m.Share)
	}
	return mean(m, m.Estimates[policy]), shownDifference
}

const oneRunWarning = "One run cannot tell a difference from chance; use --runs 10 or more."

func block(c *sim.Comparison, columns []int) string {
	t := terminal.NewTable()
	header := table.Row{""}
	for _, p := range columns {
		header = append(header, c.Policies[p])
	}
	t.AppendHeader(header)
	terminal.AlignRight(t, 2, len(columns))
	for _, m := range c.Metrics {
		if !slices.ContainsFunc(m.Estimates, func(e sim.Estimate) bool { return e.Mean != nil }) {
			continue
		}
		row := table.Row{m.Label}
		for _, p := range columns {
			cell, d := Cell(&m, p)
			if d != "" {
				cell += "\n" + d
			}
			row = append(row, cell)
		}
		t.AppendRow(row)
	}
	return terminal.Render(t)
}

func mean(m *sim.Metric, e sim.Estimate) string {
	switch {
	case e.Mean == nil:
		return "n/a"
	case m.Share:
		return Percent(*e.Mean)
	}
	return Figure(*e.Mean)
}

func difference(d *sim.Difference, isShare bool) string {
	switch {
	case d.Margin != nil && !d.Clear:
		return "no clear difference"
	case d.Mean == 0:
		return "no difference"
	}
	return Interval(d, isShare)
}

// Interval writes a difference with its sign and, if it has one, its margin.
func Interval(d *sim.Difference, isShare bool) string {
	scale, unit := 1.0, ""
	if isShare {
		scale, unit = 100, " pt"
	}
	sign, size := "+", math.Abs(d.Mean)*scale
	if d.Mean < 0 {
		sign = "-"
	}
	shown := size
	if d.Margin != nil {
		size = max(size, *d.Margin*scale)
	}
	cell := sign + figureLike(shown, size, 3)
	if d.Margin != nil {
		cell += " ±" + figureLike(*d.Margin*scale, size, 3)
	}
	return cell + unit
}

// Topic is a metric that verdicts speak of.
type Topic struct {
	Metric, Words  string
	HigherIsBetter bool
}

// Topics are in the order in which a verdict takes them.
var Topics = []Topic{
	{"unserved_jobs", "unserved jobs", false},
	{"mean_wait", "mean wait", false},
	{"mean_bounded_slowdown", "slowdown", false},
	{"welfare", "welfare", true},
}

// Verdict says in words how the first policy fares against each of the others.
func Verdict(c *sim.Comparison) (sentences []string) {
	for p := 1; p < len(c.Policies); p++ {
		if sentence := VerdictAgainst(c, p); sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	return append(sentences, Caveats(c)...)
}

// VerdictAgainst is the verdict's sentence on one policy. It is empty where there is nothing to compare.
func VerdictAgainst(c *sim.Comparison, policy int) string {
	var findings []string
	for _, topic := range Topics {
		m := c.Metrics[slices.IndexFunc(c.Metrics, func(m sim.Metric) bool { return m.Name == topic.Metric })]
		if finding := findingOn(topic.Words, m.Estimates[0], m.Estimates[policy]); finding != "" {
			findings = append(findings, finding)
		}
	}
	if len(findings) == 0 {
		return ""
	}
	return fmt.Sprintf("%s against %s: %s.", c.Policies[0], c.Policies[policy], strings.Join(findings, "; "))
}

// Caveats are the sentences that end a verdict.
func Caveats(c *sim.Comparison) (sentences []string) {
	if c.Random && c.Runs == 1 {
		sentences = append(sentences, oneRunWarning)
	}
	if slices.ContainsFunc(c.Metrics, func(m sim.Metric) bool { return m.Name == "common_mean_wait" }) {
		sentences = append(sentences, "The policies served different jobs, and dropping jobs looks fast. The common jobs are those that all served.")
	}
	if len(c.Unbound) > 0 {
		sentences = append(sentences, "Funds and strategies bind only the market policies. Under "+strings.Join(c.Unbound, ", ")+" every trader is truthful and nobody runs out of money.")
	}
	if c.BareBids {
		sentences = append(sentences, "Some jobs have a bid and no value, so there is no welfare to report.")
	} else if !c.Valued {
		sentences = append(sentences, "Jobs with no value or budget all got the same budget, so the auction orders them as smallest-first does, and there is no welfare to report.")
	}
	return sentences
}

func findingOn(topic string, ours, theirs sim.Estimate) string {
	d := theirs.Difference
	switch {
	case d == nil || *ours.Mean == 0 && *theirs.Mean == 0:
		return ""
	case d.Margin != nil && !d.Clear:
		return "no clear difference in " + topic
	case d.Mean == 0:
		return "the same " + topic
	}
	ratio := *ours.Mean / *theirs.Mean
	switch {
	case !(ratio > 0) || math.IsInf(ratio, 0) || *theirs.Mean < 0:
		return fmt.Sprintf("%s %s against %s", topic, Figure(*ours.Mean), Figure(*theirs.Mean))
	case ratio >= 2:
		return fmt.Sprintf("%s %s times as high", topic, figureLike(ratio, ratio, 2))
	case ratio <= 0.1:
		return fmt.Sprintf("%s 1/%s as high", topic, figureLike(1/ratio, 1/ratio, 2))
	case ratio > 1:
		return fmt.Sprintf("%s %s%% higher", topic, figureLike(100*(ratio-1), 100*(ratio-1), 2))
	}
	return fmt.Sprintf("%s %s%% lower", topic, figureLike(100*(1-ratio), 100*(1-ratio), 2))
}
