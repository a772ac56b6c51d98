package link

// A NATS cluster that the hub does not run knows nothing of its members, who share one account there.
// So each has a key that only it and the hub hold, and every message is sealed with that.

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/x509"
	"errors"

	"github.com/nats-io/nats.go"
)

// Cluster is such a cluster, and the account on it. A hub gives it to its members through the portal.
type Cluster struct {
	// Servers are URLs, which may hold a user and password, or a token.
	Servers string `json:"servers"`
	// Credentials is the content of a .creds file, and Authority that of a file of certificates in PEM. Both may be empty.
	Credentials []byte `json:"credentials,omitempty"`
	Authority   []byte `json:"authority,omitempty"`
	// Grid keeps the subjects of one hub apart from another's.
	Grid string `json:"grid"`
}

// Key seals messages. It has 32 bytes.
type Key []byte

// Route returns the way to the cluster for a node that has these keys. keyFor returns nil for a stranger.
func (c *Cluster) Route(keyFor func(node string) Key) Route {
	r := Route{servers: c.Servers, prefix: "gridmarket." + c.Grid + ".", keyFor: keyFor}
	r.options = append(r.options, nats.CustomInboxPrefix(r.prefix+"answers"))
	if len(c.Credentials) > 0 {
		r.options = append(r.options, nats.UserCredentialBytes(c.Credentials))
	}
	if len(c.Authority) > 0 {
		r.options = append(r.options, nats.ClientTLSConfig(nil, func() (*x509.CertPool, error) {
			pool := x509.NewCertPool()
			if !pool.AppendCertsFromPEM(c.Authority) {
				return nil, errors.New("the file of authorities holds no certificate in PEM")
			}
			return pool, nil
		}))
	}
	return r
}

var errForged = errors.New("the answer is not the worker's")

func (c *Conn) cipherFor(node string) cipher.AEAD {
	block, err := aes.NewCipher(c.keyFor(node))
	if err != nil {
		return nil
	}
	sealer, _ := cipher.NewGCMWithRandomNonce(block) // which fails only for ciphers other than AES
	return sealer
}

// seal binds text to its context: a message to its subject, and an answer to its question.
func (c *Conn) seal(node, context string, text []byte) []byte {
	if c.keyFor == nil {
		return text
	}
	if sealer := c.cipherFor(node); sealer != nil {
		return sealer.Seal(nil, nil, text, []byte(context))
	}
	return nil
}

func (c *Conn) unseal(node, context string, sealed []byte) (text []byte, ok bool) {
	if c.keyFor == nil {
		return sealed, true
	}
	sealer := c.cipherFor(node)
	if sealer == nil {
		return nil, false
	}
	text, err := sealer.Open(nil, nil, sealed, []byte(context))
	return text, err == nil
}
