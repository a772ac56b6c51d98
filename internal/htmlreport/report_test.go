package htmlreport_test

import (
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/sim"
)

func TestOddScenariosGiveSensiblePages(t *testing.T) {
	if testing.Short() {
		t.Skip("too long for -short")
	}
	for name, c := range map[string]struct {
		sets []string
		says string
	}{
		"no jobs":       {[]string{"workloads.0.jobs=0"}, "No job was submitted"},
		"all rejected":  {[]string{"workloads.0.cores=64"}, "No job ran"},
		"one site":      {[]string{"sites=[{name: a, resources: [{cores: 4}]}]"}, "only one site"},
		"only a buyer":  {[]string{"sites.0.resources=[]"}, `id="trade"`},
		"no network":    {[]string{"network="}, "no links"},
		"no values":     {[]string{"workloads.0.value="}, "all got the same budget"},
		"no time":       {[]string{"network=", "workloads.0.gap=0s", "workloads.0.runtime=0s"}, `id="gantt"`},
		"failures":      {[]string{"failures=[{crash: all, mtbf: 3m, for: 1m, until: 20m}, {link: [a, hub], at: 1m, for: 1m}]"}, "lost attempt"},
		"a ring, apart": {[]string{"network={links: [" + ring("a", "x", "b", "y") + ring("p", "q", "r") + "]}"}, `id="network"`},
	} {
		t.Run(name, func(t *testing.T) {
			s := load(t, c.sets...)
			f, _ := runReport(t, s)
			f.wantIn(t, "report.html", c.says)
			_, compared := comparisonReport(t, s, "hybrid", "local")
			sweepReport(t, compared, []string{"load"}, []string{"1"}, []string{"2"})
		})
	}
}

func ring(nodes ...string) (links string) {
	for i, node := range nodes {
		links += fmt.Sprintf("{from: %s, to: %s, bandwidth: 1Gbit/s, latency: 1ms}, ", node, nodes[(i+1)%len(nodes)])
	}
	return links
}

func TestALargeRunIsReduced(t *testing.T) {
	f, _ := runReport(t, load(t, "sites=[{name: s, count: 40, resources: [{cores: 8}]}]", "workloads.0.jobs=500", "load=0.9", "network="))
	f.wantIn(t, "figures/gantt.svg", "<image")
	f.wantIn(t, "report.html", "6 of the 40 sites", `id="gantt-detail"`, `id="occupancy"`, "gathered in 20 groups", "the first 20 of 40 rows")
	if rows := len(f.records(t, "tables/sites.csv")); rows != 41 {
		t.Errorf("sites.csv has %d rows", rows)
	}
	if size := len(f["report.html"]); size > 600e3 {
		t.Errorf("the page has %d bytes", size)
	}
}

func TestTablesAddUpToTheSummary(t *testing.T) {
	f, result := runReport(t, load(t, "workloads.0.input=1MB"))
	sum := func(name, column string) (sum float64) {
		records := f.records(t, name)
		for _, record := range records[1:] {
			x, err := strconv.ParseFloat(record[slices.Index(records[0], column)], 64)
			must(t, err)
			sum += x
		}
		return sum
	}
	if traded, spent := sum("tables/trade.csv", "Credits"), sum("tables/sites.csv", "Spent"); spent == 0 || math.Abs(traded-spent) > 1e-6 {
		t.Errorf("sales come to %v credits, and sites spent %v", traded, spent)
	}
	sent := 0.0
	for j := range result.Jobs() {
		if j.Ran && j.Site != j.Origin {
			sent += 2 * float64(j.Input) // over both links of the star
		}
	}
	if carried := sum("tables/links.csv", "Data (bytes)") + sum("tables/links.csv", "Data back (bytes)"); sent == 0 || carried != sent {
		t.Errorf("links carried %v bytes of data, want %v", carried, sent)
	}
}

func TestAComparisonBeginsWithItsVerdict(t *testing.T) {
	f, c := comparisonReport(t, load(t), "hybrid", "fifo", "local")
	top, _, _ := strings.Cut(html.UnescapeString(f["report.html"]), "<figure")
	for _, sentence := range append(report.Verdict(c), "local less hybrid: mean wait ", "±") {
		if !strings.Contains(top, sentence) {
			t.Errorf("the page does not begin with %q", sentence)
		}
	}
	again, _ := comparisonReport(t, load(t), "hybrid", "fifo", "local")
	if !maps.Equal(f, again) {
		t.Error("the same comparison gave different files")
	}
}

