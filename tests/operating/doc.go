// Package operating tests what an operator relies on: a cluster that grows, heals,
// and can be upgraded, backed up and restored while it serves.
package operating
