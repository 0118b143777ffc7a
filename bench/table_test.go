package main

import "testing"

func TestTable(t *testing.T) {
	columns := []system{{name: subject, title: "Synod"}, {name: "a", title: "A"}, {name: "b", title: "B"}}
	works := []workload{{name: "rate", title: "Rate"}, {name: "time", title: "Time", lowerIsBetter: true}, {name: "unfinished"}}
	rows := []row{
		{"rate", "", "writes/s", map[string][]float64{subject: {1_200_000, 900, 3000}, "a": {1500}, "b": {6000}}},
		{"rate", "memory", "MiB", map[string][]float64{"a": {70}}},
		{"time", "", "ms", map[string][]float64{subject: {0.5}, "a": {2}}},
	}
	for name, test := range map[string]struct {
		columns []system
		want    string
	}{
		"a ratio above 1 favours Synod, for rates and for times": {columns, `
| Work | Unit | Synod | A | Ratio | B | Ratio |
| --- | --- | ---: | ---: | ---: | ---: | ---: |
| Rate | writes/s | 3,000 (900 to 1,200,000) | 1,500 | 2.00 | 6,000 | 0.50 |
| Time | ms | 0.50 | 2 | 4.00 | – | – |

| Row | Figure | Unit | Synod | A | B |
| --- | --- | --- | ---: | ---: | ---: |
| rate | memory | MiB | – | 70 | – |

`},
		"no ratio without Synod": {columns[1:2], `
| Work | Unit | A |
| --- | --- | ---: |
| Rate | writes/s | 1,500 |
| Time | ms | 2 |

| Row | Figure | Unit | A |
| --- | --- | --- | ---: |
| rate | memory | MiB | 70 |

`},
	} {
		if got := "\n" + tables(test.columns, works, rows); got != test.want {
			t.Errorf("%s: got%swant%s", name, got, test.want)
		}
	}
}
