package hub

// The hub's key, and the addresses at which it can be reached.

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/binary"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

const keyFile = "key.pem"

type identity struct {
	certificate tls.Certificate
	pin         string
	// local reaches the hub from its own machine, and public from others unless it is loopback too.
	local    string
	public   []string
	loopback bool
}

// nameOfHub tells the agents of the hub with that pin from those of others.
func nameOfHub(pin string) string {
	digest := sha256.Sum256([]byte(pin))
	return "hub-" + hex.EncodeToString(digest[:4])
}

// firstTaskOf keeps the ids of that hub's tasks, of which it may have 2^32, apart from those of others.
func firstTaskOf(pin string) market.JobID {
	digest := sha256.Sum256([]byte(pin))
	return market.JobID(binary.BigEndian.Uint16(digest[:]))<<32 + 1
}

// keyFor derives the key of a login from the hub's own, so that it need not be stored.
func (i *identity) keyFor(loginHash string) link.Key {
	private, _ := x509.MarshalPKCS8PrivateKey(i.certificate.PrivateKey) // it was read from that form
	mac := hmac.New(sha256.New, private)
	mac.Write([]byte("link " + loginHash))
	return mac.Sum(nil)
}

func (h *Hub) loadIdentity() (err error) {
	path := h.path(keyFile)
	if !h.Dir.Has(home.Hub, keyFile) && !h.Dir.Has(home.UserLogin) {
		if err := writeNewKey(path); err != nil {
			return err
		}
	}
	if h.identity.certificate, err = tls.LoadX509KeyPair(path, path); err != nil {
		return fmt.Errorf("the hub's key %s cannot be read (%w); every login depends on it, so put back a copy", path, err)
	}
	h.identity.pin = portal.PinOf(h.identity.certificate.Leaf)
	return h.store.FirstTaskID(firstTaskOf(h.identity.pin))
}

func writeNewKey(path string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "gridmarket hub"}, NotBefore: time.Now(), NotAfter: time.Now().AddDate(100, 0, 0)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	return home.WriteFile(path, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...))
}

// DefaultPort is where a new hub listens, if it is free.
const DefaultPort = "7428"

// listen keeps to the port of earlier starts where the owner names none, as every login holds it.
func (h *Hub) listen() (net.Listener, error) {
	var before struct{ Listen, Advertise string }
	if err := h.store.Setting("address", &before); err != nil {
		return nil, err
	}
	host, port, err := splitAddress("--listen", h.Listen)
	if err != nil {
		return nil, err
	}
	formerHost, formerPort, _ := splitAddress("", before.Listen)
	if h.Listen == "" {
		if host = formerHost; before.Listen == "" {
			host = "127.0.0.1"
		}
		if h.Advertise == "" {
			h.Advertise = before.Advertise
		}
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
	before.Listen, before.Advertise = net.JoinHostPort(host, strconv.Itoa(bound.Port)), h.Advertise
	if err = h.identity.locate(host, bound, h.Advertise); err == nil {
		err = h.store.Set("address", before)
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
		address = ":" + address
		host, port, _ = net.SplitHostPort(address)
		host = "127.0.0.1"
	} else if host, port, err = net.SplitHostPort(address); err != nil {
		host, port = address, ""
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil && port != "" {
		return "", "", input.Errorf(flag, 0, "%q is not HOST:PORT, such as 0.0.0.0:%s", address, DefaultPort)
	}
	return host, port, nil
}

func (i *identity) locate(host string, bound *net.TCPAddr, advertise string) error {
	port := strconv.Itoa(bound.Port)
	i.local, i.public, i.loopback = bound.String(), []string{net.JoinHostPort(host, port)}, bound.IP.IsLoopback() && advertise == ""
	if bound.IP.IsUnspecified() {
		i.local, i.public = net.JoinHostPort("127.0.0.1", port), machineAddresses(port)
	}
	if advertise != "" {
		host, otherPort, err := splitAddress("--advertise", advertise)
		if err != nil {
			return err
		}
		if otherPort != "" {
			port = otherPort
		}
		i.public = []string{net.JoinHostPort(host, port)}
	}
	return nil
}

// machineAddresses gives the machine's name, which outlasts a change of address, and then a few of its addresses.
func machineAddresses(port string) (all []string) {
	const most = 4
	if name, err := os.Hostname(); err == nil {
		all = append(all, net.JoinHostPort(name, port))
	}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() && len(all) < most {
			all = append(all, net.JoinHostPort(network.IP.String(), port))
		}
	}
	return all
}

// Address returns where others reach the hub, and whether they must be on its machine.
func (h *Hub) Address() (address string, loopback bool) {
	return h.identity.public[0], h.identity.loopback
}
