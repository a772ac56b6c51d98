package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/network/overlay"
	"github.com/gridmarket-go/gridmarket/sim"
)

// feature is one row of the table: something that users do, on an input that can be scaled.
type feature struct {
	name string
	// command writes any input that it needs, for the usual size (1) or a multiple.
	command func(scale int) ([]string, error)
}

// features times each feature at its usual size and at ten times that.
func (b *bench) features() error {
	fmt.Println("| Feature | Usual, s | Ten times, s | Growth | of instructions | of messages | Usual, MiB | Ten times, MiB |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, f := range slices.Concat(b.simulations(), b.formats(), b.commands(), b.libraryCalls()) {
		if !b.only.MatchString(f.name) {
			continue
		}
		usual, err := f.command(1)
		if err != nil {
			return err
		}
		large, err := f.command(10)
		if err != nil {
			return err
		}
		best, growth, err := b.grow(usual, large)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.2f | %.2f | %s | %s | %.0f | %.0f |\n", f.name, best[0].cpu.Seconds(), best[1].cpu.Seconds(),
			growth, growthOfMessages(best[0], best[1]), best[0].megabytes, best[1].megabytes)
	}
	return nil
}

// growthOfMessages tells the work that the model asks for from the program's own. It is empty unless both printed a summary.
func growthOfMessages(usual, large measurement) string {
	var few, many sim.Summary
	if json.Unmarshal(usual.stdout, &few) != nil || json.Unmarshal(large.stdout, &many) != nil {
		return ""
	}
	return fmt.Sprintf("×%.1f", float64(many.Messages)/float64(few.Messages))
}

// size gives a grid's number of sites, and of jobs at each.
type size func(scale int) (sites, jobsEach int)

func moreJobs(scale int) (sites, jobsEach int)  { return 20, 1000 * scale }
func moreSites(scale int) (sites, jobsEach int) { return 50 * scale, 200 }

const resource = `{cores: "choice(24, 48, 96)", speed: "uniform(0.8, 1.6)", cost: "uniform(0.05, 0.4)"}`

const gridScenario = `
load: 0.85
network: {star: {bandwidth: 1Gbit/s, latency: 15ms}}
sites: [{name: s, count: %d, resources: [` + resource + `]}]
workloads:
  - {jobs: %d, users: 4, gap: exponential(1m), runtime: "uniform(10s, 20m)", estimate: "uniform(15m, 40m)",
     cores: "choice(1, 1, 2, 6, 12, 24)", value: "lognormal(3, 0.7)", slack: "uniform(2, 8)"}
`

// onGrid returns the feature of one command on a generated grid. The settings are as for --set.
func (b *bench) onGrid(name string, of size, command []string, settings ...string) feature {
	return feature{name, func(scale int) ([]string, error) {
		sites, jobsEach := of(scale)
		path := b.inScratch("grid-%d.yaml", scale)
		line := append([]string{b.marketSim, command[0], path}, command[1:]...)
		for _, setting := range settings {
			line = append(line, "--set", setting)
		}
		return line, os.WriteFile(path, fmt.Appendf(nil, gridScenario, sites, jobsEach), 0o600)
	}}
}

