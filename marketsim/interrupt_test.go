package marketsim

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// process is market-sim, which TestMain has put on the path.
type process struct {
	*exec.Cmd
	stderr strings.Builder
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), "market-sim", args...)}
	p.Stderr = &p.stderr
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *process) exits(t *testing.T, status int, message string) {
	t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != status || !strings.Contains(p.stderr.String(), message) {
		t.Fatalf("%v: got %v with %q, want status %d with %q", p.Args, err, &p.stderr, status, message)
	}
}

func (p *process) stop(t *testing.T, signal os.Signal) {
	t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	if p.Wait() == nil {
		t.Fatal("it finished before it was stopped")
	}
}

func await(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited a minute in vain")
		}
	}
}

// contents is empty for a file that is not there.
func contents(path ...string) []byte {
	text, _ := os.ReadFile(filepath.Join(path...))
	return text
}

func matches(pattern ...string) []string {
	found, _ := filepath.Glob(filepath.Join(pattern...))
	return found
}

func sweepInto(dir string, more ...string) []string {
	return append([]string{
		"sweep", "reacciun2", "--set", "workloads.0.jobs=30", "--vary", "load=0.6,1.2",
		"--policies", "hybrid,fifo", "--runs", "60", "--no-report", "--out", dir,
	}, more...)
}

func TestASweepGivesTheSameResultsHoweverItIsRun(t *testing.T) {
	const trials = 120
	straight := t.TempDir()
	start(t, sweepInto(straight)...).exits(t, 0, "")
	same := func(t *testing.T, dir string) {
		t.Helper()
		for _, name := range []string{"results.csv", "summary.json"} {
			if want := contents(straight, name); len(want) == 0 || !bytes.Equal(contents(dir, name), want) {
				t.Errorf("%s differs", name)
			}
		}
	}

	for _, signal := range []os.Signal{os.Kill, os.Interrupt} {
		t.Run(signal.String(), func(t *testing.T) {
			if runtime.GOOS == "windows" && signal == os.Interrupt {
				t.Skip("Windows cannot send it")
			}
			dir := t.TempDir()
			journal := filepath.Join(dir, "parts", "1-of-1.runs")
			records := func() int { return bytes.Count(contents(journal), []byte("\n")) }
			p := start(t, sweepInto(dir)...)
			await(t, func() bool { return records() >= trials/3 })
			p.stop(t, signal)
			if left := matches(dir, "[a-z]*.*"); left != nil {
				t.Errorf("%v look complete", left)
			}
			start(t, "merge", dir, "--out", dir).exits(t, 2, "has not finished")
			if err := os.Truncate(journal, int64(len(contents(journal))-20)); err != nil {
				t.Fatal(err)
			}
			start(t, sweepInto(dir)...).exits(t, 0, "had already finished")
			same(t, dir)
			if records() != trials+1 {
				t.Errorf("%d records, though only the torn one was to be run twice", records())
			}
			if left := matches(dir, ".incomplete-*"); left != nil {
				t.Errorf("%v are left", left)
			}
		})
	}

	t.Run("three shards at once", func(t *testing.T) {
		dir := t.TempDir()
		for _, p := range []*process{
			start(t, sweepInto(dir, "--shard", "1/3")...), start(t, sweepInto(dir, "--shard", "2/3")...), start(t, sweepInto(dir, "--shard", "3/3")...),
		} {
			p.exits(t, 0, "")
		}
		start(t, "merge", dir, "--out", dir).exits(t, 0, "")
		same(t, dir)
	})
}

func TestTwoProcessesOnOneShardAreRefused(t *testing.T) {
	dir := t.TempDir()
	long := sweepInto(dir, "--runs", "5000", "--shard", "1/2")
	first := start(t, long...)
	defer first.stop(t, os.Kill)
	await(t, func() bool { return len(contents(dir, "parts", "1-of-2.runs")) > 0 })
	start(t, long...).exits(t, 2, "another process is running shard 1/2")
	start(t, sweepInto(dir, "--runs", "5000")...).exits(t, 2, "another process is running this sweep")
}

func TestOnlyTheStagingOfADeadProcessIsRemoved(t *testing.T) {
	dir := t.TempDir()
	staged := func() int { return len(matches(dir, ".incomplete-*", "files")) }
	short := []string{"run", "reacciun2", "--set", "workloads.0.jobs=1", "--no-report", "--out", dir}
	long := start(t, "compare", "reacciun2", "--runs", "5000", "--out", dir)
	await(t, func() bool { return staged() == 1 })
	if start(t, short...).exits(t, 0, ""); staged() != 1 {
		t.Error("that of a running process was removed")
	}
	long.stop(t, os.Kill)
	if start(t, short...).exits(t, 0, ""); staged() != 0 {
		t.Error("that of a killed process was left")
	}
}

func TestOneSignalEndsARunWhoseOutputNobodyReads(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send it")
	}
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	p := &process{Cmd: exec.CommandContext(ctx, "market-sim", "run", "magate", "--trace")}
	out, err := p.StdoutPipe()
	if err := cmp.Or(err, p.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := out.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if p.stop(t, syscall.SIGTERM); p.ProcessState.ExitCode() != 1 {
		t.Errorf("it ended with %v", p.ProcessState)
	}
}
