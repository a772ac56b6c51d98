// Package reference finds the public traces, topologies and peers' results that some tests read.
package reference

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the place of a file within the folder that GRIDMARKET_DATA names. It skips the test
// where that is not set.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	folder := os.Getenv("GRIDMARKET_DATA")
	if folder == "" {
		tb.Skip("GRIDMARKET_DATA is not set, so there is no reference data to test against")
	}
	return filepath.Join(folder, name)
}
