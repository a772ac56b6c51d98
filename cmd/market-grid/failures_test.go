package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/portal"
)

// shortLease lets a test see a lease run out.
var shortLease = []string{"--lease", "2s"}

func TestRunningJobsOutlastTheHub(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]func(g grid, meanwhile func()){
		"killed": func(g grid, meanwhile func()) { g.stop(syscall.SIGKILL); meanwhile(); g.start() },
		"frozen": func(g grid, meanwhile func()) { g.signal(syscall.SIGSTOP); meanwhile(); g.signal(syscall.SIGCONT) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, gate := newGrid(t, "--lease", "4s"), newGate(t)
			g.addWorker("desk", gate.share()...)
			running := g.shell("echo $$; "+gate.wait()+"; echo finished", "--retries", "0")
			pid := strings.TrimSpace(g.awaitOutputLine(running))
			waiting := g.run("submit", "--retries", "0", "true")
			outage(g, func() {
				eventually(t, "the job is suspended", func() bool { return isSuspended(pid) })
				time.Sleep(3 * time.Second) // past the time at which a hub gives up on a worker
				gate.open(t)
			})
			g.awaitUp()
			for _, id := range []string{running, waiting} {
				if task := g.await(id, portal.Done); task.Attempts != 1 {
					t.Errorf("it ended as %+v", task)
				}
			}
			if receipt := query[portal.Receipt](g.member, "explain", running); receipt.Task.Ended.Sub(receipt.Task.Started).Seconds() < receipt.Usage.Seconds+3 {
				t.Errorf("it was charged for the time it was suspended: %+v", receipt)
			}
		})
	}
}

func (m *member) awaitOutputLine(ref string) (line string) {
	m.t.Helper()
	eventually(m.t, "job "+ref+" prints a line", func() bool { line = m.run("logs", ref); return line != "" })
	return line
}

// processState is empty for a process that has ended.
func processState(pid string) string {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
	if text := strings.TrimSpace(string(state)); !strings.HasPrefix(text, "Z") {
		return text
	}
	return ""
}

// isSuspended allows for a shell that was caught in vfork, where it stays in state D while its child is stopped.
func isSuspended(pid string) bool {
	table, _ := exec.Command("ps", "-A", "-o", "pid=,ppid=,stat=").Output()
	for row := range strings.Lines(string(table)) {
		if f := strings.Fields(row); (f[0] == pid || f[1] == pid) && strings.HasPrefix(f[2], "T") {
			return true
		}
	}
	return false
}

const withChildren = "sleep 600 & a=$!; sh -c 'trap \"\" TERM; exec sleep 600' & echo $$ $a $!; touch partial; wait"

func awaitEnd(t *testing.T, pids string) {
	t.Helper()
	for pid := range strings.FieldsSeq(pids) {
		eventually(t, "process "+pid+" has ended", func() bool { return processState(pid) == "" })
	}
}

func TestCancelLeavesNoProcess(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	g.addWorker("desk")
	id := g.shell(withChildren, "--array", "1-500")
	pids := g.awaitOutputLine(id + ".1")
	g.run("cancel", id)
	g.fails(1, "500 cancelled", "wait", id)
	for pid := range strings.FieldsSeq(pids) {
		if processState(pid) != "" {
			t.Errorf("process %s outlived its job", pid)
		}
	}
	if second := g.task(id + ".2"); second.Attempts != 0 {
		t.Errorf("a task was started after the cancel: %+v", second)
	}
}

