package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"syscall"
)

// errWindowsAddrInUse is WSAEADDRINUSE, which Go does not map to EADDRINUSE.
const errWindowsAddrInUse = syscall.Errno(10048)

func hostOf(addr string) (string, error) {
	host, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", usageErrorf("--addr %q is not HOST:PORT, as in 127.0.0.1:8080", addr)
	}
	return host, nil
}

func listen(ctx context.Context, addr string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, errWindowsAddrInUse) {
		return nil, fmt.Errorf("%s is already in use; stop the program that has it, or choose another port with --addr", addr)
	}
	return listener, err
}

// hostNames are the names that the server answers to: those allowed, the one that it listens on,
// and the machine's own if it listens on every interface.
func hostNames(listenHost string, allowed []string) []string {
	names := slices.Clone(allowed)
	if listenHost != "" && !net.ParseIP(listenHost).IsUnspecified() {
		return append(names, listenHost)
	}
	if own, err := os.Hostname(); err == nil {
		names = append(names, own)
	}
	return names
}

// baseURL is where a browser on this machine finds the server.
func baseURL(addr *net.TCPAddr) string {
	if addr.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", addr.Port)
	}
	return "http://" + addr.String()
}
