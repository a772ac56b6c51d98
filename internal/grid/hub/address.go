package hub

// Where the hub listens, and the addresses that it gives to others.

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

// DefaultPort is where a new hub listens, if it is free.
const DefaultPort = "7428"

// addresses are where the hub is reached: local from its own machine, and public from others unless it is loopback too.
type addresses struct {
	local    string
	public   []string
	loopback bool
}

// listen keeps to the port of earlier starts where the owner names none, as every login holds it.
func (h *Hub) listen() (net.Listener, error) {
	var formerPort string
	if err := h.store.Setting("port", &formerPort); err != nil {
		return nil, err
	}
	host, port, err := splitAddress("--listen", cmp.Or(h.Listen, "127.0.0.1"))
	if err != nil {
		return nil, err
	}
	if port == "" || port == "0" && formerPort != "" {
		port = formerPort
	}
	var listener net.Listener
	if port == "" {
		listener, _ = net.Listen("tcp", net.JoinHostPort(host, DefaultPort))
		port = "0"
	}
	if listener == nil {
		if listener, err = net.Listen("tcp", net.JoinHostPort(host, port)); err != nil {
			return nil, fmt.Errorf("%w; free that address or choose another with --listen", err)
		}
	}
	bound := listener.Addr().(*net.TCPAddr)
	if err = h.addresses.locate(host, bound, h.Advertise); err == nil && formerPort != strconv.Itoa(bound.Port) {
		err = h.store.Set("port", strconv.Itoa(bound.Port))
	}
	if err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// splitAddress takes HOST:PORT, or either alone.
func splitAddress(flag, address string) (host, port string, err error) {
	if _, err := strconv.Atoi(address); err == nil {
		host, port = "127.0.0.1", address
	} else if host, port, err = net.SplitHostPort(address); err != nil {
		host, port = address, ""
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil && port != "" {
		return "", "", input.Errorf(flag, 0, "%q is not HOST:PORT, such as 0.0.0.0:%s", address, DefaultPort)
	}
	return host, port, nil
}

func (a *addresses) locate(host string, bound *net.TCPAddr, advertise string) error {
	port := strconv.Itoa(bound.Port)
	a.local, a.public, a.loopback = bound.String(), []string{net.JoinHostPort(host, port)}, bound.IP.IsLoopback() && advertise == ""
	if bound.IP.IsLoopback() {
		a.public = []string{a.local}
	} else if bound.IP.IsUnspecified() {
		a.local, a.public = net.JoinHostPort("127.0.0.1", port), machineAddresses(port)
	}
	if advertise != "" {
		host, otherPort, err := splitAddress("--advertise", advertise)
		if err != nil {
			return err
		}
		if otherPort != "" {
			port = otherPort
		}
		a.public = []string{net.JoinHostPort(host, port)}
	}
	return nil
}

// machineAddresses gives the machine's name, which outlasts a change of address, and then a few of its addresses.
func machineAddresses(port string) (all []string) {
	const most = 4
	if name, err := os.Hostname(); err == nil {
		all = append(all, net.JoinHostPort(name, port))
	}
	assigned, _ := net.InterfaceAddrs()
	for _, address := range assigned {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() && len(all) < most {
			all = append(all, net.JoinHostPort(network.IP.String(), port))
		}
	}
	return all
}

// Address returns where others reach the hub, and whether they must be on its machine.
func (h *Hub) Address() (address string, loopback bool) {
	return h.addresses.public[0], h.addresses.loopback
}

func allLoopback(all []string) bool {
	return !slices.ContainsFunc(all, func(address string) bool {
		parsed, err := netip.ParseAddrPort(address)
		return err != nil || !parsed.Addr().IsLoopback()
	})
}
