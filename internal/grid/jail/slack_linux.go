package jail

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// wardenSlack is how late the warden's timers may fire. While any goroutine works, Go's monitor thread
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
	return time.Duration(nanoseconds), func() {
		_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(nanoseconds), 0, 0, 0)
		runtime.UnlockOSThread()
	}
}
