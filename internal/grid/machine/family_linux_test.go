package machine

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"
)

func TestBriefJobsOfALivingChildAreOurOwnWork(t *testing.T) {
	meter := NewMeter(t.TempDir())
	start := meter.last
	// Like a warden, the shell reaps brief children and lives on. It stops when they have used 0.3 s.
	warden := exec.CommandContext(t.Context(), "sh", "-c", `
		until set -- $(cat /proc/$$/stat); [ $((${16} + ${17})) -ge 30 ]; do :; done; echo; read line`)
	stdin, _ := warden.StdinPipe()
	stdout, _ := warden.StdoutPipe()
	if err := warden.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadByte(); err != nil {
		t.Fatal(err)
	}
	if used := familySeconds() - start.ours; used < 0.29 {
		t.Errorf("only %.2f s count as ours", used)
	}
	if load := meter.Read(); load.BusyCores > 0 && load.OtherCores >= load.BusyCores {
		t.Errorf("all the work counts as others': %+v", load)
	}
	if found := scanChildren()(strconv.Itoa(os.Getpid())); !slices.Contains(found, strconv.Itoa(warden.Process.Pid)) {
		t.Errorf("a scan finds the children %v", found)
	}
	fmt.Fprintln(stdin)
	if err := warden.Wait(); err != nil {
		t.Error(err)
	}
}
