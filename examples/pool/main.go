// Pool runs the agents in the program's own actor system, and places its tasks on its own functions.
package main

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
)

func main() {
	system := actor.NewActorSystem()
	defer system.Shutdown()
	if err := shout(system, "to", "market"); err != nil {
		log.Print(err)
	}
}

func shout(system *actor.ActorSystem, words ...string) error {
	grid, err := live.New(system)
	if err != nil {
		return err
	}
	defer grid.Close()

	// At most four calls run at once, each on a goroutine of its own.
	if err := grid.AddWorker("pool", market.Resource{Cores: 4}, func(_ context.Context, task live.Task) (any, error) {
		return strings.ToUpper(task.Payload.(string)), nil
	}); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for _, word := range words {
		job, err := grid.Submit(ctx, market.Job{Cores: 1, Payload: word})
		if err != nil {
			return err
		}
		fmt.Println(job.Wait(ctx))
	}
	return nil
}