func (b *bench) simulations() (all []feature) {
	add := func(name string, of size, settings ...string) {
		all = append(all, b.onGrid(name, of, []string{"run", "--json"}, settings...))
	}
	for _, policy := range slices.Sorted(maps.Keys(agents.Policies)) {
		add("Policy `"+policy+"`, more jobs", moreJobs, "policy="+policy)
		// Under migrate, sites that ask all their peers send messages by the square of their number.
		add("Policy `"+policy+"`, more sites", moreSites, "policy="+policy, "balancing.peers=8")
	}
	for _, setting := range []string{
		"market.pricing=first-price", "market.auction=english", "market.auction=dutch", "market.fair_turns=24h",
		"workloads.0.bidding=zi-c", "workloads.0.bidding=zip", "sites.0.asking=zip", "workloads.0.allowance=2000/day", "workloads.0.tasks=3",
	} {
		add("`"+setting+"`", moreJobs, setting)
	}
	for _, queue := range slices.Sorted(maps.Keys(batch.Disciplines)) {
		add("Queue `"+queue+"`", moreJobs, "policy=local", "sites.0.queue="+queue, "sites.0.resources.0={cores: 48}")
	}
	for _, name := range slices.Sorted(maps.Keys(overlay.Protocols)) {
		add("Overlay `"+name+"`, more sites", moreSites, "policy=magate", "search.overlay="+name, "search.hops=3", "workloads.0.jobs=40",
			"sites.0.resources.0.type=choice(a, b)", "workloads.0.type=choice(a, b)")
	}
	add("Five coordinators", moreJobs, "coordinators.count=5")
	add("Crashes and lost messages", moreJobs, "failures=[{crash: all, mtbf: 1d, for: 10m}, {messages: {loss: 1%}}]")
	add("A burst, and a crash", func(scale int) (int, int) { return 20, 200 * scale }, "workloads.0.gap=1s", "load=100", "failures=[{crash: s-1, at: 10m, for: 5m}]")
	add("Flows, more jobs", moreJobs, "workloads.0.input=exponential(1GB)", "workloads.0.output=100MB")
	add("Flows, more sites", moreSites, "workloads.0.input=exponential(1GB)", "workloads.0.output=100MB")
	add("Jobs with memory, more sites", moreSites, "sites.0.resources.0.memory=choice(32GB, 96GB, 384GB)", "workloads.0.memory=choice(1GB, 2GB, 6GB, 30GB)")
	for _, setting := range []string{"policy=condor", "market.fair_turns=24h"} {
		all = append(all, b.scaling("`"+setting+"`, more users", moreJobs, func(scale int) string { return fmt.Sprint("workloads.0.users=", 20*scale) }, setting))
	}
	for _, policy := range []string{"hybrid", "local", "round-robin"} {
		all = append(all,
			b.scaling("Policy `"+policy+"`, more resources", moreJobs, resources(3), "policy="+policy),
			b.scaling("Policy `"+policy+"`, more nodes", func(scale int) (int, int) { return 2, 10_000 * scale }, resources(150), "policy="+policy))
	}
	return all
}

func resources(usual int) func(scale int) string {
	return func(scale int) string { return "sites.0.resources=[" + strings.Repeat(resource+",", usual*scale) + "]" }
}

// scaling is a run in which one more setting grows with the scale.
func (b *bench) scaling(name string, of size, setting func(scale int) string, fixed string) feature {
	return feature{name, func(scale int) ([]string, error) {
		return b.onGrid(name, of, []string{"run", "--json"}, fixed, setting(scale)).command(scale)
	}}
}

func (b *bench) commands() []feature {
	out := b.results()
	all := []feature{
		b.onGrid("`run --out --no-report`", moreJobs, []string{"run", "--out", out, "--no-report"}),
		b.onGrid("`run --out`, more jobs", moreJobs, []string{"run", "--out", out}),
		b.onGrid("`run --out`, more sites", moreSites, []string{"run", "--out", out}),
		b.onGrid("`run --trace`, a tenth of the jobs", func(scale int) (int, int) { return 20, 100 * scale }, []string{"run", "--trace"}),
		b.onGrid("`compare --out`, 2 runs of 4 policies", moreJobs, []string{"compare", "--runs", "2", "--out", out}),
		b.onGrid("`deviate`, 2 runs of 1 deviation", moreJobs, []string{"deviate", "--runs", "2", "--site", "s-1", "--try", "shade(0.3)"}),
		{"`sweep`, 5 runs of 8 cases", func(scale int) ([]string, error) {
			return []string{b.marketSim, "sweep", "reacciun2", "--vary", "load=0.6,1.1", "--runs", strconv.Itoa(5 * scale), "--out", out}, nil
		}},
	}
	for _, arguments := range [][]string{{"explain", "15000"}, {"rerun"}} {
		all = append(all, feature{"`" + arguments[0] + "`", func(scale int) ([]string, error) {
			kept := b.inScratch("kept-%d", scale)
			run, err := b.onGrid("", moreJobs, []string{"run", "--out", kept, "--no-report"}).command(scale)
			if err == nil {
				_, err = execute(run...)
			}
			return append([]string{b.marketSim, arguments[0], kept}, arguments[1:]...), err
		}})
	}
	return all
}
