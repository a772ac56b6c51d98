package replay

import (
	"fmt"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/portal"
)

// hubSite is where the jobs are submitted. No worker's name has a space.
const hubSite = "the hub"

// scenario is written by hand, so that it can have comments and a line for each worker.
func scenario(h *portal.History, leftOut []string) string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	line("# The history of a live grid, from market-grid export. It leaves out:")
	for _, omission := range leftOut {
		line("#   - %s", omission)
	}
	line("name: grid-history\npolicy: %s\nobserved_policy: %[1]s", h.Policy)
	if h.FairTurns > 0 {
		line("market: {fair_turns: %ss}", number(h.FairTurns))
	}
	line("sites:\n  - {name: %s}", hubSite)
	for _, n := range h.Nodes {
		line("  - {name: %q, resources: [{cores: %d, memory: %dB, gpus: %d, cost: %s}]}", n.Name, n.Cores, n.Memory, n.GPUs, number(n.Price))
	}
	line("workloads:\n  - {trace: %s, at: %s}", traceName, hubSite)
	return text.String()
}

// omissions says how a replay differs from what the grid went through.
func (e *Export) omissions(h *portal.History, partial bool) []string {
	all := []string{
		"outages, pauses and working hours: every worker is there throughout, with its latest offer",
		"shared paths and --only-users: any worker may run any job that fits",
		"other hubs' jobs, and a Slurm cluster's other users",
		"users' funds, removed jobs, changes of policy, and the time that messages and commits take",
	}
	if partial {
		all = append(all, "jobs submitted before --since, even while they held cores")
	}
	for _, some := range []struct {
		tasks int
		words string
	}{
		{h.Unfinished, "%s still waiting or running"},
		{h.Unrun, "%s that ended with no result: cancelled while waiting, never started, or lost"},
		{h.Abroad, "%s that ran at other hubs"},
		{e.retried, "the lost attempts of %s, whose real wait lasts until the last attempt"},
		{e.cancelled, "the cancelling of %s, each replayed for as long as it ran"},
	} {
		if some.tasks > 0 {
			all = append(all, fmt.Sprintf(some.words, terminal.Count(some.tasks, "task")))
		}
	}
	return all
}
