module github.com/synodsync/synod/deploy

go 1.26.0

require (
	golang.org/x/crypto/x509roots/fallback v0.0.0-20261202032733-168022f7de66
	golang.org/x/net v0.59.0
	golang.org/x/sys v0.51.0
)
