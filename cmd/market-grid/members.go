package main

import (
	"cmp"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/portal"
)

func inviteCommand() *cobra.Command {
	var life time.Duration
	c := &cobra.Command{
		Use: "invite worker|user|hub NAME", Short: "Print a token with which a worker, a user or a hub can join, once", Args: cobra.ExactArgs(2),
		Example: "  market-grid invite worker desk7\n  market-grid invite user ann --expires 7d", ValidArgs: []string{"worker", "user", "hub"},
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, args []string) error {
			invitation, err := hub.Invite(c.Context(), portal.Invitation{Role: portal.Role(strings.ToLower(args[0])), Name: args[1], Seconds: life.Seconds()})
			if err != nil {
				return err
			}
			if invitation.Local {
				note("The hub listens on this machine only. For others to join, start it with --listen 0.0.0.0 and invite again.")
			}
			return show(c, invitation, func(i portal.Invitation) string { return i.Token + "\n" })
		}),
	}
	c.Flags().Var(flagOf(&life, "24h", parseDuration), "expires", "let the token last for this `LENGTH` of time")
	jsonFlag(c)
	return c
}

func revokeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "revoke NAME", Short: "Cut off a worker, a hub or a user, and cancel that user's jobs", Args: cobra.ExactArgs(1),
		Example: "  market-grid revoke desk7",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, args []string) error {
			return hub.Revoke(c.Context(), args[0])
		}),
	}
}

func balanceCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "balance", Short: "Show your credits or, for the hub's owner, everyone's", Args: cobra.NoArgs,
		Example: "  market-grid balance",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, _ []string) error {
			accounts, err := hub.Accounts(c.Context())
			if err != nil {
				return err
			}
			return show(c, accounts, func(all []portal.Account) string { return accountTable(all...) })
		}),
	}
	jsonFlag(c)
	return c
}

func grantCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "grant NAME AMOUNT", Short: "Add credits to a user's funds", Args: cobra.ExactArgs(2),
		Example: "  market-grid grant ann 5000",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, args []string) error {
			amount, err := parseCredits(args[1])
			if err != nil {
				return &input.Error{Where: "AMOUNT", Err: err}
			}
			account, err := hub.Grant(c.Context(), portal.Grant{Name: args[0], Amount: amount})
			if err != nil {
				return err
			}
			return show(c, account, func(a portal.Account) string { return accountTable(a) })
		}),
	}
	jsonFlag(c)
	return c
}

func accountTable(accounts ...portal.Account) string {
	t := terminal.NewTable()
	t.AppendHeader(table.Row{"Name", "Role", "Balance", "Granted", "Spent", "Earned", "Tasks"})
	terminal.AlignRight(t, 3, 5)
	for _, a := range accounts {
		t.AppendRow(table.Row{a.Name, a.Role, credits(a.Balance), credits(a.Granted), credits(a.Spent), credits(a.Earned), a.Charges})
	}
	return terminal.Render(t) + "\n"
}

func peersCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "peers", Short: "List the other hubs that this one exchanges jobs with", Args: cobra.NoArgs,
		Example: "  market-grid peers",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, _ []string) error {
			peers, err := hub.Peers(c.Context())
			if err != nil {
				return err
			}
			return show(c, peers, peerTable)
		}),
	}
	jsonFlag(c)
	return c
}

func peerTable(peers []portal.Peer) string {
	if len(peers) == 0 {
		note("No peers. Add one with `market-grid invite hub NAME`.")
		return ""
	}
	t := terminal.NewTable()
	t.AppendHeader(table.Row{"Hub", "Our tasks there", "We owe", "State"})
	terminal.AlignRight(t, 2, 2)
	for _, p := range peers {
		t.AppendRow(table.Row{p.Name, p.Running, credits(p.Balance), terminal.Cell(cmp.Or(p.Trouble, "trading"))})
	}
	return terminal.Render(t) + "\n"
}
