// Package s3 registers the storage for s3://bucket/key. Credentials, region and endpoint come from the AWS
// SDK's usual settings, which are read when the first such location is used.
package s3

import (
	"cmp"
	"context"
	"net/http"
	"os"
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
	// idleConnections exceeds the number of reads that one count has under way.
	idleConnections = 128
	// defaultRegion is the one that stores other than AWS expect.
	defaultRegion = "us-east-1"
)

func init() { //nolint:gochecknoinits // importing a storage registers it, as with database/sql
	storage.Register("s3", storage.Driver{
		Name:     "S3",
		HostName: "S3 bucket",
		Traits:   storage.Traits{Slow: true, AtomicWrites: true, StableVersion: true},
		// S3 has no links, so a key that was allowed leads nowhere else.
		New: func(func(string) error) storage.Backend { return &backend{client: sync.OnceValues(newClient)} },
	})
}

type backend struct {
	client func() (*sdk.Client, error)
}

func newClient() (*sdk.Client, error) {
	transport := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConns, t.MaxIdleConnsPerHost = idleConnections, idleConnections
	})
	settings, err := config.LoadDefaultConfig(context.Background(),
		config.WithHTTPClient(transport), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, storage.Errorf(storage.StatusDenied, "the AWS settings cannot be read; check AWS_PROFILE and the files in ~/.aws")
	}
	return sdk.NewFromConfig(settings, func(o *sdk.Options) {
		o.Region = cmp.Or(o.Region, defaultRegion)
		// Stores at an endpoint of their own seldom have a host name for each bucket.
		o.UsePathStyle = o.BaseEndpoint != nil
		// A ranged read has no checksum to validate.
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
	bucket, key, _ := strings.Cut(strings.TrimPrefix(location, "s3://"), "/")
	isName := func(r rune) bool {
		return r < 0x80 && (r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || strings.ContainsRune("0123456789-._", r))
	}
	if strings.Trim(bucket, ".") == "" || strings.TrimFunc(bucket, isName) != "" || strings.ContainsAny(bucket, ":@*? ") {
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

// Normalize implements [storage.Backend].
func (*backend) Normalize(location string) (string, error) {
	o, err := parse(location)
	return o.String(), err
}
