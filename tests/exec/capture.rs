//! `--capture`, and `warplift test` on what it saves.

use std::fs;

use crate::host::{CORPUS, Host, Ran, assemble, run, warplift};

const CUDA_8: &str = "libcudart.so.8.0";

fn test_captures(host: &Host) -> Ran {
    run(warplift().arg("test").arg(host.folder.path().join("saved")))
}

fn names(host: &Host, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(host.folder.path().join(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn captures_pass_and_share_their_data() {
    let host = Host::dynamic("saxpy", CUDA_8);
    host.run(&["--capture", "saved"]).succeeded().said("captured 3 of 3");
    assert_eq!(names(&host, "saved"), ["00001-saxpy.toml", "00002-saxpy.toml", "00003-saxpy.toml", "data"]);
    // The cubin, x, the first y, and a result for each launch.
    assert_eq!(names(&host, "saved/data").len(), 6);
    test_captures(&host).succeeded();
}

#[test]
fn a_capture_fails_when_the_kernel_would_compute_something_else() {
    let host = Host::dynamic("saxpy", CUDA_8);
    host.run(&["--capture", "saved", "--capture-skip", "1", "--capture-count", "1"]).said("captured 1 of 1");
    let path = host.folder.path().join("saved/00001-saxpy.toml");
    let (three, four) = (3f32.to_bits().swap_bytes(), 4f32.to_bits().swap_bytes());
    let changed = fs::read_to_string(&path).unwrap().replace(&format!("\"{three:08x}\""), &format!("\"{four:08x}\""));
    fs::write(&path, changed).unwrap();
    test_captures(&host).exited(1);
}

#[test]
fn textures_printing_faults_and_tesla_are_captured() {
    let trap = format!("{CORPUS}/faults/trap/sm_20-lines.cubin");
    for (name, args, count) in
        [("textures", &[][..], 5), ("printing", &[], 1), ("errors", &[&trap, "4"], 1), ("devices", &[], 2)]
    {
        let host = Host::dynamic(name, CUDA_8);
        let card = if name == "devices" { "gtx295" } else { "gtx480" };
        host.exec(&["--capture", "saved", "--device", card], args)
            .succeeded()
            .said(&format!("captured {count} of {count}"));
        test_captures(&host).succeeded();
    }
}

#[test]
fn symbols_are_captured_and_mapped_memory_is_refused() {
    let host = Host::dynamic("memory", CUDA_8);
    host.run(&["--capture", "saved"]).succeeded().said("mapped host memory").said("captured 4 of 5");
    test_captures(&host).succeeded();
    host.run(&["--capture", "chosen", "--capture-kernel", "filter"]).said("captured 2 of 2");
    host.run(&["--capture", "none", "--capture-kernel", "absent"]).said("none of the 5 launches");
}

#[test]
fn a_live_heap_is_refused() {
    let host = Host::dynamic("printing", CUDA_8);
    let source = ".arch sm_20\n.kernel keep\n.registers 24\nMOV32I R4, 0x40;\nMOV R5, RZ;\nJCAL malloc;\nEXIT;\n";
    assemble(&host, source, "keep.cubin");
    let ran = host.exec(&["--capture", "saved"], &["keep.cubin"]);
    ran.succeeded().said("`report`: there is a live device heap").said("captured 0 of 2");
}

#[test]
fn captures_have_real_types_and_repeat_exactly() {
    let host = Host::dynamic("details", CUDA_8);
    assemble(&host, ".arch sm_20\n.kernel _Z5saxpyifPfS_\n.params 4, 4, 8, 8\nEXIT;\n", "k.cubin");
    let [first, second] = ["first", "second"].map(|folder| {
        host.exec(&["--capture", folder], &["launch", "k.cubin", "_Z5saxpyifPfS_"]).succeeded();
        fs::read_to_string(host.folder.path().join(folder).join("00001-saxpy.toml")).unwrap()
    });
    assert_eq!(first, second);
    for typed in ["{ i32 = 256 }, { f32 = 2.0 }, \"arg-3\", \"arg-4\"", "type = \"f32\""] {
        assert!(first.contains(typed), "{first}");
    }
}
