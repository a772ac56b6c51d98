package jail

import (
	"os"
	"strconv"
	"strings"
)

// members returns the processes of the job with the given main process, parents first.
func members(main int) (pids []int) {
	walkTree(main, childLister(), func(pid, _ int) { pids = append(pids, pid) })
	return pids
}

// walkTree visits root and its descendants, each after its parent.
func walkTree(root int, childrenOf func(pid int) []int, visit func(pid, parent int)) {
	parents := map[int]int{root: 0}
	for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		for _, child := range childrenOf(pid) {
			if _, seen := parents[child]; !seen {
				parents[child] = pid
				queue = append(queue, child)
			}
		}
		visit(pid, parents[pid])
	}
}

// childLister returns the cheapest way that this kernel has to list a process's children.
func childLister() func(pid int) []int {
	if _, err := orphanList(); err != nil {
		return scanChildren()
	}
	return listedChildren
}

func listedChildren(pid int) (pids []int) {
	for _, thread := range numberedEntries(procPath(pid, "task")) {
		pids = append(pids, numbers(strings.Fields(readProc(pid, "task/"+strconv.Itoa(thread)+"/children")))...)
	}
	return pids
}

// scanChildren reads every process's parent, for kernels built without CONFIG_PROC_CHILDREN.
func scanChildren() func(pid int) []int {
	byParent := map[int][]int{}
	for _, pid := range numberedEntries("/proc") {
		parent := int(field(readProc(pid, "status"), "PPid"))
		byParent[parent] = append(byParent[parent], pid)
	}
	return func(pid int) []int { return byParent[pid] }
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// readProc returns nothing for a process that is gone.
func readProc(pid int, name string) string {
	text, _ := os.ReadFile(procPath(pid, name))
	return string(text)
}

// field returns the number on the line "name: number", which is never the first, or -1.
func field(text, name string) int64 {
	_, rest, _ := strings.Cut(text, "\n"+name+":")
	line, _, _ := strings.Cut(rest, "\n")
	n, err := strconv.ParseInt(strings.TrimSpace(strings.TrimSuffix(line, "kB")), 10, 64)
	if err != nil {
		return -1
	}
	return n
}

func numberedEntries(folder string) []int {
	dir, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	return numbers(names)
}

func numbers(words []string) (values []int) {
	for _, word := range words {
		if n, err := strconv.Atoi(word); err == nil && n > 0 {
			values = append(values, n)
		}
	}
	return values
}
