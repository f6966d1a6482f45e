package s3

import (
	"context"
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

// HasFolder implements [storage.FS].
func (b *backend) HasFolder(ctx context.Context, folder, name string) (bool, error) {
	o, err := parse(folder + name + "/")
	if err != nil {
		return false, err
	}
	client, err := b.client()
	if err != nil {
		return false, err
	}
	page, err := client.ListObjectsV2(ctx, &sdk.ListObjectsV2Input{Bucket: &o.bucket, Prefix: &o.key, MaxKeys: aws.Int32(1)})
	if err != nil {
		return false, classify(ctx, err)
	}
	return len(page.Contents) > 0, nil
}

// listing gathers the entries of one location.
type listing struct {
	*backend
	bucket           string
	data, companions []storage.Entry
	// folders are the common prefixes that requests with a delimiter returned.
	folders []string
	// keys counts the keys that were listed, data or not.
	keys int
}

func (b *backend) list(ctx context.Context, location string, allCompanions bool) []storage.Entry {
	o, err := parse(location)
	l := listing{backend: b, bucket: o.bucket}
	if err == nil {
		err = l.expand(ctx, o, allCompanions)
	}
	if err != nil {
		l.data = []storage.Entry{{Path: location, Err: err}}
	}
	if !allCompanions {
		l.companions = slices.DeleteFunc(l.companions, func(e storage.Entry) bool {
			return !filename.ListsParts(path.Base(e.Path))
		})
	}
	return append(l.data, l.companions...)
}

// expand tries a key as an object, then as a folder, and then as a glob.
func (l *listing) expand(ctx context.Context, o object, allCompanions bool) error {
	var headErr error
	if o.key != "" && !strings.HasSuffix(o.key, "/") {
		entry, err := l.head(ctx, o)
		switch {
		case err == nil && allCompanions:
			l.data = []storage.Entry{entry}
			return l.listBeside(ctx, o)
		case err == nil:
			l.data = []storage.Entry{entry}
			return nil
		case !storage.HasStatus(err, storage.StatusMissing, storage.StatusDenied):
			return err
		}
		headErr = err
	}

	folder := o.asFolder().key
	err := l.collect(ctx, folder, folder, "")
	wildcard := strings.IndexAny(o.key, "*?[{")
	if wildcard >= 0 && l.keys == 0 {
		headErr = nil
		folder = o.key[:strings.LastIndexByte(o.key[:wildcard], '/')+1]
		prefix := o.key[:wildcard]
		if allCompanions {
			prefix = folder
		}
		err = l.collect(ctx, folder, prefix, strings.TrimSuffix(o.key[len(folder):], "/"))
	}
	switch {
	case err != nil, len(l.data) > 0:
		return err
	case l.keys == 0 && headErr != nil:
		return headErr
	default:
		return storage.Errorf(storage.StatusNoMatch, "matches no data objects; hidden, temporary, marker and checksum files do not count")
	}
}

// collect adds the objects that start with prefix. If there is a pattern, it must match the part of a data
// object's key below folder.
func (l *listing) collect(ctx context.Context, folder, prefix, pattern string) error {
	return l.eachObject(ctx, prefix, "", func(entry storage.Entry, key string) {
		below := key[len(folder):]
		matches := pattern == "" || doublestar.MatchUnvalidated(pattern, below) ||
			doublestar.MatchUnvalidated(pattern+"/**", below)
		if matches && filename.IsData(below) {
			l.data = append(l.data, entry)
			return
		}
		entry.Role = storage.RoleOf(below)
		if entry.Role != storage.Data {
			l.companions = append(l.companions, entry)
		}
	})
}

// listBeside finds the companions of one object: those named after it, and a folder's own marker and lists.
func (l *listing) listBeside(ctx context.Context, o object) error {
	folder, name := path.Split(o.key)
	stem, _, _ := strings.Cut(name, ".")
	for _, start := range []string{stem + ".", "_", "MD5SUMS", "SHA", "CHECKSUM", "checksum"} {
		err := l.eachObject(ctx, folder+start, "/", func(entry storage.Entry, key string) {
			entry.Role = storage.RoleOf(path.Base(key))
			if entry.Role != storage.Data && key != o.key {
				l.companions = append(l.companions, entry)
			}
		})
		// Permission to read an object does not imply permission to list its folder.
		if err != nil && !storage.HasStatus(err, storage.StatusDenied) {
			return err
		}
	}
	return nil
}

func (l *listing) eachObject(ctx context.Context, prefix, delimiter string, visit func(entry storage.Entry, key string)) error {
	client, err := l.client()
	if err != nil {
		return err
	}
	request := &sdk.ListObjectsV2Input{Bucket: &l.bucket, Prefix: &prefix}
	if delimiter != "" {
		request.Delimiter = &delimiter
	}
	pages := sdk.NewListObjectsV2Paginator(client, request)
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return classify(ctx, err)
		}
		for _, found := range page.Contents {
			key := aws.ToString(found.Key)
			if strings.HasPrefix(key, prefix) && !isFolderMarker(key) {
				visit(newEntry(object{l.bucket, key}, found.Size, found.LastModified, found.ETag), key)
			}
		}
		for _, folder := range page.CommonPrefixes {
			l.folders = append(l.folders, aws.ToString(folder.Prefix))
		}
		l.keys += len(page.Contents)
		if err := storage.Heartbeat(ctx); err != nil {
			return err
		}
	}
	return nil
}

// isFolderMarker matches the empty objects that consoles and Hadoop make to stand for folders.
func isFolderMarker(key string) bool {
	return strings.HasSuffix(key, "/") || strings.HasSuffix(key, "_$folder$")
}

func (b *backend) head(ctx context.Context, o object) (storage.Entry, error) {
	client, err := b.client()
	if err != nil {
		return storage.Entry{}, err
	}
	found, err := client.HeadObject(ctx, &sdk.HeadObjectInput{Bucket: &o.bucket, Key: &o.key})
	if err != nil {
		return storage.Entry{}, classify(ctx, err)
	}
	// A gateway over a filesystem answers HEAD for a folder too, which is no object.
	if strings.HasSuffix(aws.ToString(found.ContentType), "directory") || aws.ToString(found.ETag) == "" {
		return storage.Entry{}, errMissing
	}
	return newEntry(o, found.ContentLength, found.LastModified, found.ETag), nil
}

// newEntry truncates the time to seconds, which is all that a HEAD request gives. It sets no change time,
// since a multipart upload is dated by its start.
func newEntry(o object, size *int64, modified *time.Time, etag *string) storage.Entry {
	return storage.Entry{Path: o.String(), Identity: storage.Identity{
		SizeBytes: aws.ToInt64(size), ModifiedNS: aws.ToTime(modified).Truncate(time.Second).UnixNano(),
		Node: o.String(), Version: strings.Trim(aws.ToString(etag), `"`),
	}}
}
