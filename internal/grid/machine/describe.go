package machine

import (
	"math"
	"os"
	"runtime"

	"github.com/shirou/gopsutil/v4/mem"
)

// Describe returns the cores and the bytes of memory that this process and its jobs can use together,
// given its CPU affinity and the limits of its control groups.
func Describe() (cores int, memory int64) {
	cores = runtime.NumCPU()
	if stats, err := mem.VirtualMemory(); err == nil {
		memory = int64(stats.Total)
	}
	groups := controlGroupsIn(os.DirFS("/"))
	quota := max(1, math.Floor(groups.cores()))
	return int(min(float64(cores), quota)), min(memory, groups.memory())
}
