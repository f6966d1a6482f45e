package main

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"net"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/cluster"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const temporalUsage = "have the workers of the Temporal server at `HOST:PORT` do the counting"

func newWorkerCommand(global *globalFlags) *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "worker DIR... --temporal HOST:PORT",
		Short: "Count for others, as a worker in a cluster",
		Long: "Take parts of counts from a Temporal server until stopped. A worker reads only below its DIRs, which may be\n" +
			"s3:// prefixes, and must see each file at the same path as the machine that asks.\n" +
			"The namespace, TLS and API key come from Temporal's own settings, such as TEMPORAL_NAMESPACE.",
		RunE: func(cmd *cobra.Command, roots []string) error {
			if len(roots) == 0 || address == "" {
				return usageErrorf("name the folders to read, and the Temporal server with --temporal")
			}
			served, err := storage.NewServed(roots, storage.DataFolder{})
			if err != nil {
				return err
			}
			c, err := connect(address, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer c.Close()
			for _, root := range served.Roots() {
				fmt.Fprintln(cmd.OutOrStdout(), "reading", printable(root))
			}
			tasksAtOnce := cmp.Or(global.threads, runtime.GOMAXPROCS(0))
			return c.Work(cmd.Context(), measure.Options{FS: served, Pool: global.pool()}, tasksAtOnce)
		},
	}
	cmd.Flags().StringVar(&address, "temporal", "", "join the Temporal server at `HOST:PORT`")
	return cmd
}

func connect(address string, stderr io.Writer) (*cluster.Cluster, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, usageErrorf("--temporal takes HOST:PORT, such as 127.0.0.1:7233")
	}
	return cluster.Connect(address, slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelError})))
}
