package agents_test

import (
	"math/rand/v2"
	"testing"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/virtual"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// A job is rejected once all its sites have turned it away, but waits for those that have only gone silent.
func TestSearchTellsARefusingSellerFromASilentOne(t *testing.T) {
	for _, silent := range []bool{false, true} {
		world := virtual.NewWorld(system, nil, rand.NewChaCha8([32]byte{}))
		searcher, asker, seller := world.NewPlace("searcher", 0), world.NewPlace("coordinator", 0), &protocols.Agent{Name: "a"}
		var found *protocols.Found
		searcher.Spawn(agents.NewSearcher(searcher.Identity(agents.Timing{}), 32, agents.Reach{}))
		asker.Spawn(actor.ReceiveFunc(func(ctx actor.Context) { found, _ = ctx.Message().(*protocols.Found) }))
		world.Tell(searcher, &protocols.Search{
			Header: protocols.Header{Sender: &asker.Agent, Receiver: &searcher.Agent},
			Claim:  market.Claim{Job: &market.Job{Cores: 1}}, Want: protocols.Service, Except: []*protocols.Agent{seller},
			Changes: []protocols.Listing{{Seller: seller, Silent: silent, Lot: market.Lot{Resource: &market.Resource{Cores: 1}}}},
		})
		world.Boot()
		world.Close()
		if found == nil || len(found.Listings) > 0 || found.Unserved != "" || found.Excepted == silent {
			t.Errorf("with silent = %v it found %+v", silent, found)
		}
	}
}
