package main

import (
	"math"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gridmarket-go/gridmarket/portal"
)

// limitFiles makes every write beyond that size of a file fail for the node, as on a full disk. It needs no root.
func (n *node) limitFiles(size uint64) {
	n.t.Helper()
	if err := unix.Prlimit(n.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: math.MaxUint64}, nil); err != nil {
		n.t.Fatal(err)
	}
}

func TestFullDiskGivesAnErrorAndLosesNothing(t *testing.T) {
	t.Parallel()
	for _, restart := range []bool{false, true} {
		t.Run(map[bool]string{false: "room is made", true: "the hub is killed"}[restart], func(t *testing.T) {
			t.Parallel()
			g, gate := newGrid(t, "--lease", "4s"), newGate(t)
			g.addWorker("desk", append(gate.share(), "--cores", "2")...)
			once := []string{"--retries", "0"}
			small, large := g.shell("echo started; "+gate.wait(), once...), g.shell("echo started; "+gate.wait()+"; head -c 99999 /dev/zero > big", once...)
			g.awaitOutput(small, "started")
			g.awaitOutput(large, "started")
			waiting := g.shell("true", once...)

			g.limitFiles(0)
			g.write("data", "input")
			g.fails(1, "disk is full", "submit", "true")
			g.fails(1, "disk is full", "submit", "cat", "data")
			gate.open(t)
			eventually(t, "the hub says so", func() bool { return strings.Contains(g.said(), "until there is room") })
			time.Sleep(6500 * time.Millisecond) // longer than any lease is waited for
			if task := g.task(small); task.State != portal.Running {
				t.Errorf("an end that could not be stored was shown: %+v", task)
			}
			if restart {
				g.stop(syscall.SIGKILL)
				g.start()
				g.awaitUp()
			} else {
				g.limitFiles(math.MaxUint64)
			}
			for _, id := range []string{small, large, waiting} {
				if task := g.await(id, portal.Done); task.Attempts != 1 {
					t.Errorf("it ended as %+v", task)
				}
			}
			if g.run("fetch", large); len(g.read("2/0/big")) != 99999 || len(query[[]portal.Task](g.member, "jobs")) != 3 {
				t.Error("a file was lost, or a refused job was stored")
			}
		})
	}
}

func TestWorkerWithoutRoomDoesNotUseUpAJobsRetries(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	g.addWorker("full", "--price", "0.5").limitFiles(100_000)
	g.write("big", strings.Repeat("x", 200_000))
	g.fails(1, "no retries left", "submit", "--wait", "--retries", "1", "wc", "big")
	g.addWorker("sound", "--price", "2")
	id := g.run("submit", "--retries", "1", "wc", "big")
	if task := g.await(id, portal.Done); task.Node != "sound" || task.Attempts != 2 {
		t.Errorf("it ended as %+v", task)
	}
}
