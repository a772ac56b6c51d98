package main

import (
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/grid/web"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/portal"
)

func webCommand() *cobra.Command {
	var port uint16
	c := &cobra.Command{
		Use: "web", Short: "Serve the grid's web page to a browser on this machine", Args: cobra.NoArgs,
		Long: "Serve the grid's web page on loopback, with your login, and print its address.\n" +
			"The address holds a secret: whoever has it can act as you until this command ends.",
		Example: `  market-grid web
  market-grid web --port 8080   then, from a laptop: ssh -L 8080:127.0.0.1:8080 THIS-HOST`,
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, _ []string) error {
			who, err := hub.Identity(c.Context())
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
			if err != nil {
				return input.Errorf("--port", 0, "%w", err)
			}
			gateway := web.NewGateway(hub)
			fmt.Println(gateway.URL(listener.Addr()))
			note("Open that address in a browser. It acts as %s, so keep it to yourself. Ctrl-C stops the page.", who.Name)
			return gateway.Serve(c.Context(), listener)
		}),
	}
	c.Flags().Uint16Var(&port, "port", 0, "listen at this `PORT` of 127.0.0.1 (default any free one)")
	return c
}
