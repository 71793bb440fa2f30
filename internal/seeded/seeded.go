// Package seeded makes property tests draw the same cases in every run, unless
// -rapid.seed asks for others. Tests import it for that effect alone.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
