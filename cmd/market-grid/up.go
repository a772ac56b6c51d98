package main

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/hub"
	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/internal/grid/worker"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

type upFlags struct {
	hub.Config
	offer  offerFlags
	policy string
	funds  float64

	cluster                link.Cluster
	credentials, authority string
}

func upCommand() *cobra.Command {
	u := &upFlags{Config: hub.Config{Rules: agents.DefaultRules()}}
	u.Rules.FairTurns = hub.DefaultHalfLife
	c := &cobra.Command{
		Use: "up", Short: "Run a hub, with a worker of its own", Args: cobra.NoArgs,
		Long: "Run a hub in the foreground, with a worker of its own unless --cores is 0.\n" +
			"It keeps its flags, its jobs and its members from one start to the next.",
		Example: `  market-grid up                              for this machine alone
  market-grid up --listen 0.0.0.0 --cores 0   for other machines, with no jobs here`,
		RunE: func(c *cobra.Command, _ []string) error { return u.run(c) },
	}
	f := c.Flags()
	f.StringVar(&u.Listen, "listen", "", "listen at `HOST:PORT` (default 127.0.0.1:"+hub.DefaultPort+")")
	f.StringVar(&u.Advertise, "advertise", "", "give `HOST[:PORT]` as the hub's address in invitations")
	f.StringVar(&u.policy, "policy", "hybrid", "place jobs by this `POLICY`: "+strings.Join(hubPolicies(), ", "))
	f.Var(flagOf(&u.Lease, hub.DefaultLease.String(), parseDuration), "lease", "suspend jobs, and give up on a worker, after silence of this `LENGTH`")
	f.Var(flagOf(&u.funds, hub.DefaultFunds.String(), parseCredits), "funds", "grant a new user so many `CREDITS`")
	f.StringVar(&u.cluster.Servers, "nats", "", "carry messages over the NATS servers at these `URLS`, not the hub's own")
	f.StringVar(&u.credentials, "nats-creds", "", "log in there with this credentials `FILE`")
	f.StringVar(&u.authority, "nats-ca", "", "trust the certificate authorities in this `FILE` there")
	u.offer.register(c)
	return c
}

// hubPolicies are those that keep jobs at the coordinator, as a hub's users have no site of their own.
func hubPolicies() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(agents.Policies)), func(name string) bool {
		p := agents.Policies[name]
		return p.UsesQueues()
	})
}

func (u *upFlags) complete(c *cobra.Command) error {
	const shortestLease = 400 * time.Millisecond
	switch u.Policy, u.Funds = agents.Policies[u.policy], market.Credits(u.funds); {
	case !slices.Contains(hubPolicies(), u.policy):
		return input.Errorf("--policy", 0, "a hub can use %s, not %q", strings.Join(hubPolicies(), ", "), u.policy)
	case u.Lease < shortestLease || u.Lease > 24*time.Hour:
		return input.Errorf("--lease", 0, "a lease lasts from %v to a day", shortestLease)
	case u.Funds > hub.MostFunds:
		return input.Errorf("--funds", 0, "a user can have at most %v credits", hub.MostFunds)
	case u.Policy.Payment != agents.AtMarketPrice:
		u.Rules.FairTurns = 0 // the baselines have an order of their own
	}
	return errors.Join(u.completeCluster(), u.offer.complete(c))
}

func (u *upFlags) completeCluster() (err error) {
	if u.cluster.Servers == "" {
		return nil
	}
	u.Cluster = &u.cluster
	for path, content := range map[*string]*[]byte{&u.credentials: &u.cluster.Credentials, &u.authority: &u.cluster.Authority} {
		if *path == "" {
			continue
		}
		*path, _ = filepath.Abs(*path) // as it is remembered
		if *content, err = os.ReadFile(*path); err != nil {
			return &input.Error{Err: err}
		}
	}
	return nil
}

func (u *upFlags) run(c *cobra.Command) (err error) {
	jail.SlackenTimers()
	if u.Dir, err = dirOf(c); err != nil {
		return err
	}
	release, err := u.Dir.Lock()
	if err != nil {
		return err
	}
	defer release()
	if err := errors.Join(hub.CheckDir(u.Dir), recall(c, u.Dir)); err != nil {
		return err
	}
	if err := u.complete(c); err != nil {
		return err
	}
	u.PolicyName = u.policy
	u.Logger, u.System = nodeParts()
	h, err := hub.Start(u.Config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.Close()) }()
	if err := remember(c, u.Dir); err != nil {
		u.Logger.Warn().Err(err).Msg("the flags could not be saved for the next start")
	}
	ctx, stop := context.WithCancel(c.Context())
	defer stop()
	go func() { <-h.Done(); stop() }()
	return u.serve(ctx, h)
}

func (u *upFlags) serve(ctx context.Context, h *hub.Hub) error {
	owner, err := h.LocalLogin(portal.Owner)
	if err != nil {
		return err
	}
	address, loopback := h.Address()
	if loopback {
		address += ", which only this machine can reach (see --listen)"
	}
	u.Logger.Info().Msgf("the hub is up at %s; its folder is %s", address, u.Dir)
	if u.offer.Cores > 0 {
		config := worker.Config{Dir: u.Dir, Offer: u.offer.Offer, System: u.System, Logger: u.Logger}
		if config.Login, err = h.LocalLogin(portal.Worker); err != nil {
			return err
		}
		if err := jail.Check(); err != nil && len(config.Offer.Users) == 0 {
			config.Offer.Users = []string{owner.Name}
			u.Logger.Warn().Msgf("jobs cannot be isolated here (%v), so this machine runs only yours; name others with --only-users", err)
		}
		config.Link = h.Within(config.Login.Name)
		if err := worker.Run(ctx, config); err != nil {
			u.Logger.Error().Err(err).Msg("the hub goes on without a worker of its own")
		}
	}
	<-ctx.Done()
	return nil
}

// nodeParts returns what a hub or a worker logs with and runs its agents in.
func nodeParts() (zerolog.Logger, *actor.ActorSystem) {
	logger := zerolog.New(zerolog.ConsoleWriter{
		Out: zerolog.SyncWriter(os.Stderr), NoColor: true, TimeFormat: time.DateTime,
		FormatMessage: func(message any) string { text, _ := message.(string); return terminal.Printable(text) },
	}).With().Timestamp().Logger()
	return logger, actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(zerolog.NewSlogHandler(logger.Level(zerolog.ErrorLevel)))
	}))
}
