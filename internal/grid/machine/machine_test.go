package machine

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"
	"time"

	"github.com/shirou/gopsutil/v4/disk"
)

func TestDescribe(t *testing.T) {
	if cores, memory := Describe(); cores < 1 || cores > runtime.NumCPU() || memory < 1<<20 || memory > 1<<50 {
		t.Errorf("%d cores and %d bytes", cores, memory)
	}
}

func TestLimitsOfControlGroups(t *testing.T) {
	for name, c := range map[string]struct {
		files        map[string]string
		cores        float64
		memory, free int64
	}{
		"none": {nil, math.Inf(1), math.MaxInt64, math.MaxInt64},
		"version 2, limited by a parent": {map[string]string{
			"proc/self/cgroup":             "0::/a/b\n",
			"sys/fs/cgroup/a/b/cpu.max":    "max 100000\n",
			"sys/fs/cgroup/a/b/memory.max": "max\n",
			"sys/fs/cgroup/a/cpu.max":      "250000 100000\n",
			"sys/fs/cgroup/a/memory.max":   "1000\n",
			"sys/fs/cgroup/a/memory.stat":  "anon 300\nfile 600\nshmem 100\n",
		}, 2.5, 1000, 600},
		"version 1, in a container": {map[string]string{
			"proc/self/cgroup":                            "4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  "50000\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes":  "1000\n",
			"sys/fs/cgroup/memory/memory.stat":            "rss 300\nshmem 100\ntotal_rss 300\ntotal_shmem 100\n",
		}, 0.5, 1000, 600},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if g := controlGroupsIn(root); g.cores() != c.cores || g.memory() != c.memory || g.freeMemory() != c.free {
			t.Errorf("%s: %v cores, %d bytes, %d free", name, g.cores(), g.memory(), g.freeMemory())
		}
	}
}

func TestLoadIsWithinTheMachine(t *testing.T) {
	meter := NewMeter(filepath.Join(t.TempDir(), "not", "yet"))
	time.Sleep(shortestInterval)
	load := meter.Read()
	_, memory := Describe()
	if load.OtherCores < 0 || load.OtherCores > load.BusyCores || load.BusyCores > float64(runtime.NumCPU()) ||
		load.FreeMemory <= 0 || load.FreeMemory > memory || load.FreeDisk <= 0 {
		t.Errorf("load = %+v", load)
	}
}

func TestNetworkFileSystems(t *testing.T) {
	mounts := []disk.PartitionStat{
		{Mountpoint: "/", Fstype: "ext4"},
		{Mountpoint: "/home", Fstype: "autofs"},
		{Mountpoint: "/home", Fstype: "nfs4"},
		{Mountpoint: "/home/me/local", Fstype: "xfs"},
		{Mountpoint: "/mnt/lab", Fstype: "fuse.sshfs"},
	}
	for dir, want := range map[string]string{"/": "", "/home": "NFS", "/home/me": "NFS", "/homework": "", "/home/me/local/x": "", "/mnt/lab/x": "sshfs"} {
		if kind, yes := networkKind(dir, mounts); kind != want || yes != (want != "") {
			t.Errorf("%s is on %q, want %q", dir, kind, want)
		}
	}
}

func TestFolderIsJudgedByWhereItsLinksLead(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink("/dev", link); err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(link, "not", "yet")
	if kind, yes := OnNetworkFileSystem(dir); yes || existingAncestor(dir) != "/dev" {
		t.Errorf("it is under %s, on %q", existingAncestor(dir), kind)
	}
}
