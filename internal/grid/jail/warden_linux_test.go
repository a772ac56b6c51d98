package jail

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestKillingAWorkerByNameOrGroupMissesItsWarden(t *testing.T) {
	t.Parallel()
	spec := (&node{t: t, dir: t.TempDir()}).sprawl("wait")
	worker := workerFor(t, spec)
	worker.Args[0] = "/usr/bin/market-grid"
	_, err := worker.StdinPipe()
	must(t, err)
	must(t, worker.Start())
	pids := printedPIDs(t, spec, 3)

	warden := int(field(readProc(pids[0], "status"), "PPid"))
	if name, line := readProc(warden, "comm"), readProc(warden, "cmdline"); name != "job-warden\n" || line != "job-warden\x00" {
		t.Errorf("the warden's name is %q, and its command line %q", name, line)
	}
	if session, _ := unix.Getsid(warden); session != warden {
		t.Errorf("warden %d is in session %d", warden, session)
	}
	must(t, unix.Kill(-worker.Process.Pid, unix.SIGKILL))
	_ = worker.Wait()
	eventually(t, "the job and the warden are gone", allIn("gone", append(pids, warden)))
}
