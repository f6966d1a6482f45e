package storage

import "context"

// HasFolder implements [FS].
func (l Local) HasFolder(_ context.Context, folder, name string) (bool, error) {
	meta, err := l.stat(folder + name)
	if err != nil {
		return false, unlessMissing(err)
	}
	return meta.Kind.IsDir(), nil
}

// HasFolder implements [FS]. It looks from the served folder, since a hidden name is never opened.
func (s *servedFolders) HasFolder(_ context.Context, folder, name string) (bool, error) {
	h, err := s.open(folder)
	if err != nil {
		return false, unlessMissing(err)
	}
	defer func() { _ = h.Close() }()
	meta, err := h.Lstat(name)
	if err != nil {
		return false, unlessMissing(err)
	}
	return meta.Kind.IsDir() || meta.IsLink(), nil
}

func unlessMissing(err error) error {
	if isMissing(err) {
		return nil
	}
	return classify(err)
}

// HasFolder implements [FS].
func (r *router) HasFolder(ctx context.Context, folder, name string) (bool, error) {
	fs, normal, err := r.route(folder)
	if err != nil {
		return false, err
	}
	if IsURL(normal) {
		normal = asFolder(normal)
	}
	return fs.HasFolder(ctx, normal, name)
}

// HasFolder implements [FS].
func (t TimeoutFS) HasFolder(ctx context.Context, folder, name string) (bool, error) {
	return withTimeout(t.Limit, folder, nil, func() (bool, error) { return t.FS.HasFolder(ctx, folder, name) }, nil)
}
