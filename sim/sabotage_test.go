package sim_test

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var sabotage = flag.Bool("faults.sabotage", false, "break the protocol on purpose, and see that the fault simulation notices")

// Each case compiles the agents with one line changed, which takes too long for every test run.
func TestFaultSimulationNoticesSabotage(t *testing.T) {
	for name, c := range map[string]struct{ file, sound, broken, complaint string }{
		"retry before the lease has ended":    {"broker.go", "leaseEnd.Add(b.Timing.Lease / 2)", "leaseEnd.Add(-b.Timing.Lease / 2)", "while it ran"},
		"trust every award":                   {"manager_sell.go", "case hasRoom && inTime", "case (hasRoom || !pushed) && inTime", "cores that are in use"},
		"pay twice":                           {"broker_funds.go", "earnings, price)", "earnings, price)\nif c.retries > 0 { b.ledger.Transfer(w.funds, earnings, price) }", "sellers earned"},
		"hold the escrow twice after a crash": {"broker_funds.go", "b.ledger.Transfer(w.escrow, w.funds, w.escrow.Balance())", "", "still held"},
		"never expire a hold":                 {"manager.go", "m.dropHolds(market.Time(alarm))", "_ = alarm", "after the deadline"},
		"keep an ended job's record":          {"broker.go", "b.Journal.Erase(uint64(c.job.ID))", "_ = c", "ended twice|after its end|still held"},
		"forget jobs in a crash":              {"broker.go", "		b.restore()", "", "never ended"},
	} {
		t.Run(name, func(t *testing.T) {
			path, err := filepath.Abs(filepath.Join("..", "agents", c.file))
			if err != nil {
				t.Fatal(err)
			}
			source, err := os.ReadFile(path)
			if err != nil || strings.Count(string(source), c.sound) != 1 {
				t.Fatalf("%s does not have the line to break exactly once: %v", c.file, err)
			}
			if !*sabotage {
				t.Skip("run with -faults.sabotage")
			}
			overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{path: write(t, c.file, strings.Replace(string(source), c.sound, c.broken, 1))}})
			if err != nil {
				t.Fatal(err)
			}
			out, _ := exec.CommandContext(t.Context(), "go", "test", "-overlay", write(t, "overlay.json", string(overlay)), "-run", "TestFaultSimulation$", "-failfast", ".").CombinedOutput()
			found := regexp.MustCompile(`.*(` + c.complaint + `).*\n.*Replay it with -faults.first \d+`).Find(out)
			if t.Logf("%s", found); found == nil {
				t.Errorf("it went unnoticed:\n%.2000s", out)
			}
		})
	}
}
