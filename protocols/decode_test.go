package protocols

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols/acl"
)

func withContent(header, content string) []byte {
	return fmt.Appendf(nil, `%s :content #%d"%s)`, header, len(content), content)
}

const (
	parties = ` :sender (agent-identifier :name broker@hub) :receiver (set (agent-identifier :name %2B1))`
	framing = ` :protocol fipa-request :conversation-id c-00000000-0000-0000-0000-000000000000 :language json :ontology gridmarket`
)

func TestText(t *testing.T) {
	h := Header{Sender: everyone[0], Receiver: &Agent{Name: "1st lab (Mérida)"}, ReplyBy: market.Time(90*time.Second + 5*time.Millisecond + 1), ReplyWith: &Serial{Number: 7, Oldest: 6}}
	got, err := AppendText([]byte("> "), &Cancel{Header: h, Attempt: market.Attempt{Job: 3, Number: 1}}, market.Time(1500*time.Millisecond))
	want := `> (cancel :sender (agent-identifier :name broker@hub) :receiver (set (agent-identifier :name %31st%20lab%20%28M%C3%A9rida%29))` +
		` :protocol fipa-request :conversation-id c-00000000-0000-0000-0000-000000000000 :reply-by 19700101T000130005Z :X-deadline 90.005000001` +
		` :reply-with 7 :X-oldest 6 :X-made 0 :X-sent 1.5 :language json :ontology gridmarket :content #32"{"Cancel":{"job":3,"attempt":1}})`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestWhatCannotBeReadIsNotWritten(t *testing.T) {
	h := Header{Sender: everyone[0], Receiver: everyone[0]}
	for want, m := range map[string]Message{
		"over the limit": &Agree{Header: h, Reason: strings.Repeat("x", acl.MaxSize)},
		"no sender":      &Agree{},
		"chan int":       &Request{Header: h, Job: &market.Job{Payload: make(chan int)}},
	} {
		if got, err := AppendText([]byte("kept"), m, 0); string(got) != "kept" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.40s, %v; want %s", got, err, want)
		}
	}
}

func TestFaultyMessagesAreRefused(t *testing.T) {
	const (
		contract = `"contract":{"job":{},"resource":{},"mechanism":"tender"}`
		cancel   = `{"Cancel":{}}`
	)
	usual := func(act string) string { return "(" + act + parties + framing }
	for _, c := range []struct{ header, content, want string }{
		{usual("request"), `{"Request":{}}`, "reading a Request: Job: missing"},
		{usual("request"), `{"Request":null}`, "Job: missing"},
		{usual("request"), `{"Request":{"job":{},"job":null}}`, "Job: missing"},
		{usual("request"), `{"Request":{"job":{},"history":{"visited":[null]}}}`, "History: Visited: 0: missing"},
		{usual("request"), `{"Request":{"job":{"value":1e99}}}`, "not a number in range"},
		{usual("request"), `{"Request":{"job":{},"bid":"NaN"}}`, "not a rate"},
		{usual("request"), `{"Reserve":{}}`, "Claim: missing"},
		{usual("request"), `{"Reserve":{"claim":{}}}`, "Claim: Job: missing"},
		{usual("propose"), `{"WinningBid":{"broker":"+1"}}`, "Contract: missing"},
		{usual("propose"), `{"WinningBid":{` + contract + `}}`, "Broker: missing"},
		{usual("propose"), `{"WinningBid":{` + contract + `,"broker":"eve"}}`, `unknown agent "eve"`},
		{usual("propose"), `{"WinningBid":{` + contract + `,"broker":{}}}`, "expected an agent's name"},
		{usual("cfp"), `{"Advert":{"lot":{}}}`, "Lot: Resource: missing"},
		{usual("refuse"), `{"Refuse":{"adverts":[{"lot":{"resource":{}}},{}]}}`, "Adverts: 1: Lot: Resource: missing"},
		{usual("failure"), `{"Result":{` + contract + `}}`, "Outcome: missing"},
		{usual("failure"), `{"Result":{` + contract + `,"outcome":"exploded"}}`, `unknown outcome "exploded"`},
		{usual("failure"), `{"Result":{` + contract + `,"outcome":200}}`, "/outcome"},
		{usual("inform"), `{"Result":{` + contract + `,"outcome":"failed"}}`, "calls for failure, not inform"},
		{usual("reject-proposal"), `{"RejectProposal":{"reason":"spite"}}`, `unknown value "spite"`},
		{usual("not-understood"), `{"NotUnderstood":{"act":"shout"}}`, `unknown value "shout"`},
		{usual("query-ref"), `{"Search":{"claim":{"job":{}},"want":"all"}}`, `unknown value "all"`},
		{usual("inform"), `{"OverlayNote":{}}`, "unknown kind"},
		{usual("cancel"), `{"Cancel":{},"Bid":{}}`, "after top-level value"},
		{usual("cancel"), `[]`, "not of the form"},
		{usual("cancel") + " :ontology other", cancel, "needs :language json and :ontology gridmarket"},
		{usual("cancel") + " :protocol fipa-subscribe", cancel, "unknown protocol"},
		{usual("cancel") + " :conversation-id c-1", cancel, "not a conversation id"},
		{usual("cancel") + " :sender (agent-identifier :name eve)", cancel, `:sender: unknown agent "eve"`},
		{usual("cancel") + " :receiver (set)", cancel, "one :receiver"},
		{usual("cancel") + " :reply-with 7", cancel, ":X-oldest"},
		{usual("cancel") + " :reply-by 20261301T000000000Z", cancel, "month out of range"},
		{"(cancel" + framing, `{"Cancel":{"sender":"+1","receiver":"+1"}}`, "needs a :sender"},
	} {
		d := Decoder{Agent: agentNamed}
		if m, err := d.Decode(withContent(c.header, c.content)); m != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s\ngave %v, want %s", c.header, c.content, err, c.want)
		}
	}
}

