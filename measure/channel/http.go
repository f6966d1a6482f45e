package channel

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// maxRetryAfter keeps a mistaken header from silencing a channel for days.
const maxRetryAfter = time.Hour

// Endpoint is a URL that takes JSON by POST.
type Endpoint struct{ url *url.URL }

// ParseEndpoint reads an http or https URL.
func ParseEndpoint(text string) (Endpoint, error) {
	u, err := ParseURL(text, "https", "http")
	return Endpoint{u}, err
}

// Receiver is the scheme and host. The rest of such a URL is often its password.
func (e Endpoint) Receiver() string { return e.url.Scheme + "://" + e.url.Host }

// Post makes one attempt. It follows no redirect, and reads nothing of the answer's body.
func (e Endpoint) Post(ctx context.Context, header http.Header, body []byte) *Failure {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return Unreachable(ctx, err)
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Weighbridge")
	client := http.Client{
		Transport: &http.Transport{
			// The transport's own context for a dial outlasts the request.
			DialContext:       func(_ context.Context, network, to string) (net.Conn, error) { return Dial(ctx, network, to) },
			Proxy:             proxyFor,
			DisableKeepAlives: true, TLSHandshakeTimeout: Timeout, MaxResponseHeaderBytes: 64 << 10,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return Unreachable(ctx, err)
	}
	defer response.Body.Close()
	return failureOf(response)
}

// proxyFor uses the environment's proxy for https alone. A proxy hides from Dial which address it connects to, and
// only TLS then proves that it is the named host.
func proxyFor(request *http.Request) (*url.URL, error) {
	if request.URL.Scheme != "https" {
		return nil, nil
	}
	proxy, err := http.ProxyFromEnvironment(request)
	if proxy == nil {
		return nil, err
	}
	// Behind some proxies, no outside name resolves.
	addresses, _ := net.DefaultResolver.LookupNetIP(request.Context(), "ip", request.URL.Hostname())
	for _, address := range addresses {
		if err := checkAddress(address); err != nil {
			return nil, err
		}
	}
	return proxy, nil
}

func failureOf(response *http.Response) *Failure {
	code := response.StatusCode
	if code/100 == 2 {
		return nil
	}
	failure := &Failure{
		Reason:     strings.TrimSpace(fmt.Sprintf("the receiver answered %d %s", code, http.StatusText(code))),
		RetryAfter: retryAfter(response.Header.Get("Retry-After")),
	}
	switch code {
	case http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
	default:
		failure.Refused = true
	}
	if code/100 == 3 {
		failure.Reason += "; redirects are not followed, so give the final URL"
	}
	return failure
}

// retryAfter reads a number of seconds or a date.
func retryAfter(header string) time.Duration {
	if date, err := http.ParseTime(header); err == nil {
		return min(max(time.Until(date), 0), maxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(header, 10, 32) // 0 for what is no number, and the largest for one too large.
	return min(time.Duration(seconds)*time.Second, maxRetryAfter)
}
