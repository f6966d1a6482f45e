package main

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// parsePublicURL returns the scheme and host of --public-url, both empty if that is.
func parsePublicURL(text string) (url.URL, error) {
	if text == "" {
		return url.URL{}, nil
	}
	u, err := url.Parse(strings.ToLower(strings.TrimSpace(text)))
	// The host goes into links unescaped, and url.Parse lets through signs such as < and ".
	plainHost := regexp.MustCompile(`^([\pL\pN_.-]+|\[[0-9a-f:.]+\])(:\d+)?$`)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || !plainHost.MatchString(u.Host) {
		return url.URL{}, usageErrorf("--public-url must be an address such as https://scales.example.com")
	}
	if port, _ := strconv.Atoi(u.Port()); u.Port() != "" && (port < 1 || port > 65535) {
		return url.URL{}, usageErrorf("--public-url must have a port from 1 to 65535, or none")
	}
	if u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return url.URL{}, usageErrorf("--public-url takes only a scheme, a host and a port; the server needs the root of its host")
	}
	return url.URL{Scheme: u.Scheme, Host: u.Host}, nil
}

// publicURL is what links in messages start with: the one that was given, or else where the server listens.
func publicURL(given url.URL, listenHost string, addr *net.TCPAddr) string {
	if given.Host != "" {
		return given.String()
	}
	if addr.IP.IsUnspecified() {
		listenHost, _ = os.Hostname() // It is "" after an error.
	}
	if listenHost == "" {
		return baseURL(addr)
	}
	return fmt.Sprintf("http://%s", net.JoinHostPort(listenHost, strconv.Itoa(addr.Port)))
}
