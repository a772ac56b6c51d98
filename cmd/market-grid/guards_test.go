package main

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

func wantStatus(t *testing.T, status int, what string, err error) {
	t.Helper()
	if !errors.Is(err, &portal.Error{Status: status}) {
		t.Errorf("%s gave %v, not status %d", what, err, status)
	}
}

func TestEveryCallNeedsTheRightLogin(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	id := g.run("submit", "true")
	stranger := g.login()
	stranger.Secret = ""
	invited, _ := portal.ParseToken(g.run("invite", "user", "cat"))
	worker, _ := portal.Join(t.Context(), g.run("invite", "worker", "desk"))
	for _, c := range []struct {
		who    portal.Login
		status int
		calls  []string
	}{
		{stranger, http.StatusUnauthorized, []string{"GET /jobs", "POST /jobs", "GET /nodes", "POST /join", "GET " + wire.LinkPath, "GET /nothing"}},
		{invited, http.StatusUnauthorized, []string{"GET /jobs", "GET /nodes"}},
		{g.addUser("ann").login(), http.StatusForbidden, []string{"POST /invitations", "POST /grants", "DELETE /members/desk", "POST /peers", "GET " + wire.LinkPath, "POST /join"}},
		{worker, http.StatusForbidden, []string{"POST /jobs", "GET /tasks", "GET /jobs/" + id + "/logs", "POST /grants", "GET /peer/charges"}},
	} {
		for _, call := range c.calls {
			method, path, _ := strings.Cut(call, " ")
			wantStatus(t, c.status, call, portal.NewClient(c.who).Call(t.Context(), method, path, nil, nil))
		}
	}
	if response, err := http.Get("http://" + stranger.Addresses[0] + wire.Prefix + "/nodes"); err == nil {
		if response.Body.Close(); response.StatusCode != http.StatusBadRequest {
			t.Errorf("a call without TLS got %s", response.Status)
		}
	}
	for _, file := range []string{"", "user.json", "hub", "hub/key.pem"} {
		if info, err := os.Stat(filepath.Join(g.dir, file)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("others can read %q: %v", file, err)
		}
	}
}

func TestInvitationWorksOnceInTimeAndOnlyAtItsHub(t *testing.T) {
	t.Parallel()
	g, impostor := newGrid(t), newGrid(t)
	token := g.run("invite", "user", "ann")
	misled, _ := portal.ParseToken(token)
	misled.Addresses = impostor.login().Addresses
	newMember(t, "misled").fails(1, "not the hub that issued", "join", misled.Token())

	var joined atomic.Int32
	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() {
			if _, err := portal.Join(t.Context(), token); err == nil {
				joined.Add(1)
			}
		})
	}
	if racing.Wait(); joined.Load() != 1 {
		t.Errorf("one invitation let %d join", joined.Load())
	}
	brief := g.run("invite", "user", "bob", "--expires", "1ms")
	time.Sleep(2 * time.Millisecond)
	newMember(t, "late").fails(1, "expired", "join", brief)
	withdrawn := g.run("invite", "user", "cat")
	g.run("revoke", "CAT")
	newMember(t, "cat").fails(1, "revoked", "join", withdrawn)
	mailed := g.run("invite", "user", "dan")
	newMember(t, "dan").run("join", " "+mailed[:70]+"\r\n"+mailed[70:])
}

func TestRevokeCutsLiveConnections(t *testing.T) {
	t.Parallel()
	g := newGrid(t, "--lease", "4s")
	desk, ann := g.addWorker("desk", "--cores", "2"), g.addUser("ann")
	theirs, ours := ann.shell("echo $$; sleep 600"), g.shell("echo $$; sleep 600")
	g.awaitOutputLine(theirs)
	pid := g.awaitOutputLine(ours)
	err := ann.client().Logs(t.Context(), theirs, true, func(e portal.LogEntry) error {
		if len(e.Data) > 0 {
			g.run("revoke", "ann")
		}
		return nil
	})
	wantStatus(t, http.StatusUnauthorized, "following a log", err)
	g.await(theirs, portal.Cancelled)

	rogue := g.newRogue("rogue")
	g.run("revoke", "rogue")
	eventually(t, "its link is cut", func() bool { return !rogue.conn.Connected() })
	g.run("revoke", "desk")
	awaitEnd(t, pid)
	if <-desk.exited; desk.process.ProcessState.ExitCode() != 1 || !strings.Contains(desk.said(), "revoked") {
		t.Error("the worker did not say why it stopped")
	}
	g.fails(1, "owns the hub", "revoke", g.login().Name)
}

