package report

import (
	"fmt"
	"io"

	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Transcriber writes each message on a line of its own.
type Transcriber func(sent market.Time, m protocols.Message) error

// Transcribers are the forms of a transcript, by name.
var Transcribers = map[string]func(io.Writer) Transcriber{"acl": acl, "brief": brief}

func acl(w io.Writer) Transcriber {
	return func(sent market.Time, m protocols.Message) error {
		text, err := protocols.Text(m, sent)
		if err == nil {
			_, err = fmt.Fprintln(w, text)
		}
		return err
	}
}

func brief(w io.Writer) Transcriber {
	return func(sent market.Time, m protocols.Message) error {
		h := m.Head()
		_, err := fmt.Fprintln(w, terminal.Printable(fmt.Sprintf("%9.3f  %-16s > %-16s %-15s  %s", sent.Seconds(), h.Sender.Name, h.Receiver.Name, m.Performative(), m.Gist())))
		return err
	}
}
