package main

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"runtime/pprof"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/sim"
)

// writeProfile records the profile that guides the compiler: each policy on the generated grid, and the default one as often as all.
func (b *bench) writeProfile(path string) (err error) {
	run, err := b.onGrid("", func(int) (int, int) { return 20, 20000 }, []string{"run"}).command(1)
	if err != nil {
		return err
	}
	grid, err := scenario.Load(run[len(run)-1], nil)
	if err != nil {
		return err
	}
	var recorded bytes.Buffer
	if err := pprof.StartCPUProfile(&recorded); err != nil {
		return err
	}
	simulate := func(policy string, load float64) {
		grid.Policy, grid.Load = policy, load
		_, failure := sim.Run(context.Background(), grid.Scenario, sim.Watch{})
		err = errors.Join(err, failure)
	}
	for _, policy := range slices.Sorted(maps.Keys(agents.Policies)) {
		simulate(policy, 0.6)
		simulate("hybrid", 0.3)
	}
	pprof.StopCPUProfile()
	parsed, unreadable := profile.Parse(&recorded)
	if err := errors.Join(err, unreadable); err != nil {
		return err
	}
	for _, mapping := range parsed.Mapping {
		mapping.File = "" // it is a path on the machine that recorded it
	}
	recorded.Reset()
	return errors.Join(parsed.Write(&recorded), os.WriteFile(path, recorded.Bytes(), 0o644))
}
