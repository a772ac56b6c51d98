package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Receipt is why a job ran where, when and at what price. Times are in seconds and money in credits.
type Receipt struct {
	Job      string `json:"job_id"`
	Workload string `json:"workload_name"`
	Outcome  string `json:"outcome"`
	Site     string `json:"site,omitempty"`
	// Replayed is false where only the job's row was at hand, with no quotes, counts or messages.
	Replayed bool `json:"replayed"`
	// Counted is what the coordinator saw when it chose the mechanism.
	Counted *market.Balance `json:"counted,omitempty"`
	Quotes  []sim.Quote     `json:"quotes,omitempty"`
	// The rest is in words.
	Request   string     `json:"request"`
	Wait      string     `json:"wait"`
	Mechanism string     `json:"mechanism,omitempty"`
	Price     string     `json:"price,omitempty"`
	End       string     `json:"end"`
	Messages  []sim.Said `json:"messages"`
}

func request(j *sim.JobResult) string {
	length, worth := "an unknown time", fmt.Sprintf("It bid %s credits a core-hour.", Figure(float64(j.Bid)))
	if j.Estimate > 0 {
		length = span(j.Estimate)
	}
	if j.Value != workload.Uncapped {
		worth = fmt.Sprintf("It was worth %s credits, or %s a core-hour.", Figure(j.Value.Credits()), Figure(float64(j.Bid)))
	}
	return fmt.Sprintf("Submitted at %s at %s, for %s%s and %s. %s", j.Origin, clock(j.Submitted), terminal.Count(j.Cores, "core"), ofType(j.Type), length, worth)
}

// NewReceipt puts a job's story into words.
func NewReceipt(s *sim.Story, scenario *sim.Scenario) *Receipt {
	j := &s.Job
	r := &Receipt{
		Job: cmp.Or(j.TraceID, strconv.FormatUint(uint64(j.ID), 10)), Workload: j.Workload, Outcome: j.Outcome.String(), Site: j.Site,
		Quotes: s.Quotes, Messages: s.Messages, Wait: whyItWaited(s, scenario),
		Request: request(j), Replayed: true,
		End: "It " + ending(j) + ".",
	}
	if j.TraceID != "" {
		r.Request += fmt.Sprintf(" The messages call it job %d.", j.ID)
	}
	if !j.Ran {
		return r
	}
	r.End = fmt.Sprintf("It ran at %s from %s for %s, and %s.", j.Site, clock(j.Start), span(j.Finish.Sub(j.Start)), ending(j))
	if j.HasData() {
		r.End += fmt.Sprintf(" Of that, its input took %s and its output %s.", span(j.Fetching), span(j.Returning))
	}
	if r.Mechanism, r.Price = "It waited in the site's own queue.", "It paid the seller's ask."; j.Mechanism != market.ByQueue && s.Award != nil {
		r.Counted, r.Mechanism, r.Price = &s.Award.Counted, whyThisMechanism(s, scenario), whyThisPrice(s, scenario)
	}
	r.Price += fmt.Sprintf(" For the time used that came to %s credits, which had cost the seller %s.", Figure(j.Price.Credits()), Figure(j.Cost.Credits()))
	return r
}

func clock(t market.Time) string { return strconv.FormatFloat(t.Seconds(), 'f', 3, 64) + " s" }

func span(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return figureLike(d.Hours()/24, d.Hours()/24, 3) + " days"
	case d >= 2*time.Hour:
		return figureLike(d.Hours(), d.Hours(), 3) + " hours"
	}
	return Figure(d.Seconds()) + " s"
}

func ofType(t string) string {
	if t == "" {
		return ""
	}
	return " of type " + t
}

func ending(j *sim.JobResult) string {
	switch j.Outcome {
	case market.Completed:
		return "completed"
	case market.Killed:
		return "was killed at its estimate"
	case market.Expired, market.Failed:
		return fmt.Sprintf("%v: %s", j.Outcome, j.Reason)
	default:
		return fmt.Sprintf("was %v: %s", j.Outcome, j.Reason)
	}
}

func whyItWaited(s *sim.Story, scenario *sim.Scenario) string {
	j, h := &s.Job, s.Handling
	said := []string{fmt.Sprintf("Its request was taken up after %s, and answered %s later.", span(h.TakenUp.Sub(j.Submitted)), span(h.Answered.Sub(h.TakenUp)))}
	if j.Ran {
		said[0] = fmt.Sprintf("It waited %s. %s", span(j.Start.Sub(j.Submitted)), said[0])
	}
	if s.NoRoom > 0 && j.Outcome != market.Rejected {
		said = append(said, "No seller had room for it, or none that was not reserved for a job ahead of it.")
	}
	if s.Ahead > 0 {
		said = append(said, fmt.Sprintf("Meanwhile %s started on resources that could have run it: %d submitted after it, and %d worth more a core-hour.",
			terminal.Count(s.Ahead, "job"), s.Later, s.Higher))
	}
	if n := len(s.Reservations); n > 0 {
		last, promise := s.Reservations[n-1], "an unknown time"
		if last.Start != market.Never {
			promise = clock(last.Start)
		}
		said = append(said, fmt.Sprintf("It got %s, the last from %s at %s, for a start by %s.", terminal.Count(n, "reservation"), last.Seller, clock(last.At), promise))
	}
	if s.Award != nil && s.Award.Rank.Overdue() {
		said = append(said, fmt.Sprintf("After max_wait, %s, it went ahead of all others.", span(scenario.Rules.MaxWait)))
	}
	if j.Ran && j.Mechanism == market.ByQueue && j.Start > h.Answered {
		said = append(said, "The rest was spent in the queue at "+j.Site+".")
	}
	return strings.Join(said, " ")
}

