package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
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
		check(os.MkdirAll(data, 0o700))
		for i := range input.files {
			file := must(os.Create(filepath.Join(data, fmt.Sprint(i))))
			must(io.CopyN(file, rand.Reader, input.size))
			check(file.Close())
		}
		must(exec.Command("sync").Output())
		var id string
		fmt.Printf("| %s | %s | %s | %s | %s |\n", input.name,
			ms(timed(func() {
				must(exec.Command("cp", "-r", data, data+".copy").Output())
				must(exec.Command("sync").Output())
			})),
			ms(timed(func() { id = f.run("submit", "mv", "data", "result") })),
			ms(timed(func() { f.run("wait", id) })),
			ms(timed(func() { f.run("fetch", id) })))
		must(exec.Command("diff", "-r", data, filepath.Join(f.cwd(), id, "0", "result")).Output())
		f.run("remove", id)
		check(os.RemoveAll(f.cwd()))
		check(os.Mkdir(f.cwd(), 0o700))
	}
}
