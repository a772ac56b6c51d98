package keeper

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
)

func TestMain(m *testing.M) {
	jail.Serve()
	Serve()
	m.Run()
}

// send returns a post with an order for a script, whose lease ends then, and the path of its stdout.
func send(t *testing.T, script string, leaseEnd time.Time) (Post, string) {
	t.Helper()
	t.Parallel()
	post := Post(filepath.Join(t.TempDir(), "1.1."))
	spec := jail.Spec{Program: "sh", Args: []string{"-c", script}, Env: []string{"CUDA_VISIBLE_DEVICES=0"}, Folder: t.TempDir(), Stdout: post.path("stdout")}
	if err := post.Send(Order{spec, jail.Config{Unconfined: true}, time.Hour, 10 * time.Millisecond}, "memo"); err != nil {
		t.Fatal(err)
	}
	if err := post.Extend(leaseEnd); err != nil {
		t.Fatal(err)
	}
	return post, spec.Stdout
}

func keep(t *testing.T, post Post) (code int) {
	t.Helper()
	command := post.Command(os.Args[0])
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "CUDA_VISIBLE_DEVICES=2,3")
	if said, _ := cmd.CombinedOutput(); len(said) > 0 {
		t.Errorf("the keeper said %s", said)
	}
	return cmd.ProcessState.ExitCode()
}

func TestAJobRunsOnceOnSlurmsGPUs(t *testing.T) {
	post, stdout := send(t, "echo $CUDA_VISIBLE_DEVICES; exit 7", time.Now().Add(time.Hour))
	if first, second := keep(t, post), keep(t, post); first != 7 || second != 0 {
		t.Errorf("two keepers exited with %d and %d", first, second)
	}
	printed, _ := os.ReadFile(stdout)
	if report, ok := post.Report(); !ok || report.Code != 7 || string(printed) != "2,3\n" {
		t.Errorf("it printed %q and reported %+v", printed, report)
	}
}

func TestAJobWithoutItsWorkerGivesItsNodeBack(t *testing.T) {
	post, stdout := send(t, "echo ran", time.Now().Add(-2*time.Hour))
	keep(t, post)
	printed, _ := os.ReadFile(stdout)
	if report, _ := post.Report(); !report.Fault || !strings.Contains(report.Problem, "lease") || len(printed) > 0 {
		t.Errorf("it printed %q and reported %+v", printed, report)
	}
}
