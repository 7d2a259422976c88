//! OpenCL C: its built-in functions, and the ways to build a program.

use libtest_mimic::Trial;
use warplift::{Arch, Device, Launch, Options, Profile};
use warplift_toolchain::CompileOptions;
use warplift_toolchain::opencl::{self, Access, ArgumentKind, BuildError, Program, ProgramKind, Source};

use crate::support::Scratch;

const FOLDER: &str = "tests/modules/opencl";

pub fn trials() -> Vec<Trial> {
    trials![
        the_built_ins_give_the_specifications_values,
        images_are_sampled_and_written,
        init_knows_each_kind_of_argument,
        a_signature_survives_in_the_binary,
        objects_and_libraries_link,
        options_reach_the_source_and_the_log,
    ]
    .map(|trial| trial.with_ignored_flag(!crate::source::has_clang()))
    .into()
}

fn the_built_ins_give_the_specifications_values() {
    let scratch = Scratch::like(FOLDER);
    scratch.run("test built_ins.toml").is(0, &[]);
    scratch.write("narrow.toml", format!("pointer_bits = 32\n{}", scratch.read("built_ins.toml")));
    scratch.run("test narrow.toml").is(0, &[]);
    scratch.run("test narrow.toml -G").is(0, &[]);
}

fn images_are_sampled_and_written() {
    let scratch = Scratch::like(FOLDER);
    scratch.run("test images.toml").is(0, &[]);
    scratch.run("test images.toml -G").is(0, &[]);
    let case = scratch.read("images.toml");
    scratch.case("test", &case.replace("size = [2, 2] }", "size = [2, 3] }")).is(2, &["24 bytes", "`flat` has 16"]);
    scratch.case("test", &case.replace(", normalized = true", "")).is(2, &["`normalized`"]);
}

fn init_knows_each_kind_of_argument() {
    let scratch = Scratch::new();
    scratch.write(
        "k.cl",
        "typedef float real;
        kernel void k(global real *out, local float2 *tmp, real s, long n, read_only image2d_t i, sampler_t how) {
            tmp[get_local_id(0)] = s;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = tmp[0].x + n + read_imagef(i, how, (int2)0).x;
        }",
    );
    scratch.run("init k.cl").is(0, &[]);
    let case = scratch.read("case.toml");
    for part in
        ["out = { type = \"f32\"", "{ local = 1024 }", "{ f32 = 1.0 }", "{ i64 = ", "{ image = ", "{ sampler = "]
    {
        assert!(case.contains(part), "{part} is not in:\n{case}");
    }
    scratch.run("run case.toml").is(0, &[]);
}

fn base() -> CompileOptions {
    let mut options = CompileOptions::default();
    options.cache = false;
    options
}

fn source(text: &str) -> Source<'_> {
    Source { name: "program.cl", text: text.as_bytes() }
}

/// What the kernel `k` stores.
fn result_of(program: &Program) -> i32 {
    let mut device = Device::new(Profile::default_for(20), Options::default()).unwrap();
    let kernel = device.load(program.assemble(Arch(20), &base()).unwrap()).unwrap().kernel("k").unwrap();
    let out = device.upload(&[0]).unwrap();
    device.launch(&kernel, &Launch::new([1; 3], [1; 3]).pointer(out)).unwrap();
    device.download(out, 1).unwrap()[0]
}

fn a_signature_survives_in_the_binary() {
    let text = "kernel __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))
        void k(global const float4 *restrict a, local volatile uint *b, constant char *c, write_only image3d_t d, short e) {}";
    let program = Program::from_binary(opencl::build(source(text), "", &base()).unwrap().binary()).unwrap();
    let [kernel] = program.kernels() else { panic!("{:?}", program.kernels()) };
    assert_eq!(kernel.attributes, "reqd_work_group_size(4,2,1) vec_type_hint(uint4)");
    let [a, b, c, d, e] = &kernel.arguments[..] else { panic!("{kernel:?}") };
    assert_eq!(
        (&*a.name, &*a.type_name, a.kind, a.is_const, a.is_restrict),
        ("a", "float4*", ArgumentKind::Global, true, true)
    );
    assert_eq!((b.kind, b.is_volatile, c.kind), (ArgumentKind::Local, true, ArgumentKind::Constant));
    assert_eq!((d.kind, d.access, e.kind), (ArgumentKind::Image, Access::WriteOnly, ArgumentKind::Value));
    assert_eq!(program.assemble(Arch(20), &base()).unwrap().kernels[0].required_block, Some([4, 2, 1]));
    assert!(Program::from_binary(b"not a program").is_none());
}

fn objects_and_libraries_link() {
    let header =
        [Source { name: "lib/add.h", text: b"inline int two() { return 2; }\nkernel void add(global int *);" }];
    let compile = |text| opencl::compile(source(text), &header, "", &base()).unwrap();
    let caller = compile("#include \"lib/add.h\"\nkernel void k(global int *out) { *out = max(40, two()); add(out); }");
    let callee = compile("#include <lib/add.h>\nkernel void add(global int *out) { *out += max(two(), 1); }");
    let library = opencl::link(&[&callee], "-create-library", &base()).unwrap();
    let library = Program::from_binary(library.binary()).unwrap();
    assert_eq!(library.kind(), ProgramKind::Library);
    assert_eq!(result_of(&opencl::link(&[&caller, &library], "", &base()).unwrap()), 42);
    let alone = opencl::link(&[&caller], "", &base()).and_then(|program| program.assemble(Arch(20), &base()));
    assert!(matches!(&alone, Err(BuildError::Failed(log)) if log.contains("add")), "{alone:?}");
    assert!(matches!(opencl::link(&[&callee, &library], "", &base()), Err(BuildError::Failed(_))));
}

fn options_reach_the_source_and_the_log() {
    let text =
        "#warning careful\nkernel void k(global int *out) { *out = x(3, 9) + sizeof 1.0 + __OPENCL_C_VERSION__; }";
    let build = |options| opencl::build(source(text), options, &base());
    let program =
        build("-D 'x(a, b)=min(a, b)' -cl-single-precision-constant -cl-std=CL1.1 -cl-fast-relaxed-math").unwrap();
    assert_eq!(result_of(&program), 3 + 4 + 110);
    assert!(program.log().starts_with("program.cl:1:2: warning: careful"), "{}", program.log());
    assert!(matches!(build("-Dx=max -Werror"), Err(BuildError::Failed(log)) if log.contains("careful")));
    assert!(matches!(build("-cl-fastest"), Err(BuildError::Options(why)) if why.contains("-cl-fastest")));
}
