package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"runtime/pprof"
	"slices"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/sim"
)

// writeProfile records the profile that guides the compiler: each policy on the generated grid, and the default one as often as all.
func (b *bench) writeProfile(path string) (err error) {
	run, err := b.onGrid("", func(int) (int, int) { return 20, 4000 }, []string{"run"}).command(1)
	if err != nil {
		return err
	}
	grid, err := scenario.Load(run[len(run)-1], nil)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	simulate := func(policy string, load float64) {
		grid.Policy, grid.Load = policy, load
		_, failure := sim.Run(context.Background(), grid.Scenario, sim.Watch{})
		err = errors.Join(err, failure)
	}
	for _, policy := range slices.Sorted(maps.Keys(agents.Policies)) {
		simulate(policy, 0.6)
		simulate("hybrid", 0.3)
	}
	return err
}
