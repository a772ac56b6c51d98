// Package wire holds what both ends of the hub's HTTP API must do alike, and users of package portal need not know.
package wire

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
)

const (
	// Prefix starts the path of every call.
	Prefix = "/api/v1"
	// LinkPath is that of the call that becomes a NATS connection.
	LinkPath = "/link"
)

// PinOf returns the SHA-256 of a certificate's public key in base64, as curl's --pinnedpubkey takes it.
func PinOf(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return base64.StdEncoding.EncodeToString(sum[:])
}
