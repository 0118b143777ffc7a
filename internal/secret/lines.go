package secret

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxFileBytes  = 64 << 10
	byteOrderMark = '\ufeff'
)

// Line is a line of a file, without the white space around it.
type Line struct {
	// Number counts from 1, blank lines included.
	Number int
	Text   string
}

// ReadLines returns the lines of a small UTF-8 file that are not blank,
// whatever line ends and byte-order marks an editor gave it. Its errors start
// with the path, and quote nothing from the file.
func ReadLines(path string) ([]Line, error) {
	text, err := readBounded(path)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	lines, err := splitLines(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return lines, nil
}

func readBounded(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("is larger than %d KiB", maxFileBytes>>10)
	}
	return string(data), nil
}

func splitLines(text string) ([]Line, error) {
	if looksLikeUTF16(text) {
		return nil, errors.New("is UTF-16, as Windows PowerShell's > writes it; save it as UTF-8")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	var lines []Line
	for i, line := range strings.Split(text, "\n") {
		// Files joined with cat have a byte-order mark on later lines too.
		line = strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
		if !utf8.ValidString(line) || strings.ContainsFunc(line, isBinary) {
			return nil, fmt.Errorf("line %d is not UTF-8 text", i+1)
		}
		if line != "" {
			lines = append(lines, Line{Number: i + 1, Text: line})
		}
	}
	return lines, nil
}

func isBinary(r rune) bool {
	return unicode.IsControl(r) && r != '\t'
}

// looksLikeUTF16 knows it by its byte-order mark, or by two ASCII characters
// that each come with a zero byte.
func looksLikeUTF16(text string) bool {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return true
	}
	if len(text) < 4 {
		return false
	}
	even, odd := text[0] == 0, text[1] == 0
	return even != odd && (text[2] == 0) == even && (text[3] == 0) == odd
}
