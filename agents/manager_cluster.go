package agents

// What a manager does for a back end that is a cluster, with a scheduler and other users of its own.

import (
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Cluster is a [Backend] for a site whose one resource is a share of a cluster. A job that it has
// been told to start may yet wait there, which it reports as time suspended.
type Cluster interface {
	Backend
	// Survey returns the present limits and room, with every job that it has been given counted.
	Survey() (*market.Cluster, market.Room)
	// Wait estimates how long the cluster's other work would hold the job up.
	Wait(*market.Job) time.Duration
}

// Resurvey tells a manager that its [Cluster] may have changed.
type Resurvey struct{}

// Resumer is a [Suspender] whose jobs can outlive the manager.
type Resumer interface {
	Suspender
	// Resume takes up a job of an earlier life in place of Start, or reports that it is lost.
	// The job counts as started when it was awarded, and keeps the lease that it had.
	Resume(*market.Contract) bool
}

func (m *Manager) survey() {
	if m.cluster != nil && m.pools.All[0].SetCluster(m.cluster.Survey()) {
		m.advertise(m.pools.All[0])
	}
}

// resumeTask reports whether the back end still has the job. Its broker then says whether that is still wanted.
func (m *Manager) resumeTask(t *task) bool {
	backend, ok := m.site.Backend.(Resumer)
	if !ok || len(m.pools.All) != 1 || !backend.Resume(t.contract) {
		return false
	}
	t.pool, t.start, t.leaseEnd = m.pools.All[0], t.contract.Handling.Answered, m.now
	t.booking = t.pool.Occupy(t.contract.Job, t.start)
	m.admit(t)
	return true
}
