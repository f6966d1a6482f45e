package handlers

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/channel/email"
	"github.com/weighbridge/weighbridge/measure/channel/slack"
	"github.com/weighbridge/weighbridge/measure/channel/webhook"
	"github.com/weighbridge/weighbridge/measure/sample"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/trial"
	"github.com/weighbridge/weighbridge/store"
)

const (
	testToken = "token-of-the-test-server"
	// largeBytes is enough to be sampled, and to be counted in many chunks.
	largeBytes = 32 << 20
	patience   = 30 * time.Second
	smallCSV   = "id,name\n1,Ada\n2,\"Two\nlines\"\n\n3,Cy\n"
)

const (
	uploadPath        = "/api/v1/uploads"
	importPath        = "/sources/import"
	importPreviewPath = "/sources/import/preview"
	apiImportPath     = "/api/v1/import"
	schemaPath        = "/plan/schema"
	apiSchemaPath     = "/api/v1/plan/schema"
	reconcilePath     = "/plan/reconcile"
	apiReconcilePath  = "/api/v1/plan/reconcile"
)

// testServer is the whole server on real files and a real database, with reads that a test can stall.
type testServer struct {
	t         testing.TB
	dir, data string
	token     string
	log       io.Writer
	maxActive int
	connState func(net.Conn, http.ConnState)
	databases []app.Database
	// trialGate, unless nil, holds each trial before it connects.
	trialGate chan struct{}
	fs        *stallingFS
	store     *store.Store
	server    *Server
	http      *httptest.Server
}

