package jail

import (
	"os"
	"strconv"
)

// A memoryGauge measures one job's memory. Mapped files don't count, since the kernel can drop their pages.
type memoryGauge struct {
	known map[int]bool // the processes at the last reading
}

// read returns the bytes that the job has resident. A result that is not above floor may be an overestimate.
func (g *memoryGauge) read(main int, floor int64) int64 {
	schedulePatrol()
	resident := g.residentSets(main)
	var total int64
	for _, size := range resident {
		total += size
	}
	if len(resident) == 1 || total <= floor {
		return total
	}
	// A fork or an exit during one pass shifts pages between the processes, so that some count twice.
	if total = proportionalTotal(resident); total > floor {
		total = min(total, proportionalTotal(resident))
	}
	return total
}

// residentSets is cheap, but counts a page for each process that shares it.
func (g *memoryGauge) residentSets(main int) map[int]int64 {
	type footprint struct{ virtual, anonymous, shared, mapped int64 }
	footprints, resident, known := map[int]footprint{}, map[int]int64{}, map[int]bool{}
	walkTree(main, childLister(), func(pid, parent int) {
		if known[pid] = true; !g.known[pid] {
			offerToOOMKiller(pid)
		}
		status := statusOfLiveThread(pid)
		f := footprint{field(status, "VmSize"), field(status, "RssAnon"), field(status, "RssShmem"), field(status, "RssFile")}
		footprints[pid] = f
		// Between vfork and exec, a child shows its parent's memory as its own.
		if f.anonymous >= 0 && f != footprints[parent] {
			resident[pid] = (f.anonymous + f.shared) << 10
		}
	})
	g.known = known
	return resident
}

// statusOfLiveThread also serves a process whose first thread has exited, and so shows no memory.
func statusOfLiveThread(pid int) string {
	status := readProc(pid, "status")
	if field(status, "VmSize") < 0 {
		if threads := numberedEntries(procPath(pid, "task")); len(threads) > 1 {
			return readProc(pid, "task/"+strconv.Itoa(threads[1])+"/status")
		}
	}
	return status
}

// proportionalTotal divides each page among the processes that share it, at the cost of walking their page tables.
func proportionalTotal(resident map[int]int64) (total int64) {
	for pid, size := range resident {
		rollup := readProc(pid, "smaps_rollup")
		switch {
		case field(rollup, "Pss_Anon") >= 0:
			total += (field(rollup, "Pss_Anon") + field(rollup, "Pss_Shmem")) << 10
		case field(rollup, "Pss") >= 0: // before Linux 5.3
			total += min(size, field(rollup, "Pss")<<10)
		case field(statusOfLiveThread(pid), "VmSize") >= 0: // it still runs, but may not be inspected
			total += size
		}
	}
	return total
}

// offerToOOMKiller makes the kernel choose the process, and those it starts, before any of the owner's.
func offerToOOMKiller(pid int) {
	_ = os.WriteFile(procPath(pid, "oom_score_adj"), []byte("1000"), 0)
}
