package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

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

// grow races a command with a larger one. It also returns two cells of a table: the growth of the time
// and, if that is above b.countAbove, of the instructions.
func (b *bench) grow(usual, large []string) (best []measurement, cells string, err error) {
	if best, err = b.race(usual, large); err != nil {
		return nil, "", err
	}
	growth := best[1].cpu.Seconds() / best[0].cpu.Seconds()
	if growth <= b.countAbove {
		return best, fmt.Sprintf("×%.1f | ", growth), nil
	}
	few, errFew := b.instructions(usual)
	many, errMany := b.instructions(large)
	return best, fmt.Sprintf("×%.1f | ×%.1f", growth, many/few), errors.Join(errFew, errMany)
}

// instructions runs a command under valgrind, with no garbage collection. Unlike its time, the count does
// not depend on how much of its memory fits in the processor's caches.
func (b *bench) instructions(command []string) (count float64, err error) {
	out := b.inScratch("cachegrind.out")
	if err := os.RemoveAll(b.results()); err != nil {
		return 0, err
	}
	// Go's signals for preemption confuse valgrind, and an idle processor would spin.
	valgrind := []string{"env", "GODEBUG=asyncpreemptoff=1", "GOMAXPROCS=1", "GOGC=off", "valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=" + out}
	if _, err := execute(append(valgrind, command...)...); err != nil {
		return 0, err
	}
	report, err := os.ReadFile(out)
	if err != nil {
		return 0, err
	}
	_, total, _ := strings.Cut(string(report), "\nsummary:")
	return strconv.ParseFloat(strings.TrimSpace(total), 64)
}
