package sim

import (
	"github.com/gridmarket-go/gridmarket/internal/trace"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// ReadTrace reads a job log for a workload's Trace: SWF, sacct, Batsim or CSV, which may be gzipped.
// The content tells the format. An error gives the file and, for a fault in it, the line.
func ReadTrace(path string) (*workload.Trace, error) { return trace.Read(path) }
