package marketsim

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/pbnjay/memory"
)

// deferCollection puts the first garbage collection off until the heap has about this many bytes,
// unless the user has chosen otherwise. A run keeps nearly all that it allocates, so early
// collections only reread its jobs.
func deferCollection(bytes uint64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	const firstHeap, usualPercent = 4 << 20, 100 // Go's own
	debug.SetGCPercent(int(max(min(bytes, memory.TotalMemory()/16)/firstHeap, 1)) * usualPercent)
	runtime.AddCleanup(new([16]*byte), func(percent int) { debug.SetGCPercent(percent) }, usualPercent)
}

// spaceCollections returns ballast, which is never touched and so takes no memory. While it is kept
// alive, small runs are not stopped for a collection every few megabytes, on all cores at once.
func spaceCollections() []byte { return make([]byte, 24<<20) }