func TestUsersSeeAndTouchOnlyTheirOwnJobs(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	ann, bob := g.addUser("ann"), g.addUser("bob")
	id := ann.run("submit", "echo", "secret")
	for _, command := range []string{"logs", "fetch", "wait", "cancel", "explain", "remove", "jobs"} {
		bob.fails(2, "you have no job", command, id)
	}
	if listed := bob.run("jobs", "--all") + bob.run("jobs", "--all", "--json") + bob.run("balance"); strings.Contains(listed, "ann") {
		t.Errorf("bob sees:\n%s", listed)
	}
	ann.await(id, portal.Waiting)
}

func TestJobReachesNeitherItsNodeNorOtherJobs(t *testing.T) {
	t.Parallel()
	needIsolation(t)
	// The share lies above the hub's own folder.
	g := newGrid(t, "--cores", "2", "--share", filepath.Dir(t.TempDir()))
	other := g.addUser("ann")
	running := other.shell("echo secret > mine; echo $$ $PWD; sleep 600")
	pid, folder, _ := strings.Cut(other.awaitOutputLine(running), " ")
	bob := g.addUser("bob")
	bob.write("open", "for all")
	for script, allowed := range map[string]bool{
		"cat " + bob.cwd + "/open": true, "kill -0 $$": true, "echo > $TMPDIR/x": true,
		"touch " + bob.cwd + "/new": false, "cat " + g.dir + "/user.json": false, "cat " + g.dir + "/hub/key.pem": false,
		"cat " + g.dir + "/hub/store.db": false, "ls ..": false, "cat " + folder + "/mine": false, "cat /proc/" + pid + "/cwd/mine": false,
		"cat /proc/" + pid + "/environ": false, "kill -0 " + pid: false, fmt.Sprint("kill -0 ", g.process.Process.Pid): false, "kill -0 $PPID": false,
	} {
		if got := bob.try("submit", "--wait", "sh", "-c", script); (got.code == 0) != allowed {
			t.Errorf("%s: %+v", script, got)
		}
	}
	id := bob.shell("ln -s " + g.dir + "/user.json key; ln -s ../.. up; echo fine > plain; ln -s plain inside")
	bob.run("wait", id)
	bob.fails(0, "key", "fetch", id)
	if left, _ := filepath.Glob(filepath.Join(bob.cwd, id, "0", "*")); len(left) != 2 || bob.read(id+"/0/inside") != "fine\n" {
		t.Errorf("the links came back as %q", left)
	}
	g.cwd = filepath.Dir(g.dir)
	g.fails(2, "would send your login", "submit", "--input", ".", "true")
}

func tarOf(headers ...tar.Header) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, h := range headers {
		_ = w.WriteHeader(&h)
	}
	w.Close()
	return archive.Bytes()
}

func escapes(outside string) [][]byte {
	return [][]byte{
		tarOf(tar.Header{Name: strings.Repeat("../", 20) + outside + "/x"}),
		tarOf(tar.Header{Name: outside + "/x"}),
		tarOf(tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: outside}, tar.Header{Name: "link/x"}),
	}
}

func wantEmpty(t *testing.T, folder string) {
	t.Helper()
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%v was written outside the job's folder", left)
	}
}

func TestInputsCannotLeaveTheJobsFolder(t *testing.T) {
	t.Parallel()
	g, outside := newGrid(t, "--cores", "1"), t.TempDir()
	for _, archive := range escapes(outside) {
		id, err := g.client().Submit(t.Context(), portal.Submission{Command: []string{"true"}}, func(w io.Writer) error { _, err := w.Write(archive); return err })
		if err != nil {
			t.Fatal(err)
		}
		g.fails(1, "could not be unpacked", "wait", id)
	}
	wantEmpty(t, outside)
}

