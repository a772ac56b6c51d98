package protocols

import (
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

const now market.Time = 1_799_065_895_123_456_789

// oneJob returns the seven messages that pass between a hub and a worker for each job.
func oneJob() []Message {
	id := ConversationID{0x9f3c1a2b4d5e4f60, 0x8a7b6c5d4e3f2a10}
	plain := Header{Sender: everyone[0], Receiver: everyone[0], Protocol: SealedAuction, Conversation: id}
	numbered := plain
	numbered.ReplyWith = &Serial{uint64(now), uint64(now), now}
	resource := &market.Resource{Cores: 16, Memory: 64 << 30, Cost: 0.1}
	job := &market.Job{ID: 12345, Submitted: now, Cores: 1, User: "ada", Value: 100 * market.Credit, Bid: 100, Retries: 3,
		Payload: &command{Args: []string{"python3", "fit.py"}, Limit: time.Hour}}
	contract := &market.Contract{Job: job, Number: 1, Resource: resource, Price: 0.1, Mechanism: market.ByAuction, BestOffer: true,
		Handling: market.Handling{TakenUp: now, Answered: now}}
	state := State{Sequence: uint64(now), Lot: market.Lot{Resource: resource, Ask: 0.1, Free: market.Capacity{Cores: 1, Memory: 64 << 30}}}
	confirm := &Confirm{plain, uint64(now)}
	return []Message{
		&WinningBid{numbered, Award{Contract: contract, Rank: market.Rank{Key: -100, Tie: int64(now), Job: job.ID},
			Counted: market.Balance{Supply: 1, Demand: 9000, Sellers: 1}, Ask: 0.1, Bid: 100, Broker: everyone[0], Request: id, LeaseEnd: now}},
		&Started{numbered, contract.Attempt(), state},
		&Result{numbered, contract, market.Completed, now, now, 0, &exit{}},
		&Advert{Header: plain, State: state, Ended: contract.Attempt()},
		confirm, confirm, confirm,
	}
}

func BenchmarkEncodeOneJob(b *testing.B) {
	messages := oneJob()
	var text []byte
	b.ReportAllocs()
	for b.Loop() {
		for _, m := range messages {
			text, _ = AppendText(text[:0], m, now)
		}
	}
}

func BenchmarkDecodeOneJob(b *testing.B) {
	var texts [][]byte
	size := 0
	for _, m := range oneJob() {
		text, _ := AppendText(nil, m, now)
		texts, size = append(texts, text), size+len(text)
	}
	d := Decoder{Agent: agentNamed, Payload: into[command], Output: into[exit]}
	b.ReportAllocs()
	for b.Loop() {
		for _, text := range texts {
			if _, err := d.Decode(text); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(size), "text-bytes")
}
