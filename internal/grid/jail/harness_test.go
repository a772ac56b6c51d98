package jail

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const roleVariable = "JAIL_TEST_ROLE"

// roles are the programs that the test binary can act as.
var roles = map[string]func(args []string){}

func TestMain(m *testing.M) {
	Serve()
	if role := roles[os.Getenv(roleVariable)]; role != nil {
		role(os.Args[1:])
		syscall.Exit(0)
	}
	os.Exit(m.Run())
}

// A node is a warden with a private folder that holds its jobs' folders, as a worker's does.
type node struct {
	*Warden
	t   testing.TB
	dir string
}

func newNode(tb testing.TB, shares ...Share) *node {
	tb.Helper()
	return openNode(tb, tb.TempDir(), func(s *settings) { s.Shares = shares })
}

func openNode(tb testing.TB, dir string, adjust func(*settings)) *node {
	tb.Helper()
	s := settings{Config: Config{Private: []string{dir}, Unconfined: Check() != nil}, Landlock: landlockVersion(), Disowned: "/etc"}
	adjust(&s)
	self, err := os.Executable()
	must(tb, err)
	s.Shares = append(s.Shares, Share{Path: self})
	w, err := open(s)
	must(tb, err)
	tb.Cleanup(func() { w.Close() })
	return &node{w, tb, dir}
}

func (n *node) command(program string, args ...string) Spec {
	root, err := os.MkdirTemp(n.dir, "job")
	must(n.t, err)
	folder, temporary := filepath.Join(root, "work"), filepath.Join(root, "tmp")
	must(n.t, os.Mkdir(folder, 0o700))
	must(n.t, os.Mkdir(temporary, 0o700))
	return Spec{
		Program: program, Args: args, Env: []string{"PATH=/usr/bin:/bin", "TMPDIR=" + temporary},
		Folder: folder, Writable: []string{temporary},
		Stdout: filepath.Join(root, "stdout"), Stderr: filepath.Join(root, "stderr"),
	}
}

func (n *node) shell(script string, args ...string) Spec {
	return n.command("sh", append([]string{"-c", script, "sh"}, args...)...)
}

// role runs the test binary as a job.
func (n *node) role(name string, args ...string) Spec {
	self, _ := os.Executable()
	spec := n.command(self, args...)
	spec.Env = append(spec.Env, roleVariable+"="+name)
	return spec
}

// succeeds runs a job and returns its stdout.
func (n *node) succeeds(spec Spec) string {
	n.t.Helper()
	if exit := n.Start(spec).Wait(); exit.Code != 0 || exit.Problem != "" {
		n.t.Fatalf("%q: %+v\n%s", spec.Args, exit, contents(spec.Stderr))
	}
	return contents(spec.Stdout)
}

// refused runs a job that must fail for lack of permission.
func (n *node) refused(spec Spec) {
	n.t.Helper()
	exit := n.Start(spec).Wait()
	stderr := strings.ToLower(contents(spec.Stderr))
	if exit.Code == 0 || !strings.Contains(stderr, "permission denied") && !strings.Contains(stderr, "not permitted") {
		n.t.Errorf("%q was not refused: %+v\n%s", spec.Args, exit, stderr)
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// exitOn ends a role that has failed.
func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
}

func contents(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func write(tb testing.TB, path, text string, mode os.FileMode) string {
	tb.Helper()
	must(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	// A fork by a parallel test would hold the file open for writing, and so make it unrunnable.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	must(tb, os.WriteFile(path, []byte(text), mode))
	return path
}

func needs(tb testing.TB, programs ...string) {
	tb.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			tb.Skipf("%s is not installed", program)
		}
	}
}

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

// printedPIDs waits until a job has printed count lines, each a process id.
func printedPIDs(tb testing.TB, spec Spec, count int) (pids []int) {
	tb.Helper()
	eventually(tb, "the job has printed its processes", func() bool { return strings.Count(contents(spec.Stdout), "\n") >= count })
	for _, word := range strings.Fields(contents(spec.Stdout))[:count] {
		pid, err := strconv.Atoi(word)
		must(tb, err)
		pids = append(pids, pid)
	}
	return pids
}
