//go:build amd64 || arm64

package jail

// vfork is vfork(2). It returns a negated errno on failure.
func vfork() int
