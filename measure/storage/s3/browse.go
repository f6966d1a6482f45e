package s3

import (
	"context"
	"path"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// Browse implements [storage.Backend].
func (b *backend) Browse(ctx context.Context, folder string) (children []storage.Child, err error) {
	o, err := parse(folder)
	if err != nil {
		return nil, err
	}
	l := listing{backend: b, bucket: o.bucket}
	err = l.eachObject(ctx, o.asFolder().key, "/", func(entry storage.Entry, key string) {
		name := path.Base(key)
		if filename.IsData(name) {
			children = append(children, storage.Child{
				Name: name, Path: entry.Path, SizeBytes: entry.Identity.SizeBytes, ModifiedNS: entry.Identity.ModifiedNS,
			})
		}
	})
	for _, prefix := range l.folders {
		name := path.Base(prefix)
		if filename.IsData(name + "/a") {
			subfolder := object{o.bucket, strings.TrimSuffix(prefix, "/")}
			children = append(children, storage.Child{Name: name, Path: subfolder.String(), Folder: true})
		}
	}
	return children, err
}
