package jail

import "time"

// The worker and the warden exchange gob values over two pipes. The worker sends settings and then orders;
// the warden answers with a greeting and then one report for each job.
const (
	ordersFD  = 3
	reportsFD = 4
)

type settings struct {
	Config
	Landlock   int           // the version to use; 0 for none
	GPUDevices []string      // patterns
	Disowned   string        // a folder in which root's jobs get only the rights of others
	TimerSlack time.Duration // the worker's, for jobs to get back
}

type greeting struct{ Problem string }

type verb int

const (
	startJob verb = iota
	stopJob
	extendLease
)

type order struct {
	Verb verb
	Job  uint64
	Spec *Spec
	// LeaseEnd is a reading of sinceBoot, so that an order that was held up grants no extra time.
	LeaseEnd time.Duration
}

type report struct {
	Job  uint64
	Exit Exit
}
