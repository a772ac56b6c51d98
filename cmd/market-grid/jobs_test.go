package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/portal"
)

// gate is a file on a shared path that jobs wait for, so that a test decides when they end.
type gate string

func newGate(t *testing.T) gate {
	t.Helper()
	return gate(t.TempDir())
}

func (g gate) share() []string { return []string{"--share", string(g) + ":rw"} }
func (g gate) wait() string    { return fmt.Sprintf("until [ -e '%s/open' ]; do sleep 0.02; done", g) }

func (g gate) open(t *testing.T) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(string(g), "open"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFirstJobNeedsNoSetUp(t *testing.T) {
	t.Parallel()
	owner := newMember(t, "hub")
	owner.fails(1, "market-grid up", "jobs")
	g := grid{newNode(owner, "up", "--busy", "100%")}
	g.awaitUp()
	if address := g.login().Addresses[0]; !strings.HasPrefix(address, "127.0.0.1:") {
		t.Errorf("the hub listens at %s", address)
	}
	g.write("fit.sh", "cat data/in.txt; echo oops >&2; mkdir out; echo result > out/fit.txt; exit 3")
	g.write("data/in.txt", "numbers\n")
	got := g.fails(3, "oops", "submit", "--wait", "--", "sh", "fit.sh", "--data=data/in.txt")
	if got.stdout != "numbers\n" {
		t.Errorf("the output is %q", got.stdout)
	}
	g.fails(3, "exit code 3", "wait", "1")
	for range 2 {
		if g.run("fetch", "1"); g.read("1/0/out/fit.txt") != "result\n" {
			t.Error("the file of a job that failed was not kept")
		}
	}
	if left, _ := os.ReadDir(filepath.Join(g.cwd, "1", "0")); len(left) != 1 {
		t.Errorf("its inputs came back too: %v", left)
	}
	g.write("1/0/out/fit.txt", "edited")
	if g.fails(1, "fit.txt", "fetch", "1"); g.read("1/0/out/fit.txt") != "edited" {
		t.Error("fetch overwrote a file")
	}
	g.fails(1, "already running", "up")
	g.stop(syscall.SIGINT)
	g.fails(1, "Start it with", "jobs")
	g.start()
	if g.awaitUp(); g.run("logs", "1") != "numbers" {
		t.Error("the output did not outlast a restart")
	}
	g.run("remove", "1")
	g.fails(2, "no job 1", "logs", "1")
	if id := g.run("submit", "true"); id != "2" {
		t.Errorf("the next job is %q", id)
	}
}

func TestJobGetsItsArgumentsAndACleanEnvironment(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	g.addWorker("desk", "--cores", "4", "--gpus", "2")
	odd := []string{"$(touch x); *", "two  words", "", "'\"\\", "--wait", "é\n"}
	if got := g.run(append([]string{"submit", "--wait", "--", "printf", "[%s]"}, odd...)...); got != "["+strings.Join(odd, "][")+"]" {
		t.Errorf("the arguments came as %q", got)
	}
	got := strings.Split(g.run("submit", "--wait", "--cores", "3", "--gpus", "2", "--array", "7-7", "--env", "A=b=c", "--env", "GORACE", "env"), "\n")
	got = slices.DeleteFunc(got, func(v string) bool { return strings.HasPrefix(v, "HOME=") || strings.HasPrefix(v, "TMPDIR=") })
	want := []string{
		"A=b=c", "CUDA_VISIBLE_DEVICES=0,1", "GORACE=atexit_sleep_ms=0", "GRIDMARKET_JOB=2", "GRIDMARKET_TASK=7", "LANG=C.UTF-8", "OMP_NUM_THREADS=3",
		"PATH=/usr/local/bin:/usr/bin:/bin", "PYTHONUNBUFFERED=1",
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the environment is %q", got)
	}
}

func TestArrayTasksKeepTheirFilesApart(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	g.addWorker("a", "--cores", "2")
	g.addWorker("b", "--cores", "2")
	ann := g.addUser("ann")
	ann.write("run.sh", "#!/bin/sh\ntest ! -e out.txt && echo task $GRIDMARKET_TASK | tee out.txt; echo junk > junk; test $GRIDMARKET_TASK != 12")
	got := ann.fails(1, "19 done, 1 failed. Task 12 failed", "submit", "--wait", "--array", "1-20", "--output", "*.txt", "./run.sh")
	ann.run("fetch", "1")
	for i, line := range strings.SplitAfter(got.stdout, "\n")[:20] {
		if want := fmt.Sprintf("task %d\n", i+1); line != want || ann.read(fmt.Sprintf("1/%d/out.txt", i+1)) != want {
			t.Errorf("task %d printed %q, or left another's file", i+1, line)
		}
	}
	if junk, _ := filepath.Glob(filepath.Join(ann.cwd, "1/*/junk")); len(junk) > 0 {
		t.Error("--output did not narrow the files")
	}
	ann.run("wait", "1.11")
	ann.fails(2, "no task 21", "logs", "1.21")
}

func TestEditedFileKeepsOnlyItsOwnTaskFromBeingFetched(t *testing.T) {
	t.Parallel()
	g := newGrid(t, "--cores", "2")
	g.shell("echo result > out", "--array", "1-20", "--wait")
	g.write("1/1/out", "edited")
	g.write("1/20/out", "edited")
	if said := g.fails(1, "2 tasks were not fetched", "fetch", "1").stderr; !strings.Contains(said, "1/1/out") || !strings.Contains(said, "1/20/out") {
		t.Errorf("fetch does not name both files: %s", said)
	}
	for task := 2; task < 20; task++ {
		if got := g.read(fmt.Sprintf("1/%d/out", task)); got != "result\n" {
			t.Errorf("task %d has %q", task, got)
		}
	}
}

func TestLargeFilesAndOutputArriveWhole(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	g.addWorker("desk")
	g.write("in.bin", strings.Repeat("0123456789abcdef", 200_000))
	id := g.run("submit", "--", "sh", "-c", `cp "$0" out.bin; head -c 50000000 /dev/zero`, "in.bin")
	g.await(id, portal.Done)
	g.stop(syscall.SIGKILL)
	g.start()
	g.awaitUp()
	if size := len(g.run("logs", id)); size != 50_000_000 {
		t.Errorf("the job was done with %d bytes of its output", size)
	}
	if g.run("fetch", id); g.read("1/0/out.bin") != g.read("in.bin") {
		t.Error("the file changed on its way")
	}
	stored, _ := filepath.Glob(filepath.Join(g.dir, "hub/results/1/*"))
	for _, path := range stored {
		content, _ := os.ReadFile(path)
		content[len(content)/2]++
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	g.fails(1, "checksum", "logs", id)
	g.fails(1, "checksum", "fetch", id, "--to", "again")
	if _, err := os.Stat(filepath.Join(g.cwd, "again/1/0/out.bin")); err == nil {
		t.Error("a damaged file was fetched")
	}
}

func TestLogsFollowARunningJob(t *testing.T) {
	t.Parallel()
	g, gate := newGrid(t), newGate(t)
	g.addWorker("desk", gate.share()...)
	id := g.shell("echo first; " + gate.wait() + "; echo second")
	follow := g.command(t.Context(), "logs", "--follow", id)
	pipe, _ := follow.StdoutPipe()
	if err := follow.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(pipe)
	first, _ := lines.ReadString('\n')
	g.stop(syscall.SIGKILL)
	g.start()
	gate.open(t)
	rest, _ := io.ReadAll(lines)
	if err := follow.Wait(); err != nil || first != "first\n" || string(rest) != "second\n" {
		t.Errorf("it printed %q, then %q, and ended with %v", first, rest, err)
	}
}

func TestLimitsStopAJobWithoutARetry(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	g.addWorker("desk", "--cores", "3", "--max-output", "1MB")
	for limit, id := range map[string]string{
		"time":   g.shell("touch kept; sleep 600", "--time", "1s"),
		"memory": g.shell("touch kept; x=$(head -c 60000000 /dev/zero | tr '\\0' x); sleep 600", "--memory", "20MB"),
		"output": g.shell("touch kept; yes"),
	} {
		if task := g.await(id, portal.Failed); !strings.Contains(task.Reason, limit) || task.Attempts != 1 || task.Files != 1 {
			t.Errorf("past its %s limit: %+v", limit, task)
		}
	}
}

func TestJobWaitsAndSaysWhy(t *testing.T) {
	t.Parallel()
	g := newGrid(t, "--funds", "0")
	id := g.run("submit", "--cores", "2", "true")
	g.awaitReason(id, "no worker has joined")
	g.addWorker("small")
	g.awaitReason(id, "no suitable worker has 2 cores")
	g.addWorker("wide", "--cores", "2")
	g.awaitReason(id, "funds")
	g.run("grant", g.login().Name, "100")
	g.run("wait", id)

	tool := g.write("env/bin/tool", "#!/bin/sh\necho mine")
	g.extraPath = filepath.Dir(tool) + ":"
	id = g.run("submit", "tool")
	g.awaitReason(id, "shares "+tool)
	if story := g.run("explain", id); !strings.Contains(story, "--share") {
		t.Errorf("explain gives no fix: %s", story)
	}
	g.addWorker("sharing", "--share", filepath.Join(g.cwd, "env"))
	if task := g.await(id, portal.Done); task.Node != "sharing" || g.run("logs", id) != "mine" {
		t.Errorf("it ran as %+v", task)
	}
}

// The hub and the command know some of the agents' reasons by their words.
func TestReasonsOfTheAgentsAreRecognised(t *testing.T) {
	t.Parallel()
	g := newGrid(t, "--funds", "10")
	g.addWorker("desk", "--cores", "3", "--price", "9.5", "--memory", "1GB")
	awaitStory := func(id, words string) {
		t.Helper()
		eventually(t, "job "+id+" is explained with "+words, func() bool { return strings.Contains(g.story(id), words) })
	}
	for words, flags := range map[string][]string{
		"no suitable worker has 1 GPU":                          {"--gpus", "1"},
		"no suitable worker has 2.0 GB of memory":               {"--memory", "2GB"},
		"suitable worker asks; submit it with a higher --value": {"--value", "1"},
	} {
		id := g.shell("true", flags...)
		awaitStory(id, words)
		g.run("cancel", id)
		g.await(id, portal.Cancelled)
	}

	// The balance would cover either, so only the broker knows that the first job holds it.
	g.await(g.shell("sleep 600"), portal.Running)
	short, unfunded := g.shell("true"), g.shell("true")
	for _, id := range []string{short, unfunded} {
		awaitStory(id, "beside what their other jobs bid; the hub's owner can `grant` more")
	}
}

func TestCheaperWorkerWinsAndIsPaid(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	g.addWorker("dear", "--price", "8", "--cores", "2")
	g.addWorker("cheap", "--price", "2")
	ann := g.addUser("ann")
	var receipt portal.Receipt
	eventually(t, "both have advertised", func() bool {
		id := ann.run("submit", "sleep", "0.1")
		ann.run("wait", id)
		receipt = query[portal.Receipt](ann, "explain", id)
		return receipt.Deals[0].Sellers == 2
	})
	deal, owed := receipt.Deals[0], 8*receipt.Usage.Seconds/3600
	if deal.Node != "cheap" || deal.Mechanism != "tender" || deal.Price != 8 || math.Abs(receipt.Task.Price-owed) > owed/2 {
		t.Errorf("the receipt is %+v", receipt)
	}
	if spent, earned := g.account("ann").Spent, g.account("cheap").Earned+g.account("dear").Earned; spent == 0 || math.Abs(spent-earned) > 1e-9 {
		t.Errorf("ann spent %v and the workers earned %v", spent, earned)
	}
}

func TestUsersTakeTurnsUnlessOneBidsMore(t *testing.T) {
	t.Parallel()
	g, gate := newGrid(t), newGate(t)
	g.addWorker("desk", gate.share()...)
	ann, bob := g.addUser("ann"), g.addUser("bob")
	array := ann.shell(gate.wait(), "--array", "1-10")
	ann.await(array, portal.Running)
	equal, higher := bob.run("submit", "true"), ann.run("submit", "--value", "500", "true")
	gate.open(t)
	ann.run("wait", array)
	if a, b, c := ann.task(higher), bob.task(equal), ann.task(array+".2"); !a.Started.Before(b.Started) || !b.Started.Before(c.Started) {
		t.Errorf("they started at %v, %v and %v", a.Started, b.Started, c.Started)
	}
}

func TestOwnerDecidesWhenAWorkerTakesJobs(t *testing.T) {
	t.Parallel()
	g, gate := newGrid(t, "--lease", "4s"), newGate(t)
	desk := g.addWorker("desk", append(gate.share(), "--cores", "2")...)
	running := g.shell(gate.wait())
	g.await(running, portal.Running)
	desk.run("drain")
	held := g.run("submit", "true")
	g.awaitReason(held, "desk is draining")
	gate.open(t)
	desk.run("drain", "--wait")
	g.run("wait", running)

	desk.stop(syscall.SIGTERM)
	desk.run("resume")
	desk.args = []string{"join", "--hours", otherDay()}
	desk.start()
	if n := g.awaitNode("desk", "paused"); !strings.Contains(n.Reason, "hours") || n.Cores != 2 || len(n.Shares) == 0 {
		t.Errorf("after a restart it is %+v", n)
	}
	g.await(held, portal.Waiting)
	desk.stop(syscall.SIGTERM)
	desk.args = []string{"join", "--hours", ""}
	desk.start()
	g.run("wait", held)
}

func otherDay() string { return time.Now().AddDate(0, 0, 3).Weekday().String() }

func TestWorkersOwnerIsToldHowToSubmit(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	desk := g.addWorker("desk")
	desk.fails(1, "invite user NAME", "submit", "true")
	desk.run("join", g.run("invite", "user", "ann"))
	desk.run("submit", "--wait", "true")
}

func TestInputsThatPassTheDiskLimitAreNamedAsTheCause(t *testing.T) {
	t.Parallel()
	g := newGrid(t, "--cores", "1", "--max-disk", "100kB")
	g.write("data", strings.Repeat("x", 1<<20))
	if task := g.await(g.run("submit", "--input", "data", "sleep", "600"), portal.Failed); !strings.Contains(task.Reason, "inputs included") {
		t.Errorf("it ended as %+v", task)
	}
}

func TestWorkerYieldsToOtherWork(t *testing.T) {
	t.Parallel()
	g := newGrid(t, "--lease", "2s")
	g.addWorker("desk", "--busy", "0.1%")
	other := exec.CommandContext(t.Context(), "sh", "-c", "while :; do :; done")
	if err := other.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = other.Process.Kill(), other.Wait() }()
	if n := g.awaitNode("desk", "paused"); !strings.Contains(n.Reason, "busy") {
		t.Errorf("it is %+v", n)
	}
	g.awaitReason(g.run("submit", "true"), "desk is paused")
}

func TestBadUsageIsNamed(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	g.write("plain.py", "")
	g.write("dos.sh", "#!/bin/sh\r\ntrue\r\n")
	for words, args := range map[string][]string{
		"needs a unit":         {"submit", "--memory", "4000", "true"},
		"not a duration":       {"submit", "--time", "10:00", "true"},
		"first and the last":   {"submit", "--array", "5", "true"},
		"no lower":             {"submit", "--array", "5-1", "true"},
		"at most 250000 tasks": {"submit", "--array", "1-999999999", "true"},
		"no such program":      {"submit", "pyhton3"},
		"write ./plain.py":     {"submit", "plain.py"},
		"not read by a shell":  {"submit", "ls | wc"},
		"Windows line endings": {"submit", "./dos.sh"},
		"no such file":         {"submit", "--input", "missing", "true"},
		"outside the current":  {"submit", "cat", "../" + filepath.Base(g.cwd) + "/plain.py"},
		"could not write it":   {"submit", "cp", "plain.py", "../new.py"},
		"within the job's":     {"submit", "--output", "../x", "true"},
		"not set here":         {"submit", "--env", "NOT_SET_ANYWHERE", "true"},
		"not UTF-8":            {"submit", "echo", "caf\xe9"},
		"names no job":         {"wait", "abc"},
		"cannot be a name":     {"invite", "worker", "a b"},
		"whole invitation":     {"join", "gm1_abc"},
		"no user named":        {"grant", "nobody9", "5"},
	} {
		g.fails(2, words, args...)
	}
	if jobs := g.run("jobs", "--json"); len(query[[]portal.Task](g.member, "jobs")) != 0 {
		t.Errorf("a bad submission was stored: %s", jobs)
	}
	other := newMember(t, "other")
	other.dir = filepath.Dir(other.write("mine/user.json", "precious"))
	if other.fails(2, "did not write this", "up"); other.read("mine/user.json") != "precious" {
		t.Error("a user's own file was overwritten")
	}
}

func TestCommandMeansTheSameOnAWorker(t *testing.T) {
	t.Parallel()
	g, shared := newGrid(t), newMember(t, "shared")
	g.addWorker("plain", "--price", "0")
	g.addWorker("sharing", "--share", shared.cwd)
	g.extraPath = filepath.Dir(shared.write("bin/cat", "#!/bin/sh\necho mine")) + ":"
	if got := g.run("submit", "--wait", "timeout", "9", "cat"); got != "mine" {
		t.Errorf("a wrapper ran another program, which printed %q", got)
	}
	g.fails(0, "not your "+shared.cwd, "submit", "sh", "-c", "true | cat")

	many := []string{"submit", "--wait", "ls"}
	for i := range 300 {
		many = append(many, shared.write(fmt.Sprintf("runs/%d/in.txt", i), ""))
	}
	if got := strings.Count(g.run(many...), "in.txt"); got != 300 {
		t.Errorf("of a glob's files, %d were there", got)
	}

	g.write("results/old.txt", "")
	g.fails(0, "typo.csv", "submit", "--wait", "--input", g.write("sub/d.txt", "data"), "--output", "results", "--output", "typo.csv", "cp", "-t", ".", "sub/d.txt")
	g.run("submit", "--wait", "cp", "sub/d.txt", "results/new.txt")
	if g.run("fetch", "5"); g.read("5/0/results/new.txt") != "data" {
		t.Error("a file could not be written into a folder that exists here")
	}
}

func TestArgumentInAShareGoesToItsWorkerThoughItIsNotHere(t *testing.T) {
	t.Parallel()
	g, gate := newGrid(t), newGate(t)
	g.addWorker("plain", "--price", "0")
	g.addWorker("sharing", gate.share()...)
	fromPage, err := g.client().Submit(t.Context(), portal.Submission{Command: []string{"ls", string(gate)}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{
		fromPage,
		g.run("submit", "mkdir", "-p", string(gate)+"/run7/plots"),
		g.run("submit", "echo", "--out="+string(gate)+"/run8/fit.h5"),
	} {
		if task := g.await(id, portal.Done); task.Node != "sharing" {
			t.Errorf("it ran as %+v", task)
		}
	}
	if paths := query[portal.Receipt](g.member, "explain", g.run("submit", "sed", "/x/d")).Submission.Paths; len(paths) > 0 {
		t.Errorf("a pattern was taken for the paths %q", paths)
	}
}

func TestWaitingJobGoesToAWorkerThatJoinsWithANarrowerShare(t *testing.T) {
	t.Parallel()
	g, shared := newGrid(t), newMember(t, "shared")
	file := shared.write("data/in.txt", "")
	g.addWorker("small", "--share", shared.cwd)
	id := g.run("submit", "--cores", "2", "cat", file)
	g.addWorker("large", "--cores", "2", "--share", filepath.Dir(file))
	g.await(id, portal.Done)
}

func TestShareOfARevokedWorkerIsNotAskedFor(t *testing.T) {
	t.Parallel()
	g, shared := newGrid(t), newMember(t, "shared")
	file := shared.write("data/in.txt", "")
	g.addWorker("old", "--share", shared.cwd)
	g.run("revoke", "old")
	hub, last := g.client(), ""
	for i := range 70 { // so many different paths that the hub asks for shares in their place
		id, err := hub.Submit(t.Context(), portal.Submission{Command: []string{"true"}, Paths: []string{fmt.Sprint(file, i)}}, nil)
		if last = id; err != nil {
			t.Fatal(err)
		}
	}
	g.addWorker("new", "--share", filepath.Dir(file))
	g.await(last, portal.Done)
}

func TestStuckArrayOfLongJobsLeavesFundsForOthers(t *testing.T) {
	t.Parallel()
	g := newGrid(t, "--cores", "1", "--funds", "2000")
	g.run("submit", "--gpus", "1", "--array", "1-100", "--time", "7d", "true")
	g.run("submit", "--wait", "true")
}

func TestProgramThatAWorkerLacksIsRetried(t *testing.T) {
	t.Parallel()
	g := newGrid(t, "--cores", "1")
	id, err := g.client().Submit(t.Context(), portal.Submission{Command: []string{"/usr/local/bin/not-installed"}, Retries: new(1)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if task := g.await(id, portal.Failed); task.Attempts != 2 || !strings.Contains(task.Reason, "not-installed") {
		t.Errorf("it ended as %+v", task)
	}
}

func TestAJobWaitsForAWorkerThatHasJoinedButOffersNothingYet(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	if _, err := portal.Join(t.Context(), g.run("invite", "worker", "desk")); err != nil {
		t.Fatal(err)
	}
	g.awaitReason(g.shell("true"), "desk is offline")
}

// story is what explain says of a job, on one line.
func (m *member) story(ref string) string {
	m.t.Helper()
	return strings.Join(strings.Fields(m.run("explain", ref)), " ")
}

func TestJobBehindAWideOneIsNotToldThatTheWorkersAreFull(t *testing.T) {
	t.Parallel()
	g := newGrid(t, "--cores", "2")
	g.await(g.shell("sleep 600"), portal.Running)
	g.shell("true", "--cores", "2")
	if story := g.story(g.shell("true")); !strings.Contains(story, "kept for a job ahead of it") {
		t.Errorf("with a core free, explain says: %s", story)
	}
}

func TestJobSaysThatItsUsersFundsLowerItsBid(t *testing.T) {
	t.Parallel()
	g := newGrid(t, "--cores", "1", "--funds", "4")
	ann, first := g.addUser("ann"), g.shell("sleep 600")
	g.await(first, portal.Running)
	id := ann.shell("true")
	ann.awaitReason(id, "funds cover only a lower bid")
	g.run("cancel", first)
	ann.run("wait", id)
	if story := ann.story(id); !strings.Contains(story, "covered a bid of only 4.") {
		t.Errorf("explain says: %s", story)
	}
}
