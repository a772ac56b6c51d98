// Seller is an agent in a process of its own. It joins a live grid over NATS, bids in FIPA ACL text,
// which it prints, and runs the commands that it wins. It isolates nothing, so it serves one user only.
//
//	go run ./examples/seller "$(market-grid invite worker seller)" USER
package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/nats-io/nats.go"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

type seller struct {
	hub     *portal.Client
	manager *live.Host
	// others holds the one Agent for each name, and stops how to stop each attempt.
	others, stops sync.Map
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: seller TOKEN USER")
	}
	ctx, users := context.Background(), os.Args[2:]
	login := must(portal.Join(ctx, os.Args[1]))
	s := &seller{hub: portal.NewClient(login)}

	var terms struct {
		Timing      agents.Timing
		Coordinator string
	}
	status := map[string]any{"version": 1, "node": portal.Node{State: "online", Cores: 2, Price: 0.5, Users: users}}
	check(s.hub.Call(ctx, "POST", "/worker/status", status, &terms))

	bus := must(nats.Connect("", nats.SetCustomDialer(s.hub.Tunnel(ctx)), nats.Token(login.Secret), nats.MaxReconnects(-1)))
	subject := strings.ReplaceAll(login.Name, ".", "~") // a dot would split it
	now := func() market.Time { return market.Time(time.Now().UnixNano()) }
	node := &live.Node{System: actor.NewActorSystem(), Timing: terms.Timing, Now: now, Fail: check, Relay: func(m protocols.Message) {
		text := must(protocols.AppendText(nil, m, now()))
		fmt.Printf("%s\n", text)
		_ = bus.Publish("to._hub.from."+subject, text) // the manager repeats what matters
	}}
	s.manager = node.NewHost("manager@" + login.Name)
	inbox := must(bus.SubscribeSync("to." + subject + ".from._hub"))
	s.manager.Start(func(id agents.Identity) actor.Actor {
		return agents.NewManager(id, agents.Site{
			Resources: []*market.Resource{{Cores: 2, Cost: 0.5, Users: users}}, Backend: s, Coordinator: s.agent(terms.Coordinator),
		})
	})
	go func() {
		for range time.Tick(terms.Timing.Timeout) {
			_ = s.hub.Call(ctx, "POST", "/worker/status", status, nil) // the hub may be restarting
		}
	}()
	decoder := &protocols.Decoder{Agent: s.agent}
	for {
		s.manager.Tell(must(decoder.Decode(must(inbox.NextMsg(market.Forever)).Data)))
	}
}

func (s *seller) agent(name string) *protocols.Agent {
	if name == s.manager.Agent.Name {
		return &s.manager.Agent
	}
	agent, _ := s.others.LoadOrStore(name, &protocols.Agent{Name: name})
	return agent.(*protocols.Agent)
}

// Start and Stop make the seller its manager's back end.
func (s *seller) Start(c *market.Contract) {
	ctx, stop := context.WithCancel(context.Background())
	s.stops.Store(c.Attempt(), stop)
	go func() {
		defer s.Stop(c)
		end := &agents.Finished{Attempt: c.Attempt(), Outcome: market.Lost}
		var order struct{ Submission portal.Submission }
		if s.hub.Call(ctx, "GET", fmt.Sprintf("/worker/tasks/%d/%d/order", c.Job.ID, c.Number), nil, &order) == nil {
			process := exec.CommandContext(ctx, order.Submission.Command[0], order.Submission.Command[1:]...)
			printed, _ := process.Output()
			printed = printed[:min(len(printed), 16<<10)] // more would have to be uploaded
			stdout := map[string]any{"size": len(printed), "sha256": fmt.Sprintf("%x", sha256.Sum256(printed)), "data": printed}
			end.Outcome, end.Output = market.Completed, map[string]any{"exit_code": process.ProcessState.ExitCode(), "parts": map[string]any{"stdout": stdout}}
		}
		s.manager.Tell(end)
	}()
}

// Stop ends the attempt's process.
func (s *seller) Stop(c *market.Contract) {
	if stop, ok := s.stops.LoadAndDelete(c.Attempt()); ok {
		stop.(context.CancelFunc)()
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
