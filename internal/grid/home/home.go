// Package home lays out the folder that holds a node's or a user's state and credentials.
package home

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/gridmarket-go/gridmarket/internal/grid/machine"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Dir is the folder's absolute path.
type Dir string

// Variable names the environment variable that can hold it.
const Variable = "GRIDMARKET_DIR"

// Root returns the folder in which each host has its default Dir, since homes are often shared.
func Root() (string, error) {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "gridmarket"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "gridmarket"), err
}

// Find returns the given folder or, if that is empty, the default one.
func Find(given string) (Dir, error) {
	if given == "" {
		given = os.Getenv(Variable)
	}
	if given == "" {
		root, noHome := Root()
		host, noName := os.Hostname()
		if err := errors.Join(noHome, noName); err != nil {
			return "", input.Errorf("", 0, "there is no default folder (%w); give one with --dir", err)
		}
		given = filepath.Join(root, host)
	}
	dir, err := filepath.Abs(given)
	return Dir(dir), err
}

// What a Dir holds.
const (
	UserLogin   = "user.json"
	WorkerLogin = "worker.json"
	Hub         = "hub"
	Worker      = "worker"
	// Draining exists while the worker's owner wants it to take no jobs.
	Draining = "draining"
	// Flags holds those of the node's last start.
	Flags    = "flags.json"
	lockFile = "node.lock"
)

// Path returns the path of something in the folder.
func (d Dir) Path(names ...string) string {
	return filepath.Join(append([]string{string(d)}, names...)...)
}

// Private returns the folders that hold keys: this one, and those of the owner's other hosts.
func (d Dir) Private() []string {
	if root, err := Root(); err == nil {
		return []string{string(d), root}
	}
	return []string{string(d)}
}

// Has reports whether the folder holds that.
func (d Dir) Has(names ...string) bool {
	_, err := os.Lstat(d.Path(names...))
	return err == nil
}

// Prepare makes the folder. One that exists must not have things of another's under the names that we use.
func (d Dir) Prepare() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return input.Errorf("", 0, "cannot make the folder for state: %w", err)
	}
	if names := []string{UserLogin, WorkerLogin, Hub, Worker, Draining, Flags}; !d.Has(lockFile) {
		if i := slices.IndexFunc(names, func(name string) bool { return d.Has(name) }); i >= 0 {
			return input.Errorf(d.Path(names[i]), 0, "market-grid did not write this; give it a folder of its own with --dir")
		}
	}
	mark, err := os.OpenFile(d.Path(lockFile), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return err
	}
	return mark.Close()
}

// Lock prepares the folder for a hub or a worker, and keeps any other out until release is called.
func (d Dir) Lock() (release func(), err error) {
	if err := d.Prepare(); err != nil {
		return nil, err
	}
	if kind, yes := machine.OnNetworkFileSystem(string(d)); yes {
		return nil, input.Errorf(string(d), 0, "this is on a network file system (%s), where a store is not safe; "+
			"set %s to a folder on a local disk, such as /var/tmp/gridmarket-$USER", kind, Variable)
	}
	lock := flock.New(d.Path(lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("a hub or worker is already running in %s; give each its own folder with --dir", d)
	}
	return func() { lock.Close() }, nil
}

// ErrNoLogin reports a folder that has no login of the kind asked for.
var ErrNoLogin = errors.New("no login")

// Login returns the first of these logins that the folder has.
func (d Dir) Login(files ...string) (portal.Login, error) {
	for _, file := range files {
		if login, err := portal.ReadLogin(d.Path(file)); !errors.Is(err, fs.ErrNotExist) {
			return login, err
		}
	}
	return portal.Login{}, ErrNoLogin
}

// Save writes a value as JSON that only this account can read.
func (d Dir) Save(file string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(d.Path(file), append(text, '\n'))
}
