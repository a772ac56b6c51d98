package main

// These tests run hubs, workers and clients as real processes on loopback.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/porttest"
	"github.com/gridmarket-go/gridmarket/portal"
)

func TestMain(m *testing.M) {
	jail.Serve()
	testing.Init()
	_ = flag.Set("test.parallel", "8") // these tests mostly wait
	testscript.Main(m, map[string]func(){"market-grid": main, "nats-server": natsServer})
}

// patience is far longer than anything takes, even on a loaded machine.
const patience = 60 * time.Second

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for until, pause := time.Now().Add(patience), 5*time.Millisecond; !holds(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(until) {
			t.Fatalf("still waiting until %s", what)
		}
		time.Sleep(pause)
	}
}

// member is a folder with a login, and a current folder to type commands in.
type member struct {
	t         *testing.T
	name      string
	dir, cwd  string
	extraPath string
	env       []string
	// program is what its commands run, if not market-grid.
	program string
}

func newMember(t *testing.T, name string) *member {
	t.Helper()
	return &member{t: t, name: name, dir: filepath.Join(t.TempDir(), name), cwd: t.TempDir()}
}

var program = sync.OnceValues(func() (string, error) { return exec.LookPath("market-grid") })

func (m *member) command(ctx context.Context, args ...string) *exec.Cmd {
	path, err := program()
	if err != nil {
		m.t.Fatal(err)
	}
	c := exec.CommandContext(ctx, cmp.Or(m.program, path), args...)
	c.Dir, c.WaitDelay = m.cwd, time.Second
	c.Env = append(slices.Concat(os.Environ(), m.env), home.Variable+"="+m.dir, "PATH="+m.extraPath+"/usr/bin:/bin", "GORACE=atexit_sleep_ms=0")
	return c
}

type outcome struct {
	stdout, stderr string
	code           int
}

// try runs a command, however it ends.
func (m *member) try(args ...string) outcome {
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	c := m.command(ctx, args...)
	c.Stdout, c.Stderr = &stdout, &stderr
	_ = c.Run()
	return outcome{stdout.String(), stderr.String(), c.ProcessState.ExitCode()}
}

// run returns the stdout of a command that must succeed, without its last line break.
func (m *member) run(args ...string) string {
	m.t.Helper()
	got := m.try(args...)
	if got.code != 0 {
		m.t.Fatalf("%s: %q: %+v", m.name, args, got)
	}
	return strings.TrimSuffix(got.stdout, "\n")
}

// fails runs a command that must exit with that code and say those words on stderr.
func (m *member) fails(code int, words string, args ...string) outcome {
	m.t.Helper()
	got := m.try(args...)
	if got.code != code || !strings.Contains(got.stderr, words) {
		m.t.Fatalf("%s: %q should exit %d and say %q: %+v", m.name, args, code, words, got)
	}
	return got
}

// shell submits a script, and returns the job's id.
func (m *member) shell(script string, flags ...string) string {
	m.t.Helper()
	return m.run(slices.Concat([]string{"submit"}, flags, []string{"--", "sh", "-c", script})...)
}

func query[T any](m *member, args ...string) (answer T) {
	m.t.Helper()
	if err := json.Unmarshal([]byte(m.run(append(args, "--json")...)), &answer); err != nil {
		m.t.Fatal(err)
	}
	return answer
}

func (m *member) task(ref string) portal.Task {
	m.t.Helper()
	return query[[]portal.Task](m, "jobs", ref)[0]
}

// await returns a task once it is in that state.
func (m *member) await(ref string, state portal.State) (task portal.Task) {
	m.t.Helper()
	eventually(m.t, "job "+ref+" is "+string(state), func() bool {
		m.t.Helper()
		if task = m.task(ref); task.State != state && task.State.Final() {
			m.t.Fatalf("job %s will never be %s: %+v", ref, state, task)
		}
		return task.State == state
	})
	return task
}

// awaitOutput returns once a job has printed the words.
func (m *member) awaitOutput(ref, words string) {
	m.t.Helper()
	eventually(m.t, "job "+ref+" prints "+words, func() bool { return strings.Contains(m.run("logs", ref), words) })
}

// awaitReason returns once the job waits with those words in its reason.
func (m *member) awaitReason(ref, words string) {
	m.t.Helper()
	eventually(m.t, "job "+ref+" waits as "+words, func() bool { return strings.Contains(m.await(ref, portal.Waiting).Reason, words) })
}

func (m *member) write(name, content string) string {
	m.t.Helper()
	path := filepath.Join(m.cwd, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		m.t.Fatal(err)
	}
	return path
}

func (m *member) read(name string) string {
	m.t.Helper()
	content, err := os.ReadFile(filepath.Join(m.cwd, name))
	if err != nil {
		m.t.Fatal(err)
	}
	return string(content)
}

