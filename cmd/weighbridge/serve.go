package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"net/http"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/handlers"
	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/cluster"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/trial"
)

const (
	sampleBytes = 800_000_000
	// stopWait is how long requests, and then reads, get to end when the server stops.
	stopWait = 3 * time.Second
	// spareThreads are for requests, and never scan files. BenchmarkLoad in handlers chose the number.
	spareThreads = 2
)

type serveOptions struct {
	addr, data, temporal string
	dirs, hosts          []string
	databases            []string
	keep                 string
	maxUpload            string
	publicURL            string
	pool                 *measure.Pool
}

// newServeCommand makes 'serve'. The bare 'weighbridge [DIR...]' uses the same flags and RunE, so RunE
// must do all the work, with the context and streams of the command that it is given.
func newServeCommand(global *globalFlags) *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "serve [DIR...]",
		Short: "Start the web app on these folders (default: the working directory)",
		Long: "Start the web app and its API. It reads only below the DIRs (default: the working directory),\nwhich may be s3:// prefixes.\n" +
			"The token is " + tokenVariable + ", or else one that is made at first start and kept in the data folder.",
		RunE: func(cmd *cobra.Command, dirs []string) error {
			options.dirs, options.pool = dirs, global.pool()
			// With every thread scanning, a request would wait 10 ms at each step for Go to preempt one.
			runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spareThreads)
			return serve(cmd.Context(), options, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	cmd.Flags().StringVar(&options.addr, "addr", "127.0.0.1:8080", "listen on `HOST:PORT`")
	cmd.Flags().StringVar(&options.data, "data", "", "keep the database in `DIR` (default: weighbridge in your data directory)")
	cmd.Flags().StringSliceVar(&options.hosts, "allow-host", nil, "also answer to this host `NAME`, as behind a proxy")
	cmd.Flags().StringVar(&options.publicURL, "public-url", "", "start share links and the links in alerts with `URL`, and answer to its host (default: from --addr)")
	cmd.Flags().StringVar(&options.maxUpload, "max-upload", "10GiB", "refuse an uploaded file larger than `SIZE`")
	cmd.Flags().StringVar(&options.keep, "keep", "", "delete runs and scheduled reports older than `AGE`, such as 90d (default: keep all)")
	cmd.Flags().StringArrayVar(&options.databases, "database", nil,
		"let plans use the PostgreSQL or MySQL at `NAME=URL`, for trial loads and reconciliation; may be repeated")
	cmd.Flags().StringVar(&options.temporal, "temporal", "", temporalUsage)
	return cmd
}

// serve returns nil once ctx has ended and everything has stopped in good order.
func serve(ctx context.Context, options serveOptions, stdout, stderr io.Writer) (err error) {
	host, err := hostOf(options.addr)
	if err != nil {
		return err
	}
	public, err := parsePublicURL(options.publicURL)
	if err != nil {
		return err
	}
	if public.Host != "" {
		options.hosts = append(options.hosts, public.Host)
	}
	maxUpload, err := humanize.ParseBytes(options.maxUpload)
	if err != nil || maxUpload > math.MaxInt64 {
		return usageErrorf("--max-upload %q is not a size, such as 500MB or 10GiB", options.maxUpload)
	}
	keep, err := parseKeep(options.keep)
	if err != nil {
		return err
	}
	databases, err := namedDatabases(options.databases)
	if err != nil {
		return err
	}
	dataDir, err := findDataDir(options.data)
	if err != nil {
		return err
	}
	served, err := storage.NewServed(options.dirs, storage.DataFolder{Path: dataDir, Open: app.ManagedFolders()})
	if err != nil {
		return err
	}
	unlock, err := lockDataDir(dataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()

	listener, err := listen(ctx, options.addr)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // Once serving starts, the server closes it first.

	log := slog.New(slog.NewTextHandler(stderr, nil))
	database, err := openDatabase(ctx, dataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, database.Close()) }()
	token, tokenPath, err := loadToken(dataDir)
	if err != nil {
		return err
	}

	var workers *app.Cluster
	if options.temporal != "" {
		c, err := connect(options.temporal, stderr)
		if err != nil {
			return err
		}
		defer c.Close()
		workers = &app.Cluster{NewExecutor: func(name string) measure.Executor { return c.NewExecutor(name) }, Detach: cluster.ErrDetach}
	}
	service, err := app.Open(ctx, app.Config{
		Store: database, FS: served, Pool: options.pool, Log: log, Cluster: workers,
		Token: token, DataDir: dataDir, SampleBytes: sampleBytes, Keep: keep,
		PublicURL: publicURL(public, host, listener.Addr().(*net.TCPAddr)), ChannelKinds: channelKinds(),
		Databases: databases, Trials: app.TrialRunner{Budget: trial.Budget, Run: runTrial},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopWithin(ctx, service.Close)) }()

	config := handlers.Config{
		App: service, Log: log, Hosts: hostNames(host, options.hosts), MaxUploadBytes: int64(maxUpload),
		Token: token, TokenFile: tokenPath, Instance: dataDir, PublicURL: public.String(),
	}
	server, err := handlers.New(ctx, config)
	if err != nil {
		return err
	}
	defer server.Close()
	greet(stdout, stderr, listener.Addr().(*net.TCPAddr), server, config, dataDir)
	return serveHTTP(ctx, listener, server, log)
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve: %w", err)
	case <-ctx.Done():
	}
	if stopWithin(ctx, server.Shutdown) != nil {
		return server.Close()
	}
	return nil
}

func stopWithin(ctx context.Context, stop func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWait)
	defer cancel()
	return stop(ctx)
}

func greet(stdout, stderr io.Writer, addr *net.TCPAddr, server *handlers.Server, config handlers.Config, dataDir string) {
	if !addr.IP.IsLoopback() {
		fmt.Fprintln(stderr, "weighbridge: other machines can reach this server, and its traffic is not encrypted; put a TLS proxy in front of it")
	}
	base := baseURL(addr)
	fmt.Fprintf(stdout, "Weighbridge is running at %s\n", base)
	for _, dir := range config.App.ServedFolders() {
		fmt.Fprintf(stdout, "  serving  %s\n", printable(dir))
	}
	for _, db := range config.App.Databases() {
		fmt.Fprintf(stdout, "  database %s is %s\n", db.Name, printable(db.String()))
	}
	fmt.Fprintf(stdout, "  data in  %s\n\n", printable(dataDir))
	if config.TokenFile == "" {
		fmt.Fprintf(stdout, "Sign in with the token in %s.\n", tokenVariable)
		return
	}
	fmt.Fprintf(stdout, "Sign in with this link (it works once, for %.0f minutes):\n  %s%s\n",
		app.SignInCodeLifetime.Minutes(), base, server.NewSignInLink())
}