func TestLostWorkerMeansARetryOnlyIfAllowed(t *testing.T) {
	t.Parallel()
	g, gate := newGrid(t, shortLease...), newGate(t)
	doomed := g.addWorker("doomed", append(gate.share(), "--cores", "2")...)
	once, again := g.shell(withChildren, "--retries", "0"), g.shell("echo $$; "+gate.wait())
	pids := g.awaitOutputLine(once) + " " + g.awaitOutputLine(again)
	g.addWorker("spare", gate.share()...)
	doomed.stop(syscall.SIGKILL)
	awaitEnd(t, pids)
	gate.open(t)
	if task := g.await(once, portal.Failed); task.Attempts != 1 || task.Price != 0 || !strings.Contains(task.Reason, "worker was lost") {
		t.Errorf("the job that must not run twice: %+v", task)
	}
	if task := g.await(again, portal.Done); task.Attempts < 2 || task.Node != "spare" || g.account("doomed").Charges != 0 {
		t.Errorf("the other: %+v", task)
	}
}

func TestFrozenWorkersJobStopsBeforeItsRetry(t *testing.T) {
	t.Parallel()
	g, gate := newGrid(t, "--lease", "4s"), newGate(t)
	frozen := g.addWorker("frozen", gate.share()...)
	id := g.shell("echo $$; " + gate.wait())
	pid := g.awaitOutputLine(id)
	g.addWorker("spare", gate.share()...)
	frozen.signal(syscall.SIGSTOP)
	eventually(t, "the job is retried", func() bool { return g.task(id).Node == "spare" })
	if !isSuspended(pid) {
		t.Errorf("the first attempt is in state %q", processState(pid))
	}
	frozen.signal(syscall.SIGCONT)
	awaitEnd(t, pid)
	gate.open(t)
	if task := g.await(id, portal.Done); task.Node != "spare" || g.account("frozen").Charges != 0 {
		t.Errorf("it ended as %+v", task)
	}
}

func TestWorkerThatStopsOrRestartsGivesItsJobsBackAtOnce(t *testing.T) {
	t.Parallel()
	g, gate := newGrid(t, "--lease", "1h"), newGate(t)
	desk := g.addWorker("desk", gate.share()...)
	id := g.shell("echo started; " + gate.wait())
	for attempt, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		g.awaitOutput(id, "started")
		desk.stop(signal)
		desk.start()
		eventually(t, "the job runs again", func() bool { return g.task(id).Attempts == attempt+2 })
	}
	gate.open(t)
	g.run("wait", id)
}

func TestResultOutlastsItsWorkerAndTheHub(t *testing.T) {
	t.Parallel()
	g, gate := newGrid(t), newGate(t)
	desk := g.addWorker("desk", gate.share()...)
	id := g.shell("echo $$; "+gate.wait()+"; echo result > out", "--retries", "0")
	pid := g.awaitOutputLine(id)
	g.stop(syscall.SIGKILL)
	gate.open(t)
	awaitEnd(t, pid)
	contracts, err := sql.Open("sqlite", "file:"+filepath.Join(desk.dir, "worker/store.db")+"?mode=ro")
	if err != nil {
		t.Fatal(err)
	}
	eventually(t, "the worker has stored the result", func() bool {
		var fact string
		return contracts.QueryRow("SELECT fact FROM contracts").Scan(&fact) == nil && strings.Contains(fact, "exit_code")
	})
	contracts.Close()
	desk.stop(syscall.SIGKILL)
	desk.start()
	g.start()
	g.awaitUp()
	g.run("wait", id)
	desk.stop(syscall.SIGKILL)
	g.awaitNode("desk", "offline")
	if g.run("fetch", id); g.read("1/0/out") != "result\n" || g.task(id).State != portal.Done {
		t.Error("the job did not stay done")
	}
}

func TestDrainWaitsForTheJobsOfAWorkerThatIsOutOfTouch(t *testing.T) {
	t.Parallel()
	g, gate := newGrid(t, "--lease", "10m"), newGate(t)
	desk := g.addWorker("desk", gate.share()...)
	id := g.shell("echo begun; " + gate.wait())
	g.awaitOutput(id, "begun")
	desk.signal(syscall.SIGSTOP)
	g.awaitNode("desk", portal.Offline)
	drain := newNode(desk.member, "drain", "--wait")
	drain.awaitSaying("may still have 1 job")
	desk.signal(syscall.SIGCONT)
	g.awaitNode("desk", portal.Draining)
	gate.open(t)
	eventually(t, "drain returns", func() bool { return strings.Contains(drain.said(), "desk is drained") })
	g.await(id, portal.Done)
}

