package jail

import (
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// wardenSlack is how late the timers of the warden, and of a node, may fire. While any goroutine works, Go's monitor thread
// sleeps for 20 µs at a time, and those wake-ups cost a brief job as much as Landlock does.
const wardenSlack = time.Millisecond

// slacken makes the processes that the calling goroutine starts inherit wardenSlack, until it calls restore.
// The warden cannot do this itself, as the monitor is running before main. It returns the slack that it found.
func slacken() (usual time.Duration, restore func()) {
	runtime.LockOSThread()
	nanoseconds, err := unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0)
	if err != nil || nanoseconds == 0 { // a real-time thread has none
		return 0, runtime.UnlockOSThread
	}
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(wardenSlack), 0, 0, 0)
	if usual, err = time.ParseDuration(os.Getenv(usualSlack)); err != nil {
		usual = time.Duration(nanoseconds)
	}
	return usual, func() {
		_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(nanoseconds), 0, 0, 0)
		runtime.UnlockOSThread()
	}
}

// usualSlack names the variable in which a slackened process keeps what its jobs are to have.
const usualSlack = "GRIDMARKET_TIMER_SLACK"

// SlackenTimers starts the program afresh in the same process, with the warden's slack, unless it has
// that already. A node then dispatches a fifth more jobs a second. It must be called before anything is opened.
func SlackenTimers() {
	if os.Getenv(usualSlack) != "" {
		return
	}
	usual, restore := slacken()
	defer restore()
	if program, err := os.Executable(); err == nil && usual > 0 {
		_ = unix.Exec(program, os.Args, append(os.Environ(), usualSlack+"="+usual.String())) // or it goes on as it is
	}
}
