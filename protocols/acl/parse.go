package acl

import (
	"iter"
	"strings"
)

// Parse reads a text that holds one message. It keeps no reference to text. An error is a [*SyntaxError].
func Parse(text []byte) (Message, error) {
	if len(text) > MaxSize {
		return Message{}, &SyntaxError{1, 1, tooLong}
	}
	p := parser{scanner{text: string(text)}}
	m := p.message()
	if p.peek() != 0 {
		p.expected(p.at, "nothing after the message")
	}
	if p.err != nil {
		return Message{}, p.err
	}
	return m, nil
}

// Messages reads one message after another, as from a transcript. It stops after the first error.
func Messages(text string) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		for p := (parser{scanner{text: text}}); p.peek() != 0; p.text = text {
			p.text = text[:min(len(text), p.at+MaxSize)]
			p.cut = len(p.text) < len(text)
			m := p.message()
			if p.err != nil {
				yield(Message{}, p.err)
				return
			}
			if !yield(m, nil) {
				return
			}
		}
	}
}

type parser struct{ scanner }

func (p *parser) message() (m Message) {
	p.open(`"(" and a performative`)
	start := p.next()
	if m.Performative = strings.ToLower(p.bare()); !IsPerformative(m.Performative) {
		p.expected(start, "a FIPA performative such as inform")
	}
	for p.more() {
		start, name := p.next(), p.bare()
		if isUserDefined(name) {
			m.UserDefined = p.userDefined(m.UserDefined, name)
		} else if !p.parameter(&m, strings.ToLower(name)) {
			p.expected(start, `a parameter such as :content, or one that starts with :X-`)
		}
	}
	return m
}

// parameter reads the value of a standard parameter, and reports whether there is one of that name.
func (p *parser) parameter(m *Message, name string) bool {
	switch name {
	case ":sender":
		m.Sender = new(p.identifier())
	case ":receiver":
		m.Receivers = p.identifiers("set")
	case ":reply-to":
		m.ReplyTo = p.identifiers("set")
	case ":content":
		m.Content = p.atom("the content as a string").Text
	case ":protocol":
		m.Protocol = p.atom("the name of a protocol").Text
	case ":reply-by":
		m.ReplyBy = p.dateTime()
	case ":language":
		m.Language = p.expression()
	case ":encoding":
		m.Encoding = p.expression()
	case ":ontology":
		m.Ontology = p.expression()
	case ":conversation-id":
		m.ConversationID = p.expression()
	case ":reply-with":
		m.ReplyWith = p.expression()
	case ":in-reply-to":
		m.InReplyTo = p.expression()
	default:
		return false
	}
	return true
}

const userPrefix = ":X-"

func isUserDefined(name string) bool {
	return len(name) > len(userPrefix) && name[0] == ':' && lower(name[1]) == 'x' && name[2] == '-'
}

func (p *parser) userDefined(earlier Parameters, name string) Parameters {
	if earlier == nil {
		earlier = make(Parameters, 0, 4) // one allocation serves most messages
	}
	return append(earlier, Parameter{name[len(userPrefix):], p.expression()})
}

func (p *parser) expression() Expression {
	if p.peek() != '(' {
		return p.atom("a value")
	}
	list := Expression{Kind: List}
	for p.open("a list"); p.more(); {
		list.Items = append(list.Items, p.expression())
	}
	return list
}

func (p *parser) dateTime() Expression {
	start, token := p.next(), p.bare()
	if !isDateTime(token) {
		p.expected(start, "a date-time such as 20260131T235959000Z")
	}
	return Expression{Kind: DateTime, Text: token}
}

// begin opens a list that starts with the keyword.
func (p *parser) begin(keyword string) {
	start := p.next()
	if p.peek() == '(' {
		p.open(keyword)
		if start = p.next(); strings.EqualFold(p.bare(), keyword) {
			return
		}
	}
	p.expected(start, "("+keyword+" ...)")
}

func (p *parser) identifiers(collection string) (ids []Identifier) {
	for p.begin(collection); p.more(); {
		ids = append(ids, p.identifier())
	}
	return ids
}

func (p *parser) identifier() (id Identifier) {
	opening, named := p.next(), false
	for p.begin("agent-identifier"); p.more(); {
		switch start, name := p.next(), p.bare(); {
		case strings.EqualFold(name, ":name"):
			id.Name, named = p.atom("the agent's name").Text, true
		case strings.EqualFold(name, ":addresses"):
			id.Addresses = p.addresses()
		case strings.EqualFold(name, ":resolvers"):
			id.Resolvers = p.identifiers("sequence")
		case isUserDefined(name):
			id.UserDefined = p.userDefined(id.UserDefined, name)
		default:
			p.expected(start, ":name, :addresses, :resolvers or a parameter that starts with :X-")
		}
	}
	if !named {
		p.fail(opening, "the agent identifier has no :name")
	}
	return id
}

func (p *parser) addresses() (urls []string) {
	for p.begin("sequence"); p.more(); {
		urls = append(urls, p.atom("a URL").Text)
	}
	return urls
}
