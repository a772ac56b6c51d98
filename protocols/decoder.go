package protocols

import (
	stdjson "encoding/json"
	"fmt"
	"reflect"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Decoder reads messages and stored facts for one host. The zero value is ready to use. It is safe for
// concurrent use if its functions are, and must not be copied after its first use.
type Decoder struct {
	// Agent returns the host's one pointer for the name, or nil if it knows no such agent.
	// Where it is nil, each name becomes a new Agent, and agents compare only by name.
	Agent func(name string) *Agent
	// Payload and Output decode a job's Payload and a [Result]'s Output, unless that is absent or null.
	// They may keep the bytes. Where they are nil, the value stays a json.RawMessage.
	Payload, Output func(json []byte) (any, error)

	prepare sync.Once
	options json.Options
}

// Unmarshal reads what encoding/json wrote of a value that holds agents, jobs, messages and the
// like. It resolves and checks them as [Decoder.Decode] does.
func (d *Decoder) Unmarshal(data []byte, v any) error {
	d.prepare.Do(func() {
		hooks := json.JoinUnmarshalers(json.UnmarshalFromFunc(d.readAgent), json.UnmarshalFromFunc(d.readCargo))
		d.options = json.JoinOptions(
			jsonv1.DefaultOptionsV1(),                     // as encoding/json wrote it
			jsonv1.ReportErrorsWithLegacySemantics(false), // which would scan each text twice
			json.MatchCaseInsensitiveNames(false),         // so that "Payload" cannot pass the host's function by
			json.WithUnmarshalers(hooks),
		)
	})
	if err := json.Unmarshal(data, v, d.options); err != nil {
		return err
	}
	return checkComplete(reflect.ValueOf(v).Elem())
}

func (d *Decoder) resolve(name string) (*Agent, error) {
	if d.Agent == nil {
		return &Agent{Name: name}, nil
	}
	if a := d.Agent(name); a != nil {
		return a, nil
	}
	return nil, fmt.Errorf("unknown agent %.80q", name)
}

func (d *Decoder) readAgent(in *jsontext.Decoder, agent **Agent) error {
	token, err := in.ReadToken()
	switch {
	case err != nil:
	case token.Kind() == 'n':
		*agent = nil
	case token.Kind() == '"':
		*agent, err = d.resolve(token.String())
	default:
		err = fmt.Errorf("expected an agent's name, found %v", token.Kind())
	}
	return err
}

// readCargo reads the values that agents only carry, whose types the host alone knows.
func (d *Decoder) readCargo(in *jsontext.Decoder, cargo *any) error {
	raw, err := in.ReadValue()
	if err != nil || raw.Kind() == 'n' {
		*cargo = nil
		return err
	}
	var decode func([]byte) (any, error)
	switch in.StackPointer().LastToken() {
	case "payload":
		decode = d.Payload
	case "output":
		decode = d.Output
	}
	if decode == nil {
		*cargo = stdjson.RawMessage(raw.Clone())
		return nil
	}
	*cargo, err = decode(raw.Clone())
	return err
}
