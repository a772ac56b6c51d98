// Package slurmtest runs a real Slurm for one test, on loopback and with no part in the machine's own.
package slurmtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/porttest"
)

// Partition has two nodes of two cores and 1,000 MB each, and a time limit of an hour.
const Partition = "main"

const configuration = `ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={port0}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={dir}/munge.sock
StateSaveLocation={dir}
SlurmdSpoolDir={dir}/%n
SlurmctldPidFile={dir}/slurmctld.pid
SlurmdPidFile={dir}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MessageTimeout=3
KillWait=2
ReturnToService=2
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 Port={port1} CPUs=2 RealMemory=1000
NodeName=n2 NodeHostname={host} NodeAddr=127.0.0.1 Port={port2} CPUs=2 RealMemory=1000
PartitionName=main Nodes=ALL Default=YES MaxTime=60 State=UP
`

// Cluster is a running Slurm.
type Cluster struct {
	// Env is the variable that leads Slurm's commands to it.
	Env string

	t          *testing.T
	dir        string
	daemons    []*exec.Cmd
	controller *exec.Cmd
}

// Start returns a cluster whose nodes are idle. It ends with the test, which is skipped where Slurm is missing.
func Start(t *testing.T) *Cluster {
	t.Helper()
	if testing.Short() {
		t.Skip("a real Slurm takes seconds")
	}
	for _, program := range []string{"munged", "slurmctld", "slurmd", "sbatch"} {
		if locate(program) == "" && os.Getenv("CI") != "" {
			t.Fatalf("%s is missing; install slurm-wlm and munge", program)
		} else if locate(program) == "" {
			t.Skipf("%s is missing; install slurm-wlm and munge", program)
		}
	}
	dir, err := os.MkdirTemp("", "slurm") //nolint:usetesting // a socket's path must be short
	c := &Cluster{Env: "SLURM_CONF=" + filepath.Join(dir, "slurm.conf"), t: t, dir: dir}
	c.must(err)
	t.Cleanup(c.remove)
	c.configure()
	c.daemon("munged", "--foreground", "--force", "--origin=127.0.0.1", "--socket="+c.path("munge.sock"),
		"--key-file="+c.path("munge.key"), "--pid-file="+c.path("munged.pid"), "--seed-file="+c.path("munged.seed"))
	c.await("munge's socket", func() bool { _, err := os.Stat(c.path("munge.sock")); return err == nil })
	c.StartController()
	c.daemon("slurmd", "-D", "-N", "n1")
	c.daemon("slurmd", "-D", "-N", "n2")
	c.await("idle nodes", func() bool { return c.prints("idle\nidle", "sinfo", "-hN", "-o%t") })
	return c
}

func locate(program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		path, _ = exec.LookPath("/usr/sbin/" + program)
	}
	return path
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *Cluster) configure() {
	me, err := user.Current()
	c.must(err)
	host, err := os.Hostname()
	c.must(err)
	host, _, _ = strings.Cut(host, ".")
	values := []string{"{host}", host, "{user}", me.Username, "{dir}", c.dir}
	for i := range 3 {
		values = append(values, fmt.Sprintf("{port%d}", i), fmt.Sprint(porttest.Reserve(c.t)))
	}
	c.must(os.WriteFile(c.path("slurm.conf"), []byte(strings.NewReplacer(values...).Replace(configuration)), 0o600))
	c.must(os.WriteFile(c.path("munge.key"), []byte(rand.Text()+rand.Text()), 0o600))
}

func (c *Cluster) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, locate(program), args...)
	cmd.Env, cmd.Dir = []string{c.Env, "PATH=" + os.Getenv("PATH")}, c.dir
	return cmd
}

func (c *Cluster) daemon(program string, args ...string) *exec.Cmd {
	log, err := os.OpenFile(c.path("log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	c.must(err)
	defer log.Close()
	cmd := c.command(context.Background(), program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	c.must(cmd.Start())
	c.daemons = append(c.daemons, cmd)
	return cmd
}

// remove ends the jobs first, since their processes would outlive the daemons.
func (c *Cluster) remove() {
	defer os.RemoveAll(c.dir)
	defer func() {
		for _, cmd := range c.daemons {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}()
	if c.t.Failed() {
		log, _ := os.ReadFile(c.path("log"))
		c.t.Logf("the end of Slurm's log:\n%s", log[max(len(log)-1500, 0):])
	}
	if c.controller == nil {
		return
	}
	if c.controller.ProcessState != nil {
		c.StartController()
	}
	c.Thaw()
	c.await("the end of all jobs", func() bool { return c.prints("", "scancel", "--me") && c.prints("", "squeue", "-h") })
}

func (c *Cluster) prints(want, program string, args ...string) bool {
	out, err := c.command(context.Background(), program, args...).Output()
	return err == nil && strings.TrimSpace(string(out)) == want
}

func (c *Cluster) await(what string, happened func() bool) {
	c.t.Helper()
	for until := time.Now().Add(time.Minute); !happened(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(until) {
			c.t.Fatalf("waited in vain for %s", what)
		}
	}
}

// Run runs one of Slurm's commands, which must succeed, and returns what it prints.
func (c *Cluster) Run(program string, args ...string) string {
	c.t.Helper()
	out, err := c.command(c.t.Context(), program, args...).CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s %q: %v: %s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Occupy has a job that is not the grid's take so many cores of a node for ten minutes. It returns its id once it runs.
func (c *Cluster) Occupy(node string, cores int) string {
	c.t.Helper()
	id := c.Run("sbatch", "--parsable", "--output=/dev/null", "--time=10", "--nodelist="+node, fmt.Sprint("-c", cores), "--wrap=exec sleep 600")
	c.await("a job to run", func() bool { return c.prints("RUNNING", "squeue", "-h", "-o%T", "-j", id) })
	return id
}

// StartController returns once the controller answers. With the flag -c it forgets all jobs.
func (c *Cluster) StartController(flags ...string) {
	c.controller = c.daemon("slurmctld", append(flags, "-D")...)
	c.await("the controller", func() bool { return c.command(context.Background(), "scontrol", "ping").Run() == nil })
}

// StopController has it save its state and exit. Jobs run on.
func (c *Cluster) StopController() {
	c.must(c.controller.Process.Signal(syscall.SIGTERM))
	c.must(c.controller.Wait())
}

// Freeze makes the controller hang. It acts on what it is sent meanwhile after Thaw.
func (c *Cluster) Freeze() { c.must(c.controller.Process.Signal(syscall.SIGSTOP)) }

// Thaw undoes Freeze.
func (c *Cluster) Thaw() { c.must(c.controller.Process.Signal(syscall.SIGCONT)) }
