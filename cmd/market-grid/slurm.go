package main

// The flags of join that make a worker submit its jobs to Slurm.

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/slurm"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/internal/grid/worker"
	"github.com/gridmarket-go/gridmarket/internal/input"
)

type slurmFlags struct{ worker.Slurm }

func (s *slurmFlags) register(c *cobra.Command) {
	f := c.Flags()
	f.StringVar(&s.Partition, "slurm", "", "run jobs in this Slurm `PARTITION`, not on this machine")
	f.StringArrayVar(&s.Args, "sbatch-arg", nil, "give sbatch this `OPTION` too, as in --sbatch-arg=--account=lab")
	f.StringVar(&s.Folder, "slurm-dir", "", "keep jobs' files in this `DIR`, which compute nodes must see (default ~/.local/state/gridmarket/slurm)")
	f.Var(flagOf(&s.Poll, "10s", parseDuration), "slurm-poll", "ask Slurm for news at intervals of this `LENGTH`")
	f.IntVar(&s.MostWaiting, "slurm-pending", 4, "while the cluster is full, keep up to `N` jobs in its queue")
}

const shortestPoll = 100 * time.Millisecond

// complete checks the flags against the cluster, and the offer against both. It returns nil for a worker without Slurm.
func (s *slurmFlags) complete(c *cobra.Command, dir home.Dir, offer *offerFlags) (*worker.Slurm, error) {
	if s.Partition == "" {
		for _, name := range []string{"sbatch-arg", "slurm-dir", "slurm-poll", "slurm-pending"} {
			if c.Flags().Changed(name) && !c.Flags().Changed("slurm") {
				return nil, input.Errorf("--"+name, 0, "this needs --slurm PARTITION")
			}
		}
		return nil, nil
	}
	switch {
	case len(offer.Users) == 0:
		return nil, input.Errorf("--slurm", 0, "jobs there run under your account and can use all of it; name the users whom you trust with --only-users")
	case s.Poll < shortestPoll || s.Poll > time.Hour:
		return nil, input.Errorf("--slurm-poll", 0, "give from %v to an hour", shortestPoll)
	case s.MostWaiting < 0:
		return nil, input.Errorf("--slurm-pending", 0, "give 0 or more")
	}
	for _, arg := range s.Args {
		if err := slurm.CheckArg(arg); err != nil {
			return nil, input.Errorf("--sbatch-arg "+arg, 0, "%w", err)
		}
	}
	if !c.Flags().Changed("memory") {
		offer.Memory = 0 // the nodes set the limit
	}
	if err := s.checkPartition(c, dir); err != nil {
		return nil, err
	}
	return &s.Slurm, s.prepareFolder(c)
}

// checkPartition lets a worker that has joined start while Slurm is down, as its jobs need their leases.
func (s *slurmFlags) checkPartition(c *cobra.Command, dir home.Dir) error {
	s.Env = os.Environ()
	cores, err := s.Check(c.Context())
	_, unknown := errors.AsType[slurm.UnknownPartitionError](err)
	switch sized := c.Flags().Changed("cores"); {
	case err != nil && sized && !unknown && dir.Has(home.WorkerLogin):
		note("Slurm would not take a job now: %v", err)
	case slurm.Passing(err):
		return err
	case err != nil:
		return input.Errorf("--slurm "+s.Partition, 0, "%w", err)
	case !sized:
		return c.Flags().Set("cores", strconv.Itoa(min(cores, work.MostCores)))
	}
	return nil
}

func (s *slurmFlags) prepareFolder(c *cobra.Command) (err error) {
	if s.Folder == "" {
		s.Folder, err = home.Root()
		s.Folder = filepath.Join(s.Folder, "slurm")
	} else if s.Folder, err = filepath.Abs(s.Folder); err == nil {
		err = c.Flags().Set("slurm-dir", s.Folder) // to be remembered whole
	}
	if err == nil {
		err = os.MkdirAll(s.Folder, 0o700)
	}
	if err == nil {
		err = unix.Access(s.Folder, unix.W_OK)
	}
	if err != nil {
		return input.Errorf("--slurm-dir "+s.Folder, 0, "jobs' files cannot be kept there: %w", err)
	}
	return nil
}