func TestASweepSaysWhereTheFirstPolicyWinsAndLoses(t *testing.T) {
	s := &report.Sweep{Scenario: "made up", Policies: []string{"hybrid", "fifo"}, Keys: []string{"load"}}
	for i, more := range []float64{-5, 0.5, 10, 20} {
		metric := func(name, label string) sim.Metric {
			return sim.Metric{Name: name, Label: label, Estimates: []sim.Estimate{
				{Policy: "hybrid", Mean: new(10.0)},
				{Policy: "fifo", Mean: new(10 + more), Difference: &sim.Difference{Mean: more, Margin: new(1.0), Clear: math.Abs(more) > 1}},
			}}
		}
		s.Points = append(s.Points, report.SweepPoint{Values: []string{strconv.Itoa(i + 1)}, Comparison: &sim.Comparison{
			Policies: s.Policies, Runs: 5, Random: true, Valued: true,
			Metrics: []sim.Metric{metric("mean_wait", "Mean wait (s)"), metric("welfare", "Welfare (credits)")},
		}})
	}
	f := files{}
	must(t, htmlreport.Sweep(f.write, s))
	f.check(t)
	f["page"] = html.UnescapeString(f["report.html"])
	f.wantIn(t, "page", "mean wait better at load = 3 and 4, but worse at load = 1; welfare better at load = 1, but worse at load = 3 and 4",
		"mean wait +20 ±1.0 s at load = 4")
	f.wantIn(t, "figures/outcomes.svg", ">×2<", ">-50%<")
	f.wantIn(t, "tables/sweep.csv", "\n4,welfare,fifo,30,20,1,true\n")
}

func TestSweepsOfAnyShape(t *testing.T) {
	if testing.Short() {
		t.Skip("too long for -short")
	}
	_, c := comparisonReport(t, load(t), "hybrid", "fifo")
	for _, values := range [][]string{{"1"}, {"0.1", "1000"}, {"-1", "0"}, {"1", "1.0"}, {"1ms", "1s"}, {"easy", "", "1e999"}} {
		var points [][]string
		for _, value := range values {
			points = append(points, []string{value, "x"}, []string{value, "y"})
		}
		f := sweepReport(t, c, []string{"first", "second"}, points...)
		if want := "second = y"; len(values) > 1 && !slices.Contains(f.texts(t, "figures/mean_wait.svg"), want) {
			t.Errorf("%q: no panel is called %q", values, want)
		}
	}
	_, alone := comparisonReport(t, load(t), "fifo")
	sweepReport(t, alone, []string{"load"}, []string{"1"}, []string{"2"}).wantIn(t, "report.html", "nothing to compare", `id="mean_wait"`)
}

// awkward names would be markup, a formula or a new cell if they were not escaped.
var awkward = []string{"<script>", "]]>", "a|b", "=cmd()", `"x",&y`, "東京大学", "\x1b[0m\n\u202e", strings.Repeat("long", 500)}

func awkwardScenario(t *testing.T) *sim.Scenario {
	s := load(t, "workloads.0.jobs=5")
	site := s.Sites[0]
	s.Name, s.Sites = `</title><script>alert("scenario")</script>`, nil
	for _, site.Name = range awkward {
		s.Sites = append(s.Sites, site)
	}
	return s
}

func awkwardSweep(t *testing.T, c *sim.Comparison) files {
	var points [][]string
	for _, name := range awkward {
		points = append(points, []string{name, "<i>"}, []string{name, "@x"})
	}
	return sweepReport(t, c, []string{"<script>", "=key"}, points...)
}

func TestNamesStayText(t *testing.T) {
	run, _ := runReport(t, awkwardScenario(t))
	comparison, c := comparisonReport(t, awkwardScenario(t), "hybrid", "fifo")
	sweep := awkwardSweep(t, c)
	for _, f := range []files{run, comparison, sweep} {
		for name, content := range f {
			if strings.HasSuffix(name, ".csv") {
				for _, cell := range slices.Concat(f.records(t, name)...) {
					if strings.IndexAny(cell, "=@+") == 0 {
						t.Errorf("%s has the formula %s", name, cell)
					}
				}
			} else if strings.Contains(content, "<script>") || strings.Contains(content, "<i>") || strings.ContainsAny(content, "\x1b\u202e") {
				t.Errorf("%s has a name as markup, or a control character", name)
			}
		}
	}
	for _, name := range awkward[:6] {
		if !slices.Contains(run.texts(t, "figures/gantt.svg"), name) || !slices.Contains(sweep.texts(t, "figures/mean_wait.svg"), name) {
			t.Errorf("%s is not in the figures as it was written", name)
		}
	}
	run.wantIn(t, "tables/sites.md", `| a\|b |`, `| \<script\> |`)
	run.wantIn(t, "tables/sites.csv", "\n'=cmd(),", awkward[7])
}

func TestAFailedWriteLeavesNoPage(t *testing.T) {
	_, result := runReport(t, load(t))
	f, full := files{}, errors.New("the disk is full")
	err := htmlreport.Run(func(name string, content func(io.Writer) error) error {
		if name == "tables/sites.md" {
			return full
		}
		return f.write(name, content)
	}, result)
	if _, written := f["report.html"]; written || !errors.Is(err, full) {
		t.Errorf("got %v, and the page is written: %v", err, written)
	}
}
