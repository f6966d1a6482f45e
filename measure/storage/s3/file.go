package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// maxBodyFailures is how many response bodies in a row may break off before giving a byte. The SDK retries
// a request, but not the reading of its body.
const maxBodyFailures = 5

// Open implements [storage.FS]. The file's reads end with ctx.
func (b *backend) Open(ctx context.Context, path string) (storage.File, error) {
	o, err := parse(path)
	if err != nil {
		return nil, err
	}
	entry, err := b.head(ctx, o)
	if err != nil {
		return nil, err
	}
	return &file{backend: b, object: o, identity: entry.Identity, ctx: ctx}, nil
}

type file struct {
	backend  *backend
	object   object
	identity storage.Identity
	ctx      context.Context
}

func (f *file) Identity() storage.Identity { return f.identity }

// Verify has nothing to check, since a read of any other version than the opened one fails.
func (*file) Verify() error { return nil }
func (*file) Close() error  { return nil }

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	r := f.Range(f.ctx, offset, offset+int64(len(p)))
	defer r.Close()
	return r.ReadAt(p, offset)
}

func (f *file) Range(ctx context.Context, from, to int64) storage.RangeReader {
	return &rangeReader{file: f, ctx: ctx, at: from, end: min(to, f.identity.SizeBytes)}
}

// rangeReader reads from at to end with one GET request, and makes another if the response breaks off.
type rangeReader struct {
	file    *file
	ctx     context.Context
	at, end int64
	// body is nil until a request is under way. The watchdog cancels a request that has stalled.
	body     io.ReadCloser
	request  context.Context
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
}

func (r *rangeReader) ReadAt(p []byte, offset int64) (n int, err error) {
	size := r.file.identity.SizeBytes
	wanted := int(max(0, min(int64(len(p)), size-offset)))
	if wanted > 0 && (offset != r.at || offset+int64(wanted) > r.end) {
		return r.file.ReadAt(p, offset)
	}
	for failures := 0; n < wanted; {
		if r.body == nil {
			if err := r.get(); err != nil {
				return n, err
			}
		}
		r.watchdog.Reset(storage.DefaultTimeout)
		got, err := r.body.Read(p[n:wanted])
		r.watchdog.Stop()
		n += got
		r.at += int64(got)
		if got > 0 {
			failures = 0
		}
		if err != nil && n < wanted {
			cause := classify(r.request, err)
			r.endRequest()
			failures++
			if failures == maxBodyFailures || r.ctx.Err() != nil {
				return n, cause
			}
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// get asks for the rest of the range, of the version that was opened.
func (r *rangeReader) get() error {
	f := r.file
	client, err := f.backend.client()
	if err != nil {
		return err
	}
	request, cancel := context.WithCancelCause(r.ctx)
	r.request, r.cancel = request, cancel
	r.watchdog = time.AfterFunc(storage.DefaultTimeout, func() { cancel(storage.ErrStalled) })
	response, err := client.GetObject(request, &sdk.GetObjectInput{
		Bucket: &f.object.bucket, Key: &f.object.key,
		Range:   aws.String(fmt.Sprintf("bytes=%d-%d", r.at, r.end-1)),
		IfMatch: aws.String(`"` + f.identity.Version + `"`),
	})
	if err == nil {
		r.body = response.Body
	} else {
		err = classify(request, err)
	}
	// The response is checked too, since a store may ignore If-Match or Range.
	switch {
	case errors.Is(err, errMissing):
		err = errReplaced
	case err != nil:
	case strings.Trim(aws.ToString(response.ETag), `"`) != f.identity.Version:
		err = errReplaced
	case r.at > 0 && !strings.HasPrefix(aws.ToString(response.ContentRange), fmt.Sprintf("bytes %d-", r.at)):
		err = storage.Errorf(storage.StatusUnsupported, "is in a store that does not serve byte ranges")
	}
	if err != nil {
		r.endRequest()
	}
	return err
}

func (r *rangeReader) Close() error {
	r.endRequest()
	return nil
}

// endRequest reads any short remainder of the response first, so that the connection can be used again.
func (r *rangeReader) endRequest() {
	const maxRemainder = 64 << 10
	if r.body != nil {
		if r.end-r.at <= maxRemainder {
			r.watchdog.Reset(time.Second)
			_, _ = io.CopyN(io.Discard, r.body, maxRemainder+1)
		}
		r.body.Close()
		r.body = nil
	}
	if r.cancel != nil {
		r.watchdog.Stop()
		r.cancel(nil)
	}
}
