package jail

import (
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// Root's jobs have no capabilities, but they still own /etc/shadow. So root's warden mounts /etc over itself
// as nobody's and read-only, which leaves them what any other account may read. Landlock could leave the
// secrets out only at the cost of a rule per job for every other entry, and a job could undo that with chmod.

// nobody is the only id that the mount keeps, as it must keep one.
const nobody = 65534

// startApart starts a warden, with mounts of its own if it has a folder to disown and the system allows that.
// It sets s.Disowned to "" otherwise, so that the warden never touches the machine's mounts.
func startApart(s *settings, command func() *exec.Cmd) (*exec.Cmd, error) {
	if s.Disowned != "" && os.Geteuid() == 0 && !s.usesPartOf(realPath(s.Disowned)) {
		cmd := command()
		cmd.SysProcAttr.Cloneflags = unix.CLONE_NEWNS
		if startChild(cmd) == nil {
			return cmd, nil
		}
	}
	s.Disowned = ""
	cmd := command()
	return cmd, startChild(cmd)
}

// usesPartOf reports whether jobs may have to write somewhere in folder.
func (c Config) usesPartOf(folder string) bool {
	inside := func(path string) bool { return within(realPath(path), folder) }
	return slices.ContainsFunc(c.Private, inside) || slices.ContainsFunc(c.Shares, func(s Share) bool { return s.Writable && inside(s.Path) })
}

// disown makes folder read-only and no longer root's, in the caller's mount namespace.
func disown(folder string) error {
	// The machine's new mounts still arrive here, but none goes back.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	tree, err := unix.OpenTree(unix.AT_FDCWD, folder, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	ids, err := namespaceWithoutRoot()
	if err != nil {
		return err
	}
	defer ids.Close()
	attributes := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_IDMAP | unix.MOUNT_ATTR_RDONLY, Userns_fd: uint64(ids.Fd())}
	if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &attributes); err != nil {
		return err
	}
	return unix.MoveMount(tree, "", unix.AT_FDCWD, realPath(folder), unix.MOVE_MOUNT_F_EMPTY_PATH)
}

// namespaceWithoutRoot returns a user namespace. Only a new process can make one: a warden that gets no orders.
func namespaceWithoutRoot() (*os.File, error) {
	orders, silence, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer orders.Close()
	defer silence.Close()
	self, _ := executable()
	cmd := wardenCommand(self, orders)
	ids := []syscall.SysProcIDMap{{ContainerID: nobody, HostID: nobody, Size: 1}}
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	return os.Open(procPath(cmd.Process.Pid, "ns/user"))
}
