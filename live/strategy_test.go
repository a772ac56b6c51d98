package live_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
)

func notANumber(market.Rate, float64) market.Rate        { return market.Rate(math.NaN()) }
func unmadeTrader(market.Side, *rand.Rand) market.Trader { panic("unmade") }
func unmadeSelector(*rand.Rand) agents.Selector          { panic("unmade") }

// runOneJob returns the first error on the way, and that of Close.
func runOneJob(ctx context.Context, options ...live.Option) (first, closing error) {
	grid, err := live.New(actor.NewActorSystem(), options...)
	if err != nil {
		return err, nil
	}
	defer func() { closing = grid.Close() }()
	if err := grid.AddWorker("w", market.Resource{Cores: 1, Cost: 1}, sleep); err != nil {
		return err, nil
	}
	job, err := grid.Submit(ctx, market.Job{Cores: 1, Payload: time.Nanosecond})
	if err == nil {
		_, err = job.Wait(ctx)
	}
	return err, nil
}

func TestAFaultyPartClosesTheGridAndIsNamed(t *testing.T) {
	policy := agents.Policies["least-loaded"]
	policy.Selection = unmadeSelector
	for _, c := range []struct {
		name   string
		option live.Option
	}{
		{"notANumber", live.WithBidding(market.Quoting(notANumber))}, {"notANumber", live.WithAsking(market.Quoting(notANumber))},
		{"unmadeTrader", live.WithBidding(unmadeTrader)}, {"unmadeTrader", live.WithAsking(unmadeTrader)},
		{"unmadeSelector", live.WithPolicy(policy)},
	} {
		first, closing := runOneJob(t.Context(), c.option)
		for _, err := range []error{first, closing} {
			if !errors.Is(err, market.ErrFaultyPart) || !strings.Contains(err.Error(), c.name) {
				t.Errorf("got %v, want the name %s", err, c.name)
			}
		}
	}
}

func TestStrategiesSetBidsAndAsks(t *testing.T) {
	for _, option := range []live.Option{live.WithBidding(market.Capped(0.5)), live.WithAsking(market.Margin(200))} {
		f := newGrid(t, option)
		f.worker("w", market.Resource{Cores: 1, Cost: 1}, sleep)
		f.wantEnd(f.submit(market.Job{Cores: 1, Payload: time.Nanosecond, Patience: 20 * time.Millisecond}), live.Failed, live.ErrExpired)
	}
}
