package jail

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// defaultPath is searched for a job whose environment has no PATH.
const defaultPath = "/usr/local/bin:/usr/bin:/bin"

var errNulByte = errors.New("its command or environment contains a NUL byte")

// An execError is the system's refusal of the job's program. Any other failure to start is the node's fault.
type execError struct{ errno syscall.Errno }

func (e execError) Error() string { return e.errno.Error() }

// A command holds the arguments of execve. A relative path starts at the job's folder.
type command struct {
	path      string
	args, env []string
}

func commandFor(spec Spec) (command, error) {
	c := command{path: spec.Program, args: append([]string{spec.Program}, spec.Args...), env: []string{}}
	hasNul := func(s string) bool { return strings.ContainsRune(s, 0) }
	if slices.ContainsFunc(c.args, hasNul) || slices.ContainsFunc(spec.Env, hasNul) {
		return c, errNulByte
	}
	if len(spec.Env) > 0 {
		c.env = (&exec.Cmd{Env: spec.Env}).Environ() // drops all but the last value of each name
	}
	if strings.Contains(spec.Program, "/") {
		// If a file server hangs, it is better to wait here than in exec, which holds up the whole warden.
		_ = syscall.Access(spec.locate(c.path), 0)
		return c, nil
	}
	search := defaultPath
	for _, variable := range c.env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			search = value
		}
	}
	for _, folder := range filepath.SplitList(search) {
		c.path = filepath.Join(folder, spec.Program)
		if info, err := os.Stat(spec.locate(c.path)); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return c, nil
		}
	}
	return c, exec.ErrNotFound
}

func (s Spec) locate(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Folder, path)
}

// failedStart explains why a job did not start.
func failedStart(spec Spec, err error) Exit {
	exit := Exit{Code: codeCannotRun}
	reason := err.Error()
	var refusal execError
	switch {
	case errors.Is(err, exec.ErrNotFound):
		exit.Code, reason = codeNotFound, "not found in the job's PATH"
	case errors.Is(err, errNulByte):
	case errors.As(err, &refusal):
		exit.Code, reason = explainRefusal(spec, refusal.errno)
		exit.Fault = slices.Contains([]syscall.Errno{syscall.EAGAIN, syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE, syscall.EIO}, refusal.errno)
	default:
		exit.Fault = true
	}
	exit.Problem = fmt.Sprintf("could not start %q: %s", spec.Program, reason)
	return exit
}

func explainRefusal(spec Spec, errno syscall.Errno) (code int, reason string) {
	c, _ := commandFor(spec)
	info, err := os.Stat(spec.locate(c.path))
	missing := errno == syscall.ENOENT || errno == syscall.ENOTDIR
	switch {
	case missing && err != nil:
		return codeNotFound, "no such file on the worker"
	case missing:
		return codeNotFound, "the worker lacks its interpreter; check its #! line, also for a Windows line ending"
	case errno == syscall.ENOEXEC:
		return codeCannotRun, "it is neither a program for the worker's system nor a script with a #! line"
	case errno != syscall.EACCES || err != nil:
		return codeCannotRun, errno.Error()
	case info.IsDir():
		return codeCannotRun, "it is a folder"
	case info.Mode()&0o111 == 0:
		return codeCannotRun, "it is not executable; use chmod +x"
	default:
		return codeCannotRun, "permission denied; it or its interpreter may lie outside the paths that the worker shares"
	}
}

// jobNiceness returns the priority for jobs, given the warden's.
func (c Config) jobNiceness(own int) int {
	if c.FullPriority {
		return own
	}
	return min(max(own, 0)+10, 19)
}
