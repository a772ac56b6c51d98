package protocols

import (
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/fixedpoint"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols/acl"
)

// Decode reads what [AppendText] writes, and keeps no reference to text. The text may come from
// anywhere: a message is refused if it lacks a part that agents rely on, names an unknown agent or
// value, or has a performative that its content contradicts. Whether its sender may say it is for
// the caller to check. Text that is not ACL gives an *[acl.SyntaxError].
func (d *Decoder) Decode(text []byte) (Message, error) {
	parsed, err := acl.Parse(text)
	if err != nil {
		return nil, err
	}
	m, object, err := blank(&parsed)
	if err != nil {
		return nil, err
	}
	if err := d.fill(m, &parsed, object); err != nil {
		return nil, fmt.Errorf("reading a %s: %w", kindOf(m), err)
	}
	return m, nil
}

// blank returns an empty message of the kind that the content names, and the JSON of its fields.
func blank(parsed *acl.Message) (m Message, object string, err error) {
	if parsed.Language.Text != language || parsed.Ontology.Text != ontology {
		return nil, "", errors.New("the message needs :language " + language + " and :ontology " + ontology)
	}
	member, opened := strings.CutPrefix(strings.TrimSpace(parsed.Content), "{")
	member, closed := strings.CutSuffix(member, "}")
	key, object, paired := strings.Cut(member, ":")
	name, err := strconv.Unquote(strings.TrimSpace(key))
	if !opened || !closed || !paired || err != nil {
		return nil, "", errors.New(`the content is not of the form {"Kind":{...}}`)
	}
	kind, known := kinds[name]
	if !known {
		return nil, "", fmt.Errorf("unknown kind of message %.40q", name)
	}
	return reflect.New(kind).Interface().(Message), object, nil
}

func (d *Decoder) fill(m Message, parsed *acl.Message, object string) (err error) {
	if err := d.Unmarshal([]byte(object), m); err != nil {
		return err
	}
	// The header comes second, so that the content cannot set it.
	if *m.Head(), err = d.header(parsed); err != nil {
		return err
	}
	if act := m.Performative(); string(act) != parsed.Performative {
		return fmt.Errorf("its content calls for %s, not %s", act, parsed.Performative)
	}
	return nil
}

func (d *Decoder) header(parsed *acl.Message) (h Header, err error) {
	if parsed.Sender == nil || len(parsed.Receivers) != 1 {
		return h, errors.New("it needs a :sender and one :receiver")
	}
	if h.Sender, err = d.identified(parsed.Sender); err != nil {
		return h, fmt.Errorf(":sender: %w", err)
	}
	if h.Receiver, err = d.identified(&parsed.Receivers[0]); err != nil {
		return h, fmt.Errorf(":receiver: %w", err)
	}
	if err = h.Protocol.UnmarshalText([]byte(parsed.Protocol)); err != nil {
		return h, err
	}
	if err = h.Conversation.UnmarshalText([]byte(parsed.ConversationID.Text)); err != nil {
		return h, err
	}
	if h.ReplyBy, err = deadline(parsed); err != nil {
		return h, fmt.Errorf("its deadline: %w", err)
	}
	h.ReplyWith, err = serial(parsed)
	return h, err
}

func (d *Decoder) identified(id *acl.Identifier) (*Agent, error) {
	name, err := url.PathUnescape(id.Name)
	if err != nil {
		return nil, err
	}
	return d.resolve(name)
}

func deadline(parsed *acl.Message) (market.Time, error) {
	if exact := parsed.UserDefined.Get("deadline"); exact.Kind != acl.Absent {
		return seconds(exact)
	}
	if parsed.ReplyBy.Kind == acl.Absent {
		return 0, nil
	}
	epoch := time.Unix(0, 0).UTC()
	sent, _ := seconds(parsed.UserDefined.Get("sent")) // only a relative date-time needs it
	t, err := parsed.ReplyBy.Time(epoch.Add(time.Duration(sent)))
	return market.Time(t.Sub(epoch)), err // Sub saturates, so a distant date is Never
}

func serial(parsed *acl.Message) (*Serial, error) {
	if parsed.ReplyWith.Kind == acl.Absent {
		return nil, nil
	}
	number, badNumber := strconv.ParseUint(parsed.ReplyWith.Text, 10, 64)
	oldest, badOldest := strconv.ParseUint(parsed.UserDefined.Get("oldest").Text, 10, 64)
	made, badMade := seconds(parsed.UserDefined.Get("made"))
	if badNumber != nil || badOldest != nil || badMade != nil {
		return nil, errors.New(":reply-with and :X-oldest must be whole numbers, and :X-made a time in seconds")
	}
	return &Serial{number, oldest, made}, nil
}

func seconds(e acl.Expression) (market.Time, error) {
	ns, err := fixedpoint.Parse(e.Text, secondDecimals)
	return market.Time(ns), err
}
