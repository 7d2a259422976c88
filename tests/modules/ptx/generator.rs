//! Seeded random CUDA kernels. None has a race or undefined behaviour, so the host's build is their oracle.

use super::rng::Rng;

pub const PRELUDE: &str = include_str!("prelude.h");

// In a template, `$` and a letter stands for something random: `e` a word, `w` 64 bits, `r` a real number, `c` a
// condition, `v` a variable, `n` a number, `k` a small one, `b` a block, `l` a loop's body, `f` a function, and `u` is
// a name that is unique to the template's use.
const WORD_LEAVES: &[&str] =
    &["$v", "$v", "$v", "$v", "$n", "$k", "h", "(u32)s", "(u32)v", "(u32)(w >> 32)", "(u32)given[$k % 4]"];
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "($e + $e)", "($e - $e)", "((u32)$e * $e)", "($e ^ $e)", "($e & $e)", "($e | ~$e)", "((u32)$e << $e % 32u)",
    "($e >> $e % 32u)", "(u32)((int)$e >> $k)", "($e / ($e | 1u))", "($e % ($e % 999u + 1))", "($e / ($k + 1))",
    "(u32)((int)$e / (int)($e % 99u + 1))", "(u32)((int)$e % -(int)($e % 99u + 2))", "($c ? $e : $e)", "(u32)$c",
    "array[$e % 8u]", "(u32)(short)$e", "(u32)(unsigned char)$e", "__builtin_rotateleft32($e, $k)",
    "(u32)__builtin_popcountll($w)", "(u32)__builtin_clz($e | 1)", "(u32)($w >> $k)", "bits((float)$r)",
    "(u32)(long long)$r", "descend($e % 4u, $e)", "$f($e, $e)", "($c ? $f : $f)($e, $e)",
];
const WIDE_LEAVES: &[&str] =
    &["v", "w", "(u64)$v", "(u64)(int)$v", "0x123456789abull * $k", "given[$k % 4]", "(u64)$k"];
#[rustfmt::skip]
const WIDES: &[&str] = &[
    "($w + $w)", "($w - $w)", "($w * $w)", "($w ^ $w)", "(($w) << $e % 64u)", "(($w) >> $e % 64u)", "(($w) << $k)",
    "(u64)((long long)($w) >> $e % 64u)", "(($w) / ($w | 1))", "(u64)((long long)($w) % (long long)($e % 9999u + 1))",
    "($c ? $w : $w)", "((u64)$e * $e)", "(u64)((long long)(int)$e * (int)$e)", "bits((double)$r)",
];
/// They stay finite, and within the range of 64 bits.
const REAL_LEAVES: &[&str] = &["(float)(short)$v", "(double)(s + 0.25)", "(h * 0.001f)"];
#[rustfmt::skip]
const REALS: &[&str] = &[
    "($r + $r)", "($r - $r)", "($r * (s * 0.01f))", "($r / (float)($e % 99u + 1))", "($r / ($e + 0.5))", "(-$r)",
    "__builtin_sqrtf((float)(u32)$e)", "__builtin_sqrt((double)($w))", "__builtin_fabs($r)", "($c ? $r : $r)",
];
const CONDITION_LEAVES: &[&str] = &["($v & 1)", "($v % 3 == 0)", "($v < $v)", "(s < 0)"];
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "((u32)$e < $e)", "((int)$e >= (int)$e)", "($e % 4u == 1)", "($w <= $w)", "((long long)($w) > (long long)($w))",
    "($r < $r)", "(($w) != ($w))", "($c && $c)", "($c || !$c)",
];
#[rustfmt::skip]
const SIMPLE_STATEMENTS: &[&str] = &[
    "$v = $e;", "$v += $e;", "$v ^= $e;", "v += $w;", "w = $w;", "h += $e;", "s = $e;", "array[$e % 8u] = $e;",
    "bump(&array[$e % 8u], $e);", "{ u32 x = $v; $v = $v; $v = x; }",
];
#[rustfmt::skip]
const COMPOUND_STATEMENTS: &[&str] = &[
    "if ($c) $b", "if ($c) $b else $b",
    "for (u32 i$u = 0, n$u = $e % 5u; i$u < n$u; i$u++) { a += i$u; $l }",
    "{ u32 n$u = 0; do $l while (++n$u < 4 && $c); }",
    "switch ($e % 7u) { case 0: $b break; case 1: $b case 2: case 5: $b break; case 3: break; default: $b }",
    "{ u32 n$u = $e % 4u; if ($c) goto in$u; top$u: $b in$u: $b if (n$u--) goto top$u; }",
    "{ Record r = {v, (unsigned char)h, {a, b, c}, s}; r = stir(r, $e); w ^= r.wide; e += r.words[$e % 12u] + r.tiny; }",
];
/// Every thread reaches these together.
#[rustfmt::skip]
const PHASES: &[&str] = &[
    "$b",
    "slots[t] = $e; SYNC(); $v += slots[$e % THREADS]; SYNC();",
    "for (int round = 0; round < 2; round++) { $b slots[t] = $e; SYNC(); if ($c) $v ^= slots[$e % THREADS]; SYNC(); }",
    "slots[t] = 0; SYNC(); if ($c) ADD(slots[$e % 4u], $e); SYNC(); bump(&slots[t], $e); $v += slots[t]; SYNC();",
];

