package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/slurm/slurmtest"
	"github.com/gridmarket-go/gridmarket/portal"
)

func TestSlurmWinsWhileItHasRoom(t *testing.T) {
	c := newCampus(t, "30s")
	c.addDesktop()
	c.slurm.Occupy("n1", 2)
	c.awaitRoom(2)
	c.write("in.txt", "input")
	const hostile = "$(false)\n#SBATCH --array=1-9\n"
	failing := c.gated("end", `printf %s "$ODD"; env >env.txt; exit 7`, "--input", "in.txt", "--env", "ODD="+hostile)
	cancelled := c.gated("never", "")
	overflow := c.gated("end", "")
	c.expect(failing, portal.Running, "cluster")
	c.expect(cancelled, portal.Running, "cluster")
	c.expect(overflow, portal.Running, "desktop")

	c.awaitOutput(cancelled, "begun")
	c.run("cancel", cancelled)
	c.expect(cancelled, portal.Cancelled, "cluster")
	c.open("end")
	if got := c.try("wait", failing); got.code != 7 {
		t.Errorf("wait gave %+v", got)
	}
	if printed := c.try("logs", failing).stdout; printed != "begun\n"+hostile {
		t.Errorf("it printed %q", printed)
	}
	c.run("fetch", failing)
	if env := c.read(failing + "/0/env.txt"); strings.Contains(env, "SLURM") || strings.Contains(env, "LOGIN_SECRET") || !strings.Contains(env, "GRIDMARKET_JOB="+failing) {
		t.Errorf("its environment was:\n%s", env)
	}
	if files := c.expect(failing, portal.Failed, "cluster").Files; files != 1 {
		t.Errorf("it left %d files, and made one", files)
	}

	c.awaitRoom(2)
	if task := c.expect(c.gated("never", "", "--time", "300ms"), portal.Failed, "cluster"); !strings.Contains(task.Reason, "time limit of 300ms") {
		t.Errorf("a job over its time: %+v", task)
	}
	c.awaitSlurm()

	c.awaitReason(c.shell("true", "--cores", "3"), "single node")
	c.awaitReason(c.shell("true", "--cores", "2", "--time", "2h"), "limit of 1h")
}

func TestSlurmThatIsBusyQueuesAFewJobsForFree(t *testing.T) {
	c := newCampus(t, "8s", "--slurm-pending", "2")
	c.slurm.Occupy("n1", 2)
	other := c.slurm.Occupy("n2", 2)
	c.awaitRoom(0)
	wide, narrow := c.shell("true", "--cores", "2", "--time", "3s"), c.shell("true", "--retries", "0")
	c.awaitSlurm("PENDING", "PENDING")
	third := c.shell("true", "--cores", "2")
	eventually(t, "the cluster shows its queue", func() bool { return c.awaitNode("cluster", "online").Slurm.Waiting == 2 })
	if task := c.task(third); task.State != portal.Waiting {
		t.Errorf("a third job should stay on the market: %+v", task)
	}
	c.run("cancel", third)

	c.addWorker("desktop")
	eventually(t, "a pending job moves to the idle desktop", func() bool { return c.task(narrow).State.Final() })
	c.expect(narrow, portal.Done, "desktop")
	c.awaitSlurm("PENDING")

	freed := time.Now()
	c.slurm.Run("scancel", other)
	task := c.expect(wide, portal.Done, "cluster")
	if most := 2 * 0.5 * task.Ended.Sub(freed).Hours(); task.Price > most {
		t.Errorf("it was charged %v, and its time out of the queue is worth %v", task.Price, most)
	}
}

func TestTaskInSlurmsQueueSaysThatItHasNotBegun(t *testing.T) {
	c := newCampus(t, "30s")
	c.slurm.Occupy("n1", 2)
	other := c.slurm.Occupy("n2", 2)
	c.awaitRoom(0)
	id := c.gated("end", "")
	c.awaitSlurm("PENDING")
	const words = "waits in Slurm's queue"
	eventually(t, "the task says where it waits", func() bool {
		task := c.expect(id, portal.Running, "cluster")
		return strings.Contains(task.Reason, words) && task.Started.IsZero()
	})
	for _, args := range [][]string{{"jobs"}, {"jobs", id}, {"explain", id}, {"logs", id}} {
		eventually(t, args[0]+" says so", func() bool {
			got := c.try(args...)
			return strings.Contains(strings.Join(strings.Fields(got.stdout+got.stderr), " "), words)
		})
	}

	queued := time.Now()
	c.slurm.Run("scancel", other)
	c.awaitOutput(id, "begun")
	eventually(t, "the task has begun", func() bool { return c.expect(id, portal.Running, "cluster").Reason == "" })
	c.open("end")
	if task := c.expect(id, portal.Done, "cluster"); task.Started.Before(queued) {
		t.Errorf("it was in the queue at %v, and is said to have started at %v", queued, task.Started)
	}
}

func TestGuestInSlurmsQueueSaysSoAtHome(t *testing.T) {
	c := newCampus(t, "30s", "--only-users", "east/ann")
	east := newGrid(t)
	ann := east.addUser("ann")
	c.run("join", east.run("invite", "hub", "campus"), "--as", "east")
	c.slurm.Occupy("n1", 2)
	other := c.slurm.Occupy("n2", 2)
	c.awaitRoom(0)
	id := ann.shell("sleep 600")
	eventually(t, "the task says where it waits", func() bool { return strings.Contains(ann.task(id).Reason, "Slurm's queue") })
	c.slurm.Run("scancel", other)
	eventually(t, "the task has begun", func() bool { return ann.await(id, portal.Running).Reason == "" })
}

