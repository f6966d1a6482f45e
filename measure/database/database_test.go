package database_test

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/database"
	"github.com/weighbridge/weighbridge/measure/database/mysql"
	"github.com/weighbridge/weighbridge/measure/database/postgres"
	"github.com/weighbridge/weighbridge/measure/dbtest"
)

// password has each character that means something in a URL or an option file, between two words to look for.
const password = `Zebra@/?#&=% :Quartz`

func open(rawURL string) (database.Database, error) {
	if strings.HasPrefix(rawURL, "m") {
		return mysql.Open(rawURL)
	}
	return postgres.Open(rawURL)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newHome hides the settings of whoever runs the tests.
func newHome(t *testing.T) string {
	home := t.TempDir()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "PG") || name == "MYSQL_PWD" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", home)
	return home
}

func expectNoPassword(t *testing.T, what string, shown ...any) {
	t.Helper()
	text := fmt.Sprintf("%[1]v %+[1]v %#[1]v", shown)
	if strings.Contains(text, "Zebra") || strings.Contains(text, "Quartz") {
		t.Errorf("%s shows its password: %s", what, text)
	}
}

func TestANameHasNoPasswordAndNoSettings(t *testing.T) {
	newHome(t)
	for rawURL, want := range map[string]string{
		"postgresql://ann:Zebra@db.example/shop?sslmode=require":     "postgres://ann@db.example:5432/shop",
		"postgres://a.example:1,b.example:2?user=ann&password=Zebra": "postgres://ann@a.example:1,b.example:2/ann",
		"postgres://ann@/shop?host=/run/pg&sslpassword=Zebra":        "postgres://ann@/shop?host=/run/pg",
		"mariadb://ann:Zebra@[::1]/shop?ssl-mode=REQUIRED":           "mysql://ann@[::1]:3306/shop",
		"mysql://ann@/shop?socket=/run/my.sock&password=Zebra":       "mysql://ann@/shop?socket=/run/my.sock",
	} {
		db, err := open(rawURL)
		check(t, err)
		if db.String() != want {
			t.Errorf("%s is named %s", rawURL, db)
		}
		expectNoPassword(t, rawURL, db, fmt.Sprintf("%#v", db))
	}
}

func TestAMalformedURLIsRefusedWithoutBeingQuoted(t *testing.T) {
	newHome(t)
	for _, scheme := range []string{"postgres", "mysql"} {
		for _, form := range []string{
			"%ss://ann:Zebra@db/shop", "%s:/ann:Zebra@db/shop", "%s:ann:Zebra@db", "%s host=db password=Zebra",
			"%s://ann:Zebra@Quartz@db/shop", "%s://ann:Zebra/Quartz@db/shop", "%s://ann:12/Zebra@db/shop", "%s://ann:1?Zebra=Quartz@db/shop",
			"%s://ann:Zebra%%Quartz@db/shop", "%s://ann:Zebra Quartz@db/shop", "%s://ann:Zebra/shop", "%s://ann%%3aZebra@db/shop",
			"%s://db/shop password=Zebra", "%s://db/shop;Pwd=Zebra", "%s://db/shop&password=Zebra", "%s://db/shop?password=Zebra&Quartz",
			"%s://db/shop?password=Zebra=Quartz", "%s://db/shop?sslmode=x;password=Zebra", "%s://db/shop?password=Zebra%%zz",
			"%s://ann:Zebra@[::1/shop", "%s://ann:Zebra@db:port/shop", "%s://ann:Zebra@db/shop?sslmode=no", "%s://ann:Zebra@db/shop?service=none",
		} {
			rawURL := fmt.Sprintf(form, scheme)
			_, err := open(rawURL)
			if err == nil || !database.LooksLikeConnection(rawURL) {
				t.Errorf("%s was accepted, or is taken for a file", rawURL)
			}
			expectNoPassword(t, rawURL, err)
		}
	}
	for _, name := range []string{"counts.csv", `C:\counts\a.csv`, "user=7/counts.csv", "ann@db.txt", "-"} {
		if database.LooksLikeConnection(name) {
			t.Errorf("%s is taken for a database", name)
		}
	}
}

func TestMySQLTakesNoneOfTheDriversOwnParameters(t *testing.T) {
	newHome(t)
	for _, query := range []string{"allowAllFiles=true", "autocommit=0", "ssl-mode=maybe", "connect-timeout=soon"} {
		if _, err := open("mysql://ann@db/shop?" + query); err == nil {
			t.Errorf("%s was accepted", query)
		}
	}
}

// signIn returns the error of connecting, or "".
func signIn(t *testing.T, rawURL string) string {
	t.Helper()
	db, err := open(rawURL)
	check(t, err)
	snapshot, err := db.Snapshot(t.Context())
	expectNoPassword(t, rawURL, db, err)
	if err != nil {
		return err.Error()
	}
	snapshot.Close()
	return ""
}

func expectSignIn(t *testing.T, rawURL, wantError string) {
	t.Helper()
	got := signIn(t, rawURL)
	if !strings.Contains(got, wantError) || wantError == "" && got != "" {
		t.Errorf("got %q, want %q", got, wantError)
	}
}

