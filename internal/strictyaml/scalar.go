package strictyaml

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Numbers are those of YAML 1.2, with underscores allowed between digits.
var (
	decimalPattern = regexp.MustCompile(`^([-+]?)(\d+(?:_\d+)*)?(?:\.(\d*))?([eE][-+]?\d+)?$`)
	radixPattern   = regexp.MustCompile(`^(0x[0-9a-fA-F]{1,64}|0o[0-7]{1,64})$`)
)

// scalar works out a scalar's kind from its text. The parser's own reading goes
// through a float64, and makes dates out of text.
func scalar(from *yaml.Node) *node {
	n := &node{kind: kindText, line: from.Line, text: from.Value}
	if from.Style != 0 {
		return n
	}
	switch n.text {
	case "", "~", "null", "Null", "NULL":
		n.kind, n.json = kindNull, "null"
	case "true", "True", "TRUE", "false", "False", "FALSE":
		n.kind, n.json = kindBool, strings.ToLower(n.text)
	default:
		if n.json = jsonNumber(n.text); n.json != "" {
			n.kind = kindNumber
		}
	}
	return n
}

// jsonNumber spells a YAML number as JSON, or returns "" if text is not one.
func jsonNumber(text string) string {
	if radixPattern.MatchString(text) {
		n, _ := new(big.Int).SetString(text, 0)
		return n.String()
	}
	parts := decimalPattern.FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" {
		return ""
	}
	sign, whole, fraction, exponent := strings.TrimPrefix(parts[1], "+"), parts[2], parts[3], parts[4]
	whole = cmp.Or(strings.TrimLeft(strings.ReplaceAll(whole, "_", ""), "0"), "0")
	return sign + strings.TrimSuffix(whole+"."+fraction, ".") + exponent
}