func newApp(t testing.TB, adjust ...func(*testServer)) *testServer {
	t.Helper()
	registerTargets()
	a := &testServer{t: t, dir: t.TempDir(), data: t.TempDir(), token: testToken, log: t.Output()}
	for _, change := range adjust {
		change(a)
	}
	a.start()
	t.Cleanup(a.stop)
	return a
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (a *testServer) check(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

// start listens, after a stop, on the same port as before.
func (a *testServer) start() {
	ctx, log := a.t.Context(), slog.New(slog.NewTextHandler(a.log, nil))
	served := must(storage.NewServed([]string{a.dir}, storage.DataFolder{Path: a.data, Open: app.ManagedFolders()}))
	a.store = must(store.Open(ctx, filepath.Join(a.data, "test.db")))
	a.fs = &stallingFS{Served: served}
	var files app.FS = a.fs
	_, timed := a.t.(*testing.B)
	if timed {
		files = served
	}
	a.fs.service = must(app.Open(ctx, app.Config{
		Store: a.store, Token: a.token, FS: files, Pool: measure.NewPool(2), Log: log,
		DataDir: a.data, MaxActive: a.maxActive, SampleBytes: 2 << 20, QuietFor: time.Nanosecond, WatchEvery: 10 * time.Millisecond,
		ChannelKinds: []channel.Kind{slack.Kind, email.Kind, webhook.Kind}, PublicURL: "https://scales.example",
		Databases: a.databases, Trials: app.TrialRunner{Budget: trial.Budget, Run: a.runTrial},
	}))
	a.server = must(New(ctx, Config{
		App: a.fs.service, Log: log, Hosts: []string{"Scales.Example"},
		Token: a.token, TokenFile: filepath.Join(a.data, "token"), Instance: a.data, MaxUploadBytes: largeBytes * 2,
	}))
	previous := a.http
	a.http = httptest.NewUnstartedServer(a.server)
	a.http.Config.ErrorLog, a.http.Config.ConnState = slog.NewLogLogger(log.Handler(), slog.LevelWarn), a.connState
	if previous != nil {
		a.check(a.http.Listener.Close())
		a.http.Listener = must(new(net.ListenConfig).Listen(ctx, "tcp", previous.Listener.Addr().String()))
	}
	a.http.Start()
	a.http.Client().CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
}

func (a *testServer) stop() {
	a.http.CloseClientConnections()
	a.http.Close()
	a.server.Close()
	a.check(a.server.config.App.Close(context.Background()))
	a.fs.open()
	a.check(a.store.Close())
}

func (a *testServer) write(name, content string) {
	path := filepath.Join(a.dir, name)
	a.check(os.MkdirAll(filepath.Dir(path), 0o700))
	a.check(os.WriteFile(path, []byte(content), 0o600))
}

// writeLarge returns the number of records.
func (a *testServer) writeLarge(name string, seed uint64) int64 {
	shape := sample.Shapes[slices.IndexFunc(sample.Shapes, func(s sample.Shape) bool { return s.Name == "multiline" })]
	file := must(os.Create(filepath.Join(a.dir, name)))
	records := must(sample.Write(file, shape, largeBytes, seed))
	a.check(file.Close())
	return records
}

type reply struct {
	status int
	header http.Header
	body   string
}

// anonymous sends a request with only the headers given, as names and values in turn.
func (a *testServer) anonymous(method, path, body string, headers ...string) reply {
	a.t.Helper()
	request := must(http.NewRequestWithContext(a.t.Context(), method, a.http.URL+path, strings.NewReader(body)))
	if !strings.HasPrefix(path, "/api/") {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := a.http.Client().Do(request)
	a.check(err)
	defer response.Body.Close()
	got := reply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
	_, timed := a.t.(*testing.B)
	if !timed {
		if err := a.contradiction(request, got); err != nil {
			a.t.Fatalf("%s %s contradicts openapi.yaml: %v", method, path, err)
		}
	}
	return got
}

func (a *testServer) send(method, path, body string, headers ...string) reply {
	a.t.Helper()
	return a.anonymous(method, path, body, append(headers, "Authorization", "Bearer "+a.token)...)
}

// expect sends a request, and fails unless the answer has that status and holds those texts.
func (a *testServer) expect(status int, method, path, body string, texts ...string) reply {
	a.t.Helper()
	got := a.send(method, path, body)
	if got.status != status {
		a.t.Fatalf("%s %s: status %d, want %d: %s", method, path, got.status, status, got.body)
	}
	for _, text := range texts {
		if !strings.Contains(got.body, text) {
			a.t.Fatalf("%s %s: no %q in %s", method, path, text, got.body)
		}
	}
	return got
}

func (a *testServer) page(path string, texts ...string) string {
	a.t.Helper()
	return a.expect(http.StatusOK, "GET", path, "", texts...).body
}

func decode[T any](body string) (value T) {
	err := json.Unmarshal([]byte(body), &value)
	return must(value, err)
}

func sourcePath(id int64) string { return fmt.Sprintf("/api/v1/sources/%d", id) }
func runPath(id int64) string    { return fmt.Sprintf("/api/v1/runs/%d", id) }

func (a *testServer) addSource(path string) int64 {
	a.t.Helper()
	return a.add(fmt.Sprintf(`{"path": %q}`, path))
}

func (a *testServer) add(body string) int64 {
	a.t.Helper()
	return decode[api.Source](a.expect(http.StatusCreated, "POST", "/api/v1/sources", body).body).ID
}

func (a *testServer) source(id int64) api.Source { return decode[api.Source](a.page(sourcePath(id))) }
func (a *testServer) run(id int64) api.Run       { return decode[api.Run](a.page(runPath(id))) }

func (a *testServer) startRun(sourceID int64, mode app.Mode) int64 {
	a.t.Helper()
	return decode[api.Run](a.expect(http.StatusAccepted, "POST", sourcePath(sourceID)+"/runs", fmt.Sprintf(`{"mode": %q}`, mode)).body).ID
}

func (a *testServer) awaitRun(id int64, reached func(api.Run) bool) (run api.Run) {
	a.t.Helper()
	eventually(a.t, func() (bool, any) {
		run = a.run(id)
		return reached(run), run
	})
	return run
}

func ended(run api.Run) bool   { return !run.FinishedAt.IsZero() }
func partWay(run api.Run) bool { return run.Progress != nil && run.Progress.BytesDone > 0 }

func (a *testServer) weigh(sourceID int64, mode app.Mode) api.Run {
	a.t.Helper()
	return a.awaitRun(a.startRun(sourceID, mode), ended)
}

// startHeld starts a run of a large file, and returns once its count is held part of the way through.
func (a *testServer) startHeld() (run api.Run, records int64) {
	a.t.Helper()
	records = a.writeLarge("large.csv", 1)
	a.fs.holdAt(largeBytes / 2)
	return a.awaitRun(a.startRun(a.addSource("large.csv"), app.Both), partWay), records
}

func eventually(t testing.TB, probe func() (reached bool, state any)) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		reached, state := probe()
		if reached {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting; the last state was %+v", state)
		}
	}
}
