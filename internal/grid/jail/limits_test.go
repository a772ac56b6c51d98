package jail

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const megabyte = 1 << 20

func init() {
	roles["hog"] = func([]string) {
		memory, err := syscall.Mmap(-1, 0, 100*megabyte, syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
		exitOn(err)
		for i := 0; i < len(memory); i += os.Getpagesize() {
			memory[i] = 1
		}
		time.Sleep(time.Minute)
	}
}

func wantExceeded(t *testing.T, exit Exit, limit Limit) {
	t.Helper()
	if exit.Exceeded != limit || exit.Code == 0 || exit.Fault || !strings.Contains(exit.Problem, limit.String()) {
		t.Errorf("want the %v limit passed: %+v", limit, exit)
	}
}

func TestTimeLimit(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.shell(`trap 'exit 0' TERM; sleep 60 & wait`)
	spec.Time = 100 * time.Millisecond
	wantExceeded(t, n.Start(spec).Wait(), TimeLimit)
}

func TestMemoryLimitCoversAllProcesses(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.role("hog")
	spec.Program, spec.Args = "sh", []string{"-c", `("$0" &); "$0"`, spec.Program}
	spec.Memory = 180 * megabyte
	exit := n.Start(spec).Wait()
	wantExceeded(t, exit, MemoryLimit)
	if exit.PeakMemory <= spec.Memory || exit.CPU == 0 {
		t.Errorf("its use was not measured: %+v", exit)
	}
}

func TestOutputLimit(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	for _, script := range []string{`yes`, `printf %600s; printf %600s >&2`} {
		spec := n.shell(script)
		spec.Output = 1000
		exit := n.Start(spec).Wait()
		wantExceeded(t, exit, OutputLimit)
		if kept := len(contents(spec.Stdout) + contents(spec.Stderr)); kept != 1000 || exit.StdoutBytes+exit.StderrBytes != 1000 {
			t.Errorf("%s: %d bytes were kept: %+v", script, kept, exit)
		}
	}
	spec := n.shell(`printf %1000s`)
	spec.Output = 1000
	n.succeeds(spec)
}

func TestDiskLimit(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	const fill = `head -c 700000 /dev/urandom >a; head -c 700000 /dev/urandom >"$TMPDIR/b"`
	for _, script := range []string{fill, fill + "; exec sleep 600"} {
		spec := n.shell(script)
		spec.Disk = megabyte
		wantExceeded(t, n.Start(spec).Wait(), DiskLimit)
	}
	spec := n.shell(`head -c 700000 /dev/urandom >a; ln a b; ln -s /usr c`)
	spec.Disk = megabyte
	n.succeeds(spec)
}

func TestAllOutputIsStoredWhenWaitReturns(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.command("head", "-c", "50000000", "/dev/zero")
	if exit := n.Start(spec).Wait(); exit.Code != 0 || exit.StdoutBytes != 50e6 || sizeOf(spec.Stdout) != 50e6 {
		t.Errorf("%d bytes are stored: %+v", sizeOf(spec.Stdout), exit)
	}
}

func TestOutputThatCannotBeWrittenFailsTheJob(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	for file, problem := range map[string]string{"/dev/full": "disk is full", filepath.Join(n.dir, "absent", "stdout"): "no such file"} {
		if file == "/dev/full" && !exists(file) {
			continue
		}
		spec := n.shell(`echo lost; exit 0`)
		spec.Stdout = file
		if exit := n.Start(spec).Wait(); exit.Code == 0 || !exit.Fault || !strings.Contains(exit.Problem, problem) {
			t.Errorf("writing to %s: %+v", file, exit)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
