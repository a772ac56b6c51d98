package protocols_test

import (
	"fmt"
	"log"

	"github.com/gridmarket-go/gridmarket/protocols"
)

// A manager reads a message, and confirms it so that the broker stops repeating it.
func Example() {
	const text = `(cancel :sender (agent-identifier :name broker@hub) :receiver (set (agent-identifier :name manager@desk7))
		:protocol fipa-request :conversation-id c-9f3c1a2b-4d5e-4f60-8a7b-6c5d4e3f2a10 :reply-with 7 :X-oldest 6 :X-made 90.25
		:language json :ontology gridmarket :content #32"{"Cancel":{"job":3,"attempt":1}})`
	var decoder protocols.Decoder
	m, err := decoder.Decode([]byte(text))
	if err != nil {
		log.Fatal(err)
	}
	if cancel, ok := m.(*protocols.Cancel); ok {
		fmt.Println(cancel.Sender.Name, "cancels job", cancel.Job)
	}

	h := m.Head()
	answer, err := protocols.AppendText(nil, &protocols.Confirm{Header: h.Reply(), Number: h.ReplyWith.Number}, h.ReplyWith.Made)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", answer)
	// Output:
	// broker@hub cancels job 3
	// (confirm :sender (agent-identifier :name manager@desk7) :receiver (set (agent-identifier :name broker@hub)) :protocol fipa-request :conversation-id c-9f3c1a2b-4d5e-4f60-8a7b-6c5d4e3f2a10 :in-reply-to 7 :X-sent 90.25 :language json :ontology gridmarket :content #24"{"Confirm":{"number":7}})
}