func whyThisMechanism(s *sim.Story, scenario *sim.Scenario) string {
	b, policy := s.Award.Counted, agents.Policies[scenario.Policy]
	if b.Demand == 0 {
		return "None of its coordinator's own sites could run it, so it was sent to another's that had room."
	}
	said := fmt.Sprintf("Supply was %s and demand %d", terminal.Count(b.Supply, "free core"), b.Demand)
	if s.Job.Mechanism != market.ByDispatch { // which may look no further than the first
		said += fmt.Sprintf(", with %s found with room for it", terminal.Count(b.Sellers, "seller"))
	}
	said += "."
	// A policy's choice depends on the conditions if it differs between a glut and a shortage.
	switches := policy.Negotiation(agents.Conditions{Balance: market.Balance{Supply: 1, Sellers: 2}}) != policy.Negotiation(agents.Conditions{})
	switch mechanism := s.Job.Mechanism; {
	case !switches:
		said += fmt.Sprintf(" Policy %s always places by %v.", scenario.Policy, mechanism)
	case mechanism == market.ByTender:
		said += fmt.Sprintf(" Supply was more than %s times demand, so sellers competed in a tender.", Figure(scenario.Rules.Threshold))
	case float64(b.Supply) > scenario.Rules.Threshold*float64(b.Demand):
		said += " A tender needs more than one seller, so it was sold by auction."
	default:
		said += fmt.Sprintf(" Supply was no more than %s times demand, so buyers competed in an auction.", Figure(scenario.Rules.Threshold))
	}
	if mechanism := s.Job.Mechanism; mechanism == market.ByTender || mechanism == market.ByFirstOffer {
		said += " " + quotes(s.Quotes)
	}
	return said
}

func quotes(all []sim.Quote) string {
	const mostListed = 8
	offers := slices.DeleteFunc(slices.Clone(all), func(q sim.Quote) bool { return q.Ask == nil })
	slices.SortStableFunc(offers, func(a, b sim.Quote) int { return cmp.Compare(*a.Ask, *b.Ask) })
	var listed []string
	for _, q := range offers[:min(len(offers), mostListed)] {
		listed = append(listed, q.Seller+" asked "+Figure(float64(*q.Ask)))
	}
	if len(offers) > mostListed {
		listed = append(listed, fmt.Sprintf("%d more asked no less", len(offers)-mostListed))
	}
	if refused := len(all) - len(offers); refused > 0 {
		listed = append(listed, fmt.Sprintf("%d refused", refused))
	}
	return "Of those called, " + strings.Join(listed, ", ") + "."
}

func whyThisPrice(s *sim.Story, scenario *sim.Scenario) string {
	a, why := s.Award, "the best losing bid that would have fitted in its place"
	switch price := a.Contract.Price; {
	case price == a.Ask:
		why = "the seller's ask"
	case a.Contract.Mechanism == market.ByAuction && scenario.Rules.Auction != agents.Sealed:
		why = "the price at which the rounds stopped"
	case price == a.Bid && a.Contract.Mechanism == market.ByTender:
		why = "its own bid, as no other seller asked less"
	case price == a.Bid:
		why = "its own bid"
	case a.Contract.Mechanism == market.ByTender:
		why = "the second lowest ask"
	}
	return fmt.Sprintf("It bid %s a core-hour against an ask of %s. The price was %s: %s.", Figure(float64(a.Bid)), Figure(float64(a.Ask)), Figure(float64(a.Contract.Price)), why)
}

// Write prints the receipt. Unless `all`, it leaves out the middle of a long conversation.
func (r *Receipt) Write(w io.Writer, all bool) error {
	var out strings.Builder
	out.WriteString(terminal.Paragraph(fmt.Sprintf("Job %s of %s: %s", r.Job, r.Workload, r.Outcome)))
	for _, part := range []string{r.Request, r.Wait, r.Mechanism, r.Price, r.End} {
		if part != "" {
			out.WriteString("\n" + terminal.Paragraph(part))
		}
	}
	if r.Replayed {
		out.WriteString("\n" + sequenceDiagram(r.Messages, all))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
