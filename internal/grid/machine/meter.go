package machine

import (
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/mem"
)

// shortestInterval is the least over which CPU use means anything, since the kernel counts in hundredths of a second.
const shortestInterval = 200 * time.Millisecond

// Load is how busy the machine is. What cannot be measured is 0.
type Load struct {
	// OtherCores were kept busy by anything but this process and its descendants, ended ones included.
	// One reading can be off by a few tenths, so a decision should rest on several.
	OtherCores float64
	// BusyCores were kept busy by anything at all. Both count only the cores that this process may run on.
	BusyCores float64

	FreeMemory, FreeDisk int64 // bytes
}

// A Meter measures the load. It is safe for concurrent use.
type Meter struct {
	dir    string
	groups controlGroups

	mu          sync.Mutex
	last        sample
	other, busy float64
}

// A sample has the seconds of CPU used so far.
type sample struct {
	at            time.Time
	machine, ours float64
}

// NewMeter starts measuring. The disk is the one that holds dir.
func NewMeter(dir string) *Meter {
	return &Meter{dir: dir, groups: controlGroupsIn(os.DirFS("/")), last: takeSample()}
}

// Read returns the mean use of cores since the last Read, and what is free now. Within a fifth of a second
// of the last Read it repeats that one's cores.
func (m *Meter) Read() Load {
	var load Load
	load.OtherCores, load.BusyCores = m.cores()
	if memory, err := mem.VirtualMemory(); err == nil {
		load.FreeMemory = min(int64(memory.Available), m.groups.freeMemory())
	}
	if usage, err := disk.Usage(existingAncestor(m.dir)); err == nil {
		load.FreeDisk = int64(usage.Free)
	}
	return load
}

func (m *Meter) cores() (other, busy float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.last.at) >= shortestInterval {
		now := takeSample()
		seconds := now.at.Sub(m.last.at).Seconds()
		m.busy = min(max(now.machine-m.last.machine, 0)/seconds, float64(runtime.NumCPU()))
		// Our total falls when a descendant's time is lost, as when it is orphaned.
		m.other = max(m.busy-max(now.ours-m.last.ours, 0)/seconds, 0)
		m.last = now
	}
	return m.other, m.busy
}

func takeSample() sample {
	s := sample{ours: familySeconds(), at: time.Now()}
	cores, _ := cpu.Times(true)
	allowed := allowedCores()
	for _, core := range cores {
		if allowed(core.CPU) {
			s.machine += core.User + core.Nice + core.System + core.Irq + core.Softirq
		}
	}
	return s
}