func TestPostgresFindsThePasswordInTheUsualPlaces(t *testing.T) {
	server := dbtest.Postgres(t)
	server.AddUser(t, "ann", password)
	home, bare := newHome(t), server.URLAs("ann", "postgres")
	expectSignIn(t, bare, "asks for a password; set PGPASSWORD")
	expectSignIn(t, server.URLAs("ann:Zebra", "postgres"), `password authentication failed for user "ann"`)
	expectSignIn(t, server.URLAs(url.UserPassword("ann", password).String(), "postgres"), "")
	t.Setenv("PGPASSWORD", password)
	expectSignIn(t, bare, "")
	expectSignIn(t, server.URLAs("ann", "absent"), `database "absent" does not exist`)
	t.Setenv("PGPASSWORD", "")

	check(t, os.WriteFile(filepath.Join(home, ".pg_service.conf"), []byte("[shop]\npassword="+password+"\n"), 0o600))
	expectSignIn(t, bare+"&service=shop", "")
	check(t, os.WriteFile(filepath.Join(home, ".pgpass"), []byte("*:*:*:ann:"+strings.ReplaceAll(password, ":", `\:`)), 0o600))
	expectSignIn(t, bare, "")
}

func TestPostgresEncryptsAndChecksTheCertificate(t *testing.T) {
	port, certificate := dbtest.PostgresWithTLS(t)
	newHome(t)
	for _, c := range []struct{ host, query, wantError string }{
		{"127.0.0.1", "", ""},
		{"127.0.0.1", "sslmode=disable", "no pg_hba.conf entry"},
		{"127.0.0.1", "sslmode=verify-full", "the server's certificate is not trusted"},
		{"127.0.0.1", "sslmode=verify-full&sslrootcert=" + certificate, ""},
		{"localhost", "sslmode=verify-full&sslrootcert=" + certificate, "the server's certificate is not trusted"},
		{"localhost", "sslmode=verify-ca&sslrootcert=" + certificate, ""},
	} {
		expectSignIn(t, "postgres://postgres:Zebra@"+net.JoinHostPort(c.host, port)+"/postgres?"+c.query, c.wantError)
	}
}

func TestNoSettingOfLibpqIsPassedOver(t *testing.T) {
	rawURL := dbtest.Postgres(t).URL("postgres")
	newHome(t)
	expectSignIn(t, rawURL+"&gssencmode=disable&keepalives=1&keepalives_idle=30&fallback_application_name=x", "")
	expectRefusal := func(rawURL string) {
		t.Helper()
		if _, err := open(rawURL); !strings.Contains(fmt.Sprint(err), "is not supported") {
			t.Errorf("%s gave %v", rawURL, err)
		}
	}
	expectRefusal(rawURL + "&sslcrl=revoked.crl")
	for variable, value := range map[string]string{"PGHOSTADDR": "127.0.0.1", "PGGSSENCMODE": "require", "PGREQUIRESSL": "1"} {
		t.Setenv(variable, value)
		expectRefusal(rawURL)
		t.Setenv(variable, "")
	}

	t.Setenv("PGDATESTYLE", "ISO, DMY")
	db, err := postgres.Open(rawURL)
	check(t, err)
	conn, err := db.Connect(t.Context())
	check(t, err)
	if got := conn.ParameterStatus("DateStyle"); got != "ISO, DMY" {
		t.Errorf("dates are read as %s", got)
	}
	check(t, conn.Close(t.Context()))
}

func TestMySQLFindsThePasswordInTheUsualPlaces(t *testing.T) {
	server := dbtest.MariaDB(t)
	server.AddUser(t, "ann", password)
	server.SQL(t, "test", "GRANT SELECT ON test.* TO ann@localhost")
	home, bare := newHome(t), server.URLAs("ann", "test")
	expectSignIn(t, bare, "put the password in ~/.my.cnf")
	expectSignIn(t, server.URLAs("ann:Zebra", "test"), "Access denied for user 'ann'")
	expectSignIn(t, server.URLAs(url.UserPassword("ann", password).String(), "test"), "")
	t.Setenv("MYSQL_PWD", password)
	expectSignIn(t, bare, "")
	expectSignIn(t, bare+"&ssl-mode=REQUIRED", "does not support TLS")

	t.Setenv("MYSQL_PWD", "the file comes first")
	included := filepath.Join(home, "login.cnf")
	check(t, os.WriteFile(included, []byte("[client]\npassword = \""+password+"\" # a comment\n[mysqld]\npassword=other\n"), 0o600))
	check(t, os.WriteFile(filepath.Join(home, ".my.cnf"), []byte("!include "+included+"\n"), 0o600))
	expectSignIn(t, bare, "")
}

func TestAServerThatNeverAnswersTimesOut(t *testing.T) {
	newHome(t)
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { check(t, silent.Close()) }()
	expectSignIn(t, "postgres://ann:Zebra@"+silent.Addr().String()+"/shop?connect_timeout=1&sslmode=disable", "no answer in 1s")
	expectSignIn(t, "mysql://ann:Zebra@"+silent.Addr().String()+"/shop?connect-timeout=1", "no answer in 1s")
}