// rogue is a worker that the test speaks for.
type rogue struct {
	t        *testing.T
	login    portal.Login
	hub      *portal.Client
	terms    work.Terms
	conn     *link.Conn
	awards   chan *protocols.Award
	sequence uint64
}

func (g grid) newRogue(name string) *rogue {
	g.t.Helper()
	r, ctx := &rogue{t: g.t, awards: make(chan *protocols.Award, 100), sequence: 1 << 62}, g.t.Context()
	r.login, _ = portal.Join(ctx, g.run("invite", "worker", name))
	r.hub = portal.NewClient(r.login)
	err := r.hub.Call(ctx, http.MethodPost, "/worker/status", work.Status{Version: work.Version, Node: portal.Node{State: "online"}}, &r.terms)
	if err == nil {
		decoder := &protocols.Decoder{Agent: func(name string) *protocols.Agent { return &protocols.Agent{Name: name} }}
		r.conn, err = r.terms.Route(ctx, r.login).Open(name, link.Endpoint{Receive: func(_ string, text []byte) {
			if m, _ := decoder.Decode(text); m != nil {
				if bid, ok := m.(*protocols.WinningBid); ok && len(r.awards) < cap(r.awards) {
					r.awards <- &bid.Award
				}
			}
		}})
	}
	if err != nil {
		g.t.Fatal(err)
	}
	g.t.Cleanup(r.conn.Close)
	return r
}

func (r *rogue) say(over link.Link, as, to string, m protocols.Message) {
	r.t.Helper()
	m.Head().Sender, m.Head().Receiver = &protocols.Agent{Name: work.ManagerOf(as)}, &protocols.Agent{Name: strings.Replace(r.terms.Coordinator, "coordinator", to, 1)}
	if err := link.Post(over, link.Hub, m, r.terms.Now); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rogue) advertise(over link.Link, as string, cores int) {
	r.t.Helper()
	r.sequence++
	resource := &market.Resource{Cores: cores, Cost: 1}
	r.say(over, as, "coordinator", &protocols.Advert{State: protocols.State{Sequence: r.sequence, Lot: market.Lot{Resource: resource, Ask: 1, Free: resource.Capacity()}}})
}

// win returns the award of a job that is too wide for any other worker.
func (r *rogue) win(g grid) (id string, award *protocols.Award) {
	r.t.Helper()
	id = g.run("submit", "--cores", "64", "true")
	r.advertise(r.conn, r.login.Name, 64)
	award = <-r.awards
	r.say(r.conn, r.login.Name, "coordinator", &protocols.Started{Attempt: award.Contract.Attempt(), Advert: protocols.State{
		Sequence: 1, Lot: market.Lot{Resource: award.Contract.Resource},
	}})
	return id, award
}

func (r *rogue) finish(as string, contract market.Contract, output *work.Output) {
	r.t.Helper()
	output.ExitCode = new(0)
	r.say(r.conn, as, "broker", &protocols.Result{Contract: &contract, Outcome: market.Completed, Start: 1, Finish: r.terms.Now, Output: output})
}

