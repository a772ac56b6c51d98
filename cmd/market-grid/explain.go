package main

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

func explainCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "explain JOB[.TASK]", Short: "Say why a job waits, or ran where it did and at what price", Args: cobra.ExactArgs(1),
		Example: "  market-grid explain 12.3",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, args []string) error {
			receipt, err := hub.Receipt(c.Context(), args[0])
			if err != nil {
				return err
			}
			return show(c, receipt, explain)
		}),
	}
	jsonFlag(c)
	return c
}

func explain(r portal.Receipt) string {
	var story strings.Builder
	say := func(format string, args ...any) { story.WriteString(terminal.Paragraph(fmt.Sprintf(format, args...))) }
	t, ref := r.Task, r.Task.ID
	if r.Submission.Array != nil {
		ref += fmt.Sprintf(".%d", t.Number)
	}
	say("Job %s (%s) %s.", ref, terminal.Cell(t.Name), fate(t))
	story.WriteByte('\n')
	say("%s submitted it at %s, for %s. It bids %s credits a core-hour.", t.User, when(t.Submitted), needs(&r.Submission), credits(r.Bid))
	for _, d := range r.Deals {
		story.WriteByte('\n')
		say("After %s, with %s free and %d wanted, and room at %s, %s. %s asked %s and got it at %s credits a core-hour.",
			length(d.At.Sub(t.Submitted)), terminal.Count(d.Supply, "core"), d.Demand, terminal.Count(d.Sellers, "worker"),
			mechanism(d.Mechanism), d.Node, credits(d.Ask), credits(d.Price))
		if d.Bid < r.Bid {
			say("Its user's funds covered a bid of only %s.", credits(d.Bid))
		}
		if d.Lost != "" {
			say("That attempt came to nothing and was not charged: %s.", d.Lost)
		}
	}
	if u := r.Usage; t.ExitCode != nil {
		memory := ""
		if u.PeakMemory > 0 {
			memory = " and up to " + humanize.Bytes(uint64(u.PeakMemory)) + " of memory"
		}
		story.WriteByte('\n')
		say("It ran for %s, used %s of CPU time%s, and was charged %s credits.",
			length(market.Seconds(u.Seconds)), length(market.Seconds(u.CPUSeconds)), memory, credits(t.Price))
	}
	for _, line := range r.Notes {
		say("Of its files: %s.", line)
	}
	return story.String()
}

func needs(s *portal.Submission) string {
	parts := []string{terminal.Count(s.Cores, "core")}
	if s.Memory > 0 {
		parts = append(parts, humanize.Bytes(uint64(s.Memory)))
	}
	if s.GPUs > 0 {
		parts = append(parts, terminal.Count(s.GPUs, "GPU"))
	}
	if s.Seconds > 0 {
		parts = append(parts, "at most "+length(market.Seconds(s.Seconds)))
	}
	if len(s.Paths) > 0 {
		parts = append(parts, "a worker that shares "+strings.Join(s.Paths, " and "))
	}
	return strings.Join(parts, ", ")
}

func mechanism(name string) string {
	switch name {
	case market.ByTender.String():
		return "the workers competed for it in a tender"
	case market.ByAuction.String():
		return "it won an auction of one worker's cores"
	}
	return "it was sent to a worker at its ask"
}
