package s3

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// List implements [storage.FS].
func (b *backend) List(ctx context.Context, location string) []storage.Entry {
	return b.list(ctx, location, false)
}

// ListAll implements [storage.FS].
func (b *backend) ListAll(ctx context.Context, location string) []storage.Entry {
	return b.list(ctx, location, true)
}

type listing struct {
	*backend
	bucket           string
	data, companions []storage.Entry
	// folders are the prefixes that a listing by level found.
	folders []string
	// keys is how many were seen, data or not.
	keys int
}

func (b *backend) list(ctx context.Context, location string, companions bool) []storage.Entry {
	o, err := parse(location)
	l := listing{backend: b, bucket: o.bucket}
	if err == nil {
		err = l.expand(ctx, o, companions)
	}
	if err != nil {
		l.data = []storage.Entry{{Path: location, Err: err}}
	}
	if !companions {
		l.companions = slices.DeleteFunc(l.companions, func(e storage.Entry) bool { return !filename.ListsParts(path.Base(e.Path)) })
	}
	return append(l.data, l.companions...)
}

// expand takes a key for an object if there is one, then for a folder, and then for a glob.
func (l *listing) expand(ctx context.Context, o object, companions bool) error {
	var refused error
	if o.key != "" && !strings.HasSuffix(o.key, "/") {
		entry, err := l.head(ctx, o)
		switch cause, _ := errors.AsType[*storage.Error](err); {
		case err == nil && companions:
			l.data = []storage.Entry{entry}
			return l.listBeside(ctx, o)
		case err == nil:
			l.data = []storage.Entry{entry}
			return nil
		case cause == nil || cause.Status != storage.StatusMissing && cause.Status != storage.StatusDenied:
			return err
		}
		refused = err
	}

	folder := o.asFolder().key
	err := l.collect(ctx, folder, folder, "")
	if wild := strings.IndexAny(o.key, "*?[{"); wild >= 0 && l.keys == 0 {
		folder, refused = o.key[:strings.LastIndexByte(o.key[:wild], '/')+1], nil
		prefix := o.key[:wild]
		if companions {
			prefix = folder
		}
		err = l.collect(ctx, folder, prefix, strings.TrimSuffix(o.key[len(folder):], "/"))
	}
	switch {
	case err != nil, len(l.data) > 0:
		return err
	case l.keys == 0 && refused != nil:
		return refused
	default:
		return storage.Errorf(storage.StatusNoMatch, "matches no data objects; hidden, temporary, marker and checksum files do not count")
	}
}

// collect takes the objects with a prefix whose keys below a folder match the pattern, if there is one.
func (l *listing) collect(ctx context.Context, folder, prefix, pattern string) error {
	return l.pages(ctx, prefix, "", func(entry storage.Entry, key string) {
		below := key[len(folder):]
		matches := pattern == "" || doublestar.MatchUnvalidated(pattern, below) || doublestar.MatchUnvalidated(pattern+"/**", below)
		if matches && filename.IsData(below) {
			l.data = append(l.data, entry)
		} else if entry.Role = storage.RoleOf(below); entry.Role != storage.Data {
			l.companions = append(l.companions, entry)
		}
	})
}

// listBeside finds the companions of one object: those named after it, and a folder's own marker and lists.
func (l *listing) listBeside(ctx context.Context, o object) error {
	folder, name := path.Split(o.key)
	stem, _, _ := strings.Cut(name, ".")
	for _, start := range []string{stem + ".", "_", "MD5SUMS", "SHA", "CHECKSUM", "checksum"} {
		err := l.pages(ctx, folder+start, "/", func(entry storage.Entry, key string) {
			if entry.Role = storage.RoleOf(path.Base(key)); entry.Role != storage.Data && key != o.key {
				l.companions = append(l.companions, entry)
			}
		})
		// Leave to read an object does not imply leave to list.
		if cause, _ := errors.AsType[*storage.Error](err); err != nil && (cause == nil || cause.Status != storage.StatusDenied) {
			return err
		}
	}
	return nil
}

func (l *listing) pages(ctx context.Context, prefix, delimiter string, visit func(entry storage.Entry, key string)) error {
	client, err := l.client()
	if err != nil {
		return err
	}
	request := &sdk.ListObjectsV2Input{Bucket: &l.bucket, Prefix: &prefix}
	if delimiter != "" {
		request.Delimiter = &delimiter
	}
	for pages := sdk.NewListObjectsV2Paginator(client, request); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return explain(ctx, err)
		}
		for _, found := range page.Contents {
			if key := aws.ToString(found.Key); strings.HasPrefix(key, prefix) && !standsForFolder(key) {
				visit(newEntry(object{l.bucket, key}, found.Size, found.LastModified, found.ETag), key)
			}
		}
		for _, folder := range page.CommonPrefixes {
			l.folders = append(l.folders, aws.ToString(folder.Prefix))
		}
		if l.keys += len(page.Contents); storage.Heartbeat(ctx) != nil {
			return ctx.Err()
		}
	}
	return nil
}

// standsForFolder knows the empty objects that consoles and Hadoop make.
func standsForFolder(key string) bool {
	return strings.HasSuffix(key, "/") || strings.HasSuffix(key, "_$folder$")
}

func (b *backend) head(ctx context.Context, o object) (storage.Entry, error) {
	client, err := b.client()
	if err != nil {
		return storage.Entry{}, err
	}
	found, err := client.HeadObject(ctx, &sdk.HeadObjectInput{Bucket: &o.bucket, Key: &o.key})
	if err != nil {
		return storage.Entry{}, explain(ctx, err)
	}
	// Gateways over a filesystem answer for their folders too.
	if kind := aws.ToString(found.ContentType); strings.HasSuffix(kind, "directory") || aws.ToString(found.ETag) == "" {
		return storage.Entry{}, errMissing
	}
	return newEntry(o, found.ContentLength, found.LastModified, found.ETag), nil
}

// newEntry keeps whole seconds, which is all that a HEAD request gives. It has no change time: that of
// an upload in parts is when the upload began.
func newEntry(o object, size *int64, modified *time.Time, etag *string) storage.Entry {
	return storage.Entry{Path: o.String(), Identity: storage.Identity{
		SizeBytes: aws.ToInt64(size), ModifiedNS: aws.ToTime(modified).Truncate(time.Second).UnixNano(),
		Node: o.String(), Version: strings.Trim(aws.ToString(etag), `"`),
	}}
}
