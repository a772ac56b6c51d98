// Command bench times market-sim beside its peers, as whole processes, and prints Markdown tables.
//
//	go run ./bench -shared DIR [SUITE]...
//
// DIR holds the peers' sources and the scenarios. See docs/performance.md.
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
	"time"
)

var suites = map[string]func(*bench) error{"tender": (*bench).tender, "replay": (*bench).replay, "scale": (*bench).scale, "backlog": (*bench).backlog}

type bench struct {
	shared, scratch, marketSim string
	repeats                    int
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var b bench
	flag.StringVar(&b.shared, "shared", "", "the folder that holds peers/, scenarios/ and data/")
	flag.IntVar(&b.repeats, "repeats", 3, "how often to run each command; the least time counts")
	flag.Parse()
	if b.shared == "" || b.repeats < 1 {
		return errors.New("give -shared, and -repeats of at least 1")
	}
	if b.scratch, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	b.marketSim = filepath.Join(b.scratch, "market-sim")
	if _, err := execute("go", "build", "-o", b.marketSim, "github.com/gridmarket-go/gridmarket/cmd/market-sim"); err != nil {
		return err
	}
	all, chosen := slices.Sorted(maps.Keys(suites)), flag.Args()
	if len(chosen) == 0 {
		chosen = all
	}
	for _, name := range chosen {
		if suites[name] == nil {
			return fmt.Errorf("unknown suite %q; choose from %v", name, all)
		}
		if err := suites[name](&b); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

// measurement is one run of a process. cpu is user and system time, of all its threads.
type measurement struct {
	cpu       time.Duration
	megabytes float64
	stdout    []byte
}

func (m measurement) String() string {
	return fmt.Sprintf("%.2f s, %.0f MB", m.cpu.Seconds(), m.megabytes)
}

// results is a folder for a command's output, which is empty before each run.
func (b *bench) results() string { return filepath.Join(b.scratch, "results") }

func execute(command ...string) (measurement, error) {
	c := exec.Command(command[0], command[1:]...)
	stdout, err := c.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w\n%s", err, exit.Stderr)
	}
	if err != nil {
		return measurement{}, fmt.Errorf("%v: %w", command, err)
	}
	return measurement{c.ProcessState.UserTime() + c.ProcessState.SystemTime(), peakMegabytes(c.ProcessState), stdout}, nil
}

// race runs the commands in turns, so that a busy spell of the machine hits them alike, and returns
// the quickest run of each.
func (b *bench) race(commands ...[]string) ([]measurement, error) {
	best := make([]measurement, len(commands))
	for round := range b.repeats {
		for i, command := range commands {
			if err := os.RemoveAll(b.results()); err != nil {
				return nil, err
			}
			m, err := execute(command...)
			if err != nil {
				return nil, err
			}
			if round == 0 || m.cpu < best[i].cpu {
				best[i] = m
			}
		}
	}
	return best, nil
}
