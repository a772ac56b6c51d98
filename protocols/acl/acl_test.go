package acl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/reference"
	"github.com/gridmarket-go/gridmarket/protocols/acl"
)

func ExampleParse() {
	m, _ := acl.Parse([]byte(`(INFORM :sender (agent-identifier :name ada) :content "it says \"hi\"")`))
	fmt.Println(m.Sender.Name, m.Performative, m.Content)
	_, err := acl.Parse([]byte(`(inform :reply-with 1abc)`))
	fmt.Println(err)
	// Output:
	// ada inform it says "hi"
	// line 1, column 21: "1abc" must be quoted: a word cannot start with '1'
}

const everything = `(Query-Ref
 :SENDER (Agent-Identifier :name a@b:1099/JADE :addresses (sequence http://b:7778/acc "odd url")
   :resolvers (sequence (agent-identifier :name "the df")) :X-room 7)
 :receiver (set (agent-identifier :name näme)(agent-identifier :name c)) :reply-to (set)
 :content #6"é ")\ :protocol fipa-query :reply-by +00000001T000000500 :language (sl (0 -1.5e+3) "x\\y")
 :encoding + :ontology old :ontology new :conversation-id "" :reply-with .5 :in-reply-to 20001211T100025100A :x-Note ())`

func TestEveryPartOfTheGrammar(t *testing.T) {
	atom := func(k acl.Kind, text string) acl.Expression { return acl.Expression{Kind: k, Text: text} }
	list := func(items ...acl.Expression) acl.Expression { return acl.Expression{Kind: acl.List, Items: items} }
	want := acl.Message{
		Performative: "query-ref",
		Sender: &acl.Identifier{
			Name: "a@b:1099/JADE", Addresses: []string{"http://b:7778/acc", "odd url"},
			Resolvers: []acl.Identifier{{Name: "the df"}}, UserDefined: acl.Parameters{{"room", atom(acl.Number, "7")}},
		},
		Receivers: []acl.Identifier{{Name: "näme"}, {Name: "c"}},
		Content:   `é ")\`, Protocol: "fipa-query", ReplyBy: atom(acl.DateTime, "+00000001T000000500"),
		Language: list(atom(acl.Word, "sl"), list(atom(acl.Number, "0"), atom(acl.Number, "-1.5e+3")), atom(acl.String, `x\\y`)),
		Encoding: atom(acl.Word, "+"), Ontology: atom(acl.Word, "new"), ConversationID: atom(acl.String, ""),
		ReplyWith: atom(acl.Number, ".5"), InReplyTo: atom(acl.DateTime, "20001211T100025100A"),
		UserDefined: acl.Parameters{{"Note", list()}},
	}
	if got, err := acl.Parse([]byte(everything)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	for _, c := range [][2]string{
		{``, `line 1, column 1: expected "(" and a performative, but the text ends`},
		{`(request-1)`, `line 1, column 2: expected a FIPA performative such as inform, found "request-1"`},
		{"(inform\n : language x)", `line 2, column 2: expected a parameter such as :content, or one that starts with :X-, found ":"`},
		{`(inform :language é :content (a))`, `line 1, column 30: expected the content as a string, found "("`},
		{`(inform :content "a\")`, `line 1, column 18: the string has no closing quote`},
		{`(inform :content #9"a)`, `line 1, column 18: the string counts 9 bytes, but only 2 follow`},
		{`(inform :content #99999999999999999999"a)`, `only 2 follow`},
		{`(inform :content #"a)`, `expected a counted string`},
		{`(inform :language)`, `column 18: expected a value, found ")"`},
		{`(inform :reply-by tomorrow)`, `expected a date-time`},
		{`(inform :sender ada)`, `expected (agent-identifier ...), found "ada"`},
		{`(inform :sender (agent-identifier))`, `column 17: the agent identifier has no :name`},
		{`(inform :sender (agent-identifier :age 3))`, `expected :name, :addresses`},
		{`(inform :receiver (agent-identifier :name a))`, `expected (set ...), found "agent-identifier"`},
		{`(inform`, `expected ")", but the text ends`},
		{`(inform) (inform)`, `column 10: expected nothing after the message`},
		{`(inform :language ` + strings.Repeat("(", 1e6), `column 50: parentheses nest more than 32 deep`},
		{`(inform :sender` + strings.Repeat(" (agent-identifier :resolvers (sequence", 1e4), `nest more than 32 deep`},
		{`(inform :content ` + strings.Repeat("a", acl.MaxSize) + ")", `longer than 1 MiB`},
	} {
		if _, err := acl.Parse([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60s\ngave %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestTheLimitOnSizeIsForEachMessage(t *testing.T) {
	ofSize := func(n int) string { return `(inform :content "` + strings.Repeat("a", n-20) + "\")\n" }
	var got []string
	for _, err := range acl.Messages(ofSize(acl.MaxSize) + ofSize(acl.MaxSize) + ofSize(acl.MaxSize+5) + ofSize(30)) {
		got = append(got, fmt.Sprint(err))
	}
	if want := []string{"<nil>", "<nil>", "line 3, column 18: the message is longer than 1 MiB"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestDateTimes(t *testing.T) {
	now := time.Date(2026, 1, 31, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"20001211T100025100Z": "2000-12-11T10:00:25.1Z",
		"20001211t100025100":  "2000-12-11T10:00:25.1+01:00",
		"+00000001T010000500": "2026-02-01T13:00:00.5+01:00",
		"-00010000T000130000": "2025-01-31T11:58:30+01:00",
	} {
		if got, err := (acl.Expression{Kind: acl.DateTime, Text: text}).Time(now); err != nil || got.Format(time.RFC3339Nano) != want {
			t.Errorf("%s is %v, %v", text, got, err)
		}
	}
}

func TestJADEsMessages(t *testing.T) {
	files, _ := filepath.Glob(reference.Path(t, "fipa/*"))
	if len(files) == 0 {
		t.Fatal("found no files of messages")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		read := 0
		for m, err := range acl.Messages(string(text)) {
			if err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			read++
			checkReadsBack(t, m)
		}
		if want := len(regexp.MustCompile(`(?m)^\([A-Z]`).FindAll(text, -1)); read != want {
			t.Errorf("%s: read %d messages of %d", file, read, want)
		}
		t.Logf("%s: %d messages", file, read)
	}
}

func checkReadsBack(t *testing.T, m acl.Message) {
	text := m.String()
	if again, err := acl.Parse([]byte(text)); len(text) <= acl.MaxSize && (err != nil || !reflect.DeepEqual(again, m)) {
		t.Fatalf("%s\nreads back as %v, %v", text, again, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everything))
	f.Add([]byte(`(proxy :reply-with +.99E-23 :content "a\\" \"b\"" :X-a #0")`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if m, err := acl.Parse(text); err == nil {
			checkReadsBack(t, m)
			_, _ = m.ReplyBy.Time(time.Time{})
		}
	})
}
