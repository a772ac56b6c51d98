package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gridmarket-go/gridmarket/internal/trace"
)

const (
	kth = "KTH-SP2-1996-2.1-cln.swf.gz"
	ctc = "CTC-SP2-1996-3.1-cln.swf.gz"
)

func (b *bench) replayCommand(path, queue string, more ...string) []string {
	return append([]string{b.marketSim, "run", path, "--policy", "local", "--queue", queue, "--no-report", "--out", b.results()}, more...)
}

// replay times whole replays of two archive traces. pyss cannot be built here, so its times are given.
func (b *bench) replay() error {
	fmt.Println("| Trace | Queue | pyss on PyPy, s (given) | market-sim, s | Ratio |")
	fmt.Println("|---|---|--:|--:|--:|")
	for _, c := range []struct {
		trace, queue string
		pyss         float64
	}{{kth, "easy", 0.8}, {ctc, "conservative", 9.6}} {
		best, err := b.race(b.replayCommand(filepath.Join(b.shared, "data", "swf", c.trace), c.queue))
		if err != nil {
			return err
		}
		fmt.Printf("| %.7s | %s | %.1f | %.3f | %.1f |\n", c.trace, c.queue, c.pyss, best[0].cpu.Seconds(), c.pyss/best[0].cpu.Seconds())
	}
	return nil
}

// scale replays a trace and one ten times as long, at its own load and at one under which the queue grows without bound.
func (b *bench) scale() error {
	fmt.Println("| Trace | Queue | Load | Once | Ten times over | Time | Instructions | Memory |")
	fmt.Println("|---|---|---|--:|--:|--:|--:|--:|")
	for _, name := range []string{kth, ctc} {
		short, err := b.repeatTrace(name, 1)
		if err != nil {
			return err
		}
		long, err := b.repeatTrace(name, 10)
		if err != nil {
			return err
		}
		for _, c := range [][2]string{{"easy", ""}, {"conservative", ""}, {"fcfs", "3"}, {"easy", "3"}, {"sjf", "3"}} {
			once, often := b.replayCommand(short, c[0], "--set", "load="+c[1]), b.replayCommand(long, c[0], "--set", "load="+c[1])
			best, growth, err := b.grow(once, often)
			if err != nil {
				return err
			}
			fmt.Printf("| %.3s | %s | %s | %v | %v | %s | ×%.1f |\n", name, c[0], cmp.Or(c[1], "its own"), best[0], best[1], growth, best[1].megabytes/best[0].megabytes)
		}
	}
	return nil
}

// repeatTrace writes a trace's jobs so many times, end to end, and returns the new file's path.
func (b *bench) repeatTrace(name string, times int) (string, error) {
	t, err := trace.Read(filepath.Join(b.shared, "data", "swf", name))
	if err != nil {
		return "", err
	}
	path := filepath.Join(b.scratch, fmt.Sprintf("%d.swf", times))
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	out := bufio.NewWriter(file)
	fmt.Fprintf(out, "; MaxProcs: %d\n", t.Cores)
	span := t.Records[len(t.Records)-1].Submit.Seconds()
	for i := range times * len(t.Records) {
		r, round := t.Records[i%len(t.Records)], float64(i/len(t.Records))
		fmt.Fprintf(out, "%d %.0f -1 %.0f %d -1 -1 -1 %.0f -1 1 1 1 1 1 1 -1 -1\n", i+1, r.Submit.Seconds()+round*span, r.Runtime.Seconds(), r.Cores, r.Estimate.Seconds())
	}
	return path, errors.Join(out.Flush(), file.Close())
}
