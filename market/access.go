package market

import (
	"slices"
	"strings"
)

// Access is what a job needs a resource's owner to allow. Jobs that need the same should share one
// Access, as a [Book] then passes over all of them at once.
type Access struct {
	// User is whose job it is, as owners know them.
	User string `json:"user"`
	// Paths are the files and folders that it reads where it runs. They are absolute and clean.
	Paths []string `json:"paths,omitempty"`
	// Avoid names the resources that have let it down.
	Avoid []string `json:"avoid,omitempty"`
}

// grants reports whether the resource's owner allows what a job needs. A nil Access is that of a
// user whom no owner names, and needs no path.
func (r *Resource) grants(a *Access) bool { return a == nil && r.Users == nil || r.grantsAll(a) }

func (r *Resource) grantsAll(a *Access) bool {
	return r.welcomes(a) && r.unshared(a) == "" && (a == nil || !slices.Contains(a.Avoid, r.Name))
}

func (r *Resource) welcomes(a *Access) bool {
	return len(r.Users) == 0 || a != nil && slices.ContainsFunc(r.Users, func(user string) bool { return strings.EqualFold(user, a.User) })
}

// unshared returns the first of the paths that the resource does not share, or "".
func (r *Resource) unshared(a *Access) string {
	if a == nil {
		return ""
	}
	for _, path := range a.Paths {
		if !Within(path, r.Shares) {
			return path
		}
	}
	return ""
}

// Within reports whether a clean, absolute path is one of the folders or lies below one.
func Within(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		rest, below := strings.CutPrefix(path, folder)
		return below && (rest == "" || rest[0] == '/' || folder == "/")
	})
}
