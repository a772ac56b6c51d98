package worker

// A worker on a login node, whose jobs run in a Slurm partition.

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/slurm"
	"github.com/gridmarket-go/gridmarket/internal/grid/slurm/keeper"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Slurm is what the owner chooses for a worker that submits its jobs.
type Slurm struct {
	slurm.Client
	// Folder is one that the compute nodes see too. Each worker has a folder of its own in it.
	Folder      string
	Poll        time.Duration
	MostWaiting int
}

// cluster is the manager's back end in place of the bare worker.
type cluster struct {
	*worker
	queue *slurm.Queue
	// program is the copy of this one that the compute nodes run.
	program string
	// inherited are the attempts of an earlier life that can be resumed.
	inherited map[market.Attempt]*plan
	polling   sync.WaitGroup
	// troubled and limits are as the hub was last to be told.
	troubled atomic.Bool
	limits   atomic.Pointer[market.Cluster]
}

// identity tells this worker's jobs and folder from those of the account's other workers.
func (w *worker) identity() string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(w.Login.Pin+w.Login.Name)))
}

func (w *worker) openCluster() error {
	w.scratch = filepath.Join(w.Slurm.Folder, w.Login.Name+"-"+w.identity())
	c := &cluster{worker: w, inherited: map[market.Attempt]*plan{}}
	c.queue = slurm.NewQueue(slurm.Config{
		Client: w.Slurm.Client, Prefix: "gridmarket-" + w.identity() + "-", Period: w.Slurm.Poll, MostWaiting: w.Slurm.MostWaiting, Changed: c.changed,
	})
	c.troubled.Store(true)
	for _, fact := range w.contracts.Facts() {
		f, p := fact.(agents.ContractFact), &plan{}
		if f.Result == nil && c.postOf(f.Contract.Attempt()).Recall(&keeper.Order{}, p) == nil {
			c.inherited[f.Contract.Attempt()] = p
			c.track(f.Contract)
		}
	}
	w.cluster = c
	c.clearFolder()
	return c.install()
}

const programPrefix = "program-"

// clearFolder keeps only what the inherited attempts need. Any other job of an earlier life ends when its lease's file goes.
func (c *cluster) clearFolder() {
	var needed []string
	for attempt := range c.inherited {
		needed = append(needed, c.pathOf(attempt, ""), filepath.Join(c.scratch, programPrefix))
	}
	entries, _ := os.ReadDir(c.scratch)
	for _, entry := range entries {
		path := filepath.Join(c.scratch, entry.Name())
		if !slices.ContainsFunc(needed, func(start string) bool { return strings.HasPrefix(path, start) }) {
			_ = bundle.Remove(path) // the next life tries again
		}
	}
}

// install gives each build a path of its own, since replacing a program on NFS kills those who run it.
func (c *cluster) install() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	content, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	c.program = filepath.Join(c.scratch, fmt.Sprintf("%s%.4x", programPrefix, sha256.Sum256(content)), "market-grid")
	if err := os.MkdirAll(filepath.Dir(c.program), 0o700); err != nil {
		return err
	}
	if _, err := os.Stat(c.program); err != nil {
		if err := home.WriteFile(c.program, content); err != nil {
			return err
		}
	}
	return os.Chmod(c.program, 0o700)
}

func (c *cluster) changed() {
	if !c.runs.closed.Load() {
		c.manager.Tell(agents.Resurvey{})
	}
	troubled, limits := c.queue.Trouble() != "", c.queue.Limits()
	if wasTroubled, old := c.troubled.Swap(troubled), c.limits.Swap(limits); wasTroubled != troubled || !old.Equal(limits) {
		c.reportSoon()
	}
}

// leave follows the end of all attempts. It takes their jobs out of Slurm.
func (c *cluster) leave() {
	c.polling.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), stopPatience)
	defer cancel()
	if err := c.queue.Sweep(ctx); err != nil {
		c.Logger.Warn().Err(err).Msg("any jobs that still wait in Slurm will end as soon as they start")
	}
	_ = bundle.Remove(c.scratch) // the next life tries again
}

func (c *cluster) postOf(a market.Attempt) keeper.Post { return keeper.Post(c.pathOf(a, "")) }

func (c *cluster) track(contract *market.Contract) *slurm.Job {
	job := contract.Job
	return c.queue.Track(slurm.Request{Name: fmt.Sprintf("%d.%d", job.ID, contract.Number), Needs: job.Needs(), Length: job.Length()})
}

// Start implements agents.Backend.
func (c *cluster) Start(contract *market.Contract) {
	c.begin(&run{contract: contract, started: time.Now(), slurm: c.submission(contract)})
	c.reportSoon()
}

// Resume implements agents.Resumer.
func (c *cluster) Resume(contract *market.Contract) bool {
	p := c.inherited[contract.Attempt()]
	if p != nil {
		awarded := time.Now().Add(contract.Handling.Answered.Sub(c.clock.Now()))
		c.begin(&run{contract: contract, started: awarded, slurm: c.submission(contract), inherited: p})
	}
	return p != nil
}

// Survey implements agents.Cluster.
func (c *cluster) Survey() (*market.Cluster, market.Room) {
	room, _ := c.queue.Room()
	return c.queue.Limits(), room
}

// Wait implements agents.Cluster.
func (c *cluster) Wait(job *market.Job) time.Duration { return c.queue.Wait(job.Cores) }

// describe puts the partition's figures in place of the login node's.
func (c *cluster) describe(n *portal.Node) {
	room, waiting := c.queue.Room()
	n.Slurm = &portal.Partition{Name: c.Slurm.Partition, FreeCores: room.Cores, Waiting: waiting, Limits: c.queue.Limits()}
	n.Isolated, n.Load, n.FreeMemory = false, float64(c.queue.Busy()), room.Widest.Memory
}

func (c *cluster) queued() (attempts []market.Attempt) {
	c.runs.mu.Lock()
	defer c.runs.mu.Unlock()
	for attempt, r := range c.runs.byAttempt {
		if !r.slurm.begun.Load() && len(attempts) < work.MostQueued {
			attempts = append(attempts, attempt)
		}
	}
	return attempts
}
