package script

import (
	"strings"
	"testing"

	"go.starlark.net/starlark"
)

// TestAgreesWithTheLibrary runs each program metered and as it is written. Both
// must give the same r, or both fail.
func TestAgreesWithTheLibrary(t *testing.T) {
	programs := []string{
		"l = [1]\nm = l\nl += (2, 3)\nl *= 2\nr = l, m",
		"d = {'a': 1}\ne = d\nd |= {'b': 2}\nr = e",
		"log = []\ndef f(x):\n  log.append(len(log))\n  return x\nd = {'n': 1}\nf(d)[f('n')] += f(5)\nr = d, log",
		"def f():\n  l = [[1], 2]\n  (l[0]) += [3]\n  l[1] -= 5\n  l[-1] //= 2\n  return l\nr = f()",
		"d = {}\nd['a'], (d['b'], x) = 1, (2, 3)\nfor d['c'] in [4, 5]: pass\nr = d, x",
		"def f(a, b=2, *c, d=4, **e):\n  e['z'] = 1\n  return a, b, c, d, e\nr = f(1, *[5, 6], **{'d': 7, 'k': 8}), f(0)",
		"def f(n): return 1 if n < 2 else n * f(n - 1)\nr = f(30)",
		"i = 0\nwhile True:\n  i += 1\n  if i == 3: continue\n  elif i > 4: break\nr = i",
		"d = {i: i for i in range(30)}\nfor i in range(0, 30, 2): d.pop(i)\nd[4] = 0\nr = d.popitem(), d, 5 in d, 6 in d",
		"d = {'a': 1}\nd.update([('b', 2)], c=3)\nr = d.setdefault('a', 9), d.setdefault('d'), d.pop('x', 0), d.items(), d.values()",
		"d = {'a': 1}\nd.clear()\nd['b'] = 1\nr = d",
		"d = {'a': 1}\nfor k in d: d['b'] = 1\nr = d",
		"d = {'a': 1}\nfor k in d: break\nd['b'] = 1\nr = d",
		"l = [3, 1, 2, 1]\nl.remove(1)\nl.insert(0, 9)\nl.extend(range(2))\nr = l.pop(), l.pop(1), l, l.index(1), l.index(0, -1)",
		"l = [1]\nl += l\nf = l.append\nf(3)\nr = l",
		"l = [1]\nl += 'ab'\nr = l",
	}
	for expression := range strings.SplitSeq(expressions, ";") {
		programs = append(programs, "r = "+strings.TrimSpace(expression))
	}
	for _, text := range programs {
		want, wantErr := starlark.ExecFileOptions(dialect(), new(starlark.Thread), "t.star", text, nil)
		module, err := NewCompiler().Module("t.star", text+"\nshown = repr(r)")
		if (err == nil) != (wantErr == nil) {
			t.Errorf("%s\nfails with %v, and unmetered with %v", text, err, wantErr)
		} else if err == nil && module.globals["shown"] != starlark.String(want["r"].String()) {
			t.Errorf("%s\ngives %s, and unmetered %s", text, module.globals["shown"], want["r"])
		}
	}
}

