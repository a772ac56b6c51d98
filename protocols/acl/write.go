package acl

import (
	"fmt"
	"strings"
)

// String writes the message so that [Parse] reads it back.
func (m Message) String() string {
	var w writer
	w.WriteString("(" + m.Performative)
	if m.Sender != nil {
		w.WriteString(" :sender")
		w.identifier(*m.Sender)
	}
	w.identifiers(":receiver (set", m.Receivers)
	w.identifiers(":reply-to (set", m.ReplyTo)
	if m.Protocol != "" {
		w.parameter(":protocol", Expression{Kind: Word, Text: m.Protocol})
	}
	w.parameter(":conversation-id", m.ConversationID)
	w.parameter(":reply-by", m.ReplyBy)
	w.parameter(":reply-with", m.ReplyWith)
	w.parameter(":in-reply-to", m.InReplyTo)
	w.userDefined(m.UserDefined)
	w.parameter(":language", m.Language)
	w.parameter(":encoding", m.Encoding)
	w.parameter(":ontology", m.Ontology)
	if m.Content != "" {
		w.parameter(":content", Expression{Kind: String, Text: m.Content})
	}
	return w.String() + ")"
}

// Each of a writer's methods puts a space before what it writes.
type writer struct{ strings.Builder }

func (w *writer) parameter(name string, value Expression) {
	if value.Kind != Absent {
		w.WriteString(" " + name)
		w.expression(value)
	}
}

func (w *writer) userDefined(parameters Parameters) {
	for _, p := range parameters {
		w.parameter(userPrefix+p.Name, p.Value)
	}
}

// expression makes a string of any text that would not be read back as its kind.
func (w *writer) expression(e Expression) {
	switch {
	case e.Kind == List:
		w.WriteString(" (")
		for _, item := range e.Items {
			w.expression(item)
		}
		w.WriteString(")")
	case e.Kind != Absent && isToken(e.Text) && classify(e.Text) == e.Kind:
		w.WriteString(" " + e.Text)
	case strings.ContainsAny(e.Text, `"\`):
		fmt.Fprintf(w, ` #%d"%s`, len(e.Text), e.Text)
	default:
		w.WriteString(` "` + e.Text + `"`)
	}
}

func isToken(text string) bool { return (&scanner{text: text}).endOfToken(0) == len(text) }

func (w *writer) identifiers(opening string, ids []Identifier) {
	if len(ids) > 0 {
		w.WriteString(" " + opening)
		for _, id := range ids {
			w.identifier(id)
		}
		w.WriteString(")")
	}
}

func (w *writer) identifier(id Identifier) {
	w.WriteString(" (agent-identifier")
	w.parameter(":name", Expression{Kind: Word, Text: id.Name})
	if len(id.Addresses) > 0 {
		w.WriteString(" :addresses (sequence")
		for _, url := range id.Addresses {
			w.expression(Expression{Kind: Word, Text: url})
		}
		w.WriteString(")")
	}
	w.identifiers(":resolvers (sequence", id.Resolvers)
	w.userDefined(id.UserDefined)
	w.WriteString(")")
}
