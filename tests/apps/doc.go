// Package apps tests apps, the feed, live streams and commands through real nodes.
package apps
