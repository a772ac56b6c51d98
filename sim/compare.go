package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gridmarket-go/gridmarket/internal/virtual"
)

// Experiment says what [Compare] compares.
type Experiment struct {
	// Policies are compared with the first of them.
	Policies []string
	// Progress is told what further share of the whole has been done. Calls do not overlap.
	Progress func(share float64)
	// First is given the whole result of each policy's first replication. Calls do not overlap.
	First func(*Result) error
}

// Comparison is the figures of several policies on the same random jobs.
type Comparison struct {
	Scenario string   `json:"scenario"`
	Policies []string `json:"policies"`
	// Runs is the number of replications. It is 1 whatever was asked for if nothing is Random.
	Runs   int  `json:"runs"`
	Random bool `json:"random"`
	// Valued is false where jobs got equal budgets for want of values.
	Valued  bool     `json:"valued"`
	Metrics []Metric `json:"metrics"`
	// Summaries holds each replication's summaries, in the order of Policies.
	Summaries [][]Summary `json:"summaries"`
}

// Compare runs the scenario's replications under each policy, on all cores.
func Compare(ctx context.Context, s *Scenario, e Experiment) (*Comparison, error) {
	if err := cmp.Or(CheckPolicies(e.Policies), s.Validate()); err != nil {
		return nil, err
	}
	c := &Comparison{Scenario: s.Name, Policies: e.Policies, Runs: 1, Random: s.Varies(), Valued: s.Valued()}
	if c.Random {
		c.Runs = s.Runs
	}
	l := s.layout()
	replications := make([]replication, c.Runs)
	for i := range replications {
		replications[i].draw = sync.OnceValues(func() (*instance, error) { return s.draw(l, s.Seed+uint64(i)) })
	}
	if err := e.runAll(ctx, replications); err != nil {
		return nil, err
	}
	observed := make([][]observation, c.Runs)
	for i := range replications {
		observed[i] = replications[i].observed
		c.Summaries = append(c.Summaries, nil)
		for _, o := range observed[i] {
			c.Summaries[i] = append(c.Summaries[i], o.Summary)
		}
	}
	c.Metrics = compareMetrics(observed, c.Random)
	return c, nil
}

// CheckPolicies returns an error unless the names are of different policies, and at least one.
func CheckPolicies(names []string) error {
	if len(names) == 0 {
		return errors.New("name at least one policy")
	}
	for i, name := range names {
		if err := CheckPolicy(name); err != nil {
			return err
		}
		if slices.Index(names, name) != i {
			return fmt.Errorf("policy %q is named twice", name)
		}
	}
	return nil
}

// replication is one seed. Its jobs and results are kept only until every policy has run on it.
type replication struct {
	draw     func() (*instance, error)
	results  []*Result
	observed []observation
}

func (e *Experiment) runAll(ctx context.Context, replications []replication) error {
	first, err := replications[0].draw()
	if err != nil {
		return err
	}
	total := len(replications) * len(e.Policies)
	fitInMemory := memoryLimit() / float64((len(first.jobs.Jobs)+1)*bytesPerJob)
	workers := min(runtime.GOMAXPROCS(0), total, max(int(fitInMemory), 1))

	var mu sync.Mutex // guards next, the replications' results, and the callbacks
	next := 0
	watch := Watch{Progress: func(share float64) {
		mu.Lock()
		defer mu.Unlock()
		if e.Progress != nil {
			e.Progress(share / float64(total))
		}
	}}
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() (err error) {
			defer func() {
				if p := recover(); p != nil {
					err = fmt.Errorf("a simulation panicked: %v", p)
				}
			}()
			system := virtual.NewSystem()
			for ctx.Err() == nil {
				mu.Lock()
				task := next
				next++
				mu.Unlock()
				if task >= total {
					return nil
				}
				rep, policy := &replications[task/len(e.Policies)], task%len(e.Policies)
				in, err := rep.draw()
				if err != nil {
					return err
				}
				result, err := in.run(ctx, system, e.Policies[policy], watch)
				if err != nil {
					return err
				}
				if err := e.file(&mu, rep, policy, result, task < len(e.Policies)); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (e *Experiment) file(mu *sync.Mutex, rep *replication, policy int, result *Result, isFirst bool) error {
	mu.Lock()
	defer mu.Unlock()
	if rep.results == nil {
		rep.results = make([]*Result, len(e.Policies))
	}
	if rep.results[policy] = result; !slices.Contains(rep.results, nil) {
		*rep = replication{observed: observe(rep.results)}
	}
	if isFirst && e.First != nil {
		return e.First(result)
	}
	return nil
}
