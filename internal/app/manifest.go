package app

import (
	"fmt"

	"github.com/synodsync/synod/internal/strictyaml"
	"github.com/synodsync/synod/internal/units"
	"github.com/synodsync/synod/protocol"
)

// manifestPath is the one file that every app has.
const manifestPath = "app.yaml"

type (
	text = strictyaml.Located[string]
	// expression is any single value, so that False needs no quotes.
	expression = strictyaml.Located[strictyaml.Scalar]
)

// manifest is app.yaml as it is written.
type manifest struct {
	Auth        authKeys                       `yaml:"auth"`
	Access      expression                     `yaml:"access"`
	Collections strictyaml.Map[collectionKeys] `yaml:"collections"`
	Views       strictyaml.Map[viewKeys]       `yaml:"views"`
	Commands    strictyaml.Map[commandKeys]    `yaml:"commands"`
	Game        text                           `yaml:"game"`
	MutationIDs text                           `yaml:"mutation_ids"`
	Retention   retentionKeys                  `yaml:"retention"`
}

type authKeys struct {
	Roles      expression `yaml:"roles"`
	Attributes expression `yaml:"attributes"`
}

type collectionKeys struct {
	Conflicts policy                    `yaml:"conflicts"`
	Fields    strictyaml.Map[fieldKeys] `yaml:"fields"`
	Schema    strictyaml.JSON           `yaml:"schema"`
	Read      expression                `yaml:"read"`
	Write     expression                `yaml:"write"`
}

type fieldKeys struct {
	Conflicts policy `yaml:"conflicts"`
}

type viewKeys struct {
	Collection text       `yaml:"collection,required"`
	Where      expression `yaml:"where"`
}

type commandKeys struct {
	Run          text            `yaml:"run,required"`
	Capabilities []text          `yaml:"capabilities"`
	Intent       strictyaml.JSON `yaml:"intent"`
	Allow        expression      `yaml:"allow"`
	Idempotent   *bool           `yaml:"idempotent"`
}

type retentionKeys struct {
	Commits   strictyaml.Located[units.Duration] `yaml:"commits"`
	Bytes     strictyaml.Located[units.Size]     `yaml:"bytes"`
	Envelopes strictyaml.Located[int64]          `yaml:"envelopes"`
	Keys      strictyaml.Located[units.Duration] `yaml:"keys"`
}

// policy is empty if the file leaves it out.
type policy protocol.Policy

func (p *policy) UnmarshalText(text []byte) error {
	switch protocol.Policy(text) {
	case protocol.PolicyPreserve, protocol.PolicyServerWins, protocol.PolicyClientWins, protocol.PolicyReject:
		*p = policy(text)
		return nil
	}
	return fmt.Errorf("%.40q is not preserve, server_wins, client_wins or reject", text)
}
