package app_test

import (
	"runtime"
	"strings"
	"testing"
)

// Each of these would take gigabytes or hours if something were not metered.
const (
	big     = "s = 'a' * 1000000\n"
	wide    = "l = [0] * 200000\n"
	shared  = "t = (1,)\nu = (1,)\nfor i in range(60):\n  t, u = (t, t), (u, u)\n"
	forever = "while True: "
)

func hostileScripts() map[string]string {
	return map[string]string{
		"loop":             forever + "pass",
		"recursion":        "run(ctx, intent)",
		"lambda recursion": "f = lambda: f()\nf()",
		"large frame":      "def f():\n  if intent: return [" + strings.Repeat("0,", 50_000) + "]\n" + forever + "f()",
		"repeat":           "'a' * 1000000000",
		"repeat swapped":   "1000000000 * [0]",
		"doubling":         "s = 'a'\n" + forever + "s += s",
		"doubling element": "d = {'s': (1,)}\n" + forever + "d['s'] += d['s']",
		"doubling list":    "l = [1]\n" + forever + "l += l",
		"extend":           "[].extend(range(1 << 60))",
		"bound method":     "getattr([], 'extend')(range(1 << 60))",
		"method as key":    big + "sorted([[s] * 1000], key=s.join)",
		"append":           "l = []\n" + forever + "l.append([])",
		"small dicts":      "[{} for i in range(1 << 60)]",
		"squaring":         "n = 3\n" + forever + "n *= n",
		"shift":            "n = 1\n" + forever + "n <<= 500",
		"negation":         "n = 1 << 500\n" + forever + "------------n",
		"wide arithmetic":  "n = 1 << 500\n" + forever + "n // 3 + n % 7",
		"remainder":        forever + "1e308 % 1e-308",
		"parse int":        "int('9' * 1000000)",
		"parse float":      forever + "float('4.9406564584124654e-324')",
		"format float":     forever + "'%f %e' % (1e308, 5e-324)",
		"list":             "list(range(1 << 60))",
		"sorted":           "sorted(range(1 << 60))",
		"sort strings":     big + "sorted([s + str(i) for i in range(3)] * 10000)",
		"max":              "max(range(1 << 60))",
		"all":              "all(range(1, 1 << 60))",
		"enumerate":        "enumerate(range(1 << 60))",
		"zip":              "zip(*[range(10000)] * 10000)",
		"spread":           "len(*range(1 << 60))",
		"keywords":         "def f(**k): pass\nd = {str(i): i for i in range(256)}\n" + forever + "f(**d)",
		"join":             big + "s.join([''] * 10000)",
		"replace":          big + "s.replace('a', s)",
		"replace nothing":  big + "s.replace('', s)",
		"split":            big + "[s.split('a') for i in range(1000)]",
		"split count":      forever + "'a b'.rsplit(None, 1 << 40)",
		"splitlines":       "('\\n' * 10000000).splitlines()",
		"characters":       big + "s.codepoints()",
		"upper":            "s = 'é' * 100000\n" + forever + "s.upper()",
		"strip":            "('é' * 300000).strip('è' * 300000 + 'é')",
		"search":           big + "n = 'a' * 60 + 'b'\n" + forever + "n in s",
		"prefixes":         big + "p = (s,) * 100000\n('a' * 999999 + 'b').startswith(p)",
		"percent":          big + "'%(s)s' * 10000 % {'s': s}",
		"format":           big + "('{0}' * 10000).format(s)",
		"format quoted":    "('{0!r}' * 20).format('\\0' * 1000000)",
		"str":              shared + "str(t)",
		"print":            big + "print(sep=s, *range(10000))",
		"fail":             shared + "fail(t)",
		"compare":          shared + "t == u",
		"order":            shared + "t < u",
		"contains":         shared + "t in [u]",
		"hash":             shared + "{t: 1}",
		"index":            shared + "{}[t]",
		"long key":         big + "d = {str(i): i for i in range(20)}\n" + forever + "d.get(s)",
		"colliding keys":   "d = {}\nfor i in range(1 << 60): d[i << 32] = 1",
		"union":            "d = {i: i for i in range(10000)}\n[d | d for i in range(10000)]",
		"items":            "d = {i: i for i in range(10000)}\n[d.items() for i in range(10000)]",
		"slices":           wide + "[l[:] for i in range(10000)]",
		"strides":          big + forever + "s[::-1]",
		"insert":           wide + forever + "l.insert(0, l.pop(0))",
		"list search":      wide + forever + "1 in l",
		"cycle":            "l = []\nl.append(l)\nl == [l]",
		"deep":             "l = []\nfor i in range(50000): l = [l]\nstr(l)",
		"result":           shared + "return t",
		"state":            big + "ctx.state('a')['s'] = [s] * 10000",
		"escapes":          "return '\\0' * 1000000",
		"writes":           "for i in range(1 << 60): ctx.put('things', str(i), {'i': i})",
		"large writes":     big + "for i in range(1 << 60): ctx.put('things', str(i), {'s': s})",
		"reads":            "for i in range(1 << 60): ctx.get('things', str(i))",
		"large reads":      big + "ctx.put('things', 'e', {'s': s})\n[ctx.get('things', 'e')['s'] for i in range(10000)]",
		"listing":          "for i in range(1000): ctx.put('things', str(i), {})\n" + forever + "ctx.list('things', limit=1)",
		"draws":            forever + "ctx.random(10)",
	}
}

func hostileIntents() map[string]string {
	list := func(item string) string {
		return `{"l":[` + strings.Repeat(item+",", 1_000_000/(len(item)+1)) + item + "]}"
	}
	return map[string]string{
		"integers": list("1"), "objects": list(`{"a":1}`), "lists": list("[[[[]]]]"), "tiny numbers": list("4.9406564584124654e-324"),
		"whole numbers": list("1e150"),
	}
}

func TestHostileScripts(t *testing.T) {
	// This counts all that is allocated, of which less is alive at any time.
	const maxBytes = 96 << 20
	check := func(name, body, intent string) {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t, scripted(t, body))
			request := s.request("run", intent)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := outcome(s.run(request))
			runtime.ReadMemStats(&after)
			wantText(t, got, "script_failed: s.star:…")
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > maxBytes || len(got) > 1100 {
				t.Errorf("it allocated %d MiB, and says %.200s", allocated>>20, got)
			}
		})
	}
	for name, body := range hostileScripts() {
		check(name, body, "")
	}
	for name, intent := range hostileIntents() {
		check("intent of "+name, "return intent['l']", intent)
	}
}

// BenchmarkHostileScripts shows how long a script can hold up its shard.
func BenchmarkHostileScripts(b *testing.B) {
	for name, body := range hostileScripts() {
		b.Run(name, func(b *testing.B) {
			s := newSpace(b, scripted(b, body))
			b.ReportAllocs()
			for b.Loop() {
				s.call("run", "")
			}
		})
	}
}
