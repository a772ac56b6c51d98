package bundle

import (
	"path"
	"path/filepath"
	"strings"
)

// isPlain reports whether a link's target climbs only at its start, and not above the top.
// Plain links cannot lead out however they are chained, now or after more are added: each climbs
// through real folders alone, and then only descends. A bundle holds no other links.
func isPlain(name, target string) bool {
	depth := strings.Count(name, "/")
	for part := range strings.SplitSeq(target, "/") {
		switch part {
		case "", ".":
		case "..":
			if depth--; depth < 0 {
				return false
			}
		default:
			depth = 0
		}
	}
	return target != "" && !path.IsAbs(target)
}

// plainTarget returns the target by which the link of that name reaches the destination.
func plainTarget(name, destination string) string {
	target, _ := filepath.Rel(path.Dir(name), destination) // both are below the top, so it cannot fail
	return target
}

// A resolver follows links as the kernel would, but never looks outside the top folder.
type resolver struct {
	// readlink returns the target of a link, and "" for anything else.
	readlink func(name string) string
	// tops are the absolute paths that mean the top folder.
	tops []string
}

const (
	mostLinks = 40   // where Linux gives up
	mostSteps = 4096 // bounds the work that one link can cause
)

// resolve returns where a name leads, taking parts that do not exist for folders.
// A loop of links leads nowhere, which counts as inside, at the name itself.
func (r resolver) resolve(name string) (destination string, inside bool) {
	at, rest, links := ".", name, 0
	for steps := 0; rest != ""; steps++ {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		if at == "." && part == ".." || steps == mostSteps {
			return "", false
		}
		next := path.Join(at, part)
		target := r.readlink(next)
		if target == "" {
			at = next
			continue
		}
		if links++; links > mostLinks {
			return name, true
		}
		if path.IsAbs(target) {
			if target, inside = r.belowTop(target); !inside {
				return "", false
			}
			at = "."
		}
		rest = target + "/" + rest
	}
	return at, true
}

func (r resolver) belowTop(absolute string) (string, bool) {
	for _, top := range r.tops {
		if rest, ok := below(top, absolute); ok {
			return rest, true
		}
	}
	return "", false
}

// below returns the rest of a path that is the folder or starts with it.
func below(folder, name string) (rest string, ok bool) {
	return strings.CutPrefix(name+"/", strings.TrimSuffix(folder, "/")+"/")
}
