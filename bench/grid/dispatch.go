package main

import (
	"context"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gridmarket-go/gridmarket/portal"
)

// dispatch runs `true` on all cores, through a grid and in a bare loop, in turns.
func (b *bench) dispatch() {
	const tasks = 10_000
	cores := runtime.NumCPU()
	own, _ := b.startHub(cores)
	remote, _ := b.startHub(0)
	remote.addWorker("desk", cores)
	array := func(f folder) func() {
		return func() { f.run("submit", "--wait", "--array", fmt.Sprintf("1-%d", tasks), "true") }
	}
	ways := []struct {
		name string
		run  func()
		best time.Duration
	}{
		{name: "A bare Go loop", run: func() { inParallel(cores, tasks, func() { _ = exec.Command("/usr/bin/true").Run() }) }},
		{name: "An array, on the hub's own worker", run: array(own)},
		{name: "An array, on a worker that has joined", run: array(remote)},
		{name: "Separate jobs, through the HTTP API", run: func() { own.submitSeparately(tasks / 10) }},
	}
	for round := range b.repeats {
		for i := range ways {
			if took := timed(ways[i].run); round == 0 || took < ways[i].best {
				ways[i].best = took
			}
		}
	}
	ways[3].best *= 10
	fmt.Println("| `true`, run by | Jobs a second | Share of the loop's rate |\n|---|--:|--:|")
	for _, way := range ways {
		fmt.Printf("| %s | %.0f | %.0f%% |\n", way.name, tasks/way.best.Seconds(), math.Floor(100*ways[0].best.Seconds()/way.best.Seconds()))
	}
	var times []time.Duration
	for range 101 {
		times = append(times, timed(func() { remote.run("submit", "--wait", "true") }))
	}
	slices.Sort(times)
	fmt.Printf("\nOne job takes %s from `submit --wait` to its exit, and 95 in 100 take at most %s.\n", ms(times[50]), ms(times[95]))
}

func inParallel(goroutines, times int, do func()) {
	var all sync.WaitGroup
	for range goroutines {
		all.Go(func() {
			for range times / goroutines {
				do()
			}
		})
	}
	all.Wait()
}

func (f folder) client() *portal.Client {
	return portal.NewClient(must(portal.ReadLogin(filepath.Join(f.state(), "user.json"))))
}

func (f folder) submitSeparately(jobs int) {
	hub, ctx, last := f.client(), context.Background(), ""
	defer hub.Close()
	for range jobs {
		check(hub.Persist(ctx, func() (err error) {
			last, err = hub.Submit(ctx, portal.Submission{Command: []string{"/usr/bin/true"}}, nil)
			return err
		}))
	}
	check(hub.Persist(ctx, func() error { _, err := hub.Wait(ctx, last); return err }))
}
