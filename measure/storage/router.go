package storage

import (
	"context"
	"strings"
	"sync"
)

// NewRouter makes an FS for local files and for every registered storage, with no limit but the
// user's permissions and credentials.
func NewRouter() FS { return &router{local: Local{}} }

// router sends each location to the backend of its scheme, and any other to local.
type router struct {
	local FS
	// restricted says that only URLs below prefixes may be read.
	restricted bool
	// prefixes are normalized, and end with a slash.
	prefixes []string

	mu       sync.Mutex
	backends map[string]Backend
}

// List implements [FS].
func (r *router) List(ctx context.Context, location string) []Entry {
	return r.list(ctx, location, FS.List)
}

// ListAll implements [FS].
func (r *router) ListAll(ctx context.Context, location string) []Entry {
	return r.list(ctx, location, FS.ListAll)
}

func (r *router) list(ctx context.Context, location string, list func(FS, context.Context, string) []Entry) []Entry {
	fs, normal, err := r.route(location)
	if err != nil {
		return []Entry{{Path: location, Err: err}}
	}
	entries := list(fs, ctx, normal)
	if len(entries) > 0 && entries[0].Err != nil && entries[0].Path == normal {
		entries[0].Path = location // A failure names the location as the user wrote it.
	}
	return entries
}

// Open implements [FS].
func (r *router) Open(ctx context.Context, path string) (File, error) {
	fs, normal, err := r.route(path)
	if err != nil {
		return nil, err
	}
	return fs.Open(ctx, normal)
}

// route finds the FS for a location, and the spelling of the location to give it.
func (r *router) route(location string) (fs FS, normal string, err error) {
	backend := r.backendOf(location)
	if backend == nil {
		return r.local, location, nil
	}
	normal, err = r.admit(location)
	return backend, normal, err
}

// backendOf is nil for a local path.
func (r *router) backendOf(location string) Backend {
	scheme := schemeOf(location)
	driver, found := drivers[scheme]
	if !found {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.backends == nil {
		r.backends = map[string]Backend{}
	}
	if r.backends[scheme] == nil {
		r.backends[scheme] = driver.New(func(target string) error {
			_, err := r.admit(target)
			return err
		})
	}
	return r.backends[scheme]
}

// admit normalizes a URL, and fails if it is malformed or is not below a served prefix.
func (r *router) admit(url string) (string, error) {
	normal, err := r.normalize(url)
	if err != nil || !r.restricted {
		return normal, err
	}
	for _, prefix := range r.prefixes {
		// Some servers resolve "..", which counts here as a name that starts with a dot.
		below, inside := strings.CutPrefix(asFolder(normal), prefix)
		if inside && !strings.Contains("/"+strings.ReplaceAll(below, `\`, "/"), "/.") {
			return normal, nil
		}
	}
	return "", Errorf(StatusNotServed, "is not below a served prefix, or has a name that starts with a dot; "+
		"to serve it, name its %s:// prefix among the folders at start", schemeOf(url))
}

func (r *router) normalize(url string) (string, error) {
	backend := r.backendOf(url)
	if backend == nil {
		return "", Errorf(StatusUnsupported, "is not in a storage that Weighbridge can read")
	}
	scheme := schemeOf(url)
	return backend.Normalize(scheme + "://" + strings.TrimLeft(url[len(scheme+":"):], "/"))
}

func asFolder(url string) string { return strings.TrimSuffix(url, "/") + "/" }
