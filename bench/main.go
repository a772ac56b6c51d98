// Command bench times market-sim and the Go API, as whole processes, and prints Markdown tables.
//
//	go run ./bench [-shared DIR] [-only PATTERN] [SUITE]...
//
// DIR holds the peers' sources, scenarios and traces. See docs/performance.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

var suites = map[string]struct {
	run         func(*bench) error
	needsShared bool
}{
	"features": {(*bench).features, false}, "backlog": {(*bench).backlog, false},
	"tender": {(*bench).tender, true}, "replay": {(*bench).replay, true}, "scale": {(*bench).scale, true},
}

type bench struct {
	shared, scratch, marketSim, self string
	repeats                          int
	only                             regexp.Regexp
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
	flag.TextVar(&b.only, "only", regexp.MustCompile(""), "time only the features that match this `pattern`")
	profile := flag.String("profile", "", "write a profile for the compiler into `FILE`, and time nothing")
	called := flag.String("call", "", "make one call of the Go API on the scenario that follows, untimed")
	switch flag.Parse(); {
	case *called != "":
		return call(*called, flag.Arg(0))
	case b.repeats < 1:
		return errors.New("-repeats must be at least 1")
	}
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if *profile != "" {
		return b.writeProfile(*profile)
	}
	b.marketSim = filepath.Join(b.scratch, "market-sim")
	if _, err := execute("go", "build", "-o", b.marketSim, "github.com/gridmarket-go/gridmarket/cmd/market-sim"); err != nil {
		return err
	}
	all, chosen := slices.Sorted(maps.Keys(suites)), flag.Args()
	if len(chosen) == 0 {
		chosen = all
	}
	for _, name := range chosen {
		suite, known := suites[name]
		if !known {
			return fmt.Errorf("unknown suite %q; choose from %v", name, all)
		}
		if suite.needsShared && b.shared == "" {
			return fmt.Errorf("suite %s needs -shared", name)
		}
		if err := suite.run(&b); err != nil {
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

func (b *bench) inScratch(format string, args ...any) string {
	return filepath.Join(b.scratch, fmt.Sprintf(format, args...))
}

// mostKept is far above any summary. A child's peak memory counts its parent's, so long output is not kept.
const mostKept = 1 << 20

type beginning []byte

func (b *beginning) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), mostKept-len(*b))]...)
	return len(p), nil
}

func execute(command ...string) (measurement, error) {
	c := exec.Command(command[0], command[1:]...)
	var stdout, stderr beginning
	c.Stdout, c.Stderr = &stdout, &stderr
	if err := c.Run(); err != nil {
		return measurement{}, fmt.Errorf("%v: %w\n%s", command, err, stderr)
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
