package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/grid/slurm/slurmtest"
	"github.com/gridmarket-go/gridmarket/portal"
)

// campus is a grid with a real Slurm of two nodes of two cores, which is cheaper than any desktop.
type campus struct {
	grid
	slurm *slurmtest.Cluster
	// cluster is the worker on the login node, and folder its --slurm-dir.
	cluster *node
	folder  string
	// gates is a folder that all workers share.
	gates string
}

func newCampus(t *testing.T, lease string, flags ...string) *campus {
	t.Helper()
	t.Parallel()
	c := &campus{slurm: slurmtest.Start(t), folder: filepath.Join(t.TempDir(), "100%j"), gates: t.TempDir()}
	c.grid = newGrid(t, "--lease", lease)
	login := newMember(t, "cluster")
	login.env = []string{c.slurm.Env, "LOGIN_SECRET=1"}
	c.cluster = newNode(login, slices.Concat([]string{
		"join", c.run("invite", "worker", "cluster"), "--slurm", slurmtest.Partition, "--slurm-dir", c.folder, "--slurm-poll", "300ms",
		"--only-users", c.login().Name, "--share", c.gates, "--price", "0.5",
	}, flags)...)
	c.awaitRoom(4)
	return c
}

func (c *campus) addDesktop() {
	c.t.Helper()
	c.addWorker("desktop", "--share", c.gates)
	c.expect(c.shell("true", "--time", "2h"), portal.Done, "desktop") // as that is over the partition's limit
}

func (c *campus) awaitRoom(cores int) {
	c.t.Helper()
	eventually(c.t, "the cluster shows its room", func() bool { return c.awaitNode("cluster", "online").Slurm.FreeCores == cores })
}

// gated submits a job that says so when it begins, and runs the script once its gate is open.
func (c *campus) gated(gate, script string, flags ...string) string {
	c.t.Helper()
	return c.shell("echo begun; until [ -e "+filepath.Join(c.gates, gate)+" ]; do sleep 0.2; done; "+script, flags...)
}

func (c *campus) open(gate string) {
	c.t.Helper()
	if err := os.WriteFile(filepath.Join(c.gates, gate), nil, 0o644); err != nil {
		c.t.Fatal(err)
	}
}

// awaitSlurm returns once the grid's jobs in Slurm that have not ended are in these states.
func (c *campus) awaitSlurm(states ...string) {
	c.t.Helper()
	eventually(c.t, "Slurm has "+strings.Join(states, ", "), func() bool {
		var found []string
		for line := range strings.Lines(c.slurm.Run("squeue", "-h", "-o%j %T")) {
			if name, state, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, "gridmarket-") {
				found = append(found, state)
			}
		}
		return slices.Equal(found, states)
	})
}

// expect returns a task once it has come to that state, which must be at that worker and in its first attempt.
func (c *campus) expect(id string, state portal.State, worker string) portal.Task {
	c.t.Helper()
	task := c.await(id, state)
	if task.Node != worker || task.Attempts != 1 {
		c.t.Fatalf("job %s should be in its first attempt, at %s: %+v", id, worker, task)
	}
	return task
}
