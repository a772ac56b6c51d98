package main

import (
	"context"
	"fmt"
	"slices"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/gridmarket-go/gridmarket/portal"
)

// crowd fills a hub with workers and waiting tasks, and then with ten times as many.
func (b *bench) crowd() {
	fmt.Println("| Workers | Waiting tasks | `submit` | `jobs` | `jobs --json` | `nodes` | Restart | `cancel` | Hub's memory |\n|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, size := range []struct{ workers, tasks int }{{20, 10_000}, {200, 100_000}} {
		f, hub := b.startHub(0)
		for i := range size.workers {
			f.addWorker(fmt.Sprint("desk", i), 1)
		}
		client := f.client()
		allAre := func(test func(portal.Node) bool) func() bool {
			return func() bool {
				nodes, _ := client.Nodes(context.Background())
				return len(nodes) == size.workers && !slices.ContainsFunc(nodes, func(n portal.Node) bool { return !test(n) })
			}
		}
		until("all workers are online", allAre(func(n portal.Node) bool { return n.State == portal.Online }))
		submit := timed(func() { f.run("submit", "--array", fmt.Sprintf("1-%d", size.tasks+size.workers), "sleep", "600") })
		until("all workers are busy", allAre(func(n portal.Node) bool { return n.Jobs == 1 }))
		fmt.Printf("| %d | %d | %s |", size.workers, size.tasks, ms(submit))
		for _, args := range [][]string{{"jobs"}, {"jobs", "--json"}, {"nodes"}} {
			fmt.Printf(" %s |", ms(b.best(func() { f.run(args...) })))
		}
		peak := peakMemory(hub.Process.Pid)
		check(hub.Process.Signal(syscall.SIGKILL))
		_ = hub.Wait()
		restart := timed(func() {
			hub = f.start("up")
			until("the hub is back", func() bool { return f.command("jobs").Run() == nil })
		})
		until("all workers are back", allAre(func(n portal.Node) bool { return n.State == portal.Online && n.Jobs == 1 }))
		cancel := timed(func() { f.run("cancel", "1"); must(client.Wait(context.Background(), "1")) })
		fmt.Printf(" %s | %s | %d MiB |\n", ms(restart), ms(cancel), max(peak, peakMemory(hub.Process.Pid))>>20)
		b.stopNodes()
	}
}

func peakMemory(pid int) uint64 {
	p := must(process.NewProcess(int32(pid)))
	_, _ = p.NumThreads() // which reads the peak too, on Linux
	memory := must(p.MemoryInfo())
	return max(memory.HWM, memory.RSS)
}
