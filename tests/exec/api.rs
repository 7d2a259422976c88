//! The two interfaces. Each host checks its own results, and fails at the first that is wrong.

use crate::host::{CORPUS, Host, assemble, run, warplift};

const CUDA_8: &str = "libcudart.so.8.0";

#[test]
fn memory_symbols_and_streams() {
    let host = Host::dynamic("memory", CUDA_8);
    for engine in ["interp", "jit"] {
        host.run(&["--engine", engine]).succeeded();
    }
}

#[test]
fn textures() {
    Host::dynamic("textures", CUDA_8).run(&[]).succeeded();
}

#[test]
fn the_driver() {
    let host = Host::dynamic("driver", "libcuda.so.1");
    host.exec(&["--summary"], &["new"]).succeeded().said("launches: 8\n").said("fault: out-of-bounds");
    host.exec(&["--device", "8800gtx"], &["old"]).succeeded();
}

#[test]
fn two_devices() {
    Host::dynamic("devices", "libcudart.so.4")
        .run(&["--device", "gtx295", "--summary"])
        .succeeded()
        .said("launches: 2\n");
}

#[test]
fn two_host_threads() {
    for library in ["libcudart.so.3", "libcudart.so.4"] {
        Host::dynamic("threads", library).run(&["--summary"]).succeeded().said("launches: 103\n");
    }
}

#[test]
fn kernels_print_in_order_with_the_host() {
    let ran = Host::dynamic("printing", CUDA_8).run(&[]);
    let lines: Vec<_> = ran.succeeded().stdout.lines().collect();
    assert_eq!([lines[0], lines[1], lines[4]], ["launched", "no arguments", "finished"]);
}

#[test]
fn mistaken_calls_get_cudas_codes() {
    let ran = Host::dynamic("errors", CUDA_8).exec(&["--device", "gtx480"], &["calls"]);
    ran.succeeded().said("cudaGraphicsGLRegisterBuffer is not supported").said("OpenGL interop");
    ran.said("no managed memory; `--device gtx680` has").said("provide cuBLAS").said("provide cuFFT");
    ran.said("sm_35").said("a block of 2048");
}

#[test]
fn faults_are_explained_and_sticky() {
    let (new, old) = (Host::dynamic("errors", CUDA_8), Host::dynamic("errors", "libcudart.so.4"));
    for (case, kind, new_code, old_code) in [
        ("wild-pointer", "out-of-bounds", "77", "4"),
        ("misaligned", "misaligned", "74", "4"),
        ("trap", "trap", "4", "4"),
        ("endless-loop", "timeout", "6", "6"),
    ] {
        let cubin = format!("{CORPUS}/faults/{case}/sm_20-lines.cubin");
        let options: &[&str] = if kind == "timeout" { &["--timeout", "0.1"] } else { &[] };
        new.exec(options, &[&cubin, new_code]).succeeded().said(&format!("fault: {kind}"));
        old.exec(options, &[&cubin, old_code]).succeeded().said(&format!("fault: {kind}"));
    }
}

#[test]
fn checks_report_bugs_and_leaks() {
    let cubin = format!("{CORPUS}/checks/one-past-the-end/sm_20-lines.cubin");
    let host = Host::dynamic("errors", CUDA_8);
    assert_eq!(host.exec(&[], &[&cubin, "0"]).succeeded().stderr, "");
    host.exec(&["--check", "memory"], &[&cubin, "0"]).exited(3).said("fault: out-of-bounds").said("fault: leak");
    assert_eq!(Host::dynamic("saxpy", CUDA_8).run(&["--check", "all"]).succeeded().stderr, "");
}

#[test]
fn managed_memory_and_objects() {
    let host = Host::dynamic("kepler", "libcudart.so.10.2");
    assemble(&host, include_str!("hosts/kepler.s"), "k.cubin");
    host.exec(&["--engine", "interp"], &["k.cubin", "nvidia"]).succeeded();
    host.exec(&["--engine", "jit"], &["k.cubin", "ours"]).succeeded();
    host.exec(&["--device", "gtx480"], &["k.cubin", "ours"]).exited(1).said("is 801").said("--device gtx680");
}

#[test]
fn details_are_as_on_a_card() {
    let host = Host::dynamic("details", CUDA_8);
    host.exec(&["--threads", "4"], &["forks"]).succeeded().said("forked after CUDA had started");
    host.exec(&[], &["attributes"]).succeeded();
    host.exec(&[], &["no-context"]).succeeded();
    for card in ["gtx295", "9600gso"] {
        host.exec(&["--device", card], &["mapping"]).succeeded();
    }
    for (blocking, status) in [("0", "0\n"), ("1", "77\n")] {
        let ran = run(warplift().env("CUDA_LAUNCH_BLOCKING", blocking).arg("exec").arg(&host.path).arg("blocking"));
        assert_eq!(ran.succeeded().stdout, status);
    }
}

#[test]
fn a_rebuilt_kernel_runs_in_place_of_the_programs() {
    let host = Host::dynamic("saxpy", CUDA_8);
    let rebuilt = format!("{CORPUS}/programs/saxpy/sm_20.cubin");
    host.run(&["--module", &rebuilt]).succeeded().said("3 of 3 launches ran a kernel from --module");
    for (kernel, status, message) in [
        ("saxpy\n.params 4, 4, 8, 8", 1, "y[i] is"),
        ("saxpy\n.params 8", 1, "--module's takes [8]"),
        ("other", 0, "none of the 3 launches"),
    ] {
        assemble(&host, &format!(".arch sm_20\n.kernel {kernel}\nEXIT;\n"), "k.cubin");
        host.run(&["--module", "k.cubin"]).exited(status).said(message);
    }
    host.run(&["--module", "absent.cubin"]).exited(2).said("absent.cubin");
}

#[test]
fn a_rebuilt_kernel_shares_the_programs_variables_and_textures() {
    let host = Host::dynamic("kepler", "libcudart.so.10.2");
    assemble(&host, include_str!("hosts/kepler.s"), "k.cubin");
    host.exec(&["--module", "k.cubin"], &["k.cubin", "ours"]).succeeded().said("2 of 2 launches");
}

#[test]
fn a_host_that_touches_device_memory_crashes_and_is_told_why() {
    let host = Host::dynamic("details", CUDA_8);
    for card in ["gtx280", "gtx480"] {
        assert_ne!(host.exec(&["--device", card], &["touch"]).said("the host touched device memory").code, Some(0));
    }
}

#[test]
fn a_launch_too_large_for_the_default_card_runs_as_on_a_later_one() {
    let host = Host::dynamic("details", CUDA_8);
    assemble(&host, ".arch sm_10\n.pointers 64\n.kernel k\nNOP {exit}\n", "k.cubin");
    let ptx = ".version 1.4\n.target sm_11\n.entry k (.param .u64 p) { .reg .u64 %rd<2>; \
               ld.param.u64 %rd1, [p]; red.global.add.u32 [%rd1], 1; exit; }\n";
    std::fs::write(host.folder.path().join("k.ptx"), ptx).unwrap();
    let args = ["large", "k.cubin", "k.ptx"];
    host.exec(&[], &args).succeeded().said("as on a gtx480").said("as on a gtx680");
    host.exec(&["--device", "gtx280"], &args).exited(1).said("is 9");
}
