//! Each way in which a program can have its CUDA runtime.

use std::process::Command;

use crate::host::{Host, libraries, run, warplift};

#[test]
fn a_dynamic_program_gets_the_version_that_it_links() {
    for (library, version) in [("libcudart.so.2", 2030), ("libcudart.so.4", 4020), ("libcudart.so.7.5", 7050)] {
        let ran = Host::dynamic("saxpy", library).run(&["--summary"]);
        assert_eq!(ran.succeeded().said("launches: 3\n").stdout, format!("buffer of 7\nruntime {version}\n"));
    }
}

#[test]
fn each_version_gets_its_own_device_properties() {
    for (library, size, offset) in
        [("3", "512", "348"), ("4", "568", "356"), ("5.0", "584", "356"), ("8.0", "648", "356")]
    {
        let host = Host::dynamic("properties", &format!("libcudart.so.{library}"));
        host.exec(&["--device", "gtx295"], &[size, offset]).succeeded();
        host.exec(&["--device", "gtx295", "--cudart", "4.0"], &["472", "348"]).succeeded();
    }
}

#[test]
fn a_static_program_is_redirected() {
    for flags in [&["-no-pie"], &["-pie"], &["-rdynamic"]] {
        let ran = Host::with_static_runtime("saxpy", flags).run(&[]);
        assert_eq!((&*ran.succeeded().stdout, &*ran.stderr), ("buffer of 7\nruntime 7000\n", ""));
    }
}

#[test]
fn a_static_runtime_inside_a_library_is_redirected() {
    let library = Host::with_static_runtime("saxpy", &["-shared", "-fPIC"]);
    Host::build("plugin_host", &["-ldl"]).exec(&["--summary"], &[&library.path]).succeeded().said("launches: 6\n");
}

#[test]
fn a_static_program_that_cannot_be_redirected_is_told_why() {
    Host::with_static_runtime("saxpy", &["-s"]).run(&[]).exited(2).said("its symbols are stripped");
    Host::with_static_runtime("saxpy", &["-static"]).run(&[]).exited(2).said("fully static");
}

#[test]
fn the_written_libraries_work_without_exec() {
    let host = Host::dynamic("saxpy", "libcudart.so");
    let ran = run(Command::new(&host.path).env("LD_LIBRARY_PATH", libraries()));
    assert_eq!(ran.succeeded().stdout, "buffer of 7\nruntime 8000\n");
}

#[test]
fn writing_the_libraries_keeps_someone_elses() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("libcuda.so.1"), "NVIDIA's").unwrap();
    run(warplift().args(["exec", "--write-libraries"]).arg(folder.path())).exited(2).said("isn't Warplift's");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn libraries_that_we_lack_are_named() {
    let link = |library: &str| {
        let stub = Host::build("plugin_host", &["-shared", "-fPIC", &format!("-Wl,-soname,{library}")]);
        let flags = ["-Wl,--no-as-needed", stub.path.to_str().unwrap()];
        Host::with_static_runtime("saxpy", &flags).run(&[])
    };
    link("libcublas.so.4").succeeded().said("links cuBLAS");
    link("libcufft.so.8.0").succeeded().said("links cuFFT");
    link("libglut.so.3").said("no OpenGL interop");
    link("libcudart.so.11.0").said("newer cards than the gtx680");
}

/// A program that calls `function` of `library`, and has all its symbols bound when it is loaded.
fn binding_at_once(library: &str, function: &str, flags: &[&str]) -> Host {
    let (function, name) = (format!("-DFUNCTION={function}"), format!("-Wl,-soname,{library}"));
    let stub = Host::build("numerical", &["-DDEFINE", &function, "-shared", "-fPIC", &name]);
    Host::build("numerical", &[&[&function, "-Wl,-z,now", stub.path.to_str().unwrap()], flags].concat())
}

#[test]
fn a_library_that_we_lack_fails_at_its_first_call_and_no_sooner() {
    let program = binding_at_once("libnppi.so.7.5", "nppiFilterBox_8u_C1R", &[]);
    program.run(&[]).succeeded();
    program
        .exec(&[], &["call"])
        .exited(254)
        .said("nppiFilterBox_8u_C1R is not supported: Warplift doesn't provide NPP");
    let plugin = binding_at_once("libcublas.so.7.5", "cublasSgemm_v2", &["-shared", "-fPIC"]);
    Host::build("plugin_host", &["-ldl"]).exec(&[], &[&plugin.path]).succeeded();
}

#[test]
fn glut_is_found_under_its_new_name() {
    let (program, glut) = (
        binding_at_once("libglut.so.3", "glutGet", &[]),
        Host::build("numerical", &["-DDEFINE", "-DFUNCTION=glutGet", "-shared"]),
    );
    std::fs::rename(&glut.path, glut.path.with_file_name("libglut.so.3.12")).unwrap();
    run(warplift().env("LD_LIBRARY_PATH", glut.folder.path()).arg("exec").arg(&program.path)).succeeded();
    run(warplift().current_dir(&program.folder).args(["exec", "--", "numerical"])).exited(2).said("./numerical");
}
