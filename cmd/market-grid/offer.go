package main

// What the owner of a machine offers, as the flags of up and join say it.

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/hub"
	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/machine"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/internal/grid/worker"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/units"
	"github.com/gridmarket-go/gridmarket/market"
)

type offerFlags struct {
	worker.Offer
	price         float64
	shares, users []string
}

func (o *offerFlags) register(c *cobra.Command) {
	f := c.Flags()
	f.IntVar(&o.Cores, "cores", 0, "offer `N` cores (default all)")
	f.Var(flagOf(&o.Memory, "", parseSize), "memory", "offer memory of this `SIZE` (default all)")
	f.IntVar(&o.GPUs, "gpus", 0, "offer the first `N` GPUs")
	f.Var(flagOf(&o.price, "1", parseCredits), "price", "ask so many `CREDITS` for a core-hour")
	f.StringArrayVar(&o.shares, "share", nil, "let jobs read `PATH`, or with PATH:rw write it too")
	f.StringSliceVar(&o.users, "only-users", nil, "run the jobs of these `USERS` only")
	f.Var(flagOf(&o.Hours, "", machine.ParseHours), "hours", "start jobs only at these `TIMES`, such as 'mon-fri 18-8, sat-sun'")
	f.Var(flagOf(&o.Busy, "60%", units.Fraction), "busy", "start no jobs while other work takes more than this `SHARE` of the cores")
	f.Var(flagOf(&o.MostOutput, "10GB", parseSize), "max-output", "stop a job that prints more than this `SIZE`")
	f.Var(flagOf(&o.MostDisk, "100GB", parseSize), "max-disk", "stop a job whose files exceed this `SIZE`")
}

// complete checks the flags, and fills in what the machine has.
func (o *offerFlags) complete(c *cobra.Command) error {
	cores, memory := machine.Describe()
	if !c.Flags().Changed("cores") {
		o.Cores = cores
	}
	if o.Memory == 0 {
		o.Memory = memory
	}
	switch o.Price = market.Rate(o.price); {
	case o.Cores < 0 || o.Cores > work.MostCores || o.GPUs < 0 || o.GPUs > work.MostCores:
		return input.Errorf("", 0, "--cores and --gpus must be from 0 to %d", work.MostCores)
	case o.Busy <= 0 || o.Busy > 1:
		return input.Errorf("--busy", 0, "write a share such as 60%%; 100%% never stops the worker")
	case o.Price > hub.DefaultBid:
		note("At a price above %v, this worker gets only jobs that are submitted with a --value to match.", hub.DefaultBid)
	}
	for _, user := range o.users {
		if user = strings.TrimSpace(user); user != "" {
			o.Users = append(o.Users, user)
		}
	}
	o.shares = slices.DeleteFunc(o.shares, func(share string) bool { return share == "" })
	for i, share := range o.shares {
		path, writable := strings.CutSuffix(strings.TrimSuffix(share, ":ro"), ":rw")
		path, _ = filepath.Abs(path)
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return input.Errorf("--share "+share, 0, "%w", err)
		}
		for _, name := range slices.Compact([]string{path, target}) {
			o.Shares = append(o.Shares, jail.Share{Path: name, Writable: writable})
		}
		if o.shares[i] = path; writable {
			o.shares[i] += ":rw"
		}
	}
	return c.Flags().Lookup("share").Value.(pflag.SliceValue).Replace(o.shares) // to be remembered whole
}

var password = regexp.MustCompile(`//[^/,]*@`)

// recall sets the flags that were given at the node's earlier starts and are not now, so that a
// restart never forgets a restriction.
func recall(c *cobra.Command, dir home.Dir) error {
	text, err := os.ReadFile(dir.Path(home.Flags))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var earlier map[string][]string
	if err == nil {
		err = json.Unmarshal(text, &earlier)
	}
	var recalled []string
	c.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Changed {
			return
		}
		for _, value := range earlier[f.Name] {
			err, recalled = errors.Join(err, c.Flags().Set(f.Name, value)), append(recalled, "--"+f.Name+" "+password.ReplaceAllString(value, "//…@"))
		}
	})
	if err != nil {
		return fmt.Errorf("%s, which holds the flags of the last start, cannot be used: %w", dir.Path(home.Flags), err)
	}
	if len(recalled) > 0 {
		note("As at the last start: %s", strings.Join(recalled, " "))
	}
	return nil
}

func remember(c *cobra.Command, dir home.Dir) error {
	given := map[string][]string{}
	c.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if list, ok := f.Value.(pflag.SliceValue); ok && f.Changed {
			given[f.Name] = list.GetSlice()
		} else if f.Changed {
			given[f.Name] = []string{f.Value.String()}
		}
	})
	return dir.Save(home.Flags, given)
}
