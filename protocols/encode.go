package protocols

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/fixedpoint"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols/acl"
)

const (
	language, ontology = "json", "gridmarket"
	secondDecimals     = 9
)

// AppendText appends a message that was sent at the given time in FIPA's string encoding (SC00070),
// on one line. The content is a JSON object whose only key names the kind of message. It fails if
// a job's payload or output cannot be written as JSON, or if the text exceeds [acl.MaxSize].
func AppendText(dst []byte, m Message, sent market.Time) ([]byte, error) {
	text, err := appendMessage(dst, m, sent)
	if err != nil {
		return dst, err
	}
	if size := len(text) - len(dst); size > acl.MaxSize {
		return dst, fmt.Errorf("a %s of %d bytes is over the limit of %d", kindOf(m), size, acl.MaxSize)
	}
	return text, nil
}

// Text is [AppendText] for transcripts, with no limit on the size.
func Text(m Message, sent market.Time) (string, error) {
	text, err := appendMessage(nil, m, sent)
	return string(text), err
}

func appendMessage(b []byte, m Message, sent market.Time) ([]byte, error) {
	h := m.Head()
	if h.Sender == nil || h.Receiver == nil {
		return nil, fmt.Errorf("a %s has no sender or no receiver", kindOf(m))
	}
	b = appendAll(slices.Grow(b, 1024), "(", string(m.Performative()),
		" :sender (agent-identifier :name ", escape(h.Sender.Name),
		") :receiver (set (agent-identifier :name ", escape(h.Receiver.Name),
		")) :protocol ", h.Protocol.String(), " :conversation-id ", h.Conversation.String())
	b = appendDeadline(b, h.ReplyBy)
	if s := h.ReplyWith; s != nil {
		b = strconv.AppendUint(append(b, " :reply-with "...), s.Number, 10)
		b = strconv.AppendUint(append(b, " :X-oldest "...), s.Oldest, 10)
		b = appendSeconds(append(b, " :X-made "...), s.Made)
	}
	if confirm, ok := m.(*Confirm); ok {
		b = strconv.AppendUint(append(b, " :in-reply-to "...), confirm.Number, 10)
	}
	b = appendSeconds(append(b, " :X-sent "...), sent)
	return appendContent(append(b, " :language "+language+" :ontology "+ontology+" :content #"...), m)
}

// appendDeadline adds :X-deadline where :reply-by, which has only milliseconds, cannot say it.
func appendDeadline(b []byte, t market.Time) []byte {
	if t != 0 && t != market.Never {
		b = acl.AppendDateTime(append(b, " :reply-by "...), time.Unix(0, int64(t)))
	}
	if t%market.Time(time.Millisecond) != 0 {
		b = appendSeconds(append(b, " :X-deadline "...), t)
	}
	return b
}

// appendContent writes a counted string, which needs no escapes, and closes the message.
func appendContent(b []byte, m Message) ([]byte, error) {
	count := len(b)
	out := bytes.NewBuffer(appendAll(b, `"{"`, kindOf(m), `":`))
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(withoutHeader(m)); err != nil {
		return nil, fmt.Errorf("writing a %s as ACL text: %w", kindOf(m), err)
	}
	b = append(bytes.TrimSuffix(out.Bytes(), []byte("\n")), "})"...)
	length := len(b) - count - len(`")`)
	return slices.Insert(b, count, strconv.AppendInt(make([]byte, 0, 20), int64(length), 10)...), nil
}

// withoutHeader makes a copy, as the sender may be reading the message meanwhile.
func withoutHeader(m Message) Message {
	original := reflect.ValueOf(m).Elem()
	duplicate := reflect.New(original.Type())
	duplicate.Elem().Set(original)
	m = duplicate.Interface().(Message)
	*m.Head() = Header{}
	return m
}

// escape percent-encodes what an ACL word cannot hold, such as spaces and parentheses.
func escape(name string) string {
	word := url.PathEscape(name)
	switch {
	case word == "":
		return `""`
	case strings.IndexByte("0123456789-@+.", word[0]) >= 0:
		return fmt.Sprintf("%%%02X%s", word[0], word[1:])
	}
	return word
}

func appendSeconds(b []byte, t market.Time) []byte {
	return fixedpoint.Append(b, int64(t), secondDecimals)
}

func appendAll(b []byte, texts ...string) []byte {
	for _, text := range texts {
		b = append(b, text...)
	}
	return b
}
