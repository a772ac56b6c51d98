package protocols

import (
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Text writes a message that was sent at the given time in FIPA's string encoding (SC00070), on
// one line. The content is a JSON object whose only key names the kind of message. It fails only
// if a job's payload or output cannot be written as JSON.
func Text(m Message, sent market.Time) (string, error) {
	content, err := json.Marshal(map[string]Message{reflect.TypeOf(m).Elem().Name(): m})
	if err != nil {
		return "", fmt.Errorf("writing a %s as ACL text: %w", m.Performative(), err)
	}
	h := m.Head()
	var text strings.Builder
	fmt.Fprintf(&text, "(%s :sender %s :receiver (set %s) :protocol %v :conversation-id %v",
		m.Performative(), identifier(h.Sender), identifier(h.Receiver), h.Protocol, h.Conversation)
	if h.ReplyBy != 0 && h.ReplyBy != market.Never {
		fmt.Fprintf(&text, " :reply-by %s", dateTime(h.ReplyBy))
	}
	if h.ReplyWith != nil {
		fmt.Fprintf(&text, " :reply-with %d :X-oldest %d :X-made %.6f", h.ReplyWith.Number, h.ReplyWith.Oldest, h.ReplyWith.Made.Seconds())
	}
	if confirm, ok := m.(*Confirm); ok {
		fmt.Fprintf(&text, " :in-reply-to %d", confirm.Number)
	}
	fmt.Fprintf(&text, " :X-sent %.6f :language json :ontology gridmarket :content %s)", sent.Seconds(), quoted(string(content)))
	return text.String(), nil
}

// identifier percent-encodes what an ACL word cannot hold, such as spaces and parentheses.
func identifier(a *Agent) string {
	name := url.PathEscape(a.Name)
	if name != "" && strings.ContainsRune("0123456789-@", rune(name[0])) {
		name = fmt.Sprintf("%%%02X%s", name[0], name[1:])
	}
	return "(agent-identifier :name " + name + ")"
}

func dateTime(t market.Time) string {
	return strings.Replace(time.Unix(0, int64(t)).UTC().Format("20060102T150405.000Z"), ".", "", 1)
}

// quoted uses the counted form where s has a backslash, which a quoted string cannot escape.
func quoted(s string) string {
	if strings.Contains(s, `\`) {
		return fmt.Sprintf(`#%d"%s`, len(s), s)
	}
	return `"` + strings.ReplaceAll(s, `"`, `\"`) + `"`
}
