package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
)

// calls use the Go API, on a scenario or on work of its size. Each runs in a process of its own, to be measured like a command.
var calls = map[string]func(context.Context, *sim.Scenario) error{
	"sim.Run": func(ctx context.Context, s *sim.Scenario) error {
		_, err := sim.Run(ctx, s, sim.Watch{})
		return err
	},
	"sim.Compare": func(ctx context.Context, s *sim.Scenario) error {
		s.Runs = 2
		_, err := sim.Compare(ctx, s, sim.Experiment{Policies: []string{"hybrid", "fifo"}})
		return err
	},
	"live.Grid": submitEmptyJobs,
}

func (b *bench) libraryCalls() (all []feature) {
	for _, name := range slices.Sorted(maps.Keys(calls)) {
		all = append(all, feature{"Go: `" + name + "`", func(scale int) ([]string, error) {
			run, err := b.onGrid("", moreJobs, []string{"run"}).command(scale)
			return []string{b.self, "-call", name, run[len(run)-1]}, err
		}})
	}
	return all
}

func call(name, path string) error {
	if calls[name] == nil {
		return fmt.Errorf("unknown call %q", name)
	}
	file, err := scenario.Load(path, nil)
	if err != nil {
		return err
	}
	return calls[name](context.Background(), file.Scenario)
}

// submitEmptyJobs has a worker for each of the scenario's sites, and as many jobs as they submit.
func submitEmptyJobs(ctx context.Context, s *sim.Scenario) error {
	grid, err := live.New(actor.NewActorSystem())
	if err != nil {
		return err
	}
	defer grid.Close()
	for i := range s.Sites[0].Count {
		if err := grid.AddWorker(fmt.Sprint(i), market.Resource{Cores: 48}, func(context.Context, live.Task) (any, error) { return nil, nil }); err != nil {
			return err
		}
	}
	jobsEach, _ := s.Workloads[0].Jobs.Bounds()
	jobs := make([]*live.Job, s.Sites[0].Count*int(jobsEach))
	for i := range jobs {
		if jobs[i], err = grid.Submit(ctx, market.Job{Cores: 1 + i%12}); err != nil {
			return err
		}
	}
	for _, job := range jobs {
		if _, err := job.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}
