package channel

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"testing"
)

const proxyHost = "proxy.invalid:3128"

// TestMain sets the proxy first, since net/http reads the environment once. It uses none for loopback.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"HTTP_PROXY": proxyHost, "HTTPS_PROXY": proxyHost, "NO_PROXY": "none.invalid"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// This calls the check alone, and connects to nothing.
func TestAProxyIsOnlyForTLSToAnAllowedAddress(t *testing.T) {
	check := func(scheme, host string) (*url.URL, error) {
		return proxyFor(&http.Request{URL: &url.URL{Scheme: scheme, Host: host}})
	}
	if proxy, err := check("https", "192.0.2.1"); err != nil || proxy == nil || proxy.Host != proxyHost {
		t.Errorf("https gave %v, %v", proxy, err)
	}
	if proxy, err := check("http", "192.0.2.1"); err != nil || proxy != nil {
		t.Errorf("http gave %v, %v", proxy, err)
	}
	if _, err := check("https", "169.254.1.2"); !errors.Is(err, errLinkLocal) {
		t.Errorf("a link-local address gave %v", err)
	}
}
