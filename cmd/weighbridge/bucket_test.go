package main

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/weighbridge/weighbridge/measure/sample"
)

const accessKey, secretKey = "TESTACCESSKEY", "test-secret"

// bucket is s3://lake in SeaweedFS. The program reaches it through a proxy that tests can make slow or faulty.
type bucket struct {
	t        testing.TB
	client   *s3.Client
	requests atomic.Int64
	// intercept, if set, stands between a request and the store.
	intercept atomic.Pointer[func(w http.ResponseWriter, r *http.Request, store http.Handler)]
}

func startBucket(t testing.TB) *bucket {
	t.Helper()
	dir, p := t.TempDir(), loopbackPorts(t, 8)
	identities := filepath.Join(dir, "identities.json")
	mustBe(t, os.WriteFile(identities, []byte(`{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": "`+accessKey+`", "secretKey": "`+secretKey+`"}]}]}`), 0o600))
	startProcess(t, "weed", "server", "-s3", "-dir="+dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-s3.config="+identities, "-s3.port.iceberg=0", "-volume.max=100", "-master.volumeSizeLimitMB=1024", "-master.electionTimeout=500ms",
		"-master.port="+p[0], "-master.port.grpc="+p[1], "-volume.port="+p[2], "-volume.port.grpc="+p[3],
		"-filer.port="+p[4], "-filer.port.grpc="+p[5], "-s3.port="+p[6], "-s3.port.grpc="+p[7])
	store := &url.URL{Scheme: "http", Host: "127.0.0.1:" + p[6]}
	b := &bucket{t: t, client: s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: aws.String(store.String()), UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(accessKey, secretKey, ""),
	})}
	eventuallyTrue(t, "the store takes a bucket", func() bool {
		if !isListening(store.Host) {
			return false
		}
		_, err := b.client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String("lake")})
		return err == nil
	})

	forward := httputil.NewSingleHostReverseProxy(store)
	forward.ErrorLog, forward.Transport = log.New(io.Discard, "", 0), &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.requests.Add(1)
		if intercept := b.intercept.Load(); intercept != nil {
			(*intercept)(w, r, forward)
		} else {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() { proxy.CloseClientConnections(); proxy.Close() })
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": proxy.URL, "AWS_ENDPOINT_URL": proxy.URL, "AWS_ACCESS_KEY_ID": accessKey, "AWS_SECRET_ACCESS_KEY": secretKey,
		"AWS_SESSION_TOKEN": "", "AWS_PROFILE": "", "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	return b
}

func (b *bucket) put(key string, body io.Reader) {
	b.t.Helper()
	if _, err := b.client.PutObject(b.t.Context(), &s3.PutObjectInput{Bucket: aws.String("lake"), Key: &key, Body: body}); err != nil {
		b.t.Error(err)
	}
}

// putSample stores a file with quoted line breaks.
func (b *bucket) putSample(key string, size int64) (data []byte, records int64) {
	b.t.Helper()
	var file bytes.Buffer
	records, _ = sample.Write(&file, sample.Shapes[2], size, 1)
	b.put(key, bytes.NewReader(file.Bytes()))
	return file.Bytes(), records
}

// with intercepts every request until the test ends.
func (b *bucket) with(t testing.TB, intercept func(w http.ResponseWriter, r *http.Request, store http.Handler)) {
	t.Helper()
	b.intercept.Store(&intercept)
	t.Cleanup(func() { b.intercept.Store(nil) })
}

// slowly adds a delay to each request, and caps its rate.
func slowly(delay time.Duration, bytesPerSecond float64) func(http.ResponseWriter, *http.Request, http.Handler) {
	return func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		time.Sleep(delay)
		began := time.Now()
		store.ServeHTTP(&watchedWriter{ResponseWriter: w, before: func(sent int) {
			time.Sleep(time.Until(began.Add(time.Duration(float64(sent) / bytesPerSecond * float64(time.Second)))))
		}}, r)
	}
}

type watchedWriter struct {
	http.ResponseWriter
	sent   int
	before func(sent int)
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.sent += len(p)
	w.before(w.sent)
	return w.ResponseWriter.Write(p)
}
