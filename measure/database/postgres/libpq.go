package postgres

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

// needlessSettings tune libpq, and change neither the server that is reached nor how it is checked.
var needlessSettings = []string{
	"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout",
	"fallback_application_name", "load_balance_hosts", "sslcompression", "gsslib", "gssdelegation",
}

// unsupportedSetting chooses the server or guards the connection, so to pass over it would be unsafe.
type unsupportedSetting struct {
	name, variable string
	// harmless are the values that ask for nothing more than the driver does.
	harmless []string
	advice   string
}

var unsupportedSettings = []unsupportedSetting{
	{"hostaddr", "PGHOSTADDR", nil, "give the address as the host"},
	{"gssencmode", "PGGSSENCMODE", []string{"disable", "prefer"}, "encrypt with sslmode=verify-full"},
	{"requiressl", "PGREQUIRESSL", []string{"0"}, "use sslmode=require"},
	{"requirepeer", "PGREQUIREPEER", nil, "the owner of a socket is not checked"},
	{"sslcrl", "PGSSLCRL", nil, "revoked certificates are not looked up"},
	{"sslcrldir", "PGSSLCRLDIR", nil, "revoked certificates are not looked up"},
	{"ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", []string{"TLSv1", "TLSv1.1", "TLSv1.2"}, "TLS 1.2 and 1.3 are used"},
	{"ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", []string{"TLSv1.3"}, "TLS 1.2 and 1.3 are used"},
}

// followLibpq deals with the settings that psql knows and the driver does not. The driver would pass over their
// variables, and send the settings themselves to the server, which refuses them.
func followLibpq(config *pgconn.Config) error {
	settings := config.RuntimeParams
	for _, name := range needlessSettings {
		delete(settings, name)
	}
	for _, s := range unsupportedSettings {
		value := cmp.Or(settings[s.name], os.Getenv(s.variable))
		if value != "" && !slices.Contains(s.harmless, value) {
			return fmt.Errorf("the setting %s (%s) is not supported; %s", s.name, s.variable, s.advice)
		}
		delete(settings, s.name)
	}
	// It decides which dates a real load accepts.
	dateStyle := cmp.Or(settings["datestyle"], os.Getenv("PGDATESTYLE"))
	if dateStyle != "" {
		settings["datestyle"] = dateStyle
	}
	return nil
}
