package main

import "github.com/synodsync/synod/internal/units"

// Flags are written as an app's retention is.
type (
	duration = units.Duration
	byteSize = units.Size
)

const day = units.Day
