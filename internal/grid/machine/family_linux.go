package machine

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"
	"golang.org/x/sys/unix"
)

// Positions in /proc/PID/stat, counted from the field after the name.
const (
	parentField    = 1
	firstTimeField = 11 // user and system time, and then those of the children that it has reaped
	timeFields     = 4
)

// familySeconds returns the CPU time of this process and all its descendants, living or reaped.
// gopsutil leaves out reaped children, and so every job that is briefer than the interval.
func familySeconds() float64 {
	childrenOf := listedChildren
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		childrenOf = scanChildren()
	}
	// A process that is reaped during a walk may be missed. Parents are read first, so none counts twice.
	self := strconv.Itoa(os.Getpid())
	return float64(max(treeTicks(self, childrenOf), treeTicks(self, childrenOf))) / cpu.ClocksPerSec
}

func treeTicks(pid string, childrenOf func(pid string) []string) (ticks int64) {
	fields := statFields(pid)
	if fields == nil {
		return 0
	}
	for _, field := range fields[firstTimeField:][:timeFields] {
		ticks += number(field)
	}
	for _, child := range childrenOf(pid) {
		ticks += treeTicks(child, childrenOf)
	}
	return ticks
}

func statFields(pid string) []string {
	text, _ := os.ReadFile("/proc/" + pid + "/stat")
	stat := string(text)
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) < firstTimeField+timeFields {
		return nil
	}
	return fields
}

func listedChildren(pid string) (children []string) {
	threads, _ := os.ReadDir("/proc/" + pid + "/task")
	for _, thread := range threads {
		list, _ := os.ReadFile(filepath.Join("/proc", pid, "task", thread.Name(), "children"))
		children = append(children, strings.Fields(string(list))...)
	}
	return children
}

// scanChildren reads every process's parent, for kernels built without CONFIG_PROC_CHILDREN.
func scanChildren() func(pid string) []string {
	byParent := map[string][]string{}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		pid := filepath.Base(folder)
		if fields := statFields(pid); fields != nil {
			byParent[fields[parentField]] = append(byParent[fields[parentField]], pid)
		}
	}
	return func(pid string) []string { return byParent[pid] }
}

// allowedCores tells whether this process may run on the core with a name such as "cpu3".
func allowedCores() func(name string) bool {
	var set unix.CPUSet
	err := unix.SchedGetaffinity(os.Getpid(), &set)
	return func(name string) bool { return err != nil || set.IsSet(int(number(strings.TrimPrefix(name, "cpu")))) }
}
