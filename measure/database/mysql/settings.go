package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/weighbridge/weighbridge/measure/database"
)

// settings have the names of the mysql client's options.
type settings map[string]string

// urlSettings are all that a URL's query may set. The driver's own parameters are not among them, since
// those can run statements and let the server read local files.
const urlSettings = "socket, user, password, connect-timeout, ssl-mode, ssl-ca, ssl-cert, ssl-key"

// parse merges the settings in the mysql client's order: the URL, then the option file, then the environment.
func parse(rawURL string) (*mysql.Config, error) {
	own, err := parseURL(rawURL)
	if err != nil {
		return nil, err
	}
	s := settings{"password": os.Getenv("MYSQL_PWD"), "user": cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"))}
	if err := s.readOptionFile(); err != nil {
		return nil, err
	}
	maps.Copy(s, own)

	config := mysql.NewConfig()
	config.Logger = &mysql.NopLogger{}
	config.User = s["user"]
	config.Passwd = s["password"]
	config.DBName = s["database"]
	host := cmp.Or(s["host"], "localhost")
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(s["port"], "3306"))
	if own["socket"] != "" || s["socket"] != "" && host == "localhost" && own["port"] == "" {
		config.Net, config.Addr = "unix", s["socket"]
	}
	seconds, err := strconv.ParseUint(cmp.Or(s["connect-timeout"], "0"), 10, 16)
	if err != nil {
		return nil, errors.New("connect-timeout must be a whole number of seconds")
	}
	config.Timeout = cmp.Or(time.Duration(seconds)*time.Second, database.ConnectTimeout)
	if config.DBName == "" {
		return nil, errors.New("the URL names no database, as in mysql://USER@HOST/DATABASE")
	}
	return config, s.setTLS(config, host)
}

func parseURL(rawURL string) (settings, error) {
	u, err := url.Parse(rawURL)
	if err != nil || strings.Contains(rawURL, "#") {
		return nil, database.ErrSyntax
	}
	// A plus is no space here, as in PostgreSQL's URLs.
	query, err := url.ParseQuery(strings.ReplaceAll(u.RawQuery, "+", "%2B"))
	if err != nil {
		return nil, database.ErrSyntax
	}
	password, _ := u.User.Password()
	s := settings{
		"user": u.User.Username(), "password": password,
		"host": u.Hostname(), "port": u.Port(), "database": strings.TrimPrefix(u.Path, "/"),
	}
	for name, values := range query {
		name = optionName(name)
		if !slices.Contains(strings.Split(urlSettings, ", "), name) {
			return nil, fmt.Errorf("the URL has a setting that is none of %s", urlSettings)
		}
		s[name] = values[len(values)-1]
	}
	maps.DeleteFunc(s, func(_, value string) bool { return value == "" })
	return s, nil
}

func optionName(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
}
