//! What is refused, and how units are linked. What the code does is tested where there is a device to run it.

use crate::{Error, ErrorKind, Options, Unit, assemble, limits};
use warplift_loader::{Arch, Module};

const HEAD: &str = ".version 7.0\n.target sm_70\n.address_size 64\n";

fn link(units: &[&str], library: &str) -> Result<Module, Error> {
    let texts: Vec<String> = units.iter().chain([&library]).map(|text| format!("{HEAD}{text}")).collect();
    let (library, units) = texts.split_last().unwrap();
    let units = units.iter().map(|text| Unit::new("unit.ptx", text)).chain([Unit::library("library.ptx", library)]);
    assemble(&units.collect::<Vec<_>>(), &Options::default())
}

/// The error in a kernel whose statements start on line 5.
fn refusal(statements: &str) -> Error {
    let registers = ".reg .b32 r<4>; .reg .b64 d<2>; .reg .b16 h; .reg .pred p;";
    link(&[&format!(".entry k() {{ {registers}\n{statements}\n}}")], "").expect_err(statements)
}

#[test]
fn a_mistake_is_named_with_its_line_and_column() {
    for (statements, column, cause) in [
        ("  leave;", 3, "`leave` is not an instruction"),
        ("add.s32 r0, r1, r4;", 17, "`r4` is not declared"),
        ("add.s32 r0, r1;", 1, "needs 3 operand(s), and has 2"),
        ("add.s64 d0, d1, r1;", 17, "fewer than the 64 bits"),
        ("add.s32.wide r0, r1, r2;", 1, "`.wide` has no meaning"),
        ("add.s32 r0, r1, 1.5;", 17, "doesn't fit"),
        ("add.s32 r0, r1, 1 / 0;", 19, "`/` has no value"),
        ("add.s32 r0, r1, 0x1ffffffffffffffff;", 17, "up to 64 bits"),
        ("div.f32 r0, r1, r2;", 1, "a rounding mode"),
        ("@r0 bra nowhere;", 2, "not a predicate"),
        ("{ inner: } bra inner;", 16, "no label `inner`"),
        ("twice: twice:", 8, "declared twice"),
        (".shared .b32 s; ld.local.u32 r0, [s];", 35, "another state space"),
        ("{ .param .b32 a; st.param.b64 [a], d0; }", 31, "outside the parameter"),
        ("mov.b32 r0, 1 /* never", 15, "never ends"),
        ("mov.b32 r0, é;", 13, "no meaning in PTX"),
    ] {
        let error = refusal(statements);
        assert_eq!((error.kind, error.line, error.column), (ErrorKind::Syntax, 5, column), "{error}");
        assert!(error.to_string().starts_with(&format!("unit.ptx:5:{column}: ")), "{error}");
        assert!(error.message.contains(cause) && error.excerpt.contains(statements), "{error}");
    }
}

#[test]
fn what_the_card_lacks_names_the_one_that_has_it() {
    for (statement, arch) in [
        ("shfl.sync.down.b32 r0, r1, 1, 31, -1;", 30),
        ("atom.global.add.f64 d0, [d1], d0;", 30),
        ("tex.1d.v4.s32.s32 {r0, r1, r2, r3}, [d0, {r0}];", 30),
        ("mov.u64 d0, %globaltimer;", 35),
        ("add.f16 h, h, h;", 53),
        ("fma.rn.f16x2 r0, r1, r2, r3;", 53),
        ("dp4a.u32.u32 r0, r1, r2, r3;", 61),
        ("match.any.sync.b32 r0, r1, -1;", 70),
        ("max.NaN.f32 r0, r1, r2;", 80),
    ] {
        let error = refusal(statement);
        assert_eq!((error.kind, error.line), (ErrorKind::NeedsNewerCard(Arch(arch)), 5), "{error}");
    }
}

#[test]
fn limits_are_refused() {
    let deep = limits::NESTING + 1;
    for statements in [
        format!("{}{}", "{".repeat(100_000), "}".repeat(100_000)),
        format!("mov.b32 r0, {}1{};", "(".repeat(deep), ")".repeat(deep)),
        format!("mov.b32 r0, {}1;", "~".repeat(100_000)),
        ".local .b8 big[524289];".into(),
        ".shared .b8 big[300000]; st.shared.u8 [big], r0;".into(),
        ".const .b8 big[65537]; ld.const.u8 r0, [big];".into(),
        ".global .b8 big[2][2000000000] = {{1}, {2}};".into(),
        ".param .b8 big[4097];".into(),
        "bar.sync 16;".into(),
    ] {
        assert_eq!(refusal(&statements).kind, ErrorKind::Limit, "{statements:.80}");
    }
}

const CALLER: &str = ".extern .func _Z4seekv(); .entry k() { call _Z4seekv; }";

#[test]
fn an_undefined_function_is_named() {
    for other in ["", ".func _Z4seekv() { ret; }"] {
        let error = link(&[CALLER, other], "").unwrap_err();
        assert_eq!(
            (error.kind, &*error.message),
            (ErrorKind::Undefined, "the function `seek` (_Z4seekv) is not defined")
        );
    }
}

#[test]
fn only_a_strong_definition_can_clash() {
    let [strong, weak] = ["visible", "weak"].map(|linkage| format!(".{linkage} .func _Z4seekv() {{ ret; }}"));
    assert!(link(&[CALLER, &weak, &strong, &weak], &strong).is_ok());
    assert!(link(&[CALLER, &strong, &strong], "").unwrap_err().message.contains("defined twice"));
}

#[test]
fn a_library_gives_only_what_is_used() {
    let library = ".global .b32 used; .global .b32 spare; .visible .entry other() { ret; }
        .visible .func _Z4seekv() { st.global.b32 [used], 1; }
        .visible .func unread() { this is never parsed }";
    let module = link(&[CALLER], library).unwrap();
    assert_eq!(module.variables.iter().map(|variable| &*variable.name).collect::<Vec<_>>(), ["used"]);
    assert!(module.kernels.len() == 1 && module.kernels[0].functions.is_empty());
}

#[test]
fn launch_bounds_limit_the_registers() {
    let loads: String = (0..50).map(|n| format!("ld.volatile.shared.b32 r{n}, [{}];", 4 * n)).collect();
    let stores = (0..50).map(|n| format!("st.volatile.shared.b32 [0], r{n};")).collect::<String>();
    for (bounds, most) in
        [("", 51), (".maxntid 1024", 32), (".maxntid 16, 16 .minnctapersm 6", 20), (".maxnreg 24", 24)]
    {
        let module = link(&[&format!(".entry k() {bounds} {{ .reg .b32 r<50>; {loads} {stores} }}")], "").unwrap();
        let kernel = &module.kernels[0];
        assert_eq!((kernel.registers, kernel.stack_bytes == Some(0)), (most, bounds.is_empty()), "{bounds}");
    }
}
