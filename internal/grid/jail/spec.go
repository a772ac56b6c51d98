package jail

import "time"

// Config says what all the jobs of one warden may reach.
type Config struct {
	Shares []Share
	// Private paths stay closed even inside a share or a system path. A job's own folders may lie in one.
	Private []string
	// Unconfined runs jobs with whatever isolation there is, even none, where [Check] fails.
	// Everywhere, it spares them the seccomp filter, which some harmless programs run into.
	Unconfined bool
	// FullPriority leaves jobs at the worker's priority. Otherwise they get about a tenth of a contested core.
	FullPriority bool
}

// A Share is a file or folder that the owner opens to jobs.
type Share struct {
	Path     string
	Writable bool
}

// A Spec describes one job. A limit of zero is no limit.
type Spec struct {
	Program  string   // a path, or a name to look for in the PATH of Env
	Args     []string // without the program's name
	Env      []string // the whole environment; of two values for a name, the last counts
	Folder   string   // the working folder, which must exist
	Writable []string // further folders of its own, which must exist

	// Stdout and Stderr name two files outside the job's folders. Each is created by the first write to it.
	// An empty name discards the stream.
	Stdout, Stderr string

	Devices []int // its GPUs; a job with none cannot open the GPUs' device files

	Time   time.Duration // not counting Exit.Paused
	Memory int64         // bytes resident, in all its processes
	Output int64         // bytes of stdout and stderr together
	Disk   int64         // bytes in Folder and Writable
	Lease  time.Duration // how long it may run without [Process.Extend]
}

// An Exit says how a job ended.
type Exit struct {
	// Code is 128+n after signal n, 127 if the program was not found and 126 if it could not be run.
	// It is never 0 when there is a Problem.
	Code     int
	Problem  string // in a user's words; empty if the program ended by itself and all its output was kept
	Exceeded Limit
	Fault    bool // the problem is the node's, so the job may well succeed on another

	Paused, CPU              time.Duration
	PeakMemory               int64 // 0 if the job was too brief and small to measure
	StdoutBytes, StderrBytes int64
}

// A Limit names one of the limits in a [Spec].
type Limit int

// The limits that a job can pass.
const (
	NoLimit Limit = iota
	TimeLimit
	MemoryLimit
	OutputLimit
	DiskLimit
)

func (l Limit) String() string {
	return [...]string{"none", "time", "memory", "output", "disk"}[l]
}

// Exit codes, as shells give them.
const (
	codeFailed    = 1
	codeCannotRun = 126
	codeNotFound  = 127
	codeSignalled = 128
	codeKilled    = codeSignalled + 9
)

// NotFound reports whether the program, or its interpreter, does not exist.
func (e *Exit) NotFound() bool {
	return e.Code == codeNotFound && e.Problem != "" && e.Exceeded == NoLimit
}
