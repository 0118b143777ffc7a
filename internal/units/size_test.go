package units

import "testing"

func TestSize(t *testing.T) {
	for text, want := range map[string]Size{
		"0": 0, "4096": 4096, "12B": 12, "1KiB": 1 << 10, "64MiB": 64 << 20, "64 mib": 64 << 20, "1GiB": 1 << 30, "2Ti": 2 << 40,
	} {
		var got Size
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "MiB", "-1", "1.5GiB", "64MB", "1e3", "8388608TiB"} {
		if new(Size).UnmarshalText([]byte(text)) == nil {
			t.Errorf("accepted %q", text)
		}
	}
}
