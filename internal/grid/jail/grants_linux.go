package jail

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// grantsLife bounds how long a replaced file stays closed to new jobs: a rule names an inode, not a path.
const grantsLife = time.Second

// basics are what ordinary programs need besides SystemPaths.
var basics = []struct {
	path   string
	rights uint64
}{
	{"/proc", mayRead}, // Landlock itself closes other processes' memory, environment and open files
	{"/sys", mayRead},
	{"/dev/null", mayDrive},
	{"/dev/zero", mayDrive},
	{"/dev/full", mayDrive},
	{"/dev/random", mayRead},
	{"/dev/urandom", mayRead},
	// Semaphores and shared memory. Everyone uses this folder, so a job may not list it.
	{"/dev/shm", mayCreate},
	// Looking up hosts and users. /etc/resolv.conf is often a link to a file that is replaced while a job runs.
	{"/etc/resolv.conf", mayRead},
	{"/run/systemd/resolve", mayRead},
	{"/run/resolvconf", mayRead},
	{"/run/nscd/socket", mayConnect},
	{"/var/lib/sss/pipes/nss", mayConnect},
	{"/var/cache/fontconfig", mayRead},
}

// grants are Landlock rules, each with an open descriptor of its path.
type grants struct {
	rules   []unix.LandlockPathBeneathAttr
	private []string
	err     error // the warden lacked the resources to open a path

	made    time.Time
	watched map[string]edition
}

// An edition changes when a path is replaced or, for a folder, gains or loses an entry.
type edition struct {
	inode    uint64
	modified unix.Timespec
}

func editionOf(path string) edition {
	var stat unix.Stat_t
	_ = unix.Stat(path, &stat)
	return edition{stat.Ino, stat.Mtim}
}

// commonGrants returns the rules that all jobs get.
func commonGrants(config Config) *grants {
	g := &grants{made: time.Now(), watched: map[string]edition{}}
	for _, path := range config.Private {
		g.private = append(g.private, realPath(path))
	}
	var system []string
	for _, path := range SystemPaths {
		path = realPath(path)
		if !slices.ContainsFunc(system, func(folder string) bool { return within(path, folder) }) {
			system = append(system, path)
			g.allow(path, mayRun)
		}
	}
	for _, basic := range basics {
		g.allow(realPath(basic.path), basic.rights)
	}
	for _, share := range config.Shares {
		g.watched[share.Path] = editionOf(share.Path)
		if share.Writable {
			g.allow(realPath(share.Path), mayWrite)
		} else {
			g.allow(realPath(share.Path), mayRun)
		}
	}
	return g
}

// allow grants rights to path, if it exists, less the private paths in it. Landlock has no rule that denies,
// so a folder on the way to a private path gets nothing, and each of its other entries a rule of its own.
func (g *grants) allow(path string, rights uint64) {
	switch {
	case slices.ContainsFunc(g.private, func(private string) bool { return within(path, private) }):
	case slices.ContainsFunc(g.private, func(private string) bool { return within(private, path) }):
		g.watched[path] = editionOf(path)
		entries, err := os.ReadDir(path)
		g.note(err)
		for _, entry := range entries {
			g.allow(filepath.Join(path, entry.Name()), rights)
		}
	default:
		g.note(g.open(path, rights, unix.O_NOFOLLOW))
	}
}

func (g *grants) note(err error) {
	if errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) || errors.Is(err, unix.ENOMEM) {
		g.err = err
	}
}

func (g *grants) open(path string, rights uint64, flags int) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|flags, 0)
	if err != nil {
		return err
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil || stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		unix.Close(fd) // what a link points to is judged by its own path
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	g.rules = append(g.rules, unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)})
	return nil
}

func (g *grants) stale() bool {
	for path, known := range g.watched {
		if editionOf(path) != known {
			return true
		}
	}
	return g.err != nil || time.Since(g.made) > grantsLife
}

func (g *grants) close() {
	for _, rule := range g.rules {
		unix.Close(int(rule.Parent_fd))
	}
}
