package hub

// The logins that a hub gives its own machine: its owner's and its own worker's.

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/portal"
)

// CheckDir refuses a folder that belongs to another hub's user or worker.
func CheckDir(dir home.Dir) error {
	login, err := dir.Login(home.UserLogin, home.WorkerLogin)
	switch {
	case errors.Is(err, home.ErrNoLogin) || err == nil && login.Role == portal.Owner:
		return nil
	case err == nil && dir.Has(home.Hub, keyFile):
		return nil
	case err == nil:
		return input.Errorf(string(dir), 0, "this folder has the login of %s at another hub; give the new hub its own with --dir", login.Name)
	}
	return err
}

// LocalLogin returns the login of the hub's owner or of its own worker, and keeps it in the hub's folder.
func (h *Hub) LocalLogin(role portal.Role) (portal.Login, error) {
	h.changing.Lock()
	defer h.changing.Unlock()
	file, name := home.UserLogin, accountName()
	if role == portal.Worker {
		file, name = home.WorkerLogin, hostName()
	}
	login, err := h.Dir.Login(file)
	switch {
	case err != nil && !errors.Is(err, home.ErrNoLogin):
		return login, err
	case err == nil && login.Pin != h.identity.pin:
		return login, input.Errorf(h.Dir.Path(file), 0, "this login is for another hub; move it away")
	case err != nil || h.loginOf(login.Secret) == nil:
		if login, err = h.issueLogin(role, h.freeName(role, name), ""); err != nil {
			return login, err
		}
	case login.Addresses[0] == h.addresses.local:
		return login, nil
	}
	login.Addresses = []string{h.addresses.local}
	return login, h.Dir.Save(file, login)
}

func (h *Hub) freeName(role portal.Role, wish string) string {
	if !validName.MatchString(wish + "-000") {
		wish = string(role)
	}
	for n, name := 2, wish; ; n, name = n+1, fmt.Sprintf("%s-%d", wish, n) {
		if _, err := h.mayJoin(role, name); err == nil {
			return name
		}
	}
}

func accountName() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return "uid" + strconv.Itoa(os.Getuid())
}

func hostName() string {
	name, _ := os.Hostname()
	name, _, _ = strings.Cut(name, ".")
	return name
}
