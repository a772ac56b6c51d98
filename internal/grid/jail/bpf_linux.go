package jail

import (
	"slices"

	"golang.org/x/sys/unix"
)

// A filter is a seccomp program, or a part of one.
type filter []unix.SockFilter

// These load 32 bits of struct seccomp_data, for the tests that follow them.
var (
	loadCall         = load(0)
	loadArchitecture = load(4)
)

// loadArgument loads the low half, which is all that the kernel reads of an int.
func loadArgument(index uint32) filter { return load(16 + 8*index) }

func loadHighHalf(index uint32) filter { return load(20 + 8*index) }

func load(offset uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func keepBits(mask uint32) filter { return filter{{Code: unix.BPF_ALU | unix.BPF_AND, K: mask}} }

// These end the program.
var (
	permit      = answer(unix.SECCOMP_RET_ALLOW)
	killProcess = answer(unix.SECCOMP_RET_KILL_PROCESS)
)

func failWith(errno unix.Errno) filter { return answer(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

func answer(action uint32) filter { return filter{{Code: unix.BPF_RET, K: action}} }

func ifEqual(value uint32, then ...filter) filter { return branch(unix.BPF_JEQ, value, then) }

func ifAtLeast(value uint32, then ...filter) filter { return branch(unix.BPF_JGE, value, then) }

func branch(test uint16, value uint32, then []filter) filter {
	body := slices.Concat(then...)
	if len(body) > 255 {
		panic("jail: a branch of the filter is too long to jump over")
	}
	return append(filter{{Code: unix.BPF_JMP | test, K: value, Jf: uint8(len(body))}}, body...)
}

func (f filter) program() *unix.SockFprog { return &unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]} }
