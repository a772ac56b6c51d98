package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/worker"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/portal"
)

func joinCommand() *cobra.Command {
	var offer offerFlags
	var cluster slurmFlags
	c := &cobra.Command{
		Use: "join [TOKEN]", Short: "Join a hub, as a worker, a user or another hub",
		Long: "Join a hub with an invitation. A user's login is saved. A worker runs in the foreground, and\n" +
			"can be started again without the token, with the same flags unless others are given.\n" +
			"A hub's invitation is redeemed in the folder of a hub that is running.",
		Example: `  market-grid join gm1_eyJh... --cores 4 --share /data --hours 'mon-fri 18-8, sat-sun'
  market-grid join gm1_eyJh... --slurm batch --only-users ann,bob --sbatch-arg=--account=lab`,
		RunE: func(c *cobra.Command, args []string) error {
			dir, err := dirOf(c)
			if err != nil {
				return err
			}
			invited, token := portal.Login{Role: portal.Worker}, strings.Join(args, "")
			if len(args) > 0 {
				if invited, err = portal.ParseToken(token); err != nil {
					return &input.Error{Err: err}
				}
			}
			if err := checkFlagsFor(c, invited.Role); err != nil {
				return err
			}
			switch invited.Role {
			case portal.Worker:
				return joinAsWorker(c, dir, token, &offer, &cluster)
			case portal.Hub:
				return withHub(joinAsHub)(c, []string{token})
			default:
				return joinAsUser(c, dir, token)
			}
		},
	}
	offer.register(c)
	c.Flags().String("as", "", "as a hub, know the other by this `NAME`")
	cluster.register(c)
	return c
}

func checkFlagsFor(c *cobra.Command, role portal.Role) (err error) {
	c.LocalFlags().VisitAll(func(f *pflag.Flag) {
		meantFor := portal.Worker
		if f.Name == "as" {
			meantFor = portal.Hub
		}
		if f.Changed && role != meantFor {
			err = input.Errorf("--"+f.Name, 0, "this is for a %s, and the invitation is for a %s", meantFor, role)
		}
	})
	return err
}

func joinAsHub(c *cobra.Command, hub *portal.Client, token []string) error {
	peer, err := hub.AddPeer(c.Context(), portal.Peering{Token: token[0], Name: c.Flag("as").Value.String()})
	if err == nil {
		note("This hub now exchanges waiting jobs with %s; see `market-grid peers`.", peer.Name)
	}
	return err
}

func joinAsUser(c *cobra.Command, dir home.Dir, token string) error {
	if err := dir.Prepare(); err != nil {
		return err
	}
	login, err := redeem(c.Context(), dir, home.UserLogin, token)
	if err == nil {
		note("You are %s at this hub. Try: market-grid submit --wait -- hostname", login.Name)
	}
	return err
}

func joinAsWorker(c *cobra.Command, dir home.Dir, token string, offer *offerFlags, cluster *slurmFlags) error {
	if token == "" && !dir.Has(home.WorkerLogin) {
		return input.Errorf("", 0, "no worker has joined from %s; give the token that `market-grid invite` printed", dir)
	}
	jail.SlackenTimers()
	release, err := dir.Lock()
	if err != nil {
		return err
	}
	defer release()
	if dir.Has(home.Hub) {
		return input.Errorf(string(dir), 0, "this is a hub's folder; give the worker its own with --dir")
	}
	if err := recall(c, dir); err != nil {
		return err
	}
	// All that can fail is checked before the invitation is used up.
	switch err, unsafe := offer.complete(c), jail.Check(); {
	case err != nil:
		return err
	case offer.Cores == 0:
		return input.Errorf("--cores", 0, "a worker needs at least one")
	case unsafe != nil && cluster.Partition == "" && len(offer.Users) == 0:
		return input.Errorf("", 0, "jobs cannot be isolated here (%w), so they could read all that you can; name the users whom you trust with --only-users", unsafe)
	}
	partition, err := cluster.complete(c, dir, offer)
	if err != nil {
		return err
	}
	if err := remember(c, dir); err != nil {
		return err
	}
	config := worker.Config{Dir: dir, Offer: offer.Offer, Slurm: partition}
	if config.Login, err = redeem(c.Context(), dir, home.WorkerLogin, token); err != nil {
		return err
	}
	config.Logger, config.System = nodeParts()
	config.Ready = func() {
		config.Logger.Info().Msgf("%s offers %s", config.Login.Name, terminal.Count(offer.Cores, "core"))
	}
	return worker.Run(c.Context(), config)
}

// redeem returns the folder's login of that kind. It uses the invitation only if there is none that works.
func redeem(ctx context.Context, dir home.Dir, file, token string) (portal.Login, error) {
	login, err := dir.Login(file)
	if token == "" || err != nil && !errors.Is(err, home.ErrNoLogin) {
		return login, err
	}
	if invited, _ := portal.ParseToken(token); err == nil {
		same := login.Pin == invited.Pin && strings.EqualFold(login.Name, invited.Name)
		if same && login.Role != portal.Owner {
			login.Addresses = invited.Addresses // the hub may have moved
		}
		hub := portal.NewClient(login)
		defer hub.Close()
		switch _, err := hub.Accounts(ctx); {
		case errors.Is(err, portal.ErrUnauthorized):
		case same && err == nil:
			return login, dir.Save(file, login)
		case same:
			return dir.Login(file)
		default:
			return login, input.Errorf(dir.Path(file), 0, "this is already the login of %s; use another folder with --dir, or remove the file", login.Name)
		}
	}
	if login, err = portal.Join(ctx, token); errors.Is(err, portal.ErrUnreachable) && strings.HasPrefix(login.Addresses[0], "127.") {
		return login, fmt.Errorf("%w\nThe invitation is for a hub on this machine. If it runs on another, start it with --listen and invite again", err)
	} else if err != nil {
		return login, err
	}
	return login, dir.Save(file, login)
}
