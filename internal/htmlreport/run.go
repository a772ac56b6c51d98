package htmlreport

import (
	"fmt"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

// Run writes the report of one run.
func Run(write WriteFile, result *sim.Result) error {
	s := &result.Summary
	p := page{
		Title:    report.Heading(s),
		Method:   "One run, which gives no intervals. Compare policies over several runs to tell a difference from chance.",
		Verdict:  runVerdict(s),
		Sections: append(NewDigest(result).sections, section{Title: "In numbers", Tables: []*table{summaryTable(s), siteTable(result)}}),
	}
	return p.write(write)
}

func runVerdict(s *sim.Summary) []finding {
	if s.Jobs.Submitted == 0 {
		return []finding{{Sentence: "No job was submitted."}}
	}
	said := map[any]string{}
	for _, row := range report.SummaryRows(s) {
		said[row[0]] = fmt.Sprintf("%s: %s.", row...)
	}
	verdict := []finding{{fmt.Sprintf("%s of %s completed, with %s of the cores in use.",
		report.Percent(s.RJC), terminal.Count(s.Jobs.Submitted, "job"), report.Percent(s.Utilisation)), strings.TrimSpace(said["Jobs"] + " " + said["Wasted"])}}
	if s.Jobs.Unserved() == s.Jobs.Submitted {
		return verdict
	}
	verdict = append(verdict, finding{Sentence: fmt.Sprintf("Half of the jobs that started did so within %s, and nine in ten within %s. The mean bounded slowdown was %s.",
		duration(s.WaitP50), duration(s.WaitP90), report.Figure(s.MeanBoundedSlowdown))})
	if s.Welfare != nil && *s.WelfareBound > 0 {
		verdict = append(verdict, finding{
			fmt.Sprintf("Welfare reached %s of its upper bound.", report.Percent(*s.Welfare / *s.WelfareBound)), said["Welfare"] + " " + said["Awards"],
		})
	}
	return verdict
}

func summaryTable(s *sim.Summary) *table {
	t := &table{
		Name: "summary", Title: "Summary", Caption: "Over the jobs submitted after any warm-up.",
		header: []string{"Subject", "Figures"}, tidy: &table{header: []string{"figure", "value"}},
	}
	for _, row := range report.SummaryRows(s) {
		t.add(words(fmt.Sprint(row[0])), words(fmt.Sprint(row[1])))
	}
	for name, x := range s.Figures() {
		t.tidy.add(words(name), optional(x))
	}
	return t
}

func siteTable(result *sim.Result) *table {
	t := &table{
		Name: "sites", Title: "Sites", Caption: "Each as a buyer, then as a seller. Money is in credits.", shown: 20,
		header: []string{"Site", "Cores", "Jobs submitted", "Mean wait (s)", "Bounded slowdown", "Spent", "Jobs run", "Earned", "Cost", "Surplus"},
	}
	for i, site := range result.Sites() {
		s := &result.Summary.Sites[i]
		t.add(words(s.Name), whole(site.Cores), whole(s.Submitted), number(s.MeanWait), number(s.MeanBoundedSlowdown),
			number(s.Spent), whole(s.Ran), number(s.Earned), number(s.Cost), optional(s.Surplus))
	}
	return t
}

// Digest is what a report shows of one run. It is small, so that a large Result need not be kept.
type Digest struct {
	policy   string
	seed     uint64
	waits    *waitCounts
	sections []section
}

// NewDigest draws a run's figures. It keeps no reference to the result.
func NewDigest(result *sim.Result) *Digest {
	run := survey(result)
	gantt, occupancy, timeline, waits, trade := newGantt(run), newOccupancy(run), newTimeline(run), &waitsByMechanism{}, newTrade(run)
	for j := range result.Jobs() {
		if timeline.add(j); served(j) {
			gantt.add(j)
			occupancy.add(j)
			waits.add(j)
			trade.add(j)
		}
	}
	d := &Digest{policy: result.Summary.Policy, seed: result.Summary.Seed, waits: waits.total()}
	if len(run.mechanisms) > 0 {
		d.sections = []section{
			{Title: "What ran where", Figures: append(occupancy.figures(), gantt.figures()...)},
			{Title: "The market over time", Figures: []figure{timeline.figure()}},
			{Title: "Waits", Figures: waits.figures(run)},
			trade.section(),
		}
		if d.waits.jobs == 0 {
			d.sections[2].Notes = []string{"No job submitted after the warm-up started."}
		}
	} else {
		d.sections = []section{{Title: "What ran where", Notes: []string{"No job ran, so there is no schedule, price or trade to show."}}}
	}
	d.sections = append(d.sections, networkSection(run, result.Links()))
	return d
}

// folded gathers the run's figures in one section, under names that tell them from other runs'.
func (d *Digest) folded() section {
	all := section{Title: fmt.Sprintf("The first run under %s (seed %d)", d.policy, d.seed), Folded: true}
	for _, s := range d.sections {
		all.Notes = append(all.Notes, s.Notes...)
		for _, f := range s.Figures {
			f.Name = d.policy + "-" + f.Name
			all.Figures = append(all.Figures, f)
		}
		for _, t := range s.Tables {
			renamed := *t
			renamed.Name = d.policy + "-" + t.Name
			all.Tables = append(all.Tables, &renamed)
		}
	}
	return all
}
