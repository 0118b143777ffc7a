package http

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// certificateAge is how long a certificate is used before its files are read again.
const certificateAge = 10 * time.Second

// LoadTLS returns settings that serve the certificate in these files, and pick
// up a renewed one without a restart.
func LoadTLS(certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	first, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("load the certificate %s and its key %s: %w", certFile, keyFile, err)
	}
	var mu sync.Mutex
	current, read := &first, time.Now()
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			mu.Lock()
			defer mu.Unlock()
			if time.Since(read) < certificateAge {
				return current, nil
			}
			read = time.Now()
			if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err != nil {
				log.Warn("serving the old certificate", "error", err)
			} else {
				current = &renewed
			}
			return current, nil
		},
	}, nil
}
