package sim_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
	"github.com/gridmarket-go/gridmarket/sim"
)

// The parts of FIPA's string encoding (SC00070) that the agents use.
const (
	word       = `[^\x00-\x20()#0-9@\-\x{80}-\x{10FFFF}][^\x00-\x20()\x{80}-\x{10FFFF}]*`
	identifier = `\(agent-identifier :name ` + word + `\)`
	parameter  = `:sender ` + identifier + `|:receiver \(set ` + identifier + `\)|:reply-by \d{8}T\d{9}Z|` +
		`:(?:protocol|language|ontology|conversation-id) ` + word + `|:(?:reply-with|in-reply-to|X-\w+) [\d.]+`
)

var aclMessage = regexp.MustCompile(`^\((?:accept-proposal|agree|cancel|cfp|confirm|failure|inform|not-understood|propose|query-ref|refuse|reject-proposal|request)` +
	`(?: (?:` + parameter + `))+ :content (?:"((?:[^"\\]|\\")*)"|#(\d+)"(.*))\)$`)

func checkACL(text string) error {
	m := aclMessage.FindStringSubmatch(text)
	if m == nil || m[2] != "" && m[2] != strconv.Itoa(len(m[3])) || !json.Valid([]byte(strings.ReplaceAll(m[1], `\"`, `"`)+m[3])) {
		return fmt.Errorf("not valid ACL with JSON content: %s", text)
	}
	return nil
}

func TestMessagesKeepTheRulesAndPrintAsValidACL(t *testing.T) {
	eachPolicy(t, func(t *testing.T, policy string) {
		s := parse(t, mixed, policy, "workloads.0.jobs=25", "workloads.1.jobs=10", "load=3", `sites.0.name='9 "odd" (näme) \'`)
		var referee protocols.Referee
		seen := int64(0)
		r, err := sim.Run(t.Context(), s, sim.Watch{Message: func(sent market.Time, m protocols.Message) error {
			seen++
			text, err := protocols.Text(m, sent)
			if err != nil {
				return err
			}
			if err := checkACL(text); err != nil {
				return err
			}
			return referee.Check(m)
		}})
		if err != nil {
			t.Fatal(err)
		}
		if seen != r.Summary.Messages {
			t.Errorf("saw %d messages of %d", seen, r.Summary.Messages)
		}
	})
}
