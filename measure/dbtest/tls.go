package dbtest

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

// PostgresWithTLS starts a [Postgres] that also listens on a port of 127.0.0.1, where it takes only encrypted
// connections. Its certificate names that address, and is signed by itself.
func PostgresWithTLS(t testing.TB) (port, certificateFile string) {
	t.Helper()
	// This lends a certificate and a free port.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	_, port, err := net.SplitHostPort(lender.Listener.Addr().String())
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)

	dir := newFolder(t)
	data := newCluster(t, dir)
	for name, text := range map[string][]byte{
		"server.crt":  pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		"server.key":  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"pg_hba.conf": []byte("local all all trust\nhostssl all all 127.0.0.1/32 trust\n"),
	} {
		// The server's own user must be the owner of its key.
		must(t, os.WriteFile(filepath.Join(dir, name), text, 0o644)) //nolint:gosec // The key is a public one for tests.
		run(t, withoutRoot(t, dir, "install", "-m", "600", name, data))
	}
	startPostgres(t, dir, port, "-h", "127.0.0.1", "-l")
	return port, filepath.Join(dir, "server.crt")
}
