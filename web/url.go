package web

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// DownloadRoot starts the address of each file that a page offers.
const DownloadRoot = "/download"

// SourceURL is the address of a source's page.
func SourceURL(id int64) string { return fmt.Sprintf("/sources/%d", id) }

// RunURL is the address of a run's page.
func RunURL(id int64) string { return fmt.Sprintf("/runs/%d", id) }

// ReportURL is the address of a report's page.
func ReportURL(id int64) string { return fmt.Sprintf("/reports/%d", id) }

// ScheduleURL is the address of a schedule's page.
func ScheduleURL(id int64) string { return fmt.Sprintf("/schedules/%d", id) }

// SharedURL is the address of a share link.
func SharedURL(code string) string { return "/shared/" + code }

// IsLocalOnly reports whether a link to that origin works only on the server's own machine.
func IsLocalOnly(origin string) bool {
	u, err := url.Parse(origin)
	if err != nil {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	address, _ := netip.ParseAddr(host) // A name gives the zero address, which is not loopback.
	return host == "localhost" || address.IsLoopback()
}

// WithQuery sets an address's query parameters, given as names and values in turn. An empty value removes one.
func WithQuery(base url.URL, pairs ...string) string {
	query := base.Query()
	for i := 0; i < len(pairs); i += 2 {
		query.Del(pairs[i])
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	base.RawQuery = query.Encode()
	return base.String()
}
