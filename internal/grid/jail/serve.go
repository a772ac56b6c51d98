package jail

import (
	"encoding/gob"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
)

const (
	// wardenName shares no word with the worker's, so that pkill and killall leave the warden to end the jobs.
	wardenName = "job-warden"

	wardenVariable  = "GRIDMARKET_WARDEN"
	shutDownProblem = "the worker shut down"
)

var serveCalled atomic.Bool

func isWarden() bool { return os.Getenv(wardenVariable) != "" }

func init() {
	// The kernel gives orphans to the main thread. With no job started from it, its children are the strays.
	if isWarden() {
		runtime.LockOSThread()
	}
}

// Serve must be the first call in main, and in TestMain. In a process that [Open] started as a warden it
// runs jobs and then exits. In any other it returns at once.
func Serve() {
	serveCalled.Store(true)
	if !isWarden() {
		return
	}
	closeOnExec()
	_ = syscall.SetNonblock(ordersFD, true) // so that waiting for an order holds no thread
	serve(gob.NewDecoder(os.NewFile(ordersFD, "orders")), gob.NewEncoder(os.NewFile(reportsFD, "reports")))
	syscall.Exit(0) // os.Exit would linger for a second under the race detector
}

// closeOnExec keeps from jobs the two pipes, and whatever the worker itself inherited.
func closeOnExec() {
	syscall.CloseOnExec(ordersFD)
	syscall.CloseOnExec(reportsFD)
	entries, _ := os.ReadDir(descriptorFolder)
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > reportsFD {
			syscall.CloseOnExec(fd)
		}
	}
}

// A server is the warden's own side.
type server struct {
	spawner *spawner
	reports *gob.Encoder
	active  sync.WaitGroup

	mu      sync.Mutex
	jobs    map[uint64]*job
	closing bool
}

func serve(orders *gob.Decoder, reports *gob.Encoder) {
	var config settings
	if orders.Decode(&config) != nil {
		return
	}
	spawner, err := newSpawner(config)
	if err != nil {
		_ = reports.Encode(greeting{Problem: err.Error()})
		return
	}
	quit := make(chan os.Signal, 1)
	signal.Notify(quit, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	if reports.Encode(greeting{}) != nil {
		return
	}
	s := &server{spawner: spawner, reports: reports, jobs: map[uint64]*job{}}
	go func() {
		for {
			var o order
			if orders.Decode(&o) != nil {
				quit <- syscall.SIGHUP
				return
			}
			s.obey(o)
		}
	}()
	<-quit
	s.shutDown()
}

func (s *server) obey(o order) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := s.jobs[o.Job]
	switch {
	case s.closing:
	case o.Verb == startJob:
		j = newJob(*o.Spec, o.LeaseEnd)
		s.jobs[o.Job] = j
		s.active.Go(func() { s.run(o.Job, j) })
	case j == nil: // it ended while the order was on its way
	case o.Verb == stopJob:
		j.stop()
	case o.Verb == extendLease:
		j.extend(o.LeaseEnd)
	}
}

func (s *server) run(id uint64, j *job) {
	exit := j.run(s.spawner)
	s.mu.Lock()
	delete(s.jobs, id)
	s.mu.Unlock()
	_ = s.reports.Encode(report{Job: id, Exit: exit}) // fails only if the worker is gone
}

func (s *server) shutDown() {
	s.mu.Lock()
	s.closing = true
	for _, j := range s.jobs {
		j.abort(verdict{problem: shutDownProblem, fault: true})
	}
	s.mu.Unlock()
	s.active.Wait()
	killStrays()
}
