package storage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/storage/internal/osfile"
)

// maxLinks is the number of symbolic links that Linux follows in one path.
const maxLinks = 40

// rules decide from its text alone whether a clean absolute path is served. dirs are the served folders,
// data is the private data folder, and open are its subfolders that may be read.
type rules struct {
	dirs []string
	data string
	open []string
}

// rootOf finds the outermost folder that serves a path. An inner one could itself be swapped for a
// link by whoever writes to the outer.
func (r rules) rootOf(path string) (root, below string, ok bool) {
	roots := r.dirs
	if r.inData(path) {
		roots = r.open
	}
	for _, candidate := range roots {
		rest, inside := relative(candidate, path)
		if inside && !hasHiddenName(rest) && (!ok || len(candidate) < len(root)) {
			root, below, ok = candidate, rest, true
		}
	}
	return root, below, ok
}

func (r rules) inData(path string) bool {
	return r.data != "" && contains(r.data, path)
}

func (r rules) inDirs(path string) bool {
	return slices.ContainsFunc(r.dirs, func(dir string) bool { return contains(dir, path) })
}

// leadsToRoot reports whether a path is a served folder or one of its ancestors.
func (r rules) leadsToRoot(path string) bool {
	return slices.ContainsFunc(slices.Concat(r.dirs, r.open), func(root string) bool { return contains(path, root) })
}

func relative(folder, path string) (below string, inside bool) {
	below, err := filepath.Rel(folder, path)
	return below, err == nil && filepath.IsLocal(below)
}

// contains reports whether path is folder, or lies below it.
func contains(folder, path string) bool {
	_, inside := relative(folder, path)
	return inside
}

func hasHiddenName(below string) bool {
	return below != "." && slices.ContainsFunc(splitPath(below), filename.IsHidden)
}

func splitPath(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }

// resolve follows the links in an absolute path, and says which served folder it ends up in. Every failure
// outside the served folders gets the same refusal, so that it reveals nothing of what is there.
func (s *servedFolders) resolve(path string) (root, below string, err error) {
	path = filepath.Clean(path)
	_, _, named := s.named.rootOf(path)
	_, _, direct := s.real.rootOf(path)
	if !named && !direct {
		return "", "", s.refusal(path)
	}
	reached, err := s.followLinks(path)
	root, below, ok := s.real.rootOf(reached)
	if !ok {
		return "", "", Errorf(StatusNotServed, "leads out of what is served; to weigh the target of a symbolic link, "+
			"serve its folder too: weighbridge serve %s FOLDER", s.dirArguments())
	}
	return root, below, err
}

// followLinks is filepath.EvalSymlinks, except that a failure also returns the path reached so far.
func (s *servedFolders) followLinks(path string) (reached string, err error) {
	reached, pending := splitAbsolute(path)
	for links := 0; len(pending) > 0; {
		name := pending[0]
		pending = pending[1:]
		if name == ".." {
			// Returning from a folder that is not served would reveal that it exists.
			_, _, served := s.real.rootOf(reached)
			if !served && !s.real.leadsToRoot(reached) {
				return reached, os.ErrPermission
			}
		}
		next := filepath.Join(reached, name)
		meta, err := osfile.Lstat(next)
		switch {
		case err != nil:
			return next, err
		case s.hides(meta):
			// The path has reached the data folder under another name: in other letter case, or through a
			// bind mount.
			reached = s.real.data
		case !meta.IsLink():
			reached = next
		case links == maxLinks:
			return next, syscall.ELOOP
		default:
			links++
			target, err := os.Readlink(next)
			if err != nil {
				return next, err
			}
			names := splitPath(target)
			if filepath.IsAbs(target) {
				reached, names = splitAbsolute(target)
			}
			pending = append(names, pending...)
		}
	}
	return reached, nil
}

func splitAbsolute(absolute string) (top string, names []string) {
	top = filepath.VolumeName(absolute)
	return top + string(filepath.Separator), splitPath(absolute[len(top):])[1:]
}

// refusal explains why a path is not served, without touching the disk.
func (s *servedFolders) refusal(path string) error {
	if s.named.inData(path) || s.real.inData(path) {
		return Errorf(StatusNotServed, "is in Weighbridge's own data folder, which is never served")
	}
	reason := "is outside the served folders"
	if s.named.inDirs(path) || s.real.inDirs(path) {
		if filename.IsHidden(filepath.Base(path)) && filepath.Ext(path) != filepath.Base(path) {
			return Errorf(StatusNotServed, "is a hidden file, and those are never served; rename it to weigh it")
		}
		reason = "is hidden, and names that start with a dot are not served"
	}
	// A last name with an extension is taken for a file, and any other for the folder to serve.
	folder := path
	ext := filepath.Ext(path)
	if ext != "" && ext != filepath.Base(path) {
		folder = filepath.Dir(path)
	}
	for hasGlob(folder) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	return Errorf(StatusNotServed, "%s; to serve its folder, restart with: weighbridge serve %s %s",
		reason, s.dirArguments(), shellWord(folder))
}

func (s *servedFolders) dirArguments() string {
	words := make([]string, len(s.named.dirs))
	for i, dir := range s.named.dirs {
		words[i] = shellWord(dir)
	}
	return strings.Join(words, " ")
}

// shellWord quotes a path in a command that users will paste.
func shellWord(path string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != filepath.Separator && !strings.ContainsRune("._-:", r)
	}
	if !strings.ContainsFunc(path, special) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