func TestWorkerTouchesOnlyWhatWasAwardedToIt(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	g.addWorker("desk")
	g.write("data", "secret")
	running := g.run("submit", "sh", "-c", "sleep 600", "data")
	g.await(running, portal.Running)
	waiting := g.run("submit", "--gpus", "1", "true")
	r := g.newRogue("rogue")
	own, award := r.win(g)
	for _, before := range []market.JobID{1, 2} {
		others := *award.Contract
		others.Job = &market.Job{ID: others.Job.ID - before, Cores: 1}
		r.finish("rogue", others, &work.Output{})
		r.finish("desk", others, &work.Output{})
		r.say(r.conn, "rogue", "coordinator", &protocols.Cancel{Attempt: others.Attempt()})
		for _, call := range []string{"GET order", "GET inputs", "PUT stdout"} {
			method, what, _ := strings.Cut(call, " ")
			wantStatus(t, http.StatusForbidden, call, r.hub.Call(t.Context(), method, fmt.Sprintf("/worker/tasks/%d/1/%s", others.Job.ID, what), nil, nil))
		}
	}
	if conn, err := link.Through(t.Context(), r.login).Open("desk", link.Endpoint{Receive: func(string, []byte) {}}); err == nil {
		conn.Close()
		t.Error("a worker could listen to another's messages")
	}
	forged, err := link.Through(t.Context(), r.login).Open("desk", link.Endpoint{})
	if err != nil {
		t.Fatal(err)
	}
	defer forged.Close()
	others := *award.Contract
	others.Job = &market.Job{ID: others.Job.ID - 2, Cores: 1}
	r.say(forged, "desk", "broker", &protocols.Result{Contract: &others, Outcome: market.Completed, Output: &work.Output{ExitCode: new(0)}})
	eventually(t, "the server refuses the forged subject", func() bool { return forged.Refused() != nil })

	// For its own job it claims fifty years at a higher price.
	greedy := *award.Contract
	greedy.Price = 1e6
	r.finish("rogue", greedy, &work.Output{})
	task := g.await(own, portal.Done)
	if most := 64 * 10 * time.Since(task.Submitted).Hours(); task.Price > most {
		t.Errorf("it was paid %v, where %v was the most possible", task.Price, most)
	}
	if a, b := g.task(running), g.task(waiting); a.State != portal.Running || b.State != portal.Waiting {
		t.Errorf("the others' jobs are now %+v and %+v", a, b)
	}
}

func TestResultsCannotLeaveTheJobsFolderAtFetch(t *testing.T) {
	t.Parallel()
	g, outside := newGrid(t), t.TempDir()
	for i, archive := range escapes(outside) {
		r, sum := g.newRogue(fmt.Sprint("rogue", i)), sha256.Sum256(archive)
		id, award := r.win(g)
		r.finish(r.login.Name, *award.Contract, &work.Output{Files: 1, Parts: map[string]work.Part{
			work.Files: {Size: int64(len(archive)), SHA256: hex.EncodeToString(sum[:]), Data: archive},
		}})
		g.run("wait", id)
		g.fails(1, id+"/0", "fetch", id)
		g.run("revoke", r.login.Name)
	}
	wantEmpty(t, outside)
}

func TestRequestsPastTheLimitsAreRefused(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	ann, ctx := g.addUser("ann").client(), t.Context()
	_, err := ann.Submit(ctx, portal.Submission{Command: []string{"echo", strings.Repeat("x", 1<<20)}}, nil)
	wantStatus(t, http.StatusRequestEntityTooLarge, "a long command", err)
	wantStatus(t, http.StatusBadRequest, "a misspelt field", ann.Call(ctx, http.MethodPost, "/jobs", map[string]any{"command": []string{"true"}, "core": 2}, nil))
}

func TestFloodOfCallsIsRefused(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	stranger := g.login()
	stranger.Secret = "guess"
	for _, caller := range []struct {
		name      string
		client    *portal.Client
		perSecond float64
	}{{"a user", g.addUser("ann").client(), 500}, {"a stranger", portal.NewClient(stranger), 20}} {
		t.Run(caller.name, func(t *testing.T) {
			began := time.Now()
			flood, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			defer cancel()
			var callers sync.WaitGroup
			var answered atomic.Int64
			var refused atomic.Bool
			for range 4 {
				callers.Go(func() {
					for flood.Err() == nil {
						if _, err := caller.client.Peers(flood); errors.Is(err, portal.ErrTooFast) {
							refused.Store(true)
							cancel()
						} else if flood.Err() == nil {
							answered.Add(1)
						}
					}
				})
			}
			callers.Wait()
			const burstSeconds = 2
			if took := time.Since(began); float64(answered.Load()) > caller.perSecond*(burstSeconds+took.Seconds()) {
				t.Errorf("%d calls were answered in %v", answered.Load(), took)
			} else if !refused.Load() {
				t.Skip("this machine is too slow to reach the limit")
			}
			g.run("jobs")
		})
	}
}