func TestContentCannotSetTheHeader(t *testing.T) {
	d := Decoder{Agent: agentNamed}
	m, err := d.Decode(withContent("(cancel"+parties+framing, ` { "Cancel" : {"sender":"+1", "reply_with":{}, "from_a_later_version":1} } `))
	if err != nil || *m.Head() != (Header{Sender: everyone[0], Receiver: everyone[2]}) {
		t.Errorf("got %+v, %v", m, err)
	}
}

type (
	command struct {
		Args  []string
		Limit time.Duration
	}
	exit struct{ Code int }
)

func into[T any](text []byte) (any, error) {
	v := new(T)
	return v, json.Unmarshal(text, v)
}

func TestTheHostDecodesPayloadsAndOutputs(t *testing.T) {
	d := Decoder{Agent: agentNamed, Payload: into[command], Output: into[exit]}
	var wg sync.WaitGroup
	for _, m := range oneJob() {
		wg.Go(func() {
			text, _ := AppendText(nil, m, 0)
			got, err := d.Decode(text)
			if err != nil || !reflect.DeepEqual(got, m) || got.Head().Sender != m.Head().Sender {
				t.Errorf("%s\nreads as %+v, %v", text, got, err)
			}
		})
	}
	wg.Wait()

	refusal := errors.New("no command")
	d.Payload = func([]byte) (any, error) { return nil, refusal }
	text, _ := AppendText(nil, oneJob()[0], 0)
	if _, err := d.Decode(text); !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
}

func TestAStoredFactKeepsItsMessageWhole(t *testing.T) {
	type fact struct {
		Broker, Manager *Agent
		Request         ConversationID
		Outcome         market.Outcome
		Escrow          market.Money
		Result          *Result
		Earlier         *fact
	}
	want := fact{Broker: everyone[1], Request: ConversationID{1, 2}, Escrow: market.MaxMoney, Earlier: &fact{Result: oneJob()[2].(*Result)}}
	stored, _ := json.Marshal(want)
	d := Decoder{Agent: agentNamed, Payload: into[command], Output: into[exit]}
	var got fact
	if err := d.Unmarshal(stored, &got); err != nil || !reflect.DeepEqual(got, want) || got.Broker != want.Broker {
		t.Errorf("%s\nreads as %+v, %v", stored, got, err)
	}
	if err := d.Unmarshal([]byte(`{"Earlier":{"Result":{}}}`), new(fact)); !errors.Is(err, errMissing) {
		t.Errorf("got %v", err)
	}
}