func TestInterruptedSubmitSaysThatTheJobMayExist(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	// The hub's answer never comes, as while it writes large inputs to its disk.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	ann := g.addUser("ann")
	login := ann.login()
	login.Addresses = slices.Repeat([]string{silent.Addr().String()}, 100) // each is given only some seconds
	if err := home.Dir(ann.dir).Save(home.UserLogin, login); err != nil {
		t.Fatal(err)
	}
	submit := newNode(ann, "submit", "ls", ".")
	submit.awaitSaying("holds only what is staged")
	if submit.stop(syscall.SIGINT); !strings.Contains(submit.said(), "may already have the job") {
		t.Errorf("it said %q", submit.said())
	}
}

func TestCopyOfAWorkerReplacesIt(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	first, clone := g.addWorker("desk"), newMember(t, "clone")
	if err := os.CopyFS(clone.dir, os.DirFS(first.dir)); err != nil {
		t.Fatal(err)
	}
	newNode(clone, "join")
	eventually(t, "the first says why it stops", func() bool { return strings.Contains(first.said(), "another worker has started") })
	g.run("submit", "--wait", "true")
}

func TestDamagedStoreIsNeverAFreshStart(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	g.run("submit", "--array", "1-3000", "true")
	g.stop(syscall.SIGTERM)
	path := filepath.Join(g.dir, "hub/store.db")
	whole, _ := os.ReadFile(path)
	scribbled := append([]byte{}, whole...)
	copy(scribbled[len(whole)/2&^4095:], strings.Repeat("x", 8192))
	for _, content := range [][]byte{scribbled, whole[:len(whole)/2], []byte("not a database at all, but long enough to be looked at"), {}, nil} {
		if os.Remove(path); content != nil {
			_ = os.WriteFile(path, content, 0o600)
		}
		g.fails(1, "is damaged", "up")
		if after, _ := os.ReadFile(path); string(after) != string(content) {
			t.Error("the damaged store was changed")
		}
	}
	_ = os.WriteFile(path, whole, 0o600)
	g.start()
	if g.awaitUp(); len(query[[]portal.Task](g.member, "jobs")) != 3000 {
		t.Error("the copy that was put back lost tasks")
	}
}

func TestDamagedInputsAreNotUsed(t *testing.T) {
	t.Parallel()
	for _, at := range []int64{0, 1 << 20} { // in a header, and in the content
		g := newGrid(t)
		g.write("data", strings.Repeat("x", 2<<20))
		ids := []string{g.run("submit", "--retries", "0", "cat", "data"), g.run("submit", "--retries", "0", "--array", "0-1", "cat", "data")}
		archives, _ := filepath.Glob(filepath.Join(g.dir, "hub/inputs/*"))
		for _, path := range archives {
			content, _ := os.ReadFile(path)
			content[at] = 0xff
			_ = os.WriteFile(path, content, 0o600)
		}
		g.addWorker("desk")
		for _, id := range ids {
			if task := g.await(id+".0", portal.Failed); !strings.Contains(task.Reason, "checksum") || task.ExitCode != nil {
				t.Errorf("a task with damaged inputs: %+v", task)
			}
		}
	}
}

