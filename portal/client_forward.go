package portal

import "net/http"

// RoundTrip sends a request to the hub with the client's login, whatever host and login it names, and
// returns the answer as it is. It makes a Client the transport of a proxy.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host, request.Host = "https", "hub", ""
	request.Header.Set("Authorization", "Bearer "+c.login.Secret)
	return c.http.Transport.RoundTrip(request)
}
