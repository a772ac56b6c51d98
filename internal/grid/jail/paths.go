package jail

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gridmarket-go/gridmarket/market"
)

// SystemPaths are the folders that every job may read and run programs from, where they exist.
// /opt is not among them: what it holds differs between machines, so owners share it by name.
var SystemPaths = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc"}

// gpuDevices are the device files of NVIDIA, AMD, Intel and WSL. The drivers' numbering of them need not be
// CUDA's, so a job with any GPU may open them all, and its environment says which to use.
var gpuDevices = []string{"/dev/nvidia*", "/dev/kfd", "/dev/dri/renderD*", "/dev/dxg"}

// Check returns nil if this machine can keep jobs from the node's files and from signalling other
// processes. Otherwise it says why not.
func Check() error { return checkIsolation(landlockVersion()) }

func checkShares(config Config) error {
	for _, share := range config.Shares {
		if _, err := os.Stat(share.Path); err != nil {
			return fmt.Errorf("cannot share %s: %w", share.Path, err.(*os.PathError).Err) //nolint:errorlint // as os.Stat documents
		}
		for _, private := range config.Private {
			if within(realPath(share.Path), realPath(private)) {
				return fmt.Errorf("cannot share %s: %s is the node's own, and closed to jobs", share.Path, private)
			}
		}
	}
	return nil
}

// realPath makes path absolute and resolves its links, as far as it exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// within reports whether path is folder or lies under it.
func within(path, folder string) bool { return market.Within(path, []string{folder}) }
