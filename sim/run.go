package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/internal/bulk"
	"github.com/gridmarket-go/gridmarket/internal/virtual"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Watch lets a caller follow a run. Its zero value follows nothing.
type Watch struct {
	// Message sees each message as it is sent. An error from it stops the run.
	Message func(sent market.Time, m protocols.Message) error
	// Progress is told, now and then, what further share of the whole has been done.
	Progress func(share float64)
}

// Run simulates the scenario once, under its own policy and seed.
func Run(ctx context.Context, s *Scenario, watch Watch) (*Result, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	in, err := s.draw(s.layout(), s.Seed)
	if err != nil {
		return nil, err
	}
	return in.run(ctx, virtual.NewSystem(), arm{policy: s.Policy}, watch)
}

// run is one policy at work on an instance. It is the client of all the brokers.
type run struct {
	*Result
	arm         arm
	policy      agents.Policy
	ledger      market.Ledger
	patrons     []agents.Patron // by stream
	coordinator *virtual.Place
	ctx         context.Context
	watch       Watch
	world       *virtual.World
	transfers   transfers
	brokers     []*virtual.Place // by site
	ended       int
	// reasonNumbers finds a reason's place in the result's list.
	reasonNumbers map[string]int32
}

func (in *instance) run(ctx context.Context, system *actor.ActorSystem, arm arm, watch Watch) (*Result, error) {
	net := in.connect(in.Network)
	r := &run{
		Result: &Result{instance: in, jobs: in.jobs.Jobs, records: bulk.Make[record](len(in.jobs.Jobs), len(in.jobs.Jobs)), reasons: []string{""}},
		arm:    arm, policy: agents.Policies[arm.policy],
		ctx: ctx, watch: watch, reasonNumbers: map[string]int32{"": 0},
		world: virtual.NewWorld(system, net, rand.NewChaCha8(in.source.Sub("ids"))),
	}
	defer r.world.Close()
	if in.jobs.HasProcesses {
		r.jobs = slices.Clone(r.jobs)
	}
	r.transfers = transfers{world: r.world, network: net, nodes: in.nodesIn(net), wake: market.Never}
	if watch.Message != nil {
		r.world.Observe = r.observe
	}
	r.patrons = r.newPatrons()
	r.spawn()
	r.world.Boot()
	var warm warmup
	if in.Warmup > 0 {
		warm.world = r.world
		r.world.FirstAt(market.Time(in.Warmup), &warm)
	}
	for _, stream := range in.jobs.Streams {
		(&arrivals{r, r.jobs[stream.First:][:stream.Count]}).await()
	}
	if err := r.play(); err != nil {
		return nil, err
	}
	r.report(len(r.records)%progressStep, len(r.records))
	return r.Result, r.summarise(arm.policy, r.world.Messages-warm.messages)
}

// play runs until nothing more can happen.
func (r *run) play() error {
	err := r.world.Run()
	if err == nil && r.ended < len(r.records) && r.coordinator != nil {
		r.world.Tell(r.coordinator, agents.CloseMarket{})
		err = r.world.Run()
	}
	switch err = cmp.Or(err, r.ledger.Err()); {
	case errors.Is(err, virtual.ErrEndOfTime), errors.Is(err, market.ErrOverflow):
		return &ScenarioError{"workloads", err}
	case err == nil && r.ended < len(r.records):
		return fmt.Errorf("%d jobs never ended under policy %s with seed %d, which is a fault in gridmarket", len(r.records)-r.ended, r.arm.policy, r.instance.seed)
	}
	return err
}

func (r *run) spawn() {
	in, policy, timing := r.instance, r.policy, agents.Timing{Timeout: agents.DefaultTimeout}
	place := func(role string, site int) *virtual.Place {
		return r.world.NewPlace(role+"@"+in.sites[site].name, r.transfers.nodes[site])
	}
	var contacts agents.Contacts
	if policy.Negotiation != nil {
		coordinator, searcher := place("coordinator", 0), place("searcher", 0)
		coordinator.Processing, coordinator.Colleague, contacts.Coordinator = in.Processing, searcher, &coordinator.Agent
		r.coordinator = coordinator
		searcher.Spawn(agents.NewSearcher(searcher.Identity(timing), in.Rules.SearchLimit))
		coordinator.Spawn(agents.NewCoordinator(coordinator.Identity(timing),
			agents.Charter{Policy: policy, Rules: in.Rules, Searcher: &searcher.Agent, FixedGrid: true}))
	}
	firstMachine := 0
	for i := range in.sites {
		s := &in.sites[i]
		manager := place("manager", i)
		backend := newCluster(r, i, manager, firstMachine)
		firstMachine += len(s.Resources)
		manager.Spawn(agents.NewManager(manager.Identity(timing), agents.Site{
			Resources: backend.resources, Backend: backend, Coordinator: contacts.Coordinator,
			Queue: batch.Disciplines[cmp.Or(s.Queue, defaultQueue)],
			Quiet: policy.Pushes(), Traders: r.newSellers(i), Withheld: r.deviationAt(i).Withheld,
		}))
		broker := place("broker", i)
		r.brokers, contacts.Home = append(r.brokers, broker), &manager.Agent
		broker.Spawn(agents.NewBroker(broker.Identity(timing), agents.Brokerage{Route: policy.Route, Contacts: contacts, Client: r, Ledger: &r.ledger}))
	}
}

func (r *run) observe(m protocols.Message) {
	if err := r.watch.Message(r.world.Now(), m); err != nil {
		r.world.Stop(err)
	}
}

// warmup notes how many messages are to be left out of the figures.
type warmup struct {
	world    *virtual.World
	messages int64
}

func (w *warmup) Happen() { w.messages = w.world.Messages }

func (r *run) Waiting(*market.Job, string)          {}
func (r *run) Placed(*market.Job, *protocols.Agent) {}

// progressStep is the number of jobs between two looks at the context and reports of progress.
const progressStep = 1024

func (r *run) Ended(receipt agents.Receipt) {
	if r.record(&receipt); r.instance.jobs.HasProcesses {
		r.continueProcess(receipt.Job.ID, receipt.Outcome)
	}
}

func (r *run) record(receipt *agents.Receipt) {
	rec := &r.records[receipt.Job.ID-1]
	rec.outcome, rec.handling = receipt.Outcome, receipt.Handling
	if c := receipt.Contract; c != nil {
		rec.start, rec.finish, rec.price, rec.cost = receipt.Start, receipt.Finish, receipt.Price, receipt.Cost
		rec.mechanism, rec.bestOffer = c.Mechanism, c.BestOffer
	}
	if receipt.Reason != "" {
		if _, known := r.reasonNumbers[receipt.Reason]; !known {
			r.reasonNumbers[receipt.Reason], r.reasons = int32(len(r.reasons)), append(r.reasons, receipt.Reason)
		}
		rec.reason = r.reasonNumbers[receipt.Reason]
	}
	if r.ended++; r.ended%progressStep == 0 {
		r.report(progressStep, len(r.records))
	}
}

func (r *run) report(done, of int) {
	if r.watch.Progress != nil && of > 0 {
		r.watch.Progress(float64(done) / float64(of))
	}
	if err := r.ctx.Err(); err != nil {
		r.world.Stop(err)
	}
}
