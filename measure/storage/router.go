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
	fs, err := r.route(location)
	if err != nil {
		return []Entry{{Path: location, Err: err}}
	}
	return fs.List(ctx, location)
}

// ListAll implements [FS].
func (r *router) ListAll(ctx context.Context, location string) []Entry {
	fs, err := r.route(location)
	if err != nil {
		return []Entry{{Path: location, Err: err}}
	}
	return fs.ListAll(ctx, location)
}

// Open implements [FS].
func (r *router) Open(ctx context.Context, path string) (File, error) {
	fs, err := r.route(path)
	if err != nil {
		return nil, err
	}
	return fs.Open(ctx, path)
}

func (r *router) route(location string) (FS, error) {
	if backend := r.backendOf(location); backend != nil {
		return backend, r.allow(location)
	}
	return r.local, nil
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
		r.backends[scheme] = driver.New(r.allow)
	}
	return r.backends[scheme]
}

// allow fails for a URL that is malformed, or is not below a served prefix.
func (r *router) allow(url string) error {
	folder, err := r.asFolder(url)
	if err != nil || !r.restricted {
		return err
	}
	for _, prefix := range r.prefixes {
		// Some servers resolve "..", which counts here as a name that starts with a dot.
		below, inside := strings.CutPrefix(folder, prefix)
		if inside && !strings.Contains("/"+strings.ReplaceAll(below, `\`, "/"), "/.") {
			return nil
		}
	}
	return Errorf(StatusNotServed, "is not below a served prefix, or has a name that starts with a dot; "+
		"to serve it, name its %s:// prefix among the folders at start", schemeOf(url))
}

// asFolder normalizes a URL and ends it with a slash.
func (r *router) asFolder(url string) (string, error) {
	backend := r.backendOf(url)
	if backend == nil {
		return "", Errorf(StatusUnsupported, "is not in a storage that Weighbridge can read")
	}
	normal, err := backend.Normalize(url)
	return strings.TrimSuffix(normal, "/") + "/", err
}
