//go:build !linux

package machine

import (
	"os"

	"github.com/shirou/gopsutil/v4/process"
)

// familySeconds returns the CPU time of this process and its living descendants. That of ended ones is not
// to be had here, so brief jobs count as others' work.
func familySeconds() (seconds float64) {
	all, _ := process.Processes()
	byParent := map[int32][]*process.Process{}
	for _, p := range all {
		if parent, err := p.Ppid(); err == nil {
			byParent[parent] = append(byParent[parent], p)
		}
	}
	for queue := []*process.Process{{Pid: int32(os.Getpid())}}; len(queue) > 0; queue = queue[1:] {
		if times, err := queue[0].Times(); err == nil {
			seconds += times.User + times.System
		}
		queue = append(queue, byParent[queue[0].Pid]...)
	}
	return seconds
}

func allowedCores() func(name string) bool { return func(string) bool { return true } }
