package channel

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"syscall"
)

// Dial is how every channel connects. It refuses link-local addresses.
func Dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	dialer := net.Dialer{Control: checkBeforeConnect}
	return dialer.DialContext(ctx, network, hostPort)
}

// Unreachable is the failure for an error of a connection. It drops the error's text, which may hold the URL
// or what the receiver sent.
func Unreachable(ctx context.Context, err error) *Failure {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &Failure{Reason: "the receiver did not answer in time"}
	}
	return &Failure{Reason: describe(err)}
}

func describe(err error) string {
	errno, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, errLinkLocal):
		return errLinkLocal.Error()
	case errors.As(err, new(*net.DNSError)):
		return "the host's name was not found in DNS"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "the receiver's TLS certificate has expired, is for another name, or is from an authority that this machine does not trust"
	case errors.As(err, new(tls.RecordHeaderError)), errors.Is(err, http.ErrSchemeMismatch):
		return "the receiver does not speak TLS on that port"
	case fromSystem:
		return "the connection failed: " + errno.Error()
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the receiver closed the connection without an answer"
	default:
		return "the receiver's answer was not understood; check the URL's scheme and port, and any proxy"
	}
}
