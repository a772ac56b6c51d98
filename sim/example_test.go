package sim_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// A trace is replayed on the machine that it came from. The short third job starts ahead of the wide second.
func ExampleRun() {
	trace, err := sim.ReadTrace("testdata/three.swf")
	if err != nil {
		log.Fatal(err)
	}
	s := sim.NewScenario()
	s.Policy = "backfill"
	s.Sites = []sim.Site{{Name: "lab", Resources: []sim.Resource{{Cores: workload.Constant(trace.Cores)}}}}
	s.Workloads = []workload.Workload{{Trace: trace}}

	result, err := sim.Run(context.Background(), s, sim.Watch{})
	if err != nil {
		log.Fatal(err)
	}
	byStart := func(a, b *sim.JobResult) int { return cmp.Compare(a.Start, b.Start) }
	for _, j := range slices.SortedFunc(result.Jobs(), byStart) {
		fmt.Println("job", j.TraceID, "waited", j.Start.Sub(j.Submitted), "for cores", j.Allocated)
	}
	// Output:
	// job 1 waited 0s for cores [{0 2}]
	// job 3 waited 0s for cores [{3 3}]
	// job 2 waited 9m50s for cores [{0 3}]
}

func ExampleCompare() {
	s := sim.NewScenario()
	s.Load = 0.9
	s.Sites = []sim.Site{{Name: "lab", Count: 2, Resources: []sim.Resource{{Cores: workload.Constant(16)}}}}
	s.Workloads = []workload.Workload{{
		Jobs: workload.Constant(50), Gap: workload.Exponential{Mean: 60},
		Task: workload.Task{Runtime: workload.Uniform{Low: 60, High: 3600}, Cores: workload.Choice{1, 4, 16}},
	}}

	c, err := sim.Compare(context.Background(), s, sim.Experiment{Policies: []string{"hybrid", "fifo"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, policy := range c.Policies {
		fmt.Printf("%s: %.0f jobs, a median wait of %.0f s\n", policy, c.Mean("jobs_completed", policy), c.Mean("wait_p50", policy))
	}
	for _, m := range c.Metrics {
		if d := m.Estimates[1].Difference; m.Name == "mean_wait" {
			fmt.Printf("fifo's mean wait is longer by %.0f ± %.0f s\n", d.Mean, *d.Margin)
		}
	}
	// Output:
	// hybrid: 100 jobs, a median wait of 1 s
	// fifo: 100 jobs, a median wait of 5081 s
	// fifo's mean wait is longer by 3591 ± 904 s
}
