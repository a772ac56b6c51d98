package sim

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"

	"github.com/gridmarket-go/gridmarket/internal/draw"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// instance is a scenario with everything random drawn for one seed. Runs only read it, so all
// policies can share one.
type instance struct {
	*Scenario
	*layout
	seed         uint64
	source       draw.Source
	machines     []machine
	dearest      market.Rate
	jobs         *draw.Set
	welfareBound func() float64
}

// machine is a resource in its place in the grid.
type machine struct {
	market.Resource
	site int
	// firstCore is the grid-wide number of its first core.
	firstCore int
}

// bytesPerJob is what a job can take while it waits in a book, with room for the garbage collector.
const bytesPerJob = 1000

// memoryLimit is the machine's memory, or GOMEMLIMIT where that is less.
func memoryLimit() float64 {
	limit := float64(debug.SetMemoryLimit(-1))
	if total := memory.TotalMemory(); total > 0 {
		return min(limit, float64(total))
	}
	return limit
}

func (s *Scenario) draw(l *layout, seed uint64) (*instance, error) {
	in := &instance{Scenario: s, layout: l, seed: seed, source: draw.NewSource(seed)}
	grid, err := in.drawMachines()
	if err != nil {
		return nil, err
	}
	widest := make([]int, len(l.sites))
	for _, m := range in.machines {
		widest[m.site] = max(widest[m.site], m.Cores)
	}
	widestOfAll := slices.Max(widest)
	in.dearest, in.welfareBound = grid.Dearest, sync.OnceValue(in.findWelfareBound)
	var plan draw.Plan
	for i := range s.Workloads {
		sites := l.sitesOf(&s.Workloads[i])
		for k := range sites {
			sites[k].Widest = cmp.Or(widest[sites[k].Number], widestOfAll)
		}
		plan.Add(&s.Workloads[i], sites, in.source.Sub("workload", i))
	}
	if jobs := plan.Jobs(memoryLimit() / bytesPerJob); jobs*bytesPerJob > memoryLimit() {
		return nil, &ScenarioError{fmt.Sprintf("workloads.%d.jobs", plan.Largest()), fmt.Errorf(
			"too large for memory: %s jobs need about %s, and there is %s; use fewer jobs or sites",
			humanize.Commaf(jobs), humanize.SIWithDigits(jobs*bytesPerJob, 0, "B"), humanize.SIWithDigits(memoryLimit(), 0, "B"))}
	}
	in.jobs, err = plan.Build(grid, s.Load)
	switch {
	case errors.Is(err, draw.ErrNoSpan):
		return nil, &ScenarioError{"load", err}
	case err != nil:
		return nil, &ScenarioError{"workloads", err}
	case s.Warmup > 0 && len(in.jobs.Jobs) > 0 && !slices.ContainsFunc(in.jobs.Jobs, func(j workload.Job) bool { return j.Submitted >= market.Time(s.Warmup) }):
		return nil, &ScenarioError{"warmup", errors.New("every job is submitted before it ends, so there is nothing to measure")}
	}
	return in, nil
}

func (in *instance) drawMachines() (grid draw.Grid, err error) {
	cores := 0
	for number, site := range in.sites {
		for k, r := range site.Resources {
			source := in.source.Sub("resource", site.name, k)
			m := machine{site: number, firstCore: cores, Resource: market.Resource{
				Type:   source.Labels("type", r.Types)(),
				Cores:  source.Wholes("cores", r.Cores, 1)(),
				Memory: int64(source.Wholes("memory", r.Memory, 0)()),
				GPUs:   source.Wholes("gpus", r.GPUs, 0)(),
				Speed:  source.Numbers("speed", r.Speed, 1)(),
				Cost:   market.Rate(source.Numbers("cost", r.Cost, 0)()),
			}}
			if m.Cores > MaxCores {
				return grid, &ScenarioError{fmt.Sprintf("%s.resources.%d.cores", site.key, k), fmt.Errorf("a draw of %d is above the limit of %d", m.Cores, MaxCores)}
			}
			in.machines, cores = append(in.machines, m), cores+m.Cores
			grid.Capacity += float64(float64(m.Cores) * m.Speed)
			grid.Dearest = max(grid.Dearest, m.UnitCost())
			grid.CountsMemory = grid.CountsMemory || m.Memory > 0
		}
	}
	return grid, nil
}
