// Compare builds a grid in Go, and compares the market with FIFO on the same random jobs.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

func main() {
	s := sim.NewScenario()
	s.Load = 0.9
	s.Sites = []sim.Site{{Name: "lab", Count: 4, Resources: []sim.Resource{
		{Cores: workload.Constant(32), Cost: workload.Uniform{Low: 0.1, High: 0.5}},
	}}}
	s.Workloads = []workload.Workload{{
		Jobs: workload.Constant(200),
		Gap:  workload.Exponential{Mean: 60}, // in seconds
		Task: workload.Task{
			Runtime: workload.Uniform{Low: 60, High: 3600},
			Cores:   workload.Choice{1, 4, 16},
			Value:   workload.LogNormal{Median: 2, Sigma: 0.5},
		},
	}}

	c, err := sim.Compare(context.Background(), s, sim.Experiment{Policies: []string{"hybrid", "fifo"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, policy := range c.Policies {
		fmt.Printf("%s: a mean wait of %.0f s, %.1f jobs unserved\n", policy, c.Mean("mean_wait", policy), c.Mean("unserved_jobs", policy))
	}
}