const expressions = `1 + 2 * 3 - 4; 7 // -2; -7 % 3; 7 / 2; 7.5 % 2; 1 << 70 >> 3; 6 & 3 | 8 ^ 1; -(1 << 40); ~5; +1.5; 1 / 0; 1 + "a"; not [];
	"ab" * 3; 2 * [1]; (1,) * -1; [1] + [2]; (1,) + (2,); [1] + (2,); "a" + "b"; 1 or 2; 0 and 1; 1 if "" else 2;
	1 == 1.0; 1 < 1.5; (1 << 60) > 1.5; (1 << 80) < float("inf"); float("nan") == float("nan"); float("nan") > 1 << 80; None == False; 0 == False;
	"a" < "b"; [1, 2] < [1, 3]; (1,) <= (1, 0); [] >= []; False < True; True > False; 1 < "a"; {} < {}; None < None; [1] == (1,); range(3) == range(0, 3);
	{"a": [1]} == {"a": [1.0]}; {"a": 1} != {"b": 1}; {1: 2} == {1.0: 2}; {"a": 1} == [];
	2 in [1, 2]; "a" not in ("a",); "bc" in "abcd"; 1 in "a"; 3 in range(5); (1, "a") in {(1, "a"): 0}; "1" in {1: 0}; 1 in 1;
	{1: 1, 1.0: 2}; {[]: 1}; {None: 1, True: 2, 1: 3, (): 4, ((),): 5, ("a", "b"): 6, ("ab",): 7, -1: 8, 10: 9}; {"a": 1}["b"]; {1 << 70: 1}[1 << 70];
	{"a": 1} | {"b": 2, "a": 3}; {k: v for k, v in [(1, 2), (1, 3)] if k}; dict([[1, 2]], a=3); dict({"a": 1}).keys(); dict(["ab"]); dict(1);
	[x * y for x in range(3) for y in range(x) if y]; [1, 2, 3][-1]; [1, 2, 3][1:]; "abcd"[::-2]; (1, 2, 3)[:2]; range(10)[2::3]; [1][1];
	"%s %r %d%% %x %c %e %f %g" % ("a", "a", 3.9, 255, 65, 1.5, 1.5, 1.5); "%s" % [1, {"a": (1,)}]; "%(a)s" % {"a": 1}; "%s" % {"a": 1};
	"%s" % (); "" % 1; "%" % 1; "%q" % 1; "%d" % "a"; "%(b)s" % {"a": 1}; "%(a" % {"a": 1};
	"{} {!r} {k}".format([1, "a"], "b", k={"a": None}); "{1}{0}{{".format(1, 2.0); "{".format();
	str({"a": [1, (2,), ()]}); str("a"); repr("a\n"); str(len); str(range(2)); type({}); type(1.0); type([].append); bool({}); len({1: 2});
	int("-12"); int("ff", 16); int("11", base=2); int(2.9); int("x"); float("1e3"); float(2); float("x"); abs(-2); abs(-2.5); chr(233); ord("a"); hash("abc");
	sorted([3, 1, 2, 5, 4]); sorted(["bb", "a", "cc", "d"], key=len, reverse=True); sorted({"b": 1, "a": 2}); sorted([1, "a"]); sorted([]);
	min(3, 1, 2); max([1, 3.5]); max(["a", "bb", "cc"], key=lambda s: len(s)); min([]); min(1); any([0, 1]); all([]);
	list({"a": 1}); tuple([1]); reversed([1, 2]); enumerate(["a"], 1); zip([1, 2], range(1000000000)); zip();
	getattr("a", "upper")(); getattr(1, "x", 2); getattr(1, "x"); hasattr({}, "get"); hasattr([], "get"); dir({}); {}.nothing; (1).upper;
	"a b  c".split(); "a,b,c".rsplit(",", 1); " a b c ".rsplit(None, 1); "a b".split(None, 1000); "a".split(""); "a\nb\n".splitlines();
	"-".join(["a", "b"]); "".join([1]); "aaa".replace("a", "bb", 2); "ab".replace("", "-"); "abab".count("ab"); "abc".find("c"); "abc".index("x");
	" a ".strip(); "xax".lstrip("x"); "ab".startswith(("x", "a")); "a b".title(); "a=b".partition("="); "12".isdigit();
	list("aé".elem_ords()); list("aé".codepoints()); [c for c in "ab".elems()]`

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"x = 1\ny = (":                                                 "2: got end of file",
		"def f():\n  return nothing":                                   "2: undefined: nothing",
		"\nload('a.star', 'b')":                                        "2: load is not available",
		"\nx = bytes('a')":                                             "2: bytes is not available",
		"\nx = b'a'":                                                   "2: bytes are not available",
		"\nx = set()":                                                  "2: this Starlark dialect does not support sets",
		"def f(d):\n  d.sold = 1":                                      `2: cannot assign to .sold; write ["sold"]`,
		"a, b = 1, 2\na, b += 1":                                       "2: += needs a variable",
		"f = lambda **k: k":                                            "1: a lambda may not",
		"x = 1" + strings.Repeat("0", 200):                             "1: an integer may have at most 512 bits",
		"x = 1" + strings.Repeat("+1", 5000):                           "1: the code is nested more than 500 deep",
		"\n" + strings.Repeat("x", 300) + "=1":                         "2: a name may have at most",
		strings.Repeat("#", MaxTextBytes+1):                            "1: the code has",
		"x = 1\nfail('no', x)":                                         "2: fail: no 1",
		"x = 1\nrefuse('a', 'b')":                                      "2: b (a)",
		"x = 1\nwhile True: pass":                                      "2: the script has passed its budget",
		"x = 1\ny = 'a' * 1000000000":                                  "2: the script has passed its budget",
		"x = 1\nt = ()\nfor i in range(60): t = (t, t)":                "2: the script has passed its budget",
		"def f():\n  def g(): return g\n  return g\nh = f()":           "4: in h: a value is nested too deep",
		"def f():\n  return range(2)[::1 << 30][::1 << 30][::16]\nf()": "1: the interpreter gave up",

		"import json":   "1: got import, want primary expression; a script is one file",
		"x = 1 is None": `1: got is, want newline; Starlark has no "is"`,
		"x = 1 || 2":    "1: got '|', want primary expression; for || and &&",
	} {
		if _, err := NewCompiler().Module("t.star", text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.80s\ngave %v\nwant %s", text, err, want)
		}
	}
}

func TestScriptsShareOneBudgetAtTopLevel(t *testing.T) {
	const text = "x = [0] * 400000"
	c := NewCompiler()
	if _, err := c.Module("a.star", text); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Module("b.star", text); err == nil {
		t.Error("the second script had a budget of its own")
	}
}
