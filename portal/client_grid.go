package portal

import (
	"context"
	"net/http"
	"net/url"
)

// Identity returns that of the client's login, which must be a user's.
func (c *Client) Identity(ctx context.Context) (Identity, error) {
	return get[Identity](ctx, c, "/login")
}

// Nodes lists the workers.
func (c *Client) Nodes(ctx context.Context) ([]Node, error) { return get[[]Node](ctx, c, "/nodes") }

// Accounts returns the caller's own account and, for the hub's owner, all others after it.
func (c *Client) Accounts(ctx context.Context) ([]Account, error) {
	return get[[]Account](ctx, c, "/accounts")
}

// Grant adds to a user's funds, and returns their account.
func (c *Client) Grant(ctx context.Context, grant Grant) (account Account, err error) {
	err = c.Call(ctx, http.MethodPost, "/grants", grant, &account)
	return account, err
}

// Invite returns the invitation with its token.
func (c *Client) Invite(ctx context.Context, invitation Invitation) (Invitation, error) {
	err := c.Call(ctx, http.MethodPost, "/invitations", invitation, &invitation)
	return invitation, err
}

// Revoke voids all logins and invitations of that name, cuts their connections, and cancels a user's jobs.
func (c *Client) Revoke(ctx context.Context, name string) error {
	return c.Call(ctx, http.MethodDelete, "/members/"+url.PathEscape(name), nil, nil)
}

// Peers lists the other hubs.
func (c *Client) Peers(ctx context.Context) ([]Peer, error) { return get[[]Peer](ctx, c, "/peers") }

// AddPeer has the hub join another.
func (c *Client) AddPeer(ctx context.Context, peering Peering) (peer Peer, err error) {
	err = c.Call(ctx, http.MethodPost, "/peers", peering, &peer)
	return peer, err
}
