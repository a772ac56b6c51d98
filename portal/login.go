package portal

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
)

// Login says where a hub is, how to recognise it, and how to be recognised. It is a secret.
type Login struct {
	// Addresses are tried in order. Each is HOST:PORT.
	Addresses []string `json:"addresses"`
	// Pin is the SHA-256 of the hub's public key in base64, as curl's --pinnedpubkey takes it.
	Pin string `json:"pin"`
	// Secret is the bearer token of each call.
	Secret string `json:"secret"`
	// Name and Role are those of its holder. The hub goes by its own record of them.
	Name string `json:"name,omitempty"`
	Role Role   `json:"role,omitempty"`
}

// ReadLogin reads a login that market-grid saved, such as user.json in its folder.
func ReadLogin(file string) (login Login, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return login, err
	}
	if json.Unmarshal(text, &login) != nil || !login.complete() {
		return login, fmt.Errorf("%s is damaged; remove it, and join with a new invitation", file)
	}
	return login, nil
}

func (l Login) complete() bool { return len(l.Addresses) > 0 && l.Pin != "" && l.Secret != "" }

const tokenPrefix = "gm1_"

// Token writes the login, whose Secret is that of an invitation, as one word.
func (l Login) Token() string {
	text, _ := json.Marshal(l) // strings always can be
	return tokenPrefix + base64.RawURLEncoding.EncodeToString(text)
}

// ErrToken reports text that is not a whole invitation.
var ErrToken = errors.New("this is not a whole invitation: copy all that `market-grid invite` printed, from " + tokenPrefix + " on")

// ParseToken undoes [Login.Token]. It ignores the line breaks that mail adds.
func ParseToken(token string) (invited Login, err error) {
	code, ok := strings.CutPrefix(strings.Join(strings.Fields(token), ""), tokenPrefix)
	text, err := base64.RawURLEncoding.DecodeString(code)
	if !ok || err != nil || json.Unmarshal(text, &invited) != nil || !invited.complete() {
		return Login{}, ErrToken
	}
	return invited, nil
}

// Join redeems an invitation, which works once.
func Join(ctx context.Context, token string) (Login, error) {
	login, err := ParseToken(token)
	if err != nil {
		return login, err
	}
	client := NewClient(login)
	defer client.Close()
	var issued Login
	err = client.Call(ctx, http.MethodPost, "/join", nil, &issued)
	login.Secret, login.Name, login.Role = issued.Secret, issued.Name, issued.Role
	return login, err
}
