package machine

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// controlGroups are those that limit this process, in either version of cgroups. Outside Linux there are none.
type controlGroups struct {
	root                      fs.FS
	cpuFolders, memoryFolders []string
}

func controlGroupsIn(root fs.FS) controlGroups {
	groups := controlGroups{root: root}
	for line := range strings.Lines(groups.read("proc/self", "cgroup")) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 {
			continue
		}
		controllers, unified := strings.Split(parts[1], ","), parts[1] == ""
		// A parent's limit binds too. A container may see only the topmost folder, which is then its own.
		for group := path.Join("/", parts[2]); ; group = path.Dir(group) {
			folder := path.Join("sys/fs/cgroup", parts[1], group)
			if unified || slices.Contains(controllers, "cpu") {
				groups.cpuFolders = append(groups.cpuFolders, folder)
			}
			if unified || slices.Contains(controllers, "memory") {
				groups.memoryFolders = append(groups.memoryFolders, folder)
			}
			if group == "/" {
				break
			}
		}
	}
	return groups
}

// cores returns the tightest CPU quota, or infinity.
func (g controlGroups) cores() float64 {
	cores := math.Inf(1)
	for _, folder := range g.cpuFolders {
		quota, period, ok := strings.Cut(g.read(folder, "cpu.max"), " ")
		if !ok {
			quota, period = g.read(folder, "cpu.cfs_quota_us"), g.read(folder, "cpu.cfs_period_us")
		}
		if number(quota) > 0 && number(period) > 0 {
			cores = min(cores, float64(number(quota))/float64(number(period)))
		}
	}
	return cores
}

// memory returns the tightest limit on memory, or the largest integer.
func (g controlGroups) memory() int64 {
	memory := int64(math.MaxInt64)
	for _, folder := range g.memoryFolders {
		if limit := g.memoryLimit(folder); limit > 0 {
			memory = min(memory, limit)
		}
	}
	return memory
}

// freeMemory returns the least room under any limit, or the largest integer. Cached files count as room.
func (g controlGroups) freeMemory() int64 {
	free := int64(math.MaxInt64)
	for _, folder := range g.memoryFolders {
		if limit := g.memoryLimit(folder); limit > 0 {
			used := int64(0)
			for line := range strings.Lines(g.read(folder, "memory.stat")) {
				name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
				unified := name == "anon" || name == "shmem" && g.read(folder, "memory.max") != ""
				if unified || name == "total_rss" || name == "total_shmem" {
					used += number(value)
				}
			}
			free = min(free, max(limit-used, 0))
		}
	}
	return free
}

func (g controlGroups) memoryLimit(folder string) int64 {
	return max(number(g.read(folder, "memory.max")), number(g.read(folder, "memory.limit_in_bytes")))
}

func (g controlGroups) read(folder, name string) string {
	text, _ := fs.ReadFile(g.root, path.Join(folder, name))
	return strings.TrimSpace(string(text))
}

// number returns 0 for "max" and for a missing file.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
