package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/gridmarket-go/gridmarket/internal/graphml"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Description is what `inspect` says of a file: facts under their JSON keys, and notes.
type Description struct {
	facts map[string]any
	rows  []table.Row
	notes []string
}

func describe(kind, name string, notes []string) *Description {
	d := &Description{facts: map[string]any{"kind": kind, "name": name, "notes": append([]string{}, notes...)}, notes: notes}
	d.rows = append(d.rows, table.Row{strings.ToUpper(kind[:1]) + kind[1:], terminal.Printable(name)})
	return d
}

// add records a fact. It is shown to people unless it has no label.
func (d *Description) add(key string, value any, label, shown string) {
	if d.facts[key] = value; label != "" {
		d.rows = append(d.rows, table.Row{label, text.WrapSoft(terminal.Printable(shown), terminal.Width-20)})
	}
}

func (d *Description) number(key string, value float64, label, unit string) {
	d.add(key, value, label, Figure(value)+unit)
}

// spread records the least, the median and the greatest of some values.
func (d *Description) spread(key string, values []float64, label, unit string) {
	if len(values) == 0 {
		return
	}
	slices.Sort(values)
	least, median, most := values[0], values[len(values)/2], values[len(values)-1]
	d.add(key, map[string]float64{"min": least, "median": median, "max": most},
		label, fmt.Sprintf("%s to %s%s, median %s", Figure(least), Figure(most), unit, Figure(median)))
}

// Write prints the description, for people or as JSON.
func (d *Description) Write(w io.Writer, asJSON bool) error {
	if asJSON {
		return terminal.JSON(w, d.facts)
	}
	t := terminal.NewTable()
	t.AppendRows(d.rows)
	var out strings.Builder
	out.WriteString(t.Render() + "\n")
	for _, note := range d.notes {
		out.WriteString("\n" + terminal.Paragraph(note))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func period(seconds float64) string {
	if seconds < 2*86400 {
		return Figure(seconds/3600) + " hours"
	}
	return Figure(seconds/86400) + " days"
}

// DescribeTrace accounts for every record of a trace, and sums up its jobs.
func DescribeTrace(t *workload.Trace) *Description {
	d := describe("trace", t.Name, t.Notes)
	skipped, reasons := skips(t.Skipped)
	d.add("format", t.Format, "Format", t.Format)
	d.number("records", float64(len(t.Records)+skipped), "Records", "")
	d.number("jobs", float64(len(t.Records)), "Jobs", "")
	d.add("skipped", t.Skipped, "Skipped", cmp.Or(reasons, "none"))
	if t.Cores > 0 {
		d.number("cores", float64(t.Cores), "Machine", " cores")
	}
	if len(t.Records) == 0 {
		return d
	}
	var widths, runtimes []float64
	users, partitions := map[string]bool{}, map[string]bool{}
	work, killed := 0.0, 0.0
	for _, r := range t.Records {
		widths, runtimes = append(widths, float64(r.Cores)), append(runtimes, r.Runtime.Seconds())
		users[r.User], partitions[r.Partition] = true, true
		used := min(r.Runtime, cmp.Or(r.Estimate, r.Runtime))
		if work += float64(float64(r.Cores) * used.Seconds()); used < r.Runtime {
			killed++
		}
	}
	delete(users, "")
	delete(partitions, "")
	span := t.Records[len(t.Records)-1].Submit.Sub(t.Records[0].Submit).Seconds()
	d.add("span", span, "Arrivals over", period(span))
	d.number("core_hours", work/3600, "Work", " core-hours")
	if load := work / (span * float64(t.Cores)); !math.IsInf(load, 0) && !math.IsNaN(load) {
		d.add("load", load, "Load", Percent(load))
	}
	d.spread("width", widths, "Width", " cores")
	d.spread("runtime", runtimes, "Run time", " s")
	d.number("over_their_limit", killed, "Over their limit", "")
	d.number("users", float64(len(users)), "Users", "")
	d.number("partitions", float64(len(partitions)), "Partitions", "")
	return d
}

// DescribeTopology sums up a network, and lists the nodes that sites can be placed on.
func DescribeTopology(f *graphml.File) *Description {
	d := describe("topology", f.Name, f.Notes)
	components := d.topology(f.Topology)
	var bandwidths, latencies []float64
	for _, l := range f.Topology.Links {
		bandwidths, latencies = append(bandwidths, l.Bandwidth*8/1e6), append(latencies, l.Latency.Seconds()*1000)
	}
	d.spread("bandwidth_mbit_s", bandwidths, "Bandwidth", " Mbit/s")
	d.spread("latency_ms", latencies, "Latency", " ms")
	d.add("default_bandwidths", f.GuessedBandwidths, "", "")
	d.add("default_latencies", f.GuessedLatencies, "", "")
	names := slices.Concat(components...)
	shown := strings.Join(names[:min(len(names), 60)], ", ")
	if len(names) > 60 {
		shown += ", ... (--json lists all)"
	}
	d.add("node_names", names, "Node names", shown)
	return d
}

func (d *Description) topology(t network.Topology) [][]string {
	components := t.Components()
	d.number("nodes", float64(len(slices.Concat(components...))), "Nodes", "")
	d.number("links", float64(len(t.Links)), "Links", "")
	d.number("components", float64(len(components)), "Components", "")
	return components
}

// DescribeScenario sums up a scenario as it is drawn for its own seed.
func DescribeScenario(s *sim.Scenario, o *sim.Outline, notes []string) *Description {
	d := describe("scenario", s.Name, notes)
	d.add("policy", s.Policy, "Policy", s.Policy)
	d.add("seed", s.Seed, "Seed", fmt.Sprint(s.Seed))
	d.add("random", s.Varies(), "Random", map[bool]string{true: "yes; the figures below are for this seed", false: "no"}[s.Varies()])
	d.number("sites", float64(o.Sites), "Sites", "")
	d.number("resources", float64(o.Resources), "Resources", "")
	d.number("cores", float64(o.Cores), "Cores", "")
	if len(o.Topology.Links) > 0 {
		d.topology(o.Topology)
	}
	d.number("jobs", float64(o.Jobs), "Jobs", "")
	d.number("core_hours", o.CoreHours, "Work", " core-hours")
	d.add("span", o.Span.Seconds(), "Arrivals over", period(o.Span.Seconds()))
	if o.Span > 0 {
		d.add("load", o.Load, "Load", Percent(o.Load))
	}
	_, reasons := skips(o.Unservable)
	d.add("unservable", o.Unservable, "Unservable", cmp.Or(reasons, "none"))
	return d
}

// skips adds up counts by reason, and lists them.
func skips(counts map[string]int) (total int, listed string) {
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		total += counts[reason]
		reasons = append(reasons, fmt.Sprintf("%s: %s", reason, Figure(float64(counts[reason]))))
	}
	return total, strings.Join(reasons, ", ")
}
