package sim

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/bulk"
	"github.com/gridmarket-go/gridmarket/internal/guard"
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

// Run simulates the scenario once, under its own policy and seed. If ctx ends first, it returns that error.
func Run(ctx context.Context, s *Scenario, watch Watch) (*Result, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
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
	arm arm
	// policy and rules are guarded: a fault in them stops the run.
	policy agents.Policy
	rules  agents.Rules
	ledger market.Ledger
	// learners says that some traders change their quotes with time.
	learners   bool
	patrons    []agents.Patron // by stream
	watch      Watch
	world      *virtual.World
	executions executions
	transfers  transfers
	grid
	troubles      []*trouble
	interferences []*interference
	watchdog      watchdog
	// These count jobs, but for streamsOpen, the streams with arrivals to come.
	starts, running, ended, streamsOpen int
	notesBeforeCrashes                  int
	// reasonNumbers finds a reason's place in the result's list.
	reasonNumbers map[string]int32
}

func (in *instance) run(ctx context.Context, system *actor.ActorSystem, arm arm, watch Watch) (*Result, error) {
	net := in.connect(in.Network)
	r := &run{
		Result: &Result{instance: in, jobs: in.jobs.Jobs, records: bulk.Make[record](len(in.jobs.Jobs), len(in.jobs.Jobs)), reasons: []string{""}, wasted: make([]waste, len(in.sites))},
		arm:    arm, rules: in.Rules,
		watch: watch, reasonNumbers: map[string]int32{"": 0},
		world: virtual.NewWorld(system, net, rand.NewChaCha8(in.source.Sub("ids"))),
	}
	defer r.world.Close()
	r.spans = bulk.Make[span](0, len(r.jobs)) // most jobs get one
	r.world.Interrupted = ctx.Err
	r.policy, r.rules.Pricing = guard.Policy(arm.policy, agents.Policies[arm.policy], r.world.Stop), guard.Pricing(in.Rules.Pricing, r.world.Stop)
	if in.jobs.HasProcesses {
		r.jobs = slices.Clone(r.jobs)
	}
	r.transfers = transfers{world: r.world, network: net, intact: net, nodes: in.nodesIn(net), wake: market.Never}
	if r.streamsOpen = len(in.jobs.Streams); len(in.Failures) > 0 {
		r.transfers.intact = in.connect(in.Network)
	}
	if watch.Message != nil {
		r.world.Observe = r.observe
	}
	r.patrons = r.newPatrons()
	r.spawn()
	r.world.Boot()
	r.scheduleFailures()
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
	err := r.summarise(arm.policy, r.world.Messages-warm.messages)
	r.Summary.Overlay, r.links = r.measureOverlay(), r.measureLinks()
	return r.Result, err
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

// progressStep is the number of jobs between two reports of progress.
const progressStep = 1024

func (r *run) Ended(receipt agents.Receipt) {
	if r.record(&receipt); r.instance.jobs.HasProcesses {
		r.continueProcess(receipt.Job.ID, receipt.Outcome)
	}
}

func (r *run) record(receipt *agents.Receipt) {
	rec := &r.records[receipt.Job.ID-1]
	if rec.outcome != 0 || rec.running {
		r.world.Stop(r.brokenf("job %d ended twice, or while it ran", receipt.Job.ID))
		return
	}
	rec.outcome, rec.handling, rec.moves = receipt.Outcome, receipt.Handling, uint8(min(receipt.Moves, 255))
	if c := receipt.Contract; c != nil && receipt.Outcome != market.Lost {
		rec.price, rec.cost, rec.bestOffer = receipt.Price, receipt.Cost, c.BestOffer
	} else if r.writeOff(&r.jobs[receipt.Job.ID-1], rec); receipt.Outcome != market.Lost {
		rec.mechanism = 0 // what ran of it before does not count as a start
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
	if r.ended == len(r.records) && r.endless() {
		r.world.Stop(nil)
	}
}

func (r *run) report(done, of int) {
	if r.watch.Progress != nil && of > 0 {
		r.watch.Progress(float64(done) / float64(of))
	}
}
