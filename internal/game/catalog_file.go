package game

import "github.com/synodsync/synod/internal/strictyaml"

// This file is the catalog as it is written.

type (
	nameAt    = strictyaml.Located[string]
	integerAt = strictyaml.Located[int64]
	numberAt  = strictyaml.Located[strictyaml.Number]
	// amountsFile is a cost, or a part of a bundle.
	amountsFile = strictyaml.Map[integerAt]
)

type catalogFile struct {
	Currencies []nameAt                       `yaml:"currencies"`
	Items      strictyaml.Map[itemFile]       `yaml:"items"`
	Characters []nameAt                       `yaml:"characters"`
	Duplicate  strictyaml.Located[bundleFile] `yaml:"duplicate"`
	Levels     []levelFile                    `yaml:"levels"`
	Stamina    *staminaFile                   `yaml:"stamina"`
	Mail       mailFile                       `yaml:"mail"`
	Starter    bundleFile                     `yaml:"starter"`
	Shop       strictyaml.Map[offerFile]      `yaml:"shop"`
	Banners    strictyaml.Map[bannerFile]     `yaml:"banners"`
	Missions   strictyaml.Map[missionFile]    `yaml:"missions"`
	Rewards    strictyaml.Map[rewardFile]     `yaml:"rewards"`
	CheckIn    []bundleFile                   `yaml:"check_in"`
	Events     []nameAt                       `yaml:"events"`
}

type bundleFile struct {
	Currencies amountsFile `yaml:"currencies"`
	Items      amountsFile `yaml:"items"`
	Characters []nameAt    `yaml:"characters"`
}

type itemFile struct {
	Stack integerAt `yaml:"stack"`
	XP    integerAt `yaml:"xp"`
}

type levelFile struct {
	XP   integerAt   `yaml:"xp,required"`
	Cost amountsFile `yaml:"cost"`
}

type staminaFile struct {
	Max           integerAt                       `yaml:"max,required"`
	RegainSeconds integerAt                       `yaml:"regain_seconds,required"`
	RefillCost    strictyaml.Located[amountsFile] `yaml:"refill_cost"`
}

type mailFile struct {
	Capacity integerAt `yaml:"capacity"`
}

type offerFile struct {
	Cost  amountsFile `yaml:"cost"`
	Grant bundleFile  `yaml:"grant,required"`
	Limit integerAt   `yaml:"limit"`
}

type bannerFile struct {
	Cost amountsFile                     `yaml:"cost"`
	Pity integerAt                       `yaml:"pity"`
	Pool strictyaml.Located[[]prizeFile] `yaml:"pool,required"`
}

type prizeFile struct {
	Weight integerAt                      `yaml:"weight,required"`
	Rare   bool                           `yaml:"rare"`
	Grant  strictyaml.Located[bundleFile] `yaml:"grant,required"`
}

type missionFile struct {
	After          nameAt                         `yaml:"after"`
	Stamina        integerAt                      `yaml:"stamina"`
	MinSeconds     integerAt                      `yaml:"min_seconds"`
	ExpiresSeconds integerAt                      `yaml:"expires_seconds"`
	Stars          strictyaml.Located[[]starFile] `yaml:"stars"`
	Rewards        bundleFile                     `yaml:"rewards"`
	FirstClear     bundleFile                     `yaml:"first_clear"`
	Drops          strictyaml.Located[[]dropFile] `yaml:"drops"`
}

type starFile struct {
	Metric  nameAt   `yaml:"metric,required"`
	AtLeast numberAt `yaml:"at_least"`
	AtMost  numberAt `yaml:"at_most"`
}

type dropFile struct {
	Percent numberAt                       `yaml:"percent,required"`
	Grant   strictyaml.Located[bundleFile] `yaml:"grant,required"`
}

type rewardFile struct {
	Requires amountsFile `yaml:"requires"`
	Grant    bundleFile  `yaml:"grant,required"`
}
