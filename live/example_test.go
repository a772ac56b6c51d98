package live_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
)

func Example() {
	grid, err := live.New(actor.NewActorSystem())
	if err != nil {
		log.Fatal(err)
	}
	shout := func(_ context.Context, task live.Task) (any, error) {
		return fmt.Sprintf("%s on %s, GPUs %v", strings.ToUpper(task.Payload.(string)), task.Worker, task.Devices), nil
	}
	if err := grid.AddWorker("laptop", market.Resource{Cores: 4, Cost: 1}, shout); err != nil {
		log.Fatal(err)
	}
	if err := grid.AddWorker("server", market.Resource{Cores: 16, GPUs: 2, Cost: 5}, shout); err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	for _, work := range []market.Job{{Cores: 1, Payload: "small"}, {Cores: 4, GPUs: 1, Payload: "large"}} {
		job, err := grid.Submit(ctx, work)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(job.Wait(ctx))
	}
	if err := grid.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// SMALL on laptop, GPUs [] <nil>
	// LARGE on server, GPUs [0] <nil>
}

// A job that no worker can take waits for one, unless it has a Patience.
func ExampleJob_Wait() {
	grid, err := live.New(actor.NewActorSystem())
	if err != nil {
		log.Fatal(err)
	}
	job, err := grid.Submit(context.Background(), market.Job{Cores: 1, Patience: 10 * time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	_, err = job.Wait(context.Background())
	fmt.Println(job.Status().State, errors.Is(err, live.ErrExpired))
	if err := grid.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: failed true
}
