package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/gridmarket-go/gridmarket/sim"
)

// tender puts every job to every manager, in market-sim and in a SimGrid program, on the same star.
func (b *bench) tender() error {
	peer := filepath.Join(b.scratch, "tender")
	if _, err := execute("g++", "-O2", "-std=c++17", filepath.Join(b.shared, "peers", "tender.cpp"), "-lsimgrid", "-o", peer); err != nil {
		return fmt.Errorf("building the peer, which needs g++ and libsimgrid-dev: %w", err)
	}
	fmt.Println("| Sites | Jobs | SimGrid, µs a job | messages a job | market-sim, µs a job | messages a job | Ratio |")
	fmt.Println("|--:|--:|--:|--:|--:|--:|--:|")
	for _, size := range []struct{ sites, jobsEach int }{{8, 20000}, {64, 500}, {1000, 1}} {
		sites, jobsEach, jobs := strconv.Itoa(size.sites), strconv.Itoa(size.jobsEach), size.sites*size.jobsEach
		best, err := b.race(
			[]string{peer, sites, jobsEach, "--log=root.thres:warning", "--cfg=network/model:CM02", "--cfg=network/crosstraffic:0"},
			[]string{
				b.marketSim, "run", filepath.Join(b.shared, "scenarios", "open-tender.yaml"), "--json",
				"--set", "sites.0.count=" + sites, "--set", "workloads.0.jobs=" + jobsEach, "--set", "workloads.0.gap=exponential(" + sites + "s)",
			})
		if err != nil {
			return err
		}
		var awarded, messages int
		var ours sim.Summary
		if _, err := fmt.Sscanf(string(best[0].stdout), "awarded %d messages %d", &awarded, &messages); err != nil {
			return err
		}
		if err := json.Unmarshal(best[1].stdout, &ours); err != nil {
			return err
		}
		if awarded != jobs || ours.Tenders != jobs || ours.Messages < int64(messages) {
			return fmt.Errorf("the two did not do the same work: %s against %s", best[0].stdout, best[1].stdout)
		}
		micros := func(m measurement) float64 { return m.cpu.Seconds() * 1e6 / float64(jobs) }
		fmt.Printf("| %d | %d | %.1f | %d | %.1f | %d | %.1f |\n",
			size.sites, jobs, micros(best[0]), messages/jobs, micros(best[1]), ours.Messages/int64(jobs), micros(best[0])/micros(best[1]))
	}
	return nil
}