struct Generator {
    rng: Rng,
    seed: u64,
    /// How many of the kernel's own functions are defined so far.
    functions: u64,
    names: u32,
    /// The statements that leave the present loop or function.
    escapes: Vec<&'static str>,
}

/// The source of the kernel `kernel{seed}`, and of its functions.
pub fn kernel(seed: u64) -> String {
    let mut generator = Generator { rng: Rng(seed), seed, functions: 0, names: 0, escapes: vec!["return DIGEST;"] };
    let mut source = format!("OUTLINE u32 f{seed}_0(u32 x, u32 y) {{ return x * 31 + y; }}\n");
    for (number, kind) in [(1, "OUTLINE"), (2, "DEVICE")] {
        generator.functions = number;
        let body = generator.block(1);
        source += &format!("{kind} u32 f{seed}_{number}(u32 x, u32 y) {{ VARIABLES(x, y); {body} return DIGEST; }}\n");
    }
    (generator.functions, generator.escapes) = (3, Vec::new());
    let phases: String = (0..3).map(|_| generator.choose(PHASES, 3) + "\n").collect();
    generator.escapes.push("return;");
    let last = generator.block(1);
    source
        + &format!(
            "KERNEL(kernel{seed}) {{ SHARED u32 slots[THREADS]; u32 t = THREAD; VARIABLES(t, t * t + {seed}u);\n{phases}
            out[t] = DIGEST; out[THREADS + t] = v; out[2 * THREADS + t] = w >> 32; {last} out[3 * THREADS + t] = DIGEST; }}\n"
        )
}

impl Generator {
    fn choose(&mut self, templates: &[&str], depth: u32) -> String {
        let (template, name) = (*self.rng.pick(templates), self.names);
        self.names += 1;
        let mut pieces = template.split('$');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| text + &self.expand(&piece[..1], name, depth) + &piece[1..])
    }

    fn expand(&mut self, letter: &str, name: u32, depth: u32) -> String {
        match letter {
            "e" => format!("(u32){}", self.expression(WORD_LEAVES, WORDS, depth)),
            "w" => self.expression(WIDE_LEAVES, WIDES, depth),
            "r" => self.expression(REAL_LEAVES, REALS, depth),
            "c" => self.expression(CONDITION_LEAVES, CONDITIONS, depth),
            "v" => self.rng.pick(&["a", "b", "c", "d", "e", "f"]).to_string(),
            "n" => format!("{}u", self.rng.next() as u32),
            "k" => format!("{}u", self.rng.below(32)),
            "f" => format!("f{}_{}", self.seed, self.rng.below(self.functions)),
            "u" => name.to_string(),
            "b" => self.block(depth - 1),
            _ => {
                self.escapes.extend(["break;", "continue;"]);
                let body = self.block(depth - 1);
                self.escapes.truncate(self.escapes.len() - 2);
                body
            }
        }
    }

    fn expression(&mut self, leaves: &[&str], others: &[&str], depth: u32) -> String {
        if depth == 0 || self.rng.one_in(4) { self.choose(leaves, 0) } else { self.choose(others, depth.min(2) - 1) }
    }

    fn block(&mut self, depth: u32) -> String {
        let statements: String = (0..=self.rng.below(2)).map(|_| self.statement(depth)).collect();
        format!("{{ {statements} }}")
    }

    fn statement(&mut self, depth: u32) -> String {
        if !self.escapes.is_empty() && self.rng.one_in(5) {
            return format!("if ({}) {}", self.expand("c", 0, 1), self.rng.pick(&self.escapes));
        }
        if depth == 0 || self.rng.one_in(3) {
            self.choose(SIMPLE_STATEMENTS, 2)
        } else {
            self.choose(COMPOUND_STATEMENTS, depth)
        }
    }
}