func TestSlurmThatWouldNeverStartAJobHandsItBack(t *testing.T) {
	c := newCampus(t, "30s", "--sbatch-arg=--time=100")
	id := c.shell("true", "--retries", "0")
	eventually(t, "the job says why it waits", func() bool { return strings.Contains(c.task(id).Reason, "Slurm would not start such a job (Partition") })
	c.awaitSlurm()
	c.expect(c.shell("true", "--time", "1m"), portal.Done, "cluster")
	c.addWorker("desktop")
	c.expect(id, portal.Done, "desktop")
}

func TestSlurmControllerDown(t *testing.T) {
	c := newCampus(t, "30s")
	c.addDesktop()
	during, after := c.gated("during", ""), c.gated("after", "")
	c.awaitOutput(during, "begun")
	c.awaitOutput(after, "begun")
	c.slurm.StopController()
	if reason := c.awaitNode("cluster", "paused").Reason; !strings.Contains(reason, "Slurm's state is unknown") {
		t.Errorf("the cluster is paused as %q", reason)
	}
	c.expect(c.shell("true"), portal.Done, "desktop")
	c.open("during")
	c.expect(during, portal.Done, "cluster")
	wide := c.shell("true", "--cores", "2")

	c.slurm.StartController()
	c.awaitNode("cluster", "online")
	c.open("after")
	c.expect(after, portal.Done, "cluster")
	c.expect(wide, portal.Done, "cluster")
}

func TestSlurmJobsOutliveAKilledWorker(t *testing.T) {
	c := newCampus(t, "60s", "--cores", "5")
	c.write("in.txt", "input")
	ends, lasts := c.gated("down", "cp in.txt out.txt", "--input", "in.txt", "--cores", "2"), c.gated("up", "", "--cores", "2")
	c.awaitOutput(ends, "begun")
	c.awaitOutput(lasts, "begun")
	pending := c.gated("never", "")
	c.awaitSlurm("PENDING", "RUNNING", "RUNNING")
	c.cluster.stop(syscall.SIGKILL)
	c.open("down")
	c.awaitSlurm("RUNNING", "RUNNING")

	c.cluster.args = []string{"join"}
	c.cluster.start()
	if task := c.expect(ends, portal.Done, "cluster"); task.Files != 1 {
		t.Errorf("it made one file: %+v", task)
	}
	c.open("up")
	c.expect(lasts, portal.Done, "cluster")
	c.awaitOutput(pending, "begun")
	c.expect(pending, portal.Running, "cluster")
	if all := strings.Fields(c.slurm.Run("squeue", "-h", "-tall", "-o%j")); len(all) != 3 {
		t.Errorf("three jobs became %q", all)
	}

	c.cluster.stop(syscall.SIGTERM)
	c.awaitSlurm()
	c.await(pending, portal.Waiting)
	if left, err := os.ReadDir(c.folder); err != nil || len(left) > 0 {
		t.Errorf("the worker left %v: %v", left, err)
	}
}

func TestSlurmEndsAJobAndLaterForgetsIt(t *testing.T) {
	c := newCampus(t, "60s")
	id := c.gated("end", "echo result")
	c.awaitOutput(id, "begun")
	c.slurm.Run("scancel", "--me")
	eventually(t, "the job is tried again", func() bool { return c.task(id).Attempts == 2 })
	c.awaitOutput(id, "begun")
	if lost := query[portal.Receipt](c.member, "explain", id).Deals[0].Lost; !strings.Contains(lost, "ended by Slurm (CANCELLED)") {
		t.Errorf("its first attempt was lost as %q", lost)
	}

	c.cluster.stop(syscall.SIGKILL)
	c.open("end")
	c.awaitSlurm()
	c.slurm.StopController()
	c.slurm.StartController("-c")
	if records := c.slurm.Run("squeue", "-h", "-tall"); records != "" {
		t.Fatalf("Slurm still has %s", records)
	}
	c.cluster.start()
	if task := c.await(id, portal.Done); task.Attempts != 2 || c.run("logs", id) != "begun\nresult" {
		t.Errorf("it ended as %+v", task)
	}
}

func TestSlurmJobThatTheHubGaveUpIsCancelled(t *testing.T) {
	c := newCampus(t, "5s") // so that the job would hold its node for longer than the test waits
	id := c.gated("never", "")
	c.awaitOutput(id, "begun")
	c.cluster.stop(syscall.SIGKILL)
	c.await(id, portal.Waiting)
	c.run("cancel", id)
	c.awaitSlurm("RUNNING")
	c.cluster.start()
	c.awaitSlurm()
}

func TestSlurmJoinChecksBeforeUsingTheInvitation(t *testing.T) {
	t.Parallel()
	slurm, g, login := slurmtest.Start(t), newGrid(t), newMember(t, "cluster")
	login.env = []string{slurm.Env}
	join := []string{"join", g.run("invite", "worker", "cluster"), "--slurm-dir", t.TempDir()}
	login.fails(2, "needs --slurm", join...)
	join = append(join, "--slurm", slurmtest.Partition)
	login.fails(2, "--only-users", join...)
	join = append(join, "--only-users", "ann")
	login.fails(2, `no partition "nope"`, append(join, "--slurm", "nope")...)
	login.fails(2, "unrecognized option", append(join, "--sbatch-arg=--no-such")...)
	login.fails(2, "one plain job", append(join, "--sbatch-arg=--array=1-2")...)
	login.fails(2, "cannot be kept there", append(join, "--slurm-dir", login.write("file", ""))...)
	newNode(login, join...)
	if n := g.awaitNode("cluster", "online"); n.Cores != 4 || n.Isolated {
		t.Errorf("the cluster joined as %+v", n)
	}
}
