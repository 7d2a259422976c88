//! `warplift run main.cu`, `warplift nvcc` and `warplift toolkit`.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use object::{Object, ObjectSymbol};

use crate::host::{run, warplift};
use crate::programs::{Folder, can_build};

const ECHO: &str = r#"#include "value.h"
__global__ void show(int count) { printf("%d %d\n", VALUE, count); }
int main(int count, char **words) {
    show<<<1, 1>>>(count);
    cudaDeviceSynchronize();
    return atoi(words[count - 1]);
}
"#;

#[test]
fn the_examples_missing_barrier_is_found() {
    if can_build(&[]) {
        let folder = Folder::like("examples/whole-program");
        let ran = folder.warplift("run main.cu --check race");
        assert!(ran.exited(3).stderr.contains("fault: race") && ran.stderr.contains("main.cu:10"), "{}", ran.stderr);
        let fixed = folder.warplift("run main.cu --check all --nvcc -DFIXED");
        assert_eq!(fixed.succeeded().stdout, "the sum of 256 ones is 256\n");
    }
}

#[test]
fn a_program_gets_its_arguments_and_is_rebuilt_only_when_a_file_changes() {
    if !can_build(&[]) {
        return;
    }
    let folder = Folder::new();
    folder.write("MAIN.CU", &format!("\u{feff}{}", ECHO.replace('\n', "\r\n")));
    folder.write("value.h", "#define VALUE 1\n#warning compiling\n");
    assert_eq!(folder.warplift("run MAIN.CU -- --flag 7").exited(7).said("warning: compiling").stdout, "1 3\n");
    let again = folder.warplift("run MAIN.CU");
    assert_eq!((&*again.succeeded().stdout, &*again.stderr), ("1 1\n", ""));
    folder.write("value.h", "#define VALUE 2\n#warning compiling\n");
    assert_eq!(folder.warplift("run MAIN.CU").succeeded().stdout, "2 1\n");
}

#[test]
fn a_program_runs_under_the_debugger() {
    if can_build(&[]) {
        let folder = Folder::like("examples/whole-program");
        folder.write("script", "break main.cu:15\ncontinue\nquit\n");
        let script = fs::File::open(folder.path().join("script")).unwrap();
        let ran = run(warplift().current_dir(folder.path()).args(["debug", "main.cu"]).stdin(script));
        assert!(format!("{}{}", ran.succeeded().stdout, ran.stderr).contains("main.cu:15"), "{ran:?}");
    }
}

#[test]
fn what_cannot_be_built_is_named_at_the_users_line() {
    if !can_build(&[]) {
        return;
    }
    let folder = Folder::new();
    for (line, said) in [
        ("#include <mma.h>", "tensor cores need sm_70"),
        ("__global__ void j() { k<<<1, 1>>>(0); }", "A launch from the device needs sm_35"),
        ("int main() { cublasHandle_t h; cublasCreate(&h); }", "doesn't provide cuBLAS"),
        ("__global__ void j(int *p) { *p = __shfl_xor(*p, 1); }", "needs sm_30"),
    ] {
        folder.write("main.cu", &format!("#include <cublas_v2.h>\n__global__ void k(int *) {{}}\n{line}\n"));
        let ran = folder.warplift("nvcc -std=c++14 -arch=sm_20 -cubin main.cu");
        assert!(ran.exited(2).stderr.contains(said) && ran.stderr.contains("main.cu:3"), "{}", ran.stderr);
    }
    folder.write("main.cu", "__global__ void k() {}\n");
    folder.warplift("run main.cu").exited(2).said("it has no `main`");
    folder.warplift("nvcc main.cu -o main.cu").exited(2).said("would replace this input");
}

#[test]
fn a_missing_clang_says_how_to_get_it() {
    let folder = Folder::like("examples/whole-program");
    let mut command = warplift();
    command.current_dir(folder.path()).env("PATH", folder.path()).env_remove("WARPLIFT_CLANG");
    run(command.args(["run", "main.cu"])).exited(2).said("sudo apt-get install clang");
}

