package s3

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// Browse lists the data objects and the folders just below a prefix, in the order of their names.
func (b *backend) Browse(ctx context.Context, folder string) (children []storage.Child, err error) {
	o, err := parse(folder)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, storage.DefaultTimeout, errStalled)
	defer cancel()
	l := listing{backend: b, bucket: o.bucket}
	err = l.pages(ctx, o.asFolder().key, "/", func(entry storage.Entry, key string) {
		if name := path.Base(key); filename.IsData(name) {
			children = append(children, storage.Child{Name: name, Path: entry.Path, SizeBytes: entry.Identity.SizeBytes, ModifiedNS: entry.Identity.ModifiedNS})
		}
	})
	for _, prefix := range l.folders {
		if name := path.Base(prefix); filename.IsData(name + "/a") {
			children = append(children, storage.Child{Name: name, Path: object{o.bucket, strings.TrimSuffix(prefix, "/")}.String(), Folder: true})
		}
	}
	slices.SortFunc(children, func(a, b storage.Child) int { return cmp.Compare(a.Name, b.Name) })
	return children, err
}
