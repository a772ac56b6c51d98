package draw_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/draw"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

const day = 24 * time.Hour

func build(t *testing.T, w *workload.Workload, seed uint64, names ...string) *draw.Set {
	t.Helper()
	var sites []draw.Site
	for i, name := range names {
		sites = append(sites, draw.Site{Number: i, Name: name, Widest: 256})
	}
	var plan draw.Plan
	plan.Add(w, sites, draw.NewSource(seed))
	set, err := plan.Build(draw.Grid{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// The targets are those of lublin_256, a trace of 10,000 jobs from the authors' own generator.
func TestLublinModelMatchesItsAuthorsTrace(t *testing.T) {
	jobs := build(t, &workload.Workload{Model: workload.Lublin, Jobs: workload.Constant(200_000)}, 1, "a").Jobs
	var serial, cores, runtime, daytime float64
	var runtimes, gaps []float64
	for i, j := range jobs {
		gaps = append(gaps, j.Submitted.Sub(jobs[max(i-1, 0)].Submitted).Seconds())
		cores, runtime, runtimes = cores+float64(j.Cores), runtime+j.Runtime.Seconds(), append(runtimes, j.Runtime.Seconds())
		if j.Cores == 1 {
			serial++
		}
		if hour := time.Duration(j.Submitted) % day / time.Hour; hour >= 8 && hour < 18 {
			daytime++
		}
	}
	slices.Sort(runtimes)
	slices.Sort(gaps)
	n := float64(len(jobs))
	for _, c := range []struct {
		name              string
		got, want, within float64
	}{
		{"share of serial jobs", serial / n, 0.249, 0.03},
		{"mean width", cores / n, 22.1, 0.03},
		{"mean run time", runtime / n, 4863, 0.03},
		{"median run time", runtimes[len(jobs)/2], 137, 0.1},
		{"median gap", gaps[len(jobs)/2], 116, 0.05},
		{"ninth decile of gaps", gaps[len(jobs)*9/10], 1270, 0.05},
		{"share submitted from 8:00 to 18:00", daytime / n, 0.66, 0.1},
	} {
		t.Logf("%s: %.4g, against %.4g", c.name, c.got, c.want)
		if math.Abs(c.got/c.want-1) > c.within {
			t.Fail()
		}
	}
}

func TestUniformWholeNumbersIncludeBothEndsEvenly(t *testing.T) {
	next, counts := draw.NewSource(1).Wholes("n", workload.Uniform{Low: 1, High: 3}, 1), [5]int{}
	for range 30_000 {
		counts[next()]++
	}
	if counts[0]+counts[4] > 0 || slices.Min(counts[1:4]) < 9_700 {
		t.Errorf("drew %v", counts)
	}
}

// daily has a job at noon of each day. Users take turns, and partitions change every ten days.
func daily(days int) *workload.Trace {
	trace := &workload.Trace{Name: "log"}
	for i := range days {
		trace.Records = append(trace.Records, workload.Record{
			ID: strconv.Itoa(i), Submit: market.Time(time.Duration(i)*day + day/2), Runtime: time.Duration(i + 1), Estimate: day, Cores: 1,
			User: strconv.Itoa(9 + i%3), Partition: []string{"b", "other", "a"}[i/10%3],
		})
	}
	return trace
}

func idsBySite(set *draw.Set) (sites []string) {
	for _, s := range set.Streams {
		var ids []string
		for _, r := range s.Records {
			ids = append(ids, r.ID)
		}
		sites = append(sites, fmt.Sprint(s.Name, ids))
	}
	return sites
}

func TestSplit(t *testing.T) {
	for split, want := range map[workload.Split][]string{
		workload.SplitByUser:      {"log[8 9 11]", "log[10]"},
		workload.SplitByPartition: {"log[10 11]", "log[8 9]"},
		workload.SplitCopy:        {"log@a[8 9 10 11]", "log@b[8 9 10 11]"},
	} {
		set := build(t, &workload.Workload{Trace: daily(30), Split: split, Window: &workload.Window{From: 8*day - time.Hour, To: 12 * day}}, 1, "a", "b")
		first := slices.MinFunc(set.Jobs, func(a, b workload.Job) int { return int(a.Submitted - b.Submitted) })
		if got := idsBySite(set); !slices.Equal(got, want) || first.Submitted != market.Time(time.Hour) {
			t.Errorf("by %s: got %v, starting at %v", split, got, first.Submitted)
		}
	}
	set := build(t, &workload.Workload{Trace: daily(1000), Split: workload.SplitRandomly}, 1, "a", "b")
	if a, b := set.Streams[0].Count, set.Streams[1].Count; a+b != 1000 || min(a, b) < 450 {
		t.Errorf("at random: %d and %d", a, b)
	}
}

func TestResamplingMovesWholeWeeks(t *testing.T) {
	w := &workload.Workload{Trace: daily(73), ResampleWeeks: true}
	set := build(t, w, 1, "a")
	ids := map[string]bool{}
	for i, j := range set.Jobs {
		original := int(j.Runtime) - 1
		sameWeek := i%7 == 0 || j.Runtime == set.Jobs[i-1].Runtime+1
		if j.Submitted != w.Trace.Records[i].Submit || original%7 != i%7 || !sameWeek || i >= 70 && original != i {
			t.Fatalf("day %d got the job of day %d, at %v", i, original, j.Submitted)
		}
		ids[set.Streams[0].Records[i].ID] = true
	}
	if len(ids) != 73 || slices.Equal(idsBySite(set), idsBySite(build(t, w, 2, "a"))) {
		t.Error("ids repeat, or two seeds drew the same weeks")
	}
}
