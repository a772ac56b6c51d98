package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

// history times what users do once their jobs have ended, on a hub that has run some and on one that has run ten times as many.
func (b *bench) history() {
	const tasks, jobs = 3000, 300
	var hubs []folder
	for _, scale := range []int{1, 10} {
		f, _ := b.startHub(runtime.NumCPU())
		f.run("submit", "--wait", "--array", fmt.Sprintf("1-%d", scale*tasks), "--", "sh", "-c", "echo done; echo result > out.txt")
		f.submitSeparately(scale * jobs)
		hubs = append(hubs, f)
	}
	fmt.Printf("| After an array and separate jobs of | %d and %d | Ten times as many |\n|---|--:|--:|\n", tasks, jobs)
	row := func(name string, measure func(folder) time.Duration) {
		fmt.Printf("| %s | %s | %s |\n", name, ms(measure(hubs[0])), ms(measure(hubs[1])))
	}
	for _, args := range [][]string{{"jobs", "--all"}, {"jobs", "--all", "--json"}, {"logs", "1"}, {"explain", "1.2"}, {"balance"}, {"export"}, {"fetch", "1"}} {
		row("`"+strings.Join(args, " ")+"`", func(f folder) time.Duration {
			return b.bestOf(func() time.Duration {
				check(errors.Join(os.RemoveAll(f.cwd()), os.Mkdir(f.cwd(), 0o700)))
				return timed(func() { f.run(args...) })
			})
		})
	}
	for _, path := range []string{"/jobs?last=50", "/job-page", "/jobs/1/task-page", "/jobs/1/tasks"} {
		row("`GET "+path+"`", func(f folder) time.Duration {
			hub := f.client()
			defer hub.Close()
			return b.best(func() { check(hub.Call(context.Background(), "GET", path, nil, new(json.RawMessage))) })
		})
	}
}
