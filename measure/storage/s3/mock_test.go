package s3

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	accessKey = "TESTACCESSKEY"
	// keysPerPage is small, so that most listings take several pages.
	keysPerPage = 3
)

var uploadTime = time.Date(2026, 3, 31, 6, 0, 0, 250e6, time.UTC)

// mockStore is the bucket s3://lake, as the S3 API reference describes HeadObject, GetObject and ListObjectsV2.
type mockStore struct {
	mu      sync.Mutex
	objects map[string][]byte
	// requests has the method and the Range header of each request.
	requests []string
	// intercept, if set, handles each request. It may pass the request on to serve.
	intercept http.HandlerFunc
}

// startStore fills a bucket with objects that hold their own keys. It points every address that the SDK
// could use, those for credentials too, at the one loopback server.
func startStore(t *testing.T, keys ...string) *mockStore {
	t.Helper()
	s := &mockStore{objects: map[string][]byte{}}
	for _, key := range keys {
		s.put(key, []byte(key))
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL":                  server.URL,
		"AWS_EC2_METADATA_SERVICE_ENDPOINT": server.URL,
		"AWS_EC2_METADATA_DISABLED":         "true",
		"AWS_CONFIG_FILE":                   os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE":       os.DevNull,
		"AWS_ACCESS_KEY_ID":                 accessKey,
		"AWS_SECRET_ACCESS_KEY":             "test-secret",
	} {
		t.Setenv(name, value)
	}
	return s
}

func (s *mockStore) put(key string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects[key] = data
}

func (s *mockStore) remove(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.objects, key)
}

func (s *mockStore) setIntercept(intercept http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// takeRequests gives the requests since the last call.
func (s *mockStore) takeRequests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.requests
	s.requests = nil
	return taken
}

func (s *mockStore) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, strings.TrimSpace(r.Method+" "+r.Header.Get("Range")))
	handle := s.intercept
	s.mu.Unlock()
	if handle == nil {
		handle = s.serve
	}
	handle(w, r)
}

func (s *mockStore) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	objects := maps.Clone(s.objects)
	s.mu.Unlock()
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	data, found := objects[key]
	switch {
	case bucket != "lake":
		refuse(w, http.StatusNotFound, "NoSuchBucket")
	case r.URL.Query().Has("list-type"):
		servePage(w, r, objects)
	case !found:
		refuse(w, http.StatusNotFound, "NoSuchKey")
	default:
		w.Header().Set("ETag", etagOf(data))
		http.ServeContent(w, r, "", uploadTime, bytes.NewReader(data))
	}
}

func etagOf(data []byte) string { return fmt.Sprintf(`"%x"`, md5.Sum(data)) }

// refuse quotes the access key, as S3's own messages may.
func refuse(w http.ResponseWriter, status int, code string) {
	http.Error(w, "<Error><Code>"+code+"</Code><Message>for "+accessKey+"</Message></Error>", status)
}

func servePage(w http.ResponseWriter, r *http.Request, objects map[string][]byte) {
	type listedObject struct {
		Key, ETag    string
		Size         int
		LastModified time.Time
	}
	type commonPrefix struct{ Prefix string }
	var page struct {
		XMLName               xml.Name `xml:"ListBucketResult"`
		Contents              []listedObject
		CommonPrefixes        []commonPrefix
		IsTruncated           bool
		NextContinuationToken string `xml:",omitempty"`
	}
	query := r.URL.Query()
	prefix, last := query.Get("prefix"), query.Get("continuation-token")
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		below, matches := strings.CutPrefix(key, prefix)
		folder, _, isNested := strings.Cut(below, "/")
		isRolledUp := isNested && query.Has("delimiter")
		if isRolledUp {
			key = prefix + folder + "/"
		}
		if !matches || key <= last {
			continue
		}
		if len(page.Contents)+len(page.CommonPrefixes) == keysPerPage {
			page.IsTruncated, page.NextContinuationToken = true, last
			break
		}
		if isRolledUp {
			page.CommonPrefixes = append(page.CommonPrefixes, commonPrefix{key})
		} else {
			page.Contents = append(page.Contents, listedObject{key, etagOf(objects[key]), len(objects[key]), uploadTime})
		}
		last = key
	}
	_ = xml.NewEncoder(w).Encode(page)
}

func statusOf(err error) storage.Status {
	if named, ok := errors.AsType[*storage.Error](err); ok {
		return named.Status
	}
	return storage.Status(fmt.Sprint(cmp.Or[any](err, "ok")))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
