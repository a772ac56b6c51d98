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
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	countAbove                       float64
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
	flag.Float64Var(&b.countAbove, "count-above", math.Inf(1), "count the instructions, with valgrind, of the cases whose time grows by more than this `factor`")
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
