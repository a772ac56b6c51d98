package jail

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// closeTimeout is how long a warden may take to end its jobs before it is killed.
const closeTimeout = 10 * time.Second

// A Warden is the worker's handle on the process that runs its jobs. It is safe for concurrent use.
type Warden struct {
	cmd             *exec.Cmd
	orders, reports *os.File
	failed, gone    chan struct{}

	mu      sync.Mutex
	queued  sync.Cond
	queue   []order
	running map[uint64]*Process
	lastJob uint64
	closed  bool
}

// Open starts a warden. Unless config.Unconfined is set, it fails where [Check] does.
//
// On Linux the caller becomes a child subreaper, so that it can end the jobs if the warden is killed.
func Open(config Config) (*Warden, error) {
	return open(settings{Config: config, Landlock: landlockVersion(), GPUDevices: gpuDevices, Disowned: "/etc"})
}

func open(s settings) (*Warden, error) {
	if !serveCalled.Load() {
		return nil, errors.New("jail.Serve must be called at the start of main")
	}
	if !s.Unconfined {
		if err := checkIsolation(s.Landlock); err != nil {
			return nil, err
		}
	}
	w := &Warden{failed: make(chan struct{}), gone: make(chan struct{}), running: map[uint64]*Process{}}
	w.queued.L = &w.mu
	if err := w.launch(&s); err != nil {
		return nil, fmt.Errorf("cannot start the process that runs jobs: %w", err)
	}
	encoder, decoder := gob.NewEncoder(w.orders), gob.NewDecoder(w.reports)
	var hello greeting
	if encoder.Encode(s) != nil || decoder.Decode(&hello) != nil {
		hello.Problem = "the process that runs jobs ended as it started"
	}
	if hello.Problem != "" {
		w.bury()
		return nil, errors.New(hello.Problem)
	}
	go w.sendOrders(encoder)
	go w.receiveReports(decoder)
	return w, nil
}

func (w *Warden) launch(s *settings) error {
	self, err := executable()
	if err != nil {
		return err
	}
	if err := adoptOrphans(); err != nil {
		return err
	}
	theirOrders, orders, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirOrders.Close()
	reports, theirReports, err := os.Pipe()
	if err != nil {
		orders.Close()
		return err
	}
	defer theirReports.Close()
	w.orders, w.reports = orders, reports
	var restore func()
	s.TimerSlack, restore = slacken()
	defer restore()
	w.cmd, err = startApart(s, func() *exec.Cmd { return wardenCommand(self, theirOrders, theirReports) })
	if err != nil {
		orders.Close()
		reports.Close()
	}
	return err
}

func wardenCommand(self string, pipes ...*os.File) *exec.Cmd {
	return &exec.Cmd{
		Path:       self,
		Args:       []string{wardenName},
		Env:        []string{wardenVariable + "=1"},
		Stderr:     os.Stderr,
		ExtraFiles: pipes,
		// In a session of its own, neither it nor a job has the owner's terminal or hears its Ctrl-C.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
}

func startChild(cmd *exec.Cmd) error {
	_, err := children.start(func() (int, error) {
		if err := cmd.Start(); err != nil {
			return 0, err
		}
		return cmd.Process.Pid, nil
	})
	return err
}

// Close kills every job and returns when they and the warden are gone. Their exits have Fault set.
func (w *Warden) Close() error {
	w.refuseOrders()
	w.orders.Close()
	select {
	case <-w.gone:
	case <-time.After(closeTimeout):
		_ = w.cmd.Process.Kill()
		<-w.gone
	}
	return nil
}

// Failed is closed when the warden has died without [Warden.Close]. Its jobs are then gone, and every new
// job fails with Fault set: open another warden.
func (w *Warden) Failed() <-chan struct{} { return w.failed }

// refuseOrders reports whether orders were still being taken.
func (w *Warden) refuseOrders() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	wasOpen := !w.closed
	w.closed = true
	w.queued.Signal()
	return wasOpen
}

func (w *Warden) send(o order) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed && w.running[o.Job] != nil {
		w.queue = append(w.queue, o)
		w.queued.Signal()
	}
}

func (w *Warden) sendOrders(encoder *gob.Encoder) {
	for {
		w.mu.Lock()
		for len(w.queue) == 0 && !w.closed {
			w.queued.Wait()
		}
		batch, closed := w.queue, w.closed
		w.queue = nil
		w.mu.Unlock()
		if closed {
			return
		}
		for i := range batch {
			if encoder.Encode(&batch[i]) != nil {
				return // receiveReports deals with a dead warden
			}
		}
	}
}

func (w *Warden) receiveReports(decoder *gob.Decoder) {
	for {
		var r report
		if decoder.Decode(&r) != nil {
			break
		}
		w.mu.Lock()
		p := w.running[r.Job]
		delete(w.running, r.Job)
		w.mu.Unlock()
		p.finish(r.Exit)
	}
	unexpected := w.refuseOrders()
	w.bury()
	problem := shutDownProblem
	if unexpected {
		problem = "the worker's process that runs jobs died"
		close(w.failed)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range w.running {
		p.finish(p.lost(problem))
	}
	clear(w.running)
	close(w.gone)
}

// bury waits for the warden's end, and kills whatever it left behind.
func (w *Warden) bury() {
	w.orders.Close()
	w.reports.Close()
	err := w.cmd.Wait()
	children.release(w.cmd.Process.Pid)
	if err != nil {
		killJobsOf(w.cmd.Process.Pid)
	}
}
