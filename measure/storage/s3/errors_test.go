package s3

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
)

func expectFailure(t *testing.T, err error, status storage.Status, part string) {
	t.Helper()
	if statusOf(err) != status || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), accessKey) {
		t.Errorf("got %s: %v; want %s and %q, without the access key", statusOf(err), err, status, part)
	}
}

func TestRefusalsAreNamed(t *testing.T) {
	s := startStore(t)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	file, _ := openObject(t, s, storage.NewRouter())
	for _, c := range []struct {
		httpStatus int
		code       string
		status     storage.Status
		part       string
	}{
		{403, "InvalidObjectState", storage.StatusArchived, "restore it"},
		{404, "NoSuchBucket", storage.StatusMissing, "bucket that does not exist"},
		{301, "PermanentRedirect", storage.StatusUnreadable, "set AWS_REGION"},
		{400, "AuthorizationHeaderMalformed", storage.StatusUnreadable, "set AWS_REGION"},
		{403, "InvalidAccessKeyId", storage.StatusDenied, "keys are wrong or have expired"},
		{400, "ExpiredToken", storage.StatusDenied, "keys are wrong or have expired"},
		{403, "AccessDenied", storage.StatusDenied, "need s3:GetObject"},
		{500, "InternalError", storage.StatusUnreadable, "answers 500 InternalError"},
	} {
		s.setIntercept(func(w http.ResponseWriter, _ *http.Request) { refuse(w, c.httpStatus, c.code) })
		_, err := file.ReadAt(make([]byte, 1), 0)
		expectFailure(t, err, c.status, c.part)
		expectRequests(t, s, "GET bytes=0-0")
	}
}

func TestFaultySettingsAreNamed(t *testing.T) {
	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()
	for _, c := range []struct {
		variable, value string
		status          storage.Status
		part            string
	}{
		{"AWS_ACCESS_KEY_ID", "", storage.StatusDenied, "no AWS credentials were found"},
		{"AWS_PROFILE", "unknown", storage.StatusDenied, "check AWS_PROFILE"},
		{"AWS_ENDPOINT_URL", stopped.URL, storage.StatusUnreadable, "cannot be reached"},
	} {
		t.Run(c.variable, func(t *testing.T) {
			startStore(t, "a")
			t.Setenv("AWS_MAX_ATTEMPTS", "1")
			t.Setenv(c.variable, c.value)
			expectFailure(t, storage.NewRouter().List(t.Context(), "s3://lake/a")[0].Err, c.status, c.part)
		})
	}
}

// The loopback server plays the instance metadata service as well as the store.
func TestTheMachinesRoleSignsRequests(t *testing.T) {
	s := startStore(t, "a")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "false")
	s.setIntercept(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/latest/api/token":
			w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "300")
			_, _ = fmt.Fprint(w, "token")
		case r.URL.Path == "/latest/meta-data/iam/security-credentials/":
			_, _ = fmt.Fprint(w, "loader")
		case r.URL.Path == "/latest/meta-data/iam/security-credentials/loader":
			_, _ = fmt.Fprintf(w, `{"Code": "Success", "AccessKeyId": "ROLEKEY", "SecretAccessKey": "s", "Token": "t", "Expiration": %q}`,
				time.Now().Add(time.Hour).Format(time.RFC3339))
		case strings.Contains(r.Header.Get("Authorization"), "Credential=ROLEKEY/"):
			s.serve(w, r)
		default:
			refuse(w, http.StatusForbidden, "InvalidAccessKeyId")
		}
	})
	if got := describe(storage.NewRouter().List(t.Context(), "s3://lake/a")); got != "a" {
		t.Errorf("got %s", got)
	}
}

func TestLocalFilesNeedNoAWSSettings(t *testing.T) {
	s := startStore(t)
	t.Setenv("AWS_PROFILE", "unknown")
	if got := describe(storage.NewRouter().List(t.Context(), "fs.go")); got != "fs.go" {
		t.Errorf("got %s", got)
	}
	expectRequests(t, s)
}
