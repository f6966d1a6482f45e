package s3

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/weighbridge/weighbridge/measure/storage"
)

func randomBytes(seed byte) []byte {
	data := make([]byte, 1000)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// openObject stores 1,000 bytes as s3://lake/a, and opens them.
func openObject(t *testing.T, s *mockStore, fs storage.FS) (file storage.RangeFile, data []byte) {
	t.Helper()
	data = randomBytes(1)
	s.put("a", data)
	opened, err := fs.Open(t.Context(), "s3://lake/a")
	must(t, err)
	s.takeRequests()
	file, _ = opened.(storage.RangeFile)
	return file, data
}

func expectRead(t *testing.T, r io.ReaderAt, data []byte, from, to int64) {
	t.Helper()
	got := make([]byte, to-from)
	if n, err := r.ReadAt(got, from); err != nil || !bytes.Equal(got, data[from:to]) {
		t.Errorf("bytes %d to %d: read %d, %v, and they are right: %t", from, to, n, err, bytes.Equal(got, data[from:to]))
	}
}

func expectRequests(t *testing.T, s *mockStore, want ...string) {
	t.Helper()
	if got := s.takeRequests(); !slices.Equal(got, want) {
		t.Errorf("the requests were %q, want %q", got, want)
	}
}

func TestAReadAsksForJustItsRange(t *testing.T) {
	s := startStore(t)
	file, data := openObject(t, s, storage.NewRouter())
	expectRead(t, file, data, 100, 300)
	p := make([]byte, 50)
	if n, err := file.ReadAt(p, 990); !errors.Is(err, io.EOF) || !bytes.Equal(p[:n], data[990:]) {
		t.Errorf("across the end: got %d bytes, %v", n, err)
	}
	if n, err := file.ReadAt(p, 1000); n != 0 || !errors.Is(err, io.EOF) {
		t.Errorf("at the end: got %d bytes, %v", n, err)
	}
	expectRequests(t, s, "GET bytes=100-299", "GET bytes=990-999")
}

func TestConsecutiveReadsShareOneRequest(t *testing.T) {
	s := startStore(t)
	file, data := openObject(t, s, storage.NewRouter())
	r := file.Range(t.Context(), 100, 900)
	defer r.Close()
	expectRead(t, r, data, 100, 400)
	expectRead(t, r, data, 0, 10)
	expectRead(t, r, data, 400, 900)
	expectRequests(t, s, "GET bytes=100-899", "GET bytes=0-9")
}

func TestReadsArePinnedToTheOpenedVersion(t *testing.T) {
	ignore := func(s *mockStore, header string) {
		s.setIntercept(func(w http.ResponseWriter, r *http.Request) {
			r.Header.Del(header)
			s.serve(w, r)
		})
	}
	for name, c := range map[string]struct {
		change func(*mockStore)
		want   storage.Status
	}{
		"replaced": {func(s *mockStore) { s.put("a", randomBytes(2)) }, storage.StatusChanged},
		"removed":  {func(s *mockStore) { s.remove("a") }, storage.StatusChanged},
		"replaced in a store that ignores If-Match": {func(s *mockStore) {
			ignore(s, "If-Match")
			s.put("a", randomBytes(2))
		}, storage.StatusChanged},
		"in a store that ignores Range": {func(s *mockStore) { ignore(s, "Range") }, storage.StatusUnsupported},
	} {
		t.Run(name, func(t *testing.T) {
			s := startStore(t)
			file, _ := openObject(t, s, storage.NewRouter())
			c.change(s)
			if n, err := file.ReadAt(make([]byte, 10), 500); n != 0 || statusOf(err) != c.want {
				t.Errorf("got %d bytes and %v, want %s", n, err, c.want)
			}
		})
	}
}

// cutAfter makes every response break off after some bytes of its body.
func cutAfter(s *mockStore, bodyBytes int) {
	s.setIntercept(func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		s.serve(whole, r)
		for name := range whole.Header() {
			w.Header().Set(name, whole.Header().Get(name))
		}
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Next(bodyBytes))
	})
}

func TestABrokenBodyIsResumedWhileItMakesProgress(t *testing.T) {
	s := startStore(t)
	file, data := openObject(t, s, storage.NewRouter())
	cutAfter(s, 150)
	expectRead(t, file, data, 0, 1000)
	expectRequests(t, s, "GET bytes=0-999", "GET bytes=150-999", "GET bytes=300-999", "GET bytes=450-999",
		"GET bytes=600-999", "GET bytes=750-999", "GET bytes=900-999")

	cutAfter(s, 0)
	if _, err := file.ReadAt(make([]byte, 10), 0); statusOf(err) != storage.StatusUnreadable {
		t.Errorf("with no progress: got %v", err)
	}
	expectRequests(t, s, slices.Repeat([]string{"GET bytes=0-9"}, 5)...)
}

// inProcess is the real client with no network under it, so that synctest can skip its waits. wrap may
// change each response.
func inProcess(t *testing.T, s *mockStore, wrap func(*http.Request, *http.Response)) *backend {
	t.Helper()
	client, err := newClient()
	must(t, err)
	client = sdk.New(client.Options(), func(o *sdk.Options) {
		o.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
			w := httptest.NewRecorder()
			s.ServeHTTP(w, r)
			response := w.Result()
			wrap(r, response)
			return response, nil
		})
	})
	return &backend{client: func() (*sdk.Client, error) { return client, nil }}
}

func TestAThrottledRequestIsTriedEightTimes(t *testing.T) {
	s := startStore(t)
	synctest.Test(t, func(t *testing.T) {
		var refusals int
		file, data := openObject(t, s, inProcess(t, s, func(_ *http.Request, response *http.Response) {
			if refusals > 0 {
				refusals--
				response.StatusCode = http.StatusServiceUnavailable
				response.Body = io.NopCloser(bytes.NewBufferString("<Error><Code>SlowDown</Code></Error>"))
			}
		}))
		refusals = 7
		expectRead(t, file, data, 0, 10)
		refusals = 8
		if _, err := file.ReadAt(make([]byte, 10), 0); err == nil || err.Error() != "the store answers 503 SlowDown; try again later" {
			t.Errorf("got %v", err)
		}
	})
}

// stalledBody gives nothing until its request is cancelled.
type stalledBody struct{ request *http.Request }

func (b stalledBody) Read([]byte) (int, error) {
	<-b.request.Context().Done()
	return 0, b.request.Context().Err()
}

func TestAStalledBodyIsAskedForAgain(t *testing.T) {
	s := startStore(t)
	synctest.Test(t, func(t *testing.T) {
		var stalls int
		file, data := openObject(t, s, inProcess(t, s, func(r *http.Request, response *http.Response) {
			if stalls > 0 {
				stalls--
				response.Body = io.NopCloser(io.MultiReader(io.LimitReader(response.Body, int64(stalls%2*100)), stalledBody{r}))
			}
		}))
		stalls = 2
		start := time.Now()
		expectRead(t, file, data, 0, 1000)
		expectRequests(t, s, "GET bytes=0-999", "GET bytes=100-999", "GET bytes=100-999")
		if waited := time.Since(start); waited < 2*storage.DefaultTimeout || waited > 2*(storage.DefaultTimeout+time.Second) {
			t.Errorf("two stalls took %v", waited)
		}
	})
}