#[test]
fn each_mode_writes_its_file() {
    if !can_build(&[]) {
        return;
    }
    let folder = Folder::new();
    folder.write("echo.cu", ECHO).write("value.h", "").write("options", "-DVALUE=5 \"-Xptxas=-v\"\n");
    folder.warplift("nvcc -ptx -DVALUE=5 echo.cu").succeeded();
    folder.warplift("nvcc -cubin -arch=sm_86 echo.ptx --resource-usage").succeeded().said("registers");
    assert!(folder.warplift("info echo.cubin").succeeded().stdout.contains("sm_30"));
    let dependencies = folder.warplift("nvcc -MM -odir out echo.cu");
    assert!(
        dependencies.succeeded().stdout.starts_with("out/echo.o: echo.cu") && dependencies.stdout.contains("value.h")
    );
    folder
        .warplift("nvcc -lib -rdc=true -arch=sm_75 -optf options echo.cu -o libecho.a")
        .succeeded()
        .said("nearest to sm_75");
    folder.write("empty.c", "int unused;\n");
    assert_eq!(folder.warplift("nvcc empty.c -L. -lecho -run --run-args a,9").exited(9).stdout, "5 3\n");
}

#[test]
fn a_toolkit_replaces_no_other_and_its_library_has_all_that_its_headers_declare() {
    let folder = Folder::new();
    folder.write("version.txt", "another's").warplift("toolkit .").exited(2).said("isn't Warplift's");
    folder.warplift("toolkit cuda").succeeded();
    let version = run(Command::new(folder.path().join("cuda/bin/nvcc")).arg("--version"));
    assert!(version.succeeded().stdout.contains("release 10.2"));

    let library = fs::read(folder.path().join("cuda/lib64/libcudart.so.10.2")).unwrap();
    let library = object::File::parse(&*library).unwrap();
    let exported: BTreeSet<_> = library.dynamic_symbols().filter_map(|symbol| symbol.name().ok()).collect();
    let headers =
        ["cuda.h", "cuda_runtime_api.h", "cuda_gl_interop.h"].map(|it| folder.read(&format!("cuda/include/{it}")));
    let declarations = headers.iter().flat_map(|text| text.lines()).filter(|line| !line.contains("ANY_ARGUMENTS"));
    let declared = declarations.filter_map(|line| {
        let name = line.strip_prefix("cudaError_t ").or_else(|| line.strip_prefix("CUresult "));
        name.or_else(|| line.strip_prefix("#define cu")?.split(' ').nth(1))?.split('(').next()
    });
    let (found, missing): (Vec<_>, Vec<_>) = declared.partition(|name| exported.contains(name));
    assert!(found.len() > 300 && missing.is_empty(), "{missing:?}");
}

#[test]
fn a_program_can_have_two_devices() {
    if !can_build(&[]) {
        return;
    }
    let source = r#"__device__ int own;
__global__ void keep(int *word, int value) { *word = own += value; }
int main() {
    int *words[2], found[2];
    for (int device = 0; device < 2; device++) {
        cudaSetDevice(device), cudaMalloc(&words[device], sizeof(int));
        keep<<<1, 1>>>(words[device], 5 + device);
    }
    for (int device = 0; device < 2; device++) cudaMemcpy(&found[device], words[device], sizeof(int), cudaMemcpyDefault);
    printf("%d %d\n", found[0], found[1]);
}
"#;
    let folder = Folder::new();
    assert_eq!(folder.write("main.cu", source).warplift("run main.cu --device gtx590").succeeded().stdout, "5 6\n");
}

#[test]
fn a_kernel_can_call_thrust() {
    if !can_build(&["/usr/include/thrust"]) {
        return;
    }
    let source = r#"#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
__device__ int words[] = {1, 20, 300};
__global__ void show() { printf("%d\n", thrust::reduce(thrust::device, words, words + 3)); }
int main() { show<<<1, 1>>>(), cudaDeviceSynchronize(); }
"#;
    assert_eq!(Folder::new().write("main.cu", source).warplift("run main.cu").succeeded().stdout, "321\n");
}
