package jail

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that first confined these.
const (
	scopesSince       = 6 // signals and abstract Unix sockets
	namedSocketsSince = 9
)

const (
	mayRead    = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	mayRun     = mayRead | unix.LANDLOCK_ACCESS_FS_EXECUTE
	mayEdit    = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	mayDrive   = mayEdit | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	mayConnect = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	mayCreate  = mayEdit | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE
	mayWrite   = mayRun | mayCreate | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_REFER

	// fileRights are those that a rule may give to something other than a folder.
	fileRights = mayDrive | mayConnect | unix.LANDLOCK_ACCESS_FS_EXECUTE
)

// rightsSince has the version of Landlock that first controlled each right to files.
var rightsSince = map[uint64]int{
	unix.LANDLOCK_ACCESS_FS_REFER - 1:    1, // all the lower bits
	unix.LANDLOCK_ACCESS_FS_REFER:        2,
	unix.LANDLOCK_ACCESS_FS_TRUNCATE:     3,
	unix.LANDLOCK_ACCESS_FS_IOCTL_DEV:    5,
	unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX: namedSocketsSince,
}

func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

func checkVersion(version int) error {
	switch {
	case version == 0:
		return errors.New("jobs cannot be isolated here: Landlock is missing or turned off; it takes Linux 6.12 or later, with landlock in /sys/kernel/security/lsm")
	case version < scopesSince:
		return fmt.Errorf("jobs cannot be fully isolated here: version %d of Landlock lets them signal other processes; it takes Linux 6.12 or later", version)
	}
	return nil
}

// A confiner makes the Landlock ruleset of each job.
type confiner struct {
	settings settings
	handled  unix.LandlockRulesetAttr

	mu     sync.Mutex
	common *grants // opened once for many jobs
}

func newConfiner(s settings) *confiner {
	c := &confiner{settings: s}
	for rights, since := range rightsSince {
		if s.Landlock >= since {
			c.handled.Handled_access_fs |= rights
		}
	}
	if s.Landlock >= scopesSince {
		c.handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	return c
}

// ruleset returns a descriptor, which the caller closes.
func (c *confiner) ruleset(spec Spec) (int, error) {
	fd, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&c.handled)), unsafe.Sizeof(c.handled), 0)
	if errno != 0 {
		return 0, os.NewSyscallError("landlock_create_ruleset", errno)
	}
	ruleset := int(fd)
	if err := errors.Join(c.addCommon(ruleset), c.addOwn(ruleset, spec)); err != nil {
		unix.Close(ruleset)
		return 0, err
	}
	return ruleset, nil
}

func (c *confiner) addCommon(ruleset int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.common == nil || c.common.stale() {
		if c.common != nil {
			c.common.close()
		}
		c.common = commonGrants(c.settings.Config)
	}
	return c.add(ruleset, c.common)
}

func (c *confiner) addOwn(ruleset int, spec Spec) error {
	var own grants
	defer own.close()
	for _, folder := range spec.folders() {
		if err := own.open(folder, mayWrite, 0); err != nil {
			return &os.PathError{Op: "open", Path: folder, Err: err}
		}
	}
	if len(spec.Devices) > 0 {
		for _, pattern := range c.settings.GPUDevices {
			devices, _ := filepath.Glob(pattern)
			for _, device := range devices {
				own.allow(device, mayDrive)
			}
		}
		// CUDA names its threads through /proc. To root this would also open the kernel's settings.
		if os.Geteuid() != 0 {
			own.allow("/proc", mayEdit)
		}
	}
	return c.add(ruleset, &own)
}

func (c *confiner) add(ruleset int, g *grants) error {
	for _, rule := range g.rules {
		if rule.Allowed_access &= c.handled.Handled_access_fs; rule.Allowed_access == 0 {
			continue
		}
		_, _, errno := unix.RawSyscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(ruleset), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		if errno != 0 {
			return os.NewSyscallError("landlock_add_rule", errno)
		}
	}
	return g.err
}
