package jail

import (
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// A callTable has one architecture's numbers for the system calls that the filter judges.
type callTable struct {
	architecture                                   uint32
	socket, socketpair, ioUringSetup               uint32
	socketcall                                     uint32 // 0 if there is none
	prlimit, setpriority, ioprioSet                uint32
	schedSetparam, schedSetscheduler, schedSetattr uint32
}

// callTables has, by GOARCH, the architectures whose programs a job may run.
var callTables = map[string][]callTable{
	"amd64": {nativeCalls(unix.AUDIT_ARCH_X86_64), i386Calls},
	"arm64": {nativeCalls(unix.AUDIT_ARCH_AARCH64)},
}

func nativeCalls(architecture uint32) callTable {
	return callTable{
		architecture: architecture,
		socket:       unix.SYS_SOCKET, socketpair: unix.SYS_SOCKETPAIR, ioUringSetup: unix.SYS_IO_URING_SETUP,
		prlimit: unix.SYS_PRLIMIT64, setpriority: unix.SYS_SETPRIORITY, ioprioSet: unix.SYS_IOPRIO_SET,
		schedSetparam: unix.SYS_SCHED_SETPARAM, schedSetscheduler: unix.SYS_SCHED_SETSCHEDULER, schedSetattr: unix.SYS_SCHED_SETATTR,
	}
}

var i386Calls = callTable{
	architecture: unix.AUDIT_ARCH_I386,
	socket:       359, socketpair: 360, ioUringSetup: 425, socketcall: 102,
	prlimit: 340, setpriority: 97, ioprioSet: 289,
	schedSetparam: 154, schedSetscheduler: 156, schedSetattr: 351,
}

const (
	firstX32Call     = 0x40000000 // x32 shares amd64's architecture, under other numbers
	socketTypeBits   = 0xf
	socketcallSocket = 1
	socketcallPair   = 8
	ioprioWhoProcess = 1
)

// jobFilter refuses what the given version of Landlock lets through.
func jobFilter(landlock int) filter {
	f := slices.Clone(loadArchitecture)
	for _, calls := range callTables[runtime.GOARCH] {
		rules := calls.spareOtherProcesses()
		if landlock < namedSocketsSince {
			rules = append(rules, calls.refuseUnixSockets()...)
		}
		f = append(f, ifEqual(calls.architecture, loadCall, ifAtLeast(firstX32Call, failWith(unix.ENOSYS)), rules, permit)...)
	}
	return append(f, killProcess...)
}

// spareOtherProcesses lets a process change only its own limits and priority: a limit on CPU time is as good
// as SIGKILL. A filter cannot tell whose an id is, so it takes only 0, the caller. That is why
// sched_setaffinity is left out: OpenMP and MPI pin their threads by id, and give up if they can't.
func (c callTable) spareOtherProcesses() filter {
	refuse := failWith(unix.EPERM)
	onlyCaller := func(id uint32) filter { return slices.Concat(loadArgument(id), ifEqual(0, permit), refuse) }
	permitIfNull := func(pointer uint32) filter {
		return slices.Concat(loadArgument(pointer), ifEqual(0, loadHighHalf(pointer), ifEqual(0, permit)))
	}
	return slices.Concat(
		ifEqual(c.prlimit, permitIfNull(2), onlyCaller(0)),
		ifEqual(c.setpriority, loadArgument(0), ifEqual(unix.PRIO_PROCESS, onlyCaller(1)), refuse),
		ifEqual(c.ioprioSet, loadArgument(0), ifEqual(ioprioWhoProcess, onlyCaller(1)), refuse),
		ifEqual(c.schedSetparam, onlyCaller(0)),
		ifEqual(c.schedSetscheduler, onlyCaller(0)),
		ifEqual(c.schedSetattr, onlyCaller(0)),
	)
}

// refuseUnixSockets leaves only the pairs that stay tied to each other. One of datagrams can send to any path.
func (c callTable) refuseUnixSockets() filter {
	refuse := failWith(unix.EACCES)
	f := slices.Concat(
		ifEqual(c.socket, loadArgument(0), ifEqual(unix.AF_UNIX, refuse), permit),
		ifEqual(c.socketpair, loadArgument(1), keepBits(socketTypeBits),
			ifEqual(unix.SOCK_STREAM, permit), ifEqual(unix.SOCK_SEQPACKET, permit), refuse),
		// A ring makes sockets with no system call. Programs fall back as on a kernel without it.
		ifEqual(c.ioUringSetup, failWith(unix.ENOSYS)),
	)
	if c.socketcall == 0 {
		return f
	}
	// Its other arguments are in memory, which a filter cannot read.
	return append(f, ifEqual(c.socketcall, loadArgument(0), ifEqual(socketcallSocket, refuse), ifEqual(socketcallPair, refuse), permit)...)
}
