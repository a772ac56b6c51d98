package sim_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/referee"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
	"github.com/gridmarket-go/gridmarket/protocols/acl"
	"github.com/gridmarket-go/gridmarket/sim"
)

// checkACL reads the text of a message back, as another process would.
func checkACL(text string, m protocols.Message, sent market.Time) error {
	if _, upkeep := m.(*protocols.OverlayNote); upkeep {
		_, err := acl.Parse([]byte(text))
		return err
	}
	decoded, err := decoder.Decode([]byte(text))
	if err != nil {
		return fmt.Errorf("%w, in %s", err, text)
	}
	if again, err := protocols.Text(decoded, sent); again != text {
		return errors.Join(err, fmt.Errorf("%s\nreads back as\n%s", text, again))
	}
	return nil
}

var decoder protocols.Decoder

func TestMessagesKeepTheRulesAndPrintAsValidACL(t *testing.T) {
	skipIfShort(t)
	eachPolicy(t, func(t *testing.T, policy string) {
		s := parse(t, mixed, policy, "workloads.0.jobs=25", "workloads.1.jobs=10", "load=3", `sites.0.name='9 "odd" (näme) \'`)
		var turns referee.Referee
		seen := int64(0)
		r, err := sim.Run(t.Context(), s, sim.Watch{Message: func(sent market.Time, m protocols.Message) error {
			seen++
			text, err := protocols.Text(m, sent)
			if err != nil {
				return err
			}
			if err := checkACL(text, m, sent); err != nil {
				return err
			}
			return turns.Check(m)
		}})
		if err != nil {
			t.Fatal(err)
		}
		if seen != r.Summary.Messages {
			t.Errorf("saw %d messages of %d", seen, r.Summary.Messages)
		}
	})
}
