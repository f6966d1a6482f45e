// Package s3 lets s3://bucket/key stand wherever a path does. Credentials, region and endpoint come
// from the AWS SDK's usual settings, which are read when the first such location is.
package s3

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// The SDK's three attempts are too few for a store that throttles a parallel read.
	maxAttempts = 8
	maxBackoff  = 3 * time.Second
	// idleConnections is above the reads that one weighing has under way.
	idleConnections = 128
	// defaultRegion is the one that stores other than AWS expect.
	defaultRegion = "us-east-1"
)

// FS is an [storage.FS] for objects, and leaves every other location to the one that it embeds.
type FS struct {
	storage.FS
	// restricted says that only what lies below prefixes may be read.
	restricted bool
	prefixes   []object
	client     func() (*sdk.Client, error)
}

// New reads whatever the credentials allow.
func New(others storage.FS) *FS { return &FS{FS: others, client: sync.OnceValues(newClient)} }

// NewServed reads only below the given prefixes, each of which is taken for a folder.
func NewServed(others storage.FS, prefixes []string) (*FS, error) {
	fs := New(others)
	fs.restricted = true
	for _, prefix := range prefixes {
		o, err := parse(prefix)
		if err != nil {
			return nil, err
		}
		fs.prefixes = append(fs.prefixes, o.asFolder())
	}
	return fs, nil
}

func newClient() (*sdk.Client, error) {
	transport := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConns, t.MaxIdleConnsPerHost = idleConnections, idleConnections
	})
	settings, err := config.LoadDefaultConfig(context.Background(), config.WithHTTPClient(transport), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, storage.Errorf(storage.StatusDenied, "the AWS settings cannot be read; check AWS_PROFILE and the files in ~/.aws")
	}
	return sdk.NewFromConfig(settings, func(o *sdk.Options) {
		o.Region = cmp.Or(o.Region, defaultRegion)
		// Stores at an endpoint of their own seldom have a host name for each bucket.
		o.UsePathStyle = o.BaseEndpoint != nil
		// Only whole objects have checksums.
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if settings.RetryMaxAttempts == 0 && os.Getenv("AWS_RETRY_MODE") == "" {
			o.Retryer = retry.NewStandard(func(r *retry.StandardOptions) {
				r.MaxAttempts, r.MaxBackoff, r.RateLimiter = maxAttempts, maxBackoff, ratelimit.None
			})
		}
	}), nil
}

// object names an object, or a prefix of many.
type object struct{ bucket, key string }

func parse(location string) (object, error) {
	_, rest, _ := strings.Cut(location, ":")
	bucket, key, _ := strings.Cut(strings.TrimLeft(rest, "/"), "/")
	isName := func(r rune) bool {
		return r < 0x80 && (r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || strings.ContainsRune("0123456789-._", r))
	}
	if bucket == "" || strings.Trim(bucket, ".") == "" || strings.TrimFunc(bucket, isName) != "" || strings.ContainsAny(bucket, ":@*? ") {
		return object{}, storage.Errorf(storage.StatusMissing, "names no bucket; write s3://BUCKET/KEY")
	}
	return object{bucket, key}, nil
}

func (o object) String() string { return "s3://" + o.bucket + "/" + o.key }

func (o object) asFolder() object {
	if o.key != "" && !strings.HasSuffix(o.key, "/") {
		o.key += "/"
	}
	return o
}

// Check fails with StatusNotServed if a location in object storage is out of bounds.
func (fs *FS) Check(location string) error {
	_, err := fs.locate(location)
	return err
}

func (fs *FS) locate(location string) (object, error) {
	o, err := parse(location)
	if err != nil || !fs.restricted {
		return o, err
	}
	served := slices.ContainsFunc(fs.prefixes, func(p object) bool {
		// Some gateways resolve .. in a key, which is a hidden name to this rule.
		below, inside := strings.CutPrefix(o.asFolder().key, p.key)
		return p.bucket == o.bucket && inside && !strings.Contains("/"+strings.ReplaceAll(below, `\`, "/"), "/.")
	})
	if !served {
		return o, storage.Errorf(storage.StatusNotServed,
			"is not below a served prefix, or has a name that starts with a dot; to serve it, name its s3:// prefix among the folders at start")
	}
	return o, nil
}
