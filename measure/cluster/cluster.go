// Package cluster spreads counts over workers through Temporal, which does the queueing, the retries
// and the cancelling.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
)

// Cluster is a connection to Temporal.
type Cluster struct {
	client             client.Client
	address, namespace string
	// StartTimeout is how long a new count waits for Temporal to answer, or for a worker to join. A count
	// that is under way waits twelve times as long, which outlasts a restart of either.
	StartTimeout time.Duration
}

// Connect does not wait for Temporal to answer. The namespace, TLS and the API key come from
// Temporal's own settings: TEMPORAL_NAMESPACE and the other variables, or a profile.
func Connect(address string, logger *slog.Logger) (*Cluster, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("the Temporal settings cannot be read: %w", err)
	}
	options.HostPort = address
	options.Logger = log.NewStructuredLogger(logger)
	connection, err := client.NewLazyClient(options)
	if err != nil {
		return nil, fmt.Errorf("the Temporal settings cannot be used: %w", err)
	}
	return &Cluster{
		client:       connection,
		address:      address,
		namespace:    cmp.Or(options.Namespace, client.DefaultNamespace),
		StartTimeout: 10 * time.Second,
	}, nil
}

// Close ends the connection.
func (c *Cluster) Close() { c.client.Close() }

func (c *Cluster) describeError(err error) error {
	_, unavailable := errors.AsType[*serviceerror.Unavailable](err)
	_, late := errors.AsType[*serviceerror.DeadlineExceeded](err)
	silent := unavailable || late || errors.Is(err, context.DeadlineExceeded)
	// gRPC has no code of its own for a failed handshake, and gives the cause only in words.
	if silent && !strings.Contains(err.Error(), "handshake failed") {
		return fmt.Errorf("no Temporal server answers at %s; start it, or leave out --temporal to count on this machine", c.address)
	}
	return fmt.Errorf("the Temporal server at %s: %w", c.address, err)
}

// workers names the workers that have polled the workflow queue lately. Even a busy worker polls once a
// minute, so the list also has workers that have only just stopped.
func (c *Cluster) workers(ctx context.Context) (names []string, err error) {
	const longestPoll = 75 * time.Second
	ctx, cancel := context.WithTimeout(ctx, c.StartTimeout)
	defer cancel()
	queue, err := c.client.DescribeTaskQueue(ctx, taskQueue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	for _, poller := range queue.GetPollers() {
		if time.Since(poller.GetLastAccessTime().AsTime()) < longestPoll {
			names = append(names, poller.GetIdentity())
		}
	}
	slices.Sort(names)
	return names, err
}

func (c *Cluster) noWorkerError() error {
	return fmt.Errorf("no worker has joined; start one with: weighbridge worker DIR --temporal %s", c.address)
}