// TestEveryAcknowledgedJobEndsOnce kills and freezes the hub and three workers at random.
func TestEveryAcknowledgedJobEndsOnce(t *testing.T) {
	t.Parallel()
	jobs, seed := 1000, rand.Uint64()
	if testing.Short() {
		jobs = 100
	}
	t.Logf("seed %d", seed)
	g := newGrid(t, "--lease", "1s")
	nodes := []*node{g.node}
	for _, name := range []string{"a", "b", "c"} {
		nodes = append(nodes, g.addWorker(name, "--cores", "3"))
	}
	ann := g.addUser("ann")
	hub := ann.client()
	ids := make([]string, jobs)
	var submitting sync.WaitGroup
	submitting.Go(func() {
		for i := range ids {
			// Each attempt has a mark of its own, so a result that mixed two attempts would show.
			size := []int{0, 0, 0, 40_000}[i%4]
			script := fmt.Sprintf("echo %d $$ | tee mark; head -c %d /dev/zero > padding; sleep 0.0%d", i, size, i%10)
			job := portal.Submission{Key: strconv.Itoa(i), Command: []string{"sh", "-c", script}, Retries: new(1000)}
			if err := hub.Persist(t.Context(), func() (err error) { ids[i], err = hub.Submit(t.Context(), job, nil); return err }); err != nil {
				t.Error(err)
				return
			}
		}
	})
	faults := wreakHavoc(rand.New(rand.NewPCG(seed, 0)), nodes, func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		accounts, err := hub.Accounts(ctx)
		return t.Failed() || err == nil && accounts[0].Charges >= jobs*9/10
	})
	submitting.Wait()
	g.awaitUp()

	total, retried := 0.0, 0
	for i, id := range ids {
		job, err := hub.Wait(t.Context(), id)
		if err != nil || job.State != portal.Done {
			t.Fatalf("job %s: %+v, %v", id, job, err)
		}
		var printed, files strings.Builder
		err = errors.Join(hub.Logs(t.Context(), id, true, func(e portal.LogEntry) error { printed.Write(e.Data); return nil }), hub.Files(t.Context(), id, &files))
		if mark := printed.String(); err != nil || !strings.HasPrefix(mark, strconv.Itoa(i)+" ") || strings.Count(mark, "\n") != 1 || !strings.Contains(files.String(), mark) {
			t.Fatalf("job %s printed %q, which is not in its files; %v", id, mark, err)
		}
		total, retried = total+job.Price, retried+min(job.Example.Attempts-1, 1)
	}
	t.Logf("%d faults; %d jobs were retried", faults, retried)
	g.stop(syscall.SIGKILL) // so that the accounts are read from the ledger
	g.start()
	g.awaitUp()
	account, earned, paid := g.account("ann"), 0.0, 0
	for _, worker := range nodes[1:] {
		earned, paid = earned+g.account(worker.name).Earned, paid+g.account(worker.name).Charges
	}
	if account.Charges != jobs || paid != jobs || math.Abs(account.Spent-total) > 1e-7 || math.Abs(earned-total) > 1e-7 {
		t.Errorf("%d jobs cost %v, but %+v, and the workers earned %v for %d", jobs, total, account, earned, paid)
	}
	if rows := strings.Count(ann.run("jobs"), "\n") - 1; rows != min(jobs, mostListed) {
		t.Errorf("the table has %d rows", rows)
	}
	if stored := query[[]portal.Task](g.member, "jobs", "--all"); len(stored) != jobs {
		t.Errorf("%d submissions made %d jobs", jobs, len(stored))
	}
}

// wreakHavoc goes on until enough has been done, and leaves every node running.
func wreakHavoc(random *rand.Rand, nodes []*node, enough func() bool) (faults int) {
	for until := time.Now().Add(patience); (faults < 8 || !enough()) && time.Now().Before(until); faults++ {
		// The first eight do each thing to each node.
		victim, kill := nodes[faults%4], faults < 4
		if faults >= 8 {
			victim, kill = nodes[random.IntN(4)], random.IntN(2) == 0
		}
		time.Sleep(time.Duration(100+random.IntN(400)) * time.Millisecond)
		if kill {
			victim.stop(syscall.SIGKILL)
			time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
			victim.start()
		} else {
			victim.signal(syscall.SIGSTOP)
			process := victim.process.Process
			time.AfterFunc(time.Duration(random.IntN(2000))*time.Millisecond, func() { _ = process.Signal(syscall.SIGCONT) })
		}
	}
	return faults
}
