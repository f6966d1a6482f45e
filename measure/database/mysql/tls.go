package mysql

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// sslMode is MySQL's ssl-mode, or what the other options amount to in the clients of MySQL and MariaDB.
func (s settings) sslMode(network string) string {
	isOn := func(option string) bool {
		return slices.Contains([]string{"on", "1", "true"}, strings.ToLower(s[option]))
	}
	switch {
	case s["ssl-mode"] != "":
		return optionName(s["ssl-mode"])
	case network == "unix":
		return "disabled"
	case isOn("ssl-verify-server-cert"):
		return "verify-identity"
	case s["ssl-ca"] != "":
		return "verify-ca"
	case isOn("ssl"):
		return "required"
	}
	return "preferred"
}

// setTLS follows the mysql client, which encrypts if it can. The driver by itself never does.
func (s settings) setTLS(config *mysql.Config, host string) error {
	secure := &tls.Config{ServerName: host, InsecureSkipVerify: true}
	switch s.sslMode(config.Net) {
	case "disabled":
		return nil
	case "preferred":
		config.AllowFallbackToPlaintext = true
	case "required":
	case "verify-ca":
		secure.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, secure.RootCAs) }
	case "verify-identity":
		secure.InsecureSkipVerify = false
	default:
		return errors.New("ssl-mode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	}
	if s["ssl-ca"] != "" {
		pem, err := os.ReadFile(s["ssl-ca"])
		if err != nil {
			return fmt.Errorf("ssl-ca: %w", err)
		}
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("ssl-ca: %s holds no certificate", s["ssl-ca"])
		}
	}
	if s["ssl-cert"] != "" {
		pair, err := tls.LoadX509KeyPair(s["ssl-cert"], s["ssl-key"])
		if err != nil {
			return fmt.Errorf("ssl-cert and ssl-key: %w", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	config.TLS = secure
	return nil
}

// verifyChain checks who signed the server's certificate, and not whom it names.
func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(options)
	return err
}
