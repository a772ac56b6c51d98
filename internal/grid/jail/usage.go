package jail

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	memoryEvery = 200 * time.Millisecond
	diskEvery   = time.Second
	// A poll is followed by a rest this many times as long, so that huge jobs are polled less often...
	restFactor = 50
	// ...but a poll that was merely held up does not end the watch.
	longestRest = 25
)

// watch starts polling what the job uses.
func (j *job) watch() {
	var gauge memoryGauge
	go j.poll(memoryEvery, func() { j.checkMemory(&gauge) })
	if j.spec.Disk > 0 {
		go j.poll(diskEvery, j.checkDisk)
	}
}

func (j *job) poll(every time.Duration, check func()) {
	for {
		began := time.Now()
		check()
		select {
		case <-j.over:
			return
		case <-time.After(min(max(every, restFactor*time.Since(began)), longestRest*every)):
		}
	}
}

func (j *job) checkMemory(gauge *memoryGauge) {
	j.mu.Lock()
	pid, peak := j.pid, j.peakMemory
	j.mu.Unlock()
	if pid == 0 {
		return
	}
	used := gauge.read(pid, peak)
	j.mu.Lock()
	j.peakMemory = max(peak, used)
	j.mu.Unlock()
	if j.spec.Memory > 0 && used > j.spec.Memory {
		j.abort(verdict{exceeded: MemoryLimit, problem: "used more memory than its limit of " + bytesText(j.spec.Memory)})
	}
}

func (j *job) checkDisk() {
	if j.spec.Disk > 0 && diskUse(j.spec.folders()) > j.spec.Disk {
		j.abort(verdict{exceeded: DiskLimit, problem: "its files, inputs included, passed the worker's disk limit of " + bytesText(j.spec.Disk)})
	}
}

func (s Spec) folders() []string { return append([]string{s.Folder}, s.Writable...) }

// diskUse adds up the blocks that the folders' contents take, counting each file once however many names it has.
func diskUse(folders []string) (total int64) {
	type identity struct{ device, inode uint64 }
	seen := map[identity]bool{}
	for _, folder := range folders {
		if isEmpty(folder) {
			continue
		}
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == folder {
				return nil //nolint:nilerr // files come and go under a running job
			}
			if info, err := entry.Info(); err == nil {
				stat := info.Sys().(*syscall.Stat_t)
				id := identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev's type varies by system
				if !seen[id] {
					seen[id] = true
					total += stat.Blocks * 512
				}
			}
			return nil
		})
	}
	return total
}

// isEmpty spares most brief jobs the walk, which costs twice as much. In doubt it says no.
func isEmpty(folder string) bool {
	fd, err := syscall.Open(folder, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd)
	var entries [512]byte
	for {
		n, err := syscall.ReadDirent(fd, entries[:])
		if n <= 0 {
			return err == nil
		}
		if _, count, _ := syscall.ParseDirent(entries[:n], 1, nil); count > 0 {
			return false
		}
	}
}

func cpuTime(usage *syscall.Rusage) time.Duration {
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// peakResident returns the peak of the job's largest process, which catches what fell between two polls.
func peakResident(usage *syscall.Rusage) int64 {
	peak := int64(usage.Maxrss) //nolint:unconvert // 32 bits on some systems
	if runtime.GOOS == "darwin" {
		return peak
	}
	// Linux counts the time before exec, when the job was as large as the warden.
	var own syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &own) != nil || usage.Maxrss <= 2*own.Maxrss {
		return 0
	}
	return peak * 1024
}

func bytesText(n int64) string {
	if n%1000 == 0 {
		return humanize.Bytes(uint64(n))
	}
	return humanize.IBytes(uint64(n))
}
