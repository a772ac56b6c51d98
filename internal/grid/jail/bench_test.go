package jail

import (
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// BenchmarkTrue runs `true`, two at a time. Its cpu-µs/op includes the warden and the jobs, and unlike
// ns/op means something on a busy machine.
func BenchmarkTrue(b *testing.B) {
	program, err := exec.LookPath("true")
	must(b, err)
	b.Run("bare", func(b *testing.B) {
		before := familyCPU()
		twoAtATime(b, func() bool { return exec.Command(program).Run() == nil })
		reportCPU(b, before)
	})
	b.Run("jailed", func(b *testing.B) {
		n := openNode(b, b.TempDir(), func(s *settings) { s.FullPriority = true })
		spec := n.command(program)
		spec.Time, spec.Lease, spec.Memory, spec.Output, spec.Disk = time.Hour, time.Hour, 1<<30, 1<<30, 1<<30
		before := familyCPU()
		twoAtATime(b, func() bool { return n.Start(spec).Wait().Code == 0 })
		n.Close() // a child's time is known once it has been reaped
		reportCPU(b, before)
	})
}

func BenchmarkOpen(b *testing.B) {
	for b.Loop() {
		w, err := Open(Config{Unconfined: true})
		must(b, err)
		w.Close()
	}
}

func twoAtATime(b *testing.B, run func() bool) {
	b.Helper()
	var started atomic.Int64
	var lanes sync.WaitGroup
	b.ResetTimer()
	for range 2 {
		lanes.Go(func() {
			for started.Add(1) <= int64(b.N) {
				if !run() {
					b.Error("a job failed")
					return
				}
			}
		})
	}
	lanes.Wait()
	b.StopTimer()
}

func familyCPU() time.Duration {
	var own, reaped syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &own)
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &reaped)
	return cpuTime(&own) + cpuTime(&reaped)
}

func reportCPU(b *testing.B, before time.Duration) {
	b.Helper()
	b.ReportMetric(float64((familyCPU()-before).Microseconds())/float64(b.N), "cpu-µs/op")
}
