package hub

// The hub's key, and what is derived from it.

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
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/market"
)

const keyFile = "key.pem"

type identity struct {
	certificate tls.Certificate
	pin         string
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
	h.identity.pin = wire.PinOf(h.identity.certificate.Leaf)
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