func (m *member) login() portal.Login {
	m.t.Helper()
	login, err := home.Dir(m.dir).Login(home.UserLogin, home.WorkerLogin)
	if err != nil {
		m.t.Fatal(err)
	}
	return login
}

func (m *member) client() *portal.Client {
	m.t.Helper()
	client := portal.NewClient(m.login())
	m.t.Cleanup(client.Close)
	return client
}

// node is a hub or a worker, which runs until the test ends.
type node struct {
	*member
	args    []string
	process *exec.Cmd
	exited  chan struct{}

	mu  sync.Mutex
	log bytes.Buffer
}

func (n *node) Write(p []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.log.Write(p)
}

func (n *node) said() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.log.String()
}

// awaitSaying returns once the node has printed the words.
func (n *node) awaitSaying(words string) {
	n.t.Helper()
	eventually(n.t, n.name+" says "+words, func() bool {
		select {
		case <-n.exited:
			n.t.Fatalf("%s has exited: %q", n.name, n.args)
		default:
		}
		return strings.Contains(n.said(), words)
	})
}

func newNode(m *member, args ...string) *node {
	n := &node{member: m, args: args}
	m.t.Cleanup(func() {
		n.stop(syscall.SIGTERM)
		if log := n.said(); m.t.Failed() || strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
			m.t.Errorf("%s said:\n%s", m.name, log)
		}
	})
	return n.start()
}

// start starts the node, or starts it again.
func (n *node) start() *node {
	process, exited := n.command(context.Background(), n.args...), make(chan struct{})
	process.Stdout, process.Stderr = n, n
	if err := process.Start(); err != nil {
		n.t.Fatal(err)
	}
	n.process, n.exited = process, exited
	go func() { _ = process.Wait(); close(exited) }()
	return n
}

func (n *node) signal(s syscall.Signal) { _ = n.process.Process.Signal(s) }

// stop returns once the node has exited.
func (n *node) stop(s syscall.Signal) {
	n.signal(s)
	n.signal(syscall.SIGCONT)
	select {
	case <-n.exited:
	case <-time.After(patience):
		n.signal(syscall.SIGQUIT)
		<-n.exited
		n.t.Errorf("%s did not stop", n.name)
	}
}

// grid is a hub. Commands run on it are its owner's.
type grid struct{ *node }

func freeAddress(t *testing.T) string {
	t.Helper()
	return fmt.Sprint("127.0.0.1:", porttest.Reserve(t))
}

// steady keeps a worker on the market however loaded the machine is.
var steady = []string{"--busy", "100%"}

// newGrid starts a hub with these flags. It has no worker of its own unless they give it --cores.
func newGrid(t *testing.T, flags ...string) grid {
	t.Helper()
	g := grid{newNode(newMember(t, "hub"), slices.Concat([]string{"up", "--listen", freeAddress(t), "--cores", "0"}, steady, flags)...)}
	g.awaitUp()
	return g
}

func (g grid) awaitUp() {
	g.t.Helper()
	eventually(g.t, "the hub is up", func() bool {
		select {
		case <-g.exited:
			g.t.Fatal("the hub has exited")
		default:
		}
		return g.try("nodes").code == 0
	})
}

func (g grid) addUser(name string) *member {
	g.t.Helper()
	user := newMember(g.t, name)
	user.run("join", g.run("invite", "user", name))
	return user
}

// addWorker returns once the hub has heard from it. It has one core unless the flags say otherwise.
func (g grid) addWorker(name string, flags ...string) *node {
	g.t.Helper()
	if jail.Check() != nil && !slices.Contains(flags, "--only-users") {
		flags = append(flags, "--only-users", "ann,bob,"+g.login().Name)
	}
	worker := newNode(newMember(g.t, name), slices.Concat([]string{"join", g.run("invite", "worker", name), "--cores", "1"}, steady, flags)...)
	worker.awaitSaying(" offers ")
	return worker
}

func (g grid) awaitNode(name string, state portal.NodeState) (found portal.Node) {
	g.t.Helper()
	eventually(g.t, name+" is "+string(state), func() bool {
		return slices.ContainsFunc(query[[]portal.Node](g.member, "nodes"), func(n portal.Node) bool { found = n; return n.Name == name && n.State == state })
	})
	return found
}

func (g grid) account(name string) portal.Account {
	g.t.Helper()
	all := query[[]portal.Account](g.member, "balance")
	return all[slices.IndexFunc(all, func(a portal.Account) bool { return a.Name == name })]
}

func needIsolation(t *testing.T) {
	t.Helper()
	if err := jail.Check(); err != nil {
		t.Skip("jobs cannot be isolated here:", err)
	}
}
