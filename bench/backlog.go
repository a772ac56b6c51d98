package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// The first workload fills the book at once. The second then replaces each job that starts, so the
// backlog keeps its size until the last arrival, and both runs have the same number of jobs.
const backlogScenario = `
sites: [{name: s, count: 8, resources: [{cores: 32, cost: "uniform(0.05, 0.5)"}]}]
network: {star: {bandwidth: 1Gbit/s, latency: 10ms}}
workloads:
  - {jobs: %d, gap: 1ms, <<: &job {runtime: exponential(10m), cores: "choice(1, 2, 4, 8)", value: "lognormal(5, 0.5)"}}
  - {jobs: %d, gap: exponential(71s), <<: *job}
`

// backlog times a job in the market with a short book and with a long one.
func (b *bench) backlog() error {
	const jobs = 400_000
	sizes := []int{10_000, 100_000}
	var commands [][]string
	for _, size := range sizes {
		path := filepath.Join(b.scratch, fmt.Sprintf("backlog-%d.yaml", size))
		if err := os.WriteFile(path, fmt.Appendf(nil, backlogScenario, size/8, (jobs-size)/8), 0o600); err != nil {
			return err
		}
		commands = append(commands, []string{b.marketSim, "run", path})
	}
	best, err := b.race(commands...)
	if err != nil {
		return err
	}
	fmt.Println("| Backlog | µs a job | Ratio |")
	fmt.Println("|--:|--:|--:|")
	for i, size := range sizes {
		fmt.Printf("| %d | %.2f | %.2f |\n", size, best[i].cpu.Seconds()*1e6/jobs, best[i].cpu.Seconds()/best[0].cpu.Seconds())
	}
	return nil
}
