package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// staging sends files to a job that renames their folder, and fetches them back.
func (b *bench) staging() {
	f, _ := b.startHub(0)
	f.addWorker("desk", 1)
	fmt.Println("| Files | `cp -r`, then `sync` | `submit` | Until done | `fetch` |\n|---|--:|--:|--:|--:|")
	for _, input := range []struct {
		name        string
		files, size int64
	}{{"One of 100 MB", 1, 1e8}, {"One of 1 GB", 1, 1e9}, {"1,000 of 1 kB", 1000, 1000}, {"10,000 of 1 kB", 10_000, 1000}} {
		data := filepath.Join(f.cwd(), "data")
		check(os.Mkdir(data, 0o700))
		for i := range input.files {
			file := must(os.Create(filepath.Join(data, fmt.Sprint(i))))
			must(io.CopyN(file, rand.Reader, input.size))
			check(file.Close())
		}
		best := f.roundTrip(data)
		for range b.repeats - 1 {
			for step, took := range f.roundTrip(data) {
				best[step] = min(best[step], took)
			}
		}
		fmt.Printf("| %s | %s | %s | %s | %s |\n", input.name, ms(best[0]), ms(best[1]), ms(best[2]), ms(best[3]))
		check(os.RemoveAll(data))
	}
}

// roundTrip returns the times of a plain copy, and of each step of the job.
func (f folder) roundTrip(data string) [4]time.Duration {
	must(exec.Command("sync").Output())
	var id string
	took := [...]time.Duration{
		timed(func() {
			must(exec.Command("cp", "-r", data, data+".copy").Output())
			must(exec.Command("sync").Output())
		}),
		timed(func() { id = f.run("submit", "mv", "data", "result") }),
		timed(func() { f.run("wait", id) }),
		timed(func() { f.run("fetch", id) }),
	}
	must(exec.Command("diff", "-r", data, filepath.Join(f.cwd(), id, "0", "result")).Output())
	f.run("remove", id)
	check(errors.Join(os.RemoveAll(data+".copy"), os.RemoveAll(filepath.Join(f.cwd(), id))))
	return took
}
