// Command grid times market-grid, as real processes on loopback, and prints Markdown tables.
//
//	go run ./bench/grid [SUITE]...
//
// See docs/performance.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

var suites = map[string]func(*bench){"dispatch": (*bench).dispatch, "crowd": (*bench).crowd, "history": (*bench).history, "staging": (*bench).staging}

type bench struct {
	scratch, program string
	repeats, folders int
	nodes            []*exec.Cmd
}

// failure carries an error out of a suite, to where its nodes are stopped.
type failure struct{ error }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w\n%s", err, exit.Stderr)
	}
	if err != nil {
		panic(failure{err})
	}
}

func main() {
	defer func() {
		if p := recover(); p != nil {
			fmt.Fprintln(os.Stderr, "bench:", p)
			os.Exit(1)
		}
	}()
	var b bench
	flag.IntVar(&b.repeats, "repeats", 3, "how often to take each measurement; the best counts")
	flag.Parse()
	b.scratch = must(os.MkdirTemp("", "grid"))
	defer os.RemoveAll(b.scratch)
	defer b.stopNodes()
	b.program = filepath.Join(b.scratch, "market-grid")
	must(exec.Command("go", "build", "-o", b.program, "github.com/gridmarket-go/gridmarket/cmd/market-grid").Output())
	all, chosen := slices.Sorted(maps.Keys(suites)), flag.Args()
	if len(chosen) == 0 {
		chosen = all
	}
	for _, name := range chosen {
		if suites[name] == nil {
			check(fmt.Errorf("unknown suite %q; choose from %v", name, all))
		}
		suites[name](&b)
		b.stopNodes()
		fmt.Println()
	}
}

// folder is a node's or a user's. Commands run in its subfolder "cwd".
type folder struct {
	*bench
	path string
}

func (b *bench) newFolder() folder {
	b.folders++
	f := folder{b, filepath.Join(b.scratch, fmt.Sprint(b.folders))}
	check(os.MkdirAll(f.cwd(), 0o700))
	return f
}

func (f folder) cwd() string   { return filepath.Join(f.path, "cwd") }
func (f folder) state() string { return filepath.Join(f.path, "state") }

func (f folder) command(args ...string) *exec.Cmd {
	c := exec.Command(f.program, append([]string{"--dir", f.state()}, args...)...)
	c.Dir, c.Env = f.cwd(), append(os.Environ(), "PATH=/usr/bin:/bin")
	return c
}

func (f folder) run(args ...string) string {
	return strings.TrimSpace(string(must(f.command(args...).Output())))
}

func (f folder) start(args ...string) *exec.Cmd {
	node := f.command(append(args, "--busy", "100%")...)
	check(node.Start())
	f.nodes = append(f.nodes, node)
	return node
}

func (b *bench) startHub(cores int) (folder, *exec.Cmd) {
	f := b.newFolder()
	hub := f.start("up", "--listen", "127.0.0.1:0", "--cores", fmt.Sprint(cores))
	until("the hub is up", func() bool { return f.command("nodes").Run() == nil })
	return f, hub
}

func (f folder) addWorker(name string, cores int) {
	f.newFolder().start("join", f.run("invite", "worker", name), "--cores", fmt.Sprint(cores))
}

func (b *bench) stopNodes() {
	for _, node := range slices.Backward(b.nodes) {
		_ = node.Process.Signal(syscall.SIGTERM)
	}
	for _, node := range b.nodes {
		_ = node.Wait()
	}
	b.nodes = nil
}

func until(what string, holds func() bool) {
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			check(errors.New("gave up waiting until " + what))
		}
	}
}

func timed(do func()) time.Duration {
	started := time.Now()
	do()
	return time.Since(started)
}

func (b *bench) best(do func()) time.Duration {
	return b.bestOf(func() time.Duration { return timed(do) })
}

func (b *bench) bestOf(measure func() time.Duration) time.Duration {
	least := measure()
	for range b.repeats - 1 {
		least = min(least, measure())
	}
	return least
}

func ms(d time.Duration) string { return fmt.Sprintf("%.0f ms", d.Seconds()*1000) }
